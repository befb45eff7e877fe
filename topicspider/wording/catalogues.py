"""Puts messages into the reader's language, by the gettext catalogues in `locale/`.

The English text is the key. `zh.po` has the Chinese, and `en@console.po` rewords for the console those messages
that speak of the command line. They are compiled in memory, so no compiled file can go stale.
"""

from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO
from typing import Any

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from topicspider.wording.messages import Message

LOCALE = files("topicspider.wording") / "locale"


@cache
def catalogue(language: str) -> NullTranslations:
    file = LOCALE / f"{language.replace('_', '-').partition('-')[0]}.po"
    if not file.is_file():
        return NullTranslations()
    compiled = BytesIO()
    write_mo(compiled, read_po(BytesIO(file.read_bytes())), use_fuzzy=True)
    return GNUTranslations(BytesIO(compiled.getvalue()))


def gettext(text: str, language: str) -> str:
    return catalogue(language).gettext(text)


def translate(words: Any, language: str) -> Any:
    """Anything but a Message stays as it is."""
    if not isinstance(words, Message):
        return words
    params = {name: translate(value, language) for name, value in words.params.items()}
    return str(Message(gettext(words.template, language), **params))
