"""What a page says about itself in JSON-LD."""

import html
import json
from dataclasses import dataclass, field
from typing import Any

from topicspider.analysis.html.document import Document

MAX_SCRIPT_LENGTH = 500_000
MAX_THINGS = 300

_WORKS = ("Article", "Posting", "Recipe", "Report", "Question", "HowTo", "Episode", "CreativeWork", "Dataset")

Thing = dict[str, Any]


@dataclass(slots=True)
class LinkedData:
    subjects: list[Thing] = field(default_factory=list)  # the works on the page, then the page itself
    sites: list[Thing] = field(default_factory=list)
    by_id: dict[str, Thing] = field(default_factory=dict)

    def values(self, key: str) -> list[str]:
        return [text for thing in self.subjects if (text := _text(thing.get(key)))]

    def names(self, key: str) -> list[str]:
        """The names of the people or bodies under `key`, from the first subject that has any."""
        for thing in self.subjects:
            if names := [name for value in _listed(thing.get(key)) if (name := self._name(value))]:
                return names
        return []

    def site_name(self) -> str | None:
        return next(filter(None, map(self._name, self.sites)), None)

    def _name(self, value: Any) -> str:
        if isinstance(value, str):
            value = self.by_id.get(value, value)
        if not isinstance(value, dict):
            return _text(value)
        thing = value if "name" in value else self.by_id.get(str(value.get("@id")), value)
        return _text(thing.get("name")) or f"{_text(thing.get('givenName'))} {_text(thing.get('familyName'))}".strip()


def read_linked_data(document: Document) -> LinkedData:
    data = LinkedData()
    works, pages = [], []
    for thing in _things(document):
        kinds = tuple(kind for kind in _listed(thing.get("@type")) if isinstance(kind, str))
        if "name" in thing and "@id" in thing:
            data.by_id.setdefault(str(thing["@id"]), thing)
        if any(kind.endswith(_WORKS) for kind in kinds) or ("Review" in kinds and "headline" in thing):
            works.append(thing)
        elif any(kind.endswith("Page") for kind in kinds):
            pages.append(thing)
        elif "WebSite" in kinds:
            data.sites.append(thing)
    headlines = {_text(work.get("headline")) for work in works}
    if len(headlines) > 3:  # an index that describes each of its entries
        works = [work for work in works if (headline := _text(work.get("headline"))) and headline in document.title]
    data.subjects = works + pages
    return data


def _things(document: Document) -> list[Thing]:
    """The top-level things and their main entities, but not their comments, reviews or related items."""
    things: list[Thing] = []
    for source in document.linked_data:
        things += _objects(_decoded(source))
    for thing in things:  # grows as it is read
        if len(things) < MAX_THINGS:
            things += _objects(thing.get("@graph"))
            if thing.get("@type") != "FAQPage":
                things += _objects(thing.get("mainEntity"))
    return things[:MAX_THINGS]


def _decoded(script: str) -> Any:
    starts = [start for start in (script.find("{"), script.find("[{")) if start >= 0]
    if not starts or len(script) > MAX_SCRIPT_LENGTH:
        return None
    start = 0 if script.lstrip().startswith("[") else min(starts)  # past a comment or CDATA mark
    try:
        return json.JSONDecoder(strict=False).raw_decode(script[start:].lstrip())[0]
    except (ValueError, RecursionError):
        return None


def _objects(value: Any) -> list[Thing]:
    return [one for one in _listed(value) if isinstance(one, dict)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("@value")
    if not isinstance(value, str):
        return ""
    # JSON can spell NULs and half a surrogate pair, which no database takes.
    return " ".join(html.unescape(value).encode(errors="ignore").decode().replace("\0", "").replace("\xad", "").split())
