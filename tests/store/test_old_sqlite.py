"""The store works on SQLite 3.34, so its SQL uses nothing that came later."""

import ast
import re
import sqlite3
from pathlib import Path

import pytest

from topicspider import store
from topicspider.errors import StoreError
from topicspider.store.db.sqlite import Sqlite

FOLDER = Path(store.__file__).parent
# From SQLite's release notes for 3.35 and later.
NEWER = re.compile(
    r"\b(?:RETURNING|DROP COLUMN|MATERIALIZED|STRICT|(?:RIGHT|FULL)(?: OUTER)? JOIN|IS(?: NOT)? DISTINCT FROM"
    r"|ON CONFLICT DO UPDATE|ALTER COLUMN|contentless_delete|contentless_unindexed|secure-delete)\b|->>|-> *'"
    r"|\b(?:ceil|ceiling|floor|ln|log|log2|log10|exp|pow|power|sqrt|mod|trunc|sign|pi|unixepoch|timediff|format|unhex"
    r"|octet_length|concat|concat_ws|string_agg|if|jsonb\w*|json_pretty|unistr)\("
    r"|\b(?:group_concat|json_group_\w+)\([^()]*ORDER BY"
)
POSTGRESQL_ONLY = {(file, "string_agg(") for file in ("figures.py", "graph.py", "ids.py")}  # behind a dialect test


def sql_in(file):
    text = file.read_text("utf-8")
    if file.suffix == ".sql":
        return [re.sub("--.*", "", text)]
    nodes = list(ast.walk(ast.parse(text)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    return [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]


def test_no_sql_is_newer_than_3_34():
    files = [file for file in FOLDER.rglob("*") if file.suffix in (".py", ".sql") and "postgresql" not in file.name]
    found = {(file.name, newer) for file in files for sql in sql_in(file) for newer in NEWER.findall(sql)}
    assert len(files) > 50
    assert found - POSTGRESQL_ONLY == set()


@pytest.mark.parametrize(
    ("sql", "is_newer"),
    [
        ("DELETE FROM leases RETURNING url_id", True),
        ("ALTER TABLE pages DROP COLUMN html", True),
        ("SELECT counts ->> 'kept', ln(rank) FROM runs", True),
        ("SELECT group_concat(mark, '' ORDER BY id)", True),
        ("SELECT group_concat(mark, ''), nullif(a, b), iif(a, b, c) FROM pages ORDER BY id", False),
        ("INSERT INTO log (a) VALUES (1) ON CONFLICT (a) DO UPDATE SET a = 2", False),
    ],
)
def test_newer_sql_is_recognised(sql, is_newer):
    assert bool(NEWER.search(sql)) == is_newer


def test_an_older_sqlite_is_refused_before_a_file_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 33, 0))
    with pytest.raises(StoreError, match=r"has SQLite 3\.33\.0, and topicspider needs 3\.34"):
        Sqlite(tmp_path / "crawl.db")
    assert not list(tmp_path.iterdir())
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 0))
    Sqlite(tmp_path / "crawl.db").close()
