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


def and_joined(things: Iterable[str]) -> str:
    return reduce(lambda one, other: Message("{one} and {other}", one=one, other=other), things)


def capitalised(words: str) -> str:
    """For the start of a sentence. An address or a name such as robots.txt keeps its spelling."""
    return words[0].upper() + words[1:] if re.match(r"[a-z]+[ ,]", words) else words


def words_of(thing: object) -> str:
    """Like `str`, but a message stays one, even inside the error that was raised with it."""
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
