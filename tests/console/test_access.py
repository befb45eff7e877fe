import re
import socket
import urllib.request

import feedparser
import pytest
from sqlalchemy import make_url

from tests.console.visitor import Visitor
from tests.filling import put
from tests.support import page, redirect, scrapy
from topicspider.console.access import Access
from topicspider.console.services.workspace import Workspace
from topicspider.store import open_store


def every_address(app, method):
    for rule in app.url_map.iter_rules():
        if method in rule.methods and rule.endpoint not in ("static", "login", "language", "subscriptions.feed"):
            address = re.sub(r"<any\((\w+)[^>]*>", r"\1", rule.rule)
            yield re.sub(r"<[^>]*>", "1", address)


def test_nothing_opens_without_a_login(visitor):
    stranger = visitor.app.test_client()
    for method in ("GET", "POST"):
        addresses = list(every_address(visitor.app, method))
        assert len(addresses) > 25
        assert {stranger.open(f"{one}?token=wrong", method=method).status_code for one in addresses} == {401}
    assert stranger.get("/?token=").status_code == 401
    assert stranger.post("/login", data={"secret": ""}).status_code == 401


def test_no_form_is_taken_without_its_token_or_from_another_site(visitor):
    with visitor.client.session_transaction() as session:
        csrf = session["csrf"]
    for address in every_address(visitor.app, "POST"):
        assert visitor.client.post(address, data={"csrf": "guess"}).status_code == 403
        neighbour = {"Sec-Fetch-Site": "same-site"}  # as another port of this machine is
        assert visitor.client.post(address, data={"csrf": csrf}, headers=neighbour).status_code == 403


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("127.0.0.1", 200), ("[::1]:80", 200), ("sky.example", 200), ("other.example", 400),
     ("localhost.other.example", 400), ("192.0.2.1", 400), ("[", 400)],
)  # fmt: skip
def test_foreign_host_names_are_refused(tmp_path, host, status):
    visitor = Visitor(Workspace.at(str(tmp_path)), Access(names=["Sky.example"]))
    reply = visitor.app.test_client(use_cookies=False).get(
        f"/?token={visitor.access.token}", environ_overrides={"HTTP_HOST": host}
    )
    assert reply.status_code == status


def test_a_password_signs_in_and_guessing_is_slowed(tmp_path):
    client = Visitor(Workspace.at(str(tmp_path)), Access("sésame")).client
    assert client.post("/login", data={"secret": "sésame", "next": "/tasks/"}).location == "/tasks/"
    for elsewhere in ("//other.example", "/\\other.example", "https://other.example", "/\t/other.example"):
        assert client.post("/login", data={"secret": "sésame", "next": elsewhere}).location == "/"
    assert [client.post("/login", data={"secret": "guess"}).status_code for _ in range(11)] == [401] * 10 + [429]
    assert client.post("/login", data={"secret": "sésame"}).status_code == 429


def test_a_cookie_is_worthless_after_signing_out(visitor):
    cookie = visitor.client.get_cookie("topicspider-0")
    assert cookie.http_only
    visitor.post("/logout")
    visitor.client.set_cookie(cookie.key, cookie.value)
    assert visitor.get("/tasks/").status == 401


def test_a_feed_opens_with_its_own_token_which_opens_nothing_else(reviewer, store):
    put(store, "old", "An old comet.")
    screen = reviewer.post("subscriptions", query="comet", kind="feed")
    address = screen.css("input.feed").attrib["value"]
    put(store, "new", "A new comet was seen.")
    stranger, token = reviewer.app.test_client(), re.search(r"([^/]+)\.atom", address)[1]
    assert [entry.title for entry in feedparser.parse(stranger.get(address).data).entries] == ["new"]
    assert stranger.get(f"/?token={token}").status_code == 401
    assert stranger.get(address.replace(token, reviewer.access.token)).status_code == 404
    reviewer.post("subscriptions/remove", subscription=token)
    assert stranger.get(address).status_code == 404


