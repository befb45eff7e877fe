import shutil

import pytest

from topicspider.errors import UserError
from topicspider.store import open_store, printable
from topicspider.store.db.migrations import SCHEMA, migrate, stored_version


@pytest.fixture
def later_schema(tmp_path):
    schema = shutil.copytree(SCHEMA, tmp_path / "schema")
    (folder := schema / f"v{len(list(schema.iterdir())) + 1}").mkdir()
    (folder / "notes.sql").write_text("ALTER TABLE urls ADD COLUMN note TEXT;\n")
    return schema, folder


def test_a_crawl_is_migrated_whole_and_then_refused_by_an_older_release(store, out, later_schema):
    store.frontier.add_seeds(["http://a.test/"])
    migrate(store.db, later_schema[0])
    assert store.db.rows("SELECT url, note FROM urls") == [("http://a.test/", None)]
    with pytest.raises(UserError, match="newer topicspider"):
        open_store(out)


def test_a_failing_migration_changes_nothing(store, later_schema):
    schema, folder = later_schema
    (folder / "wrong.sql").write_text("ALTER TABLE missing ADD COLUMN note TEXT;\n")
    before = stored_version(store.db)
    with pytest.raises(Exception, match="missing"):
        migrate(store.db, schema)
    assert stored_version(store.db) == before
    assert "note" not in [column[0] for column in store.db.execute("SELECT * FROM urls").description]


def test_what_is_no_crawl_is_named(tmp_path):
    with pytest.raises(UserError, match="no crawl"):
        open_store(tmp_path)
    (tmp_path / "crawl.db").write_text("These are my notes. " * 20)
    with pytest.raises(UserError, match="not a crawl database"):
        open_store(tmp_path)


def test_one_database_holds_several_crawls(postgresql_url):
    with open_store(f"{postgresql_url}#a", create=True) as one, open_store(f"{postgresql_url}#b", create=True) as other:
        one.frontier.add_seeds(["http://a.test/"])
        assert (one.frontier.seeds(), other.frontier.seeds()) == (["http://a.test/"], [])


@pytest.mark.parametrize(
    "url", ["postgresql://me:s3@cr/et@db/crawl#sky", "postgresql://me@db/crawl?password=s3cret#sky"]
)
def test_passwords_are_never_printed(url):
    assert printable(url) == "postgresql://me@db/crawl#sky"


@pytest.mark.parametrize("password", ["s3@cret", "s3/cret"])
def test_a_password_that_would_be_taken_for_the_host_is_refused_unprinted(password):
    pytest.importorskip("psycopg")
    with pytest.raises(UserError, match="%40") as refusal:
        open_store(f"postgresql://me:{password}@127.0.0.1:1/crawl")
    assert "cret" not in str(refusal.value)
