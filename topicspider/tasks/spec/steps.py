"""Which statements run for which filter's records, and the hash that says that one has run."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from topicspider.errors import UserError
from topicspider.tasks.spec.model import KEPT, KEPT_KEYS, Task, reveal
from topicspider.tasks.spec.statements import CASCADE_RESULTS, Statement, filter_of, parse_statement, tips_of
from topicspider.tasks.spec.tables import columns_of

_TABLE = re.compile(r"\b(?:into|from|update|call)\s+([^\s(]+)", re.IGNORECASE)
_UPSERT = re.compile(r"\bdo\s+update\b|\bon\s+duplicate\s+key\s+update\b|^insert\s+or\s+replace\b", re.IGNORECASE)
_USES_EARLIER_STATEMENT = re.compile(r"last_insert|lastval|currval", re.IGNORECASE)


@dataclass(frozen=True)
class PublishStep:
    """One statement, a row of a <table>, or one call of a publisher class."""

    statement: Statement | None
    names: tuple[str, ...]
    tips: tuple[str, ...]  # the lowest filters that it takes values from; several, if it joins siblings
    label: str  # survives edits to the statement, so that mending it publishes nothing twice
    replaces: bool = False  # running it again changes its row, and adds none

    @property
    def stands_alone(self) -> bool:
        """Whether it makes sense to skip this step while its record's others run."""
        if self.statement is None:
            return True
        return self.statement.verb in ("insert", "replace") and not _USES_EARLIER_STATEMENT.search(self.statement.sql)


def steps_by_filter(task: Task) -> dict[str, list[PublishStep]]:
    """A step belongs to the lowest filter whose records hold or lead to all its values."""
    if task.database is None:
        return {}
    if task.database.class_name:
        return {leaf: [PublishStep(None, lineage_names(task, leaf), (leaf,), leaf)] for leaf in leaves(task)}
    if table := task.database.table:
        names = tuple(columns_of(task).values())
        tips = tips_of(task, names)
        return {task.common_ancestor(tips): [PublishStep(None, names, tuple(tips), f"{table.lower()}#1", True)]}
    statements = [one for one in map(parse_statement, task.database.statements) if not is_setup(one)]
    tips = tips_of(task, next(one.names for one in statements if one.names))
    steps: dict[str, list[PublishStep]] = defaultdict(list)
    labels: Counter[str] = Counter()
    cleared = set()
    for statement in statements:
        tips = tips_of(task, statement.names) or tips  # a statement without values goes with its neighbour
        label, owner = table_in(statement).lower(), task.common_ancestor(tips)
        labels[label] += 1
        if statement.verb == "delete":
            cleared.add((owner, label))
        replaces = statement.verb in ("replace", "update", "merge") or bool(_UPSERT.search(statement.sql))
        replaces |= (owner, label) in cleared
        steps[owner].append(PublishStep(statement, statement.names, tuple(tips), f"{label}#{labels[label]}", replaces))
    return dict(steps)


def table_in(statement: Statement) -> str:
    table = _TABLE.search(statement.sql)
    return re.sub(r"[^\w.]", "", table[1]) if table else ""


def is_setup(statement: Statement) -> bool:
    return statement.verb == "create" and not statement.names


def leaves(task: Task) -> list[str]:
    return [one.id for one in task.filters if not task.children(one.id)] or [KEPT]


def lineage_names(task: Task, filter_id: str) -> tuple[str, ...]:
    names = []
    for ancestor in task.lineage(filter_id):
        found = task.filter(ancestor)
        if found is None:
            names += [f"{KEPT}.{key}" for key in KEPT_KEYS]
            continue
        for key in found.keys:
            names.append(f"{ancestor}.{key.id}")
            names += [f"{ancestor}.{key.id}.{result}" for result in CASCADE_RESULTS if key.cascade]
    return tuple(names)


def hashes_of(task: Task, step: PublishStep, values: Mapping[str, str | None], crowded: set[str]) -> tuple[str, ...]:
    """The step has run if any of these is known. `crowded` are the filters whose input gave several records."""

    def hash_of(names: Iterable[str]) -> str:
        hashed = {name: values[name] for name in names if name in values}
        return digest(task.id, database_name(task), step.label, hashed)

    chosen = [name for name in task.hashcode if name in values]
    if not chosen:
        return (hash_of(step.names),)
    # Many records under one hashed ancestor are not one and the same: their own values tell them apart.
    named = {ancestor for name in chosen for ancestor in task.lineage(filter_of(name))}
    repeating = {one.id for one in task.filters if one.limit != 1} - named
    own = [name for name in step.names if repeating.intersection(task.lineage(filter_of(name)))]
    if crowded & repeating or not own:
        return (hash_of(chosen + own),)
    return hash_of(chosen + own), hash_of(chosen)  # a lone record may get company later


def destination_of(task: Task) -> str:
    """Stands for the task's database and tables, and holds nothing secret."""
    tables = {
        step.label.partition("#")[0] for steps in steps_by_filter(task).values() for step in steps if step.replaces
    }
    return digest(task.id, database_name(task), sorted(tables), bool(task.database and task.database.table))


def database_name(task: Task) -> list[str]:
    """Another kind or name is another database, which has nothing yet. Another host is the same one, moved."""
    address = task.database.url if task.database else ""
    with suppress(UserError):  # without its variables nothing is published, so no hash is stored
        address = reveal(address)
    address = address.lower().removeprefix("jdbc:")
    kind = re.split("[:+]", address)[0].replace("mariadb", "mysql").removesuffix("ql")
    return [kind, re.split(r"[/\\:]", address.rpartition("@")[2].partition("?")[0])[-1]]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