def test_typed_text_never_names_a_file(visitor, site, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text(site.url("/private") + "\n")
    for seeds in (str(secret), secret.as_uri(), "../secret.txt", "list:../../secret"):
        assert visitor.post("/crawls/new", keywords="comet", seeds=seeds).status == 400
    assert visitor.post("/crawls/new", keywords="comet", list="../../secret").status == 400
    assert visitor.post("/crawls/new", keywords="comet", engine=f"index:{tmp_path}").status == 400
    assert visitor.post("/lists/", name="../escape").status == 400
    assert visitor.post("/rules/", url=secret.as_uri()).status == 400
    assert not visitor.workspace.crawls()

    site.pages = {"/": page("home")}
    visitor.post("/crawls/new", keywords=str(secret), seeds=site.url(), name="../../escape")
    visitor.wait("escape")
    with open_store(visitor.folder / "crawls/escape") as store:
        assert [one["text"] for one in store.state.get("topic")["keywords"]] == [str(secret)]
    assert visitor.post("/keywords/", name="../escape", keywords=str(secret)).path == "/keywords/escape"
    assert visitor.post("/keywords/escape", suggest=1, more="comet", examples=str(secret)).status == 400
    assert {path.name for path in tmp_path.iterdir()} == {"home", "secret.txt"}


TASK = """<task><id>shop</id><filters><filter><id>list</id><in>http://example.org/</in>{}
<keys><key><id>name</id><css>h2</css></key></keys></filter></filters></task>"""


def write_task(visitor, more=""):
    (visitor.folder / "tasks").mkdir(exist_ok=True)
    (visitor.folder / "tasks/shop.xml").write_text(TASK.format(more))


def test_a_task_that_names_code_is_not_offered(visitor):
    write_task(visitor, "<class>shop.Filter</class>")
    assert "<class>" in visitor.get("/tasks/").problem
    assert visitor.post("/tasks/shop/run").status == 404


@pytest.mark.parametrize(
    "typed",
    [
        {"database": "../../outside.db"},
        {"database": "../crawls/shop/crawl.db"},
        {"database": "settings.py"},
        {"database": "postgresql://ann:${env:TOPIC_SMTP_PASSWORD}@127.0.0.1:PORT/shop"},
        {"database": "sqlite+other:///shop.db"},
        {"database": "shop.db", "table": "records (a); DROP TABLE other"},
        {"login": "http://example.org/login", "username": "ann", "password": "${env:TOPIC_PASSWORD}"},
    ],
)
def test_a_tasks_form_reaches_nothing_outside(visitor, typed, closed_port):
    typed = {name: value.replace(":PORT", f":{closed_port}") for name, value in typed.items()}
    write_task(visitor)
    form = visitor.get("/tasks/shop").fields("form.card")
    refused = visitor.post("/tasks/shop", form | typed)
    assert refused.status == 400 and "cannot be reached" not in refused.problem
    assert (visitor.folder / "tasks/shop.xml").read_text() == TASK.format("")


def test_a_saved_password_is_never_shown_and_never_follows_a_new_address(visitor, postgresql_server):
    write_task(visitor)
    file = visitor.folder / "tasks/shop.xml"

    def save(**typed):
        return visitor.post("/tasks/shop", visitor.get("/tasks/shop").fields("form.card") | typed)

    login = {"login": "https://example.org/login", "username": "ann", "password": "first-secret"}
    address = make_url(postgresql_server.new_database()).set(password="second-secret").render_as_string(False)
    refused = save(database=f"{address}_mistyped")
    assert refused.problem and "-secret" not in refused.reply.text
    assert refused.fields("form.card")["database"][0].endswith("_mistyped")
    assert "-secret" not in save(database=address, **login).reply.text
    save(schedule="minutes")
    assert file.read_text().count("-secret") == 2 and not file.stat().st_mode & 0o077
    assert "needs a user name and a password" in save(login="https://other.example/login").problem
    save(database=postgresql_server.new_database())
    assert "second-secret" not in file.read_text()


def test_a_page_to_point_at_cannot_redirect_to_a_private_address(visitor, site):
    site.pages = {"/": redirect(site.url("/inner", host=1)), (1, "/inner"): page("inner")}
    assert "private address" in visitor.post("/rules/", url=site.url()).problem
    assert site.paths(host=1) == []


def test_the_command_listens_on_loopback_and_prints_no_token_beside_a_password(serve):
    console = serve()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", console.printed)
    with urllib.request.urlopen(console.printed) as reply:
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert "token" not in serve(env={"TOPICSPIDER_CONSOLE_PASSWORD": "sesame"}).printed


def test_the_command_names_what_is_wrong(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = scrapy("serve", tmp_path, "--port", taken.getsockname()[1])
    assert done.returncode and "already in use" in done.stderr
    done = scrapy("serve", tmp_path / "mistyped")
    assert done.returncode and "there is no crawl or folder" in done.stderr
