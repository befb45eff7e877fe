"""Brings a database up to the current schema.

Version N is the folder `schema/vN`, whose files run in the order of their names. A file named
`*.sqlite.sql` or `*.postgresql.sql` is for that database alone. A `*.py` file has a function `migrate(db)`, for
what SQL cannot do. All of it happens in one transaction. A released folder never changes.
"""

from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from topicspider.errors import StoreError
from topicspider.store.db.database import Database
from topicspider.wording.messages import Message

SCHEMA = files("topicspider.store") / "schema"


def stored_version(db: Database) -> int:
    return db.value("SELECT version FROM schema_version") if "schema_version" in db.tables() else 0


def latest_version(schema: Traversable = SCHEMA) -> int:
    return sum(folder.name.startswith("v") for folder in schema.iterdir())


def migrate(db: Database, schema: Traversable = SCHEMA, latest: int | None = None) -> None:
    latest = latest or latest_version(schema)
    if stored_version(db) == latest:
        return
    with db.transaction():
        version = stored_version(db)  # another process may have been quicker
        if version > latest:
            raise StoreError(
                Message("this crawl has format {version}, which needs a newer topicspider", version=version)
            )
        if version == 0:
            if "urls" in db.tables() or "pages" in db.tables():
                raise StoreError(Message("this database holds another program's tables: give the crawl one of its own"))
            db.make_room()
            db.execute("CREATE TABLE schema_version (version INTEGER NOT NULL)")
            db.execute("INSERT INTO schema_version VALUES (0)")
        for step in range(version + 1, latest + 1):
            _run_folder(db, schema / f"v{step}")
        db.execute("UPDATE schema_version SET version = ?", [latest])


def _run_folder(db: Database, folder: Traversable) -> None:
    for file in sorted(folder.iterdir(), key=lambda file: file.name):
        kind = file.name.partition(".")[2]
        if kind == "py":  # not imported: its name begins with a number, and its folder is no package
            step: dict[str, Any] = {"__name__": file.name}
            exec(compile(file.read_bytes(), str(file), "exec"), step)
            step["migrate"](db)
        elif kind in ("sql", f"{db.dialect}.sql"):
            script = file.read_text("utf-8")
            for name, spelling in db.types.items():
                script = script.replace(f"{{{name}}}", spelling)
            db.run_script(script)
