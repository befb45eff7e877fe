"""The columns of a <table>, which is made and kept up to date without statements of the user's."""

import re

from topicspider.errors import UserError
from topicspider.tasks.spec.model import KEPT, KEPT_KEYS, Task
from topicspider.tasks.spec.statements import ASSOCIATES, parse_statement, tips_of
from topicspider.wording.messages import Message

_CREATES = re.compile(r"CREATE TABLE IF NOT EXISTS ([\w.]+) \(")


def check_table_name(table: str) -> None:
    if not re.fullmatch(r"[A-Za-z_]\w{0,62}(\.[A-Za-z_]\w{0,62})?", table, re.ASCII):
        raise UserError(Message("{table!r} cannot name a table: use letters, digits and underscores", table=table))


def columns_of(task: Task) -> dict[str, str]:
    """From each column to its FILTER.KEY. Where two filters have a key of one name, the later one's is unprefixed."""
    if not task.filters:
        return {key: f"{KEPT}.{key}" for key in (*KEPT_KEYS, ASSOCIATES)}
    columns: dict[str, str] = {}
    for one in reversed(task.filters):
        for key in one.keys:
            columns[f"{one.id}_{key.id}" if key.id in columns else key.id] = f"{one.id}.{key.id}"
    if task.children(KEPT) and not task.filter(KEPT):
        columns[f"{KEPT}_url" if "url" in columns else "url"] = f"{KEPT}.url"
    columns.setdefault(ASSOCIATES, f"{task.common_ancestor(tips_of(task, columns.values()))}.{ASSOCIATES}")
    return columns


def table_of(task: Task) -> str:
    """Its <table>, or the one that its statements fill if they are those which 0.1.0 wrote in place of that tag."""
    if not task.database or not task.database.statements:
        return task.database.table if task.database else ""
    create, *others = task.database.statements
    named = _CREATES.match(create)
    if not named or not others:
        return ""
    *removal, insert = others
    pattern = rf"INSERT INTO {re.escape(named[1])} \([^()]+\) VALUES \((\$\{{[\w.-]+\}}(, )?)+\)"
    is_ours = re.fullmatch(pattern, insert) and re.fullmatch(
        r"(\S+ (LONGTEXT|TEXT|REAL)(, |\)))+", create[named.end() :]
    )
    if not is_ours or removal not in ([], [f"DELETE FROM {named[1]} WHERE url = ${{page.url}}"]):
        return ""
    written = dict(zip(re.findall(r"[\w-]+", insert.split("(")[1])[:-1], parse_statement(insert).names, strict=False))
    try:
        columns = columns_of(task)
    except ValueError:
        return ""
    return named[1] if written | {ASSOCIATES: ""} == columns | {ASSOCIATES: ""} else ""
