"""Sentences that can be said in the reader's language."""

import json
import re
from collections.abc import Iterable
from functools import reduce
from typing import Any, Self, overload

_MARK = "\x1e"  # begins a stored message, as it begins a record in RFC 7464


class Message(str):
    """English words that remember their template, which is the key into the gettext catalogues.

    A parameter that is a message, or an error that was raised with one, is translated too.
    """

    template: str
    params: dict[str, Any]

    def __new__(cls, template: str, /, **params: Any) -> Self:
        params = {name: one if isinstance(one, int | float | None) else words_of(one) for name, one in params.items()}
        words = template.format(**params)
        message = super().__new__(cls, words.rstrip() if "" in params.values() else words)
        message.template, message.params = template, params
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:  # for copy.deepcopy
        return (self.template,), self.params


def N_(template: str) -> str:
    """Marks a template for the catalogues."""
    return template


# What the system and libraries say most often: the C library, expat and cronsim. Their other words stay English.
_QUOTED = {
    *(N_("Permission denied"), N_("Operation not permitted"), N_("Read-only file system"), N_("File name too long")),
    *(N_("No such file or directory"), N_("Is a directory"), N_("Not a directory"), N_("File exists")),
    *(N_("No space left on device"), N_("Disk quota exceeded"), N_("Connection refused")),
    *(N_("mismatched tag"), N_("not well-formed (invalid token)"), N_("undefined entity"), N_("no element found")),
    *(N_("junk after document element"), N_("unclosed token"), N_("unclosed CDATA section"), N_("syntax error")),
    *(N_("bad minute"), N_("bad hour"), N_("bad day-of-month"), N_("bad month"), N_("bad day-of-week")),
}


def quoted(words: str) -> str:
    """Another program's words, as a message if the catalogues have them."""
    return Message(words) if words in _QUOTED else words


def and_joined(things: Iterable[str]) -> str:
    return reduce(lambda one, other: Message("{one} and {other}", one=one, other=other), things)


def capitalised(words: str) -> str:
    """For the start of a sentence. An address or a name such as robots.txt keeps its spelling."""
    return words[0].upper() + words[1:] if re.match(r"[a-z]+[ ,]", words) else words


def words_of(thing: object) -> str:
    """Like `str`, but a message stays one, even inside the error that was raised with it."""
    if isinstance(thing, OSError) and thing.strerror:
        return quoted(thing.strerror)
    if isinstance(thing, BaseException) and len(thing.args) == 1 and isinstance(thing.args[0], Message):
        return thing.args[0]
    return thing if isinstance(thing, Message) else str(thing)


@overload
def dump_message(words: str | BaseException) -> str: ...
@overload
def dump_message(words: None) -> None: ...
def dump_message(words: str | BaseException | None) -> str | None:
    """Text for a column or a pipe, from which `load_message` makes the message again. Plain text stays as it is."""
    if words is None:
        return None
    words = words_of(words)
    return _MARK + json.dumps(_as_data(words)) if isinstance(words, Message) or words.startswith(_MARK) else words


@overload
def load_message(stored: str) -> str: ...
@overload
def load_message(stored: None) -> None: ...
def load_message(stored: str | None) -> str | None:
    return _from_data(json.loads(stored[1:])) if stored and stored.startswith(_MARK) else stored


def _as_data(value: Any) -> Any:
    if not isinstance(value, Message):
        return value
    return [value.template, {name: _as_data(param) for name, param in value.params.items()}]


def _from_data(data: Any) -> Any:
    if not isinstance(data, list):
        return data
    return Message(data[0], **{name: _from_data(param) for name, param in data[1].items()})
