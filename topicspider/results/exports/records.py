"""A record as users get it."""

import json
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from topicspider.store import Store
from topicspider.wording.reasons import as_reason

FIELDS = (
    *("url", "verdict", "reason", "same_as", "score", "matched"),
    *("title", "text", "author", "published", "source", "language", "keywords", "images"),
    *("parent", "depth", "link_count", "image_count", "pagerank", "status", "change", "fetched_at", "reason_code"),
)
CELL_LIMIT = 32_767  # Excel's, in UTF-16 units
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")


def public(record: dict[str, Any]) -> dict[str, Any]:
    """The documented fields, followed by those that a site's own spider added."""
    fields = {name: record.get(name) for name in FIELDS}
    if (reason := fields["reason"]) is not None:
        fields |= {"reason": str(reason), "reason_code": as_reason(reason).code}
    fields["fetched_at"] = datetime.fromtimestamp(record["fetched_at"], UTC).isoformat(timespec="seconds")
    return fields | {name: value for name, value in (record.get("extra") or {}).items() if name not in fields}


def short_name(store: Store) -> str:
    """What others may see of a crawl's place: neither its path nor its server."""
    if store.folder:
        return store.folder.resolve().name
    address = urlsplit(store.name)
    return address.fragment or address.path.lstrip("/")


def cell(value: Any) -> Any:
    """`value` as a spreadsheet should show it: text stays text, is never run as a formula, and fits its cell."""
    if isinstance(value, list | tuple) and not any(isinstance(one, list | dict) for one in value):
        value = ", ".join(map(str, value))
    elif isinstance(value, list | tuple | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    if not isinstance(value, str):
        return value
    text = value.replace("\0", "")
    if text.startswith(_FORMULA_STARTS) or text.lstrip().startswith(_FORMULA_STARTS):
        text = f"'{text}"
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * CELL_LIMIT:
        return text
    notice = f" [cut to fit a cell: a .jsonl export has all {len(value):,} characters]"
    return units[: 2 * (CELL_LIMIT - len(notice))].decode("utf-16-le", "ignore") + notice
