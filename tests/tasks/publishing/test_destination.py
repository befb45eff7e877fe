from contextlib import closing
from pathlib import Path

import pytest

from topicspider.errors import UserError
from topicspider.tasks.publishing.destination import RecordRejected, Unavailable, open_destination
from topicspider.tasks.spec.database_url import database_url
from topicspider.tasks.spec.model import Filter, Key, Locator, Task, TaskDatabase
from topicspider.tasks.spec.statements import parse_statement
from topicspider.tasks.spec.steps import steps_by_filter

AWKWARD = "Captain's \\ log'); DROP TABLE goods; -- :name %s ? ${f.b} 船锚 🚀"


def send(database, statements, *records):
    keys = tuple(Key(name, Locator(css=name)) for name in "ab")
    task = Task("t", (Filter("f", keys, urls=("https://example.org/",)),), database=TaskDatabase(database, statements))
    with closing(open_destination(task)) as destination:
        for a, b in records:
            destination.send([(step, {"f.a": a, "f.b": b}) for step in steps_by_filter(task)["f"]])


def test_values_are_bound_however_they_are_written(any_database):
    statements = (
        "INSERT INTO goods VALUES (${f.a}, '${f.a}', 'it''s ${f.b}%', ${f.b}, '12:30 :x 5%'); -- ${f.a}",
        "CREATE TABLE IF NOT EXISTS goods (bare TEXT, quoted TEXT, mixed TEXT, number INTEGER, fixed TEXT)",
    )
    send(any_database.typed_url, statements, (AWKWARD, "7"))
    assert any_database.sql("SELECT * FROM goods") == [(AWKWARD, AWKWARD, "it's 7%", 7, "12:30 :x 5%")]


def test_a_records_statements_are_one_transaction(any_database):
    any_database.sql("CREATE TABLE one (a TEXT)")
    any_database.sql("CREATE TABLE two (b VARCHAR(9) PRIMARY KEY)")
    statements = ("INSERT INTO one VALUES (${f.a})", "INSERT INTO two VALUES (${f.b})")
    with pytest.raises(RecordRejected) as refusal:
        send(any_database.typed_url, statements, ("first", "same"), ("second", "same"))
    assert refusal.value.blames_values
    assert any_database.sql("SELECT * FROM one") == [("first",)]


def test_jdbc_urls_reach_each_database(any_database):
    url = any_database.url
    any_database.sql("CREATE TABLE one (a TEXT)")
    jdbc = f"jdbc:{any_database.typed_url}{'&' if url.query else '?'}useUnicode=true&characterEncoding=GBK"
    send(
        f"jdbc:sqlite:{url.database}" if url.drivername == "sqlite" else jdbc,
        ("INSERT INTO one VALUES (${f.a})",),
        ("船", ""),
    )
    assert any_database.sql("SELECT * FROM one") == [("船",)]


def test_a_wrong_password_is_not_repeated(mariadb_server):
    with pytest.raises(Unavailable, match="Access denied") as error:
        send(mariadb_server.set(password="hunter2").render_as_string(False), ("INSERT INTO a VALUES (${f.a})",), "ab")
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("database", "wanted"),
    [
        (TaskDatabase("jdbc:mysql://db:3306/shop?useSSL=false", (), "com.mysql.jdbc.Driver", "me", "a@b"), "mysql+pymysql://me:a%40b@db:3306/shop"),
        (TaskDatabase("jdbc:postgresql://db/shop?user=me&password=x&ssl=true"), "postgresql+psycopg://me:x@db/shop?sslmode=verify-full"),
        (TaskDatabase("postgres://me:${env:SECRET}@db/shop"), "postgresql+psycopg://me:p%40%2Fw@db/shop"),
        (TaskDatabase("postgresql://db/shop", driver="pg8000"), "postgresql+pg8000://db/shop"),
        (TaskDatabase("jdbc:sqlite:shop.db"), "sqlite:////tasks/shop.db"),
    ],
)  # fmt: skip
def test_urls(monkeypatch, database, wanted):
    monkeypatch.setenv("SECRET", "p@/w")
    assert database_url(database, Path("/tasks")).render_as_string(hide_password=False) == wanted


@pytest.mark.parametrize(
    "url",
    [
        "me:hunter2",
        "mysql://me:hunter2@db:port/x",
        "mysql://me:a@hunter2@db/x",
        "nosuch://me:hunter2@db/x",
        "sqlite://",
    ],
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(UserError) as error:
        send(url, ("INSERT INTO a VALUES (${f.a})",))
    assert "hunter2" not in str(error.value)


def test_casts_and_semicolons_in_strings_are_left_alone():
    assert parse_statement("INSERT INTO a VALUES (${f.a}::int, ';')").sql == r"INSERT INTO a VALUES ( :p0 \:\:int, ';')"


def test_no_break_spaces_count_as_spaces_outside_strings():
    assert parse_statement("DELETE\xa0FROM a WHERE b = '\xa0';\xa0").sql == "DELETE FROM a WHERE b = '\xa0'"
