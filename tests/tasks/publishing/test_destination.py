from contextlib import closing
from pathlib import Path

import certifi
import pytest

from topicspider.errors import UserError
from topicspider.tasks.publishing.assembly import Delivery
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
            destination.send([Delivery(step, {"f.a": a, "f.b": b}, ()) for step in steps_by_filter(task)["f"]])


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


@pytest.mark.parametrize("space", "\xa0\u2007\u202f\u2009\u3000\ufeff\u200b")
def test_a_statement_pasted_with_any_kind_of_space_runs(sqlite_database, space):
    statements = ("CREATE TABLE IF NOT EXISTS one (a TEXT)", " INSERT INTO one VALUES (${f.a}); ")
    send(sqlite_database.typed_url, tuple(one.replace(" ", space) for one in statements), ("a", ""))
    assert sqlite_database.sql("SELECT * FROM one") == [("a",)]


ENCRYPTED = {"ssl_check_hostname": "false"}
SIGNED = {"ssl_ca": certifi.where(), "ssl_check_hostname": "false"}
NAMED = {"ssl_ca": certifi.where(), "ssl_check_hostname": "true"}


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ("sslMode=REQUIRED", ENCRYPTED),
        ("sslMode=trust", ENCRYPTED),
        ("useSSL=true&requireSSL=true&verifyServerCertificate=false", ENCRYPTED),
        ("useSsl=true&trustServerCertificate=true", ENCRYPTED),
        ("useSSL=true&verifyServerCertificate=false", {}),
        ("sslMode=DISABLED&requireSSL=true", {}),
        ("sslMode=VERIFY_CA", SIGNED),
        ("useSSL=true&verifyServerCertificate=true", SIGNED),
        ("sslMode=VERIFY_IDENTITY&verifyServerCertificate=false", NAMED),
        ("sslMode=verify-full&serverSslCert=ca.pem", NAMED | {"ssl_ca": str(Path("/tasks/ca.pem"))}),
        ("useSsl=true&serverSslCert=ca.pem", NAMED | {"ssl_ca": str(Path("/tasks/ca.pem"))}),
    ],
)
def test_jdbc_options_demand_as_much_of_tls_as_the_java_drivers_do(options, wanted):
    assert database_url(TaskDatabase(f"jdbc:mysql://db/shop?{options}"), Path("/tasks")).query == wanted


@pytest.mark.parametrize(
    ("address", "wanted"),
    [
        ("mysql://db/shop?useSSL=true", {}),
        ("mariadb://db/shop?useSsl=true", NAMED),
        ("mariadb://db/shop?useSsl=true&disableSslHostnameVerification=true", SIGNED),
        ("mariadb://db/shop?useSsl=true&trustServerCertificate=true", ENCRYPTED),
        ("mariadb://db/shop?useSsl=true&verifyServerCertificate=false", ENCRYPTED),
        ("mariadb://db/shop?useSsl=false", {}),
        ("postgresql://db/shop?ssl=true&sslfactory=org.postgresql.ssl.NonValidatingFactory", {"sslmode": "require"}),
        ("postgresql://db/shop?ssl=true&sslfactory=org.postgresql.ssl.LibPQFactory", {"sslmode": "verify-full"}),
        ("postgresql://db/shop?ssl=true&sslmode=VERIFY-CA", {"sslmode": "verify-ca"}),
    ],
)
def test_each_java_driver_means_its_own_thing_by_turning_tls_on(address, wanted):
    assert database_url(TaskDatabase(f"jdbc:{address}"), Path("/tasks")).query == wanted


@pytest.mark.parametrize("options", ["sslMode=verify", "sslMode=verify-ca&serverSslCert=classpath:ca.pem"])
def test_tls_options_that_cannot_be_obeyed_are_refused(options):
    with pytest.raises(UserError, match=r"sslMode|serverSslCert"):
        database_url(TaskDatabase(f"jdbc:mariadb://db/shop?{options}"), Path("/tasks"))


def test_a_demand_for_tls_refuses_a_server_without_it(mariadb_server):
    url = "jdbc:" + mariadb_server.set(drivername="mysql").render_as_string(False) + "?sslMode=REQUIRED"
    with pytest.raises(Unavailable, match="SSL is required"):
        send(url, ("INSERT INTO a VALUES (${f.a})",), "ab")
