"""Tells which fields of a form a person changed, so that the others are left to whoever else edits them."""

import hashlib
from collections.abc import Iterable

from flask import request

from topicspider.console.context import typed


def digest(value: str | None) -> str:
    """The same for a value and for what a browser makes of it in a form."""
    lines = (value or "").replace("\0", "").strip().splitlines()
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:16]


def changed_fields(names: Iterable[str]) -> dict[str, str]:
    sent = {name: typed(f"field.{name}") for name in names if f"field.{name}" in request.form}
    return {name: value for name, value in sent.items() if digest(value) != typed(f"was.{name}")}
