"""Snowball's stemmers, chosen by a word's script and its page's language."""

import re
import threading
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import product

import Stemmer

from topicspider.analysis.text.letters import plain

DEFAULT = "en"
# Scripts other than Latin, with the languages that can be stemmed in them. The first serves any other page.
_SCRIPTS = {
    "\u0400-\u04ff": ("ru", "sr"),
    "\u0370-\u03ff": ("el",),
    "\u0530-\u058f": ("hy",),
    "\u0590-\u05ff": ("", "yi"),
    "\u0600-\u06ff": ("ar", "fa"),
    "\u0900-\u097f": ("hi", "ne"),
    "\u0b80-\u0bff": ("ta",),
}
_SCRIPT = re.compile("|".join(f"([{letters}])" for letters in _SCRIPTS))
_SCRIPT_LANGUAGES = list(_SCRIPTS.values())
_NEVER_LATIN = {language for languages in _SCRIPT_LANGUAGES for language in languages} - {"sr"}
_SERVED_BY_SCRIPT = {languages[0] for languages in _SCRIPT_LANGUAGES}
_CLOSE_RELATIVES = {"nb": "no", "nn": "no", "hr": "sr", "bs": "sr", "sh": "sr", "ms": "id"}
_ENDING = 5  # letters

STEMMED_SCRIPT = re.compile(f"[{''.join(_SCRIPTS)}]")

_english, _lock = Stemmer.Stemmer(DEFAULT, 0).stemWord, threading.Lock()


@lru_cache(maxsize=1000)
def stemming_language(language: str | None) -> str:
    """The language whose rules stem a page in this one: `DEFAULT` where it needs no others, or has none."""
    code = re.split("[-_]", (language or "").lower())[0]
    code = _CLOSE_RELATIVES.get(code, code)
    has_own_rules = len(code) == 2 and code.isascii() and code not in _SERVED_BY_SCRIPT and _stemmer(code)
    return code if has_own_rules else DEFAULT


def stem(word: str, language: str = DEFAULT) -> str:
    """The plain stem of a folded word on a page of this stemming language."""
    if language == DEFAULT and word.isascii():  # the commonest case by far
        with _lock:
            return _english(word)
    language = _language_of(word, language)
    if language in (DEFAULT, ""):
        word = plain(word)
    if stemmer := _stemmer(language):
        with _lock:
            word = stemmer(word) or word
    return plain(word)


def possible_stems(word: str, language: str = DEFAULT) -> list[str]:
    """The stems that a typed word may have on a page, its own first.

    Stemmers know endings by their accents, and either the user or the page may have left those out.
    """
    bare = plain(word)
    accented = _accented_letters(_language_of(word, language))
    endings = product(*(letter + accented.get(letter, "") for letter in bare[-_ENDING:]))
    spellings = [word, *(bare[:-_ENDING] + "".join(ending) for ending in endings)]
    return list(dict.fromkeys(stem(spelling, language) for spelling in spellings))


def has_own_stems(phrase: str, language: str) -> bool:
    """Whether other rules than the English stem one of the words on a page of this stemming language."""
    return any(_language_of(word, language) not in (DEFAULT, "") for word in phrase.split())


def _language_of(word: str, page_language: str) -> str:
    if not word.isascii() and (script := _SCRIPT.match(word)):
        languages = _SCRIPT_LANGUAGES[(script.lastindex or 0) - 1]
        return page_language if page_language in languages else languages[0]
    return DEFAULT if page_language in _NEVER_LATIN else page_language


@cache
def _stemmer(language: str) -> Callable[[str], str] | None:
    try:
        return Stemmer.Stemmer(language, 0).stemWord
    except KeyError:
        return None


@cache
def _accented_letters(language: str) -> dict[str, str]:
    """The language's accented letters by their plain one, as its commonest words show them."""
    if language == DEFAULT or language in _NEVER_LATIN:
        return {}
    from stopwordsiso import stopwords

    letters: dict[str, str] = {}
    for letter in sorted(set("".join(stopwords("hr" if language == "sr" else language)))):
        if plain(letter) != letter:
            letters[plain(letter)] = letters.get(plain(letter), "") + letter
    return letters
