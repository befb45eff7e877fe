"""Sentences that can be said in the reader's language."""

from typing import Any, Self


class Message(str):
    """English words that remember their template, which is the key into the gettext catalogues."""

    template: str
    params: dict[str, Any]

    def __new__(cls, template: str, /, **params: Any) -> Self:
        message = super().__new__(cls, template.format(**params))
        message.template, message.params = template, params
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:  # for copy.deepcopy
        return (self.template,), self.params


def N_(template: str) -> str:
    """Marks a template for the catalogues."""
    return template
