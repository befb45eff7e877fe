"""A record as users get it."""

import json
from datetime import UTC, datetime
from typing import Any

FIELDS = (
    *("url", "verdict", "reason", "same_as", "score", "matched"),
    *("title", "text", "author", "published", "source", "language", "keywords", "images"),
    *("parent", "depth", "link_count", "image_count", "pagerank", "status", "change", "fetched_at"),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")


def public(record: dict[str, Any]) -> dict[str, Any]:
    """The documented fields, followed by those that a site's own spider added."""
    fields = {name: record.get(name) for name in FIELDS}
    fields["fetched_at"] = datetime.fromtimestamp(record["fetched_at"], UTC).isoformat(timespec="seconds")
    return fields | {name: value for name, value in (record.get("extra") or {}).items() if name not in fields}


def cell(value: Any) -> Any:
    """`value` as a spreadsheet should show it: text stays text, and is never run as a formula."""
    if isinstance(value, list | tuple):
        value = ", ".join(map(str, value))
    elif isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, str) and (value.startswith(_FORMULA_STARTS) or value.lstrip().startswith(_FORMULA_STARTS)):
        return f"'{value}"
    return value
