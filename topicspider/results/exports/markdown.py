"""A kept page as a Markdown file."""

import json
import re
from typing import Any

from topicspider.results.exports.records import public
from topicspider.store import Store
from topicspider.store.pages.formatting import page_markdown

_FRONT_MATTER = ("title", "url", "author", "published", "source", "language", "keywords", "score", "fetched_at")
_IF_GONE = ("change", "reason")
_NOT_FOR_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def as_markdown(store: Store, record: dict[str, Any]) -> str:
    fields = public(record)
    names = _FRONT_MATTER + _IF_GONE * (fields["change"] == "gone")
    lines = [f"{name}: {json.dumps(fields[name], ensure_ascii=False)}\n" for name in names if fields[name]]
    body = page_markdown(store, record["id"], record["text"] or "")
    return f"---\n{_NOT_FOR_YAML.sub(' ', ''.join(lines))}---\n\n{body}\n"
