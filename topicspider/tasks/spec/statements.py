"""Turns a task's SQL into statements whose values are all bound."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from topicspider.tasks.spec.model import KEPT, KEPT_KEYS, Task
from topicspider.wording.messages import Message, and_joined

# What a key's cascade fetched, as JSON: ${FILTER.KEY.files}
CASCADE_RESULTS = ("files", "related")
# The addresses that people have tied to a record, as JSON: ${FILTER.associates}
ASSOCIATES = "associates"

_NAME = re.compile(r"\$\{\s*([^{}]*?)\s*\}")
_TOKEN = re.compile(
    r"""(?P<comment>--[^\n]*|/\*.*?\*/)
    |(?P<string>(?:\b[NE])?'(?:[^']|'')*')
    |(?P<quoted>"[^"]*"|`[^`]*`)
    |(?P<name>\$\{[^{}]*\})
    |(?P<unclosed>\$\{|'|/\*)
    |(?P<end>;)
    |(?P<space>[\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u2060\u3000\ufeff])
    |:""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Statement:
    sql: str  # in SQLAlchemy's form, with the parameters :p0, :p1, ...
    templates: tuple[str, ...]  # what each parameter is made of
    names: tuple[str, ...]

    @property
    def verb(self) -> str:
        word = re.search(r"\w+", self.sql)
        return word[0].lower() if word else ""

    def parameters(self, values: Mapping[str, str | None]) -> dict[str, str | None]:
        return {f"p{number}": _fill(template, values) for number, template in enumerate(self.templates)}


@lru_cache(maxsize=1024)
def parse_statement(text: str) -> Statement:
    """Raises ValueError if the statement cannot be bound."""
    templates: list[str] = []

    def bind(token: re.Match[str]) -> str:
        found = token[0]
        if token["comment"] or token["space"]:  # text that is pasted from a web page has no-break spaces
            return " "
        if token["unclosed"]:
            raise ValueError(Message("the statement has a {found} that is never closed", found=found))
        if token["end"]:
            return ""
        if not _NAME.search(found):
            return found.replace(":", r"\:")
        if token["quoted"] and not (found[0] == '"' and _NAME.fullmatch(found[1:-1])):
            raise ValueError(Message("{found} would make a name of a value: only values can be bound", found=found))
        if token["string"]:
            found = found[found.index("'") + 1 : -1].replace("''", "'")
        templates.append(found[1:-1] if token["quoted"] else found)
        return f" :p{len(templates) - 1} "

    sql = _TOKEN.sub(bind, text).strip()
    if not sql:
        raise ValueError(Message("<sql> is empty"))
    ends = [token.end() for token in _TOKEN.finditer(text) if token["end"]]
    rest = text[ends[0] :] if ends else ""
    if _TOKEN.sub(lambda token: "" if token.lastgroup in ("comment", "end", "space") else "x", rest).strip():
        raise ValueError(Message("write each statement in an <sql> of its own"))
    names = [name.lower() for template in templates for name in _NAME.findall(template)]
    return Statement(sql, tuple(templates), tuple(dict.fromkeys(names)))


def filter_of(name: str) -> str:
    return name.partition(".")[0]


def check_name(task: Task, name: str) -> None:
    """Raises ValueError unless `name` is the FILTER.KEY of a value that the task has."""
    filter_id, _, rest = name.partition(".")
    key_id, _, result = rest.partition(".")
    found = task.filter(filter_id)
    if not key_id:
        raise ValueError(Message("unknown key {name}: write it as FILTER.KEY", name=name))
    if found is None and filter_id == KEPT:
        if task.filters and not task.topic.is_given:
            raise ValueError(Message("{name} is a field of a kept page, but the task has no <keywords>", name=name))
        if rest not in (*KEPT_KEYS, ASSOCIATES):
            raise ValueError(
                Message("unknown key {name}: a kept page has {names}", name=name, names=", ".join(KEPT_KEYS))
            )
        return
    if found is None:
        raise ValueError(Message("unknown key {name}: there is no filter {filter_id}", name=name, filter_id=filter_id))
    if rest == ASSOCIATES:
        return
    key = found.key(key_id)
    if key is None or (result and not (key.cascade and result in CASCADE_RESULTS)):
        raise ValueError(
            Message(
                "unknown key {name}: filter {filter_id} has {names}",
                name=name,
                filter_id=filter_id,
                names=", ".join(one.id for one in found.keys),
            )
        )


def tips_of(task: Task, names: Iterable[str]) -> list[str]:
    """The lowest of the filters that `names` belong to. Raises ValueError if no record can have them all."""
    lineages = {}
    for name in names:
        check_name(task, name)
        lineages[filter_of(name)] = task.lineage(filter_of(name))
    roots = sorted({lineage[0] for lineage in lineages.values()})
    if len(roots) > 1:
        raise ValueError(
            Message("the statement mixes values from {names}, which have no record in common", names=and_joined(roots))
        )
    ancestors = {filter_id for lineage in lineages.values() for filter_id in lineage[:-1]}
    return sorted(set(lineages) - ancestors)


def _fill(template: str, values: Mapping[str, str | None]) -> str | None:
    if whole := _NAME.fullmatch(template):
        return values[whole[1].lower()]
    return _NAME.sub(lambda name: values[name[1].lower()] or "", template)
