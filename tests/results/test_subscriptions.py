import base64
import email
import email.policy
import ssl
import subprocess
import threading

import feedparser
import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from standardwebhooks import Webhook

from tests.filling import address, edit, put
from tests.support import Reply, environment, free_port, page, redirect, scrapy, scrapy_command, wait_until
from topicspider.errors import UserError
from topicspider.results.subscriptions import add, by_token, remove, subscriptions
from topicspider.results.subscriptions.delivery import deliver_due
from topicspider.results.subscriptions.feed import atom
from topicspider.store import open_store

SECRET = "whsec_" + base64.b64encode(b"a secret of thirty-two bytes, ok").decode()
PASSWORD = "correct-horse"


@pytest.fixture
def hook(site, monkeypatch):
    monkeypatch.setenv("TOPIC_WEBHOOK_SECRET", SECRET)
    site.pages["/hook"] = Reply("")
    return site.url("/hook")


class Mailbox:
    def __init__(self):
        self.messages, self.answer = [], "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return self.answer


@pytest.fixture
def mailbox(monkeypatch):
    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=(login.login, login.password) == (b"me@home", PASSWORD.encode()), handled=False)

    box = Mailbox()
    server = Controller(box, "127.0.0.1", free_port(), authenticator=check, auth_require_tls=False)
    server.start()
    monkeypatch.setenv("TOPIC_SMTP_URL", f"smtp://me%40home@127.0.0.1:{server.port}")
    monkeypatch.setenv("TOPIC_SMTP_PASSWORD", PASSWORD)
    yield box
    server.stop()


def posts(site):
    """The deliveries, their signatures checked by the specification's own library."""
    return [Webhook(SECRET).verify(hit.body, dict(hit.headers)) for hit in site.hits if hit.path == "/hook"]


def told(delivery):
    return [(one["change"], one["url"].rpartition("/")[2]) for one in delivery["pages"]]


def test_exactly_the_pages_added_between_two_runs_arrive(site, out, hook, mailbox, tmp_path):
    def about(name):
        return page(name, body="<p>The baker watched the comets from the bridge all night.</p>")

    site.pages |= {"/": page("home", "/old"), "/old": about("old")}
    site.crawl(out=out)
    for option in (["--feed", "news.atom"], ["--webhook", hook], ["--email", "reader@example.org"]):
        assert scrapy("subscribe", out, "comet", *option, cwd=tmp_path).returncode == 0
    assert feedparser.parse(tmp_path / "news.atom").entries == []

    site.pages |= {"/": page("home", "/old", "/new1", "/new2", "/other"), "/other": page("other")}
    site.pages |= {"/new1": about("new1"), "/new2": about("new2")}
    log = site.crawl(out=out, revisit="0s").log
    site.crawl(out=out, revisit="0s")

    added = [site.url("/new1"), site.url("/new2")]
    [delivery], [message], feed = posts(site), mailbox.messages, feedparser.parse(tmp_path / "news.atom")
    assert sorted(one["url"] for one in delivery["pages"]) == added
    assert sorted(line for line in message.get_content().splitlines() if line.startswith("http")) == added
    assert sorted(entry.link for entry in feed.entries) == added and (feed.version, feed.bozo) == ("atom10", False)
    assert message["Subject"] == "2 new pages: comet"
    assert scrapy("subscribe", out).stdout.count("2 delivered") == 3
    with open_store(out) as store:
        stored = log + repr(store.db.rows("SELECT * FROM subscriptions"))
    assert SECRET not in stored and PASSWORD not in stored


def test_a_refused_delivery_is_repeated_unchanged_and_nothing_is_missed(store, site, hook):
    put(store, "old", "comet one")
    add(store, "comet", "webhook", hook, is_named=True)
    put(store, "a", "comet two")
    site.pages["/hook"] = Reply("", 503)
    assert "HTTP 503" in deliver_due(store)[0].error
    assert deliver_due(store) == []  # the timetable waits before it tries again
    put(store, "b", "comet three")
    put(store, "old", "comet four")
    site.pages["/hook"] = Reply("", 204)
    [outcome] = deliver_due(store, after_run=True)
    refused, repeated, following = posts(site)
    assert refused == repeated and following["id"] != refused["id"] == site.hits[0].headers["Webhook-Id"]
    assert (told(repeated), told(following)) == ([("new", "a")], [("new", "b"), ("changed", "old")])
    assert (outcome.pages, subscriptions(store)[0].error) == (3, None)


def test_alerts_name_the_kind_of_change_and_show_the_difference(store, site, hook, mailbox):
    put(store, "a", "Welcome.\nThe ferry leaves at nine.")
    put(store, "b")
    add(store, "", "webhook", hook, is_named=True)
    add(store, "", "email", "reader@example.org")
    put(store, "a", "Welcome.\nThe ferry leaves at ten.")
    put(store, "b", verdict="failed", status=404, reason="HTTP 404")
    put(store, "c")
    deliver_due(store)
    [delivery], [message] = posts(site), mailbox.messages
    assert told(delivery) == [("changed", "a"), ("gone", "b"), ("new", "c")]
    changed = delivery["pages"][0]
    assert (changed["removed"], changed["added"]) == (["The ferry leaves at nine."], [changed["snippet"]])
    assert message["Subject"] == "1 new, 1 changed and 1 gone pages"
    lines = message.get_content().splitlines()
    assert {"- The ferry leaves at [-nine-].", "+ The ferry leaves at {+ten+}.", "Gone: HTTP 404"} <= set(lines)


def test_a_kill_in_the_middle_of_a_delivery_loses_nothing(store, out, site, hook):
    add(store, "", "webhook", hook, is_named=True)
    for number in range(130):
        put(store, f"p{number}")
    killed = threading.Event()
    site.pages["/hook"] = lambda hit: killed.wait(60) and Reply("")
    sender = subprocess.Popen(scrapy_command("subscribe", out, "--deliver"), env=environment())
    wait_until(lambda: site.hits)
    assert deliver_due(store) == []  # one sender at a time
    sender.kill()
    sender.wait()
    killed.set()
    wait_until(lambda: deliver_due(store))
    first, again, rest = posts(site)
    assert first == again and told(again) + told(rest) == [("new", f"p{number}") for number in range(130)]


def test_a_webhook_is_guarded_and_follows_no_redirect(store, site, hook):
    add(store, "", "webhook", hook)  # as the console adds it
    put(store, "a")
    assert "private address" in deliver_due(store)[0].error and not site.hits
    site.pages["/hook"] = redirect("/elsewhere", 307)
    assert "follows no redirect" in deliver_due(store, ["127.0.0.0/8"], force=True)[0].error
    assert site.paths() == ["/hook"]


def test_a_secret_address_stays_in_the_environment(store, site, hook, monkeypatch):
    monkeypatch.setenv("MY_HOOK", hook)
    assert add(store, "", "webhook", "env:MY_HOOK", is_named=True).target == "env:MY_HOOK"
    put(store, "a")
    deliver_due(store)
    assert told(posts(site)[0]) == [("new", "a")]


def test_mail_waits_out_refusals_and_keeps_its_id(store, mailbox, monkeypatch):
    add(store, "彗星\r\nBcc: x@example.org", "email", "reader@example.org")
    put(store, "a", "彗星回来了。Bcc\n.\nQUIT", title="彗星\r\nBcc: x@example.org")
    monkeypatch.setenv("TOPIC_SMTP_PASSWORD", "wrong")
    assert "refused the user name" in deliver_due(store)[0].error
    monkeypatch.setenv("TOPIC_SMTP_PASSWORD", PASSWORD)
    mailbox.answer = "451 Try again later"
    assert "451" in deliver_due(store, force=True)[0].error
    mailbox.answer = "250 OK"
    assert deliver_due(store, force=True)[0].pages == 1
    refused, taken = mailbox.messages
    assert refused["Message-ID"] == taken["Message-ID"] and taken["Bcc"] is None
    assert "彗星回来了。Bcc . QUIT" in taken.get_content()


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_mail_goes_over_tls_and_only_to_a_trusted_server(store, monkeypatch, tmp_path, scheme):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    box, passwords = Mailbox(), []

    def check(server, session, envelope, mechanism, login):
        passwords.append(login.password.decode())
        return AuthResult(success=True)

    starttls = {"tls_context": context, "require_starttls": True}
    tls = starttls if scheme == "smtp" else {"ssl_context": context, "auth_require_tls": False}
    server = Controller(box, "127.0.0.1", free_port(), authenticator=check, **tls)
    monkeypatch.setenv("TOPIC_SMTP_URL", f"{scheme}://me@127.0.0.1:{server.port}")
    monkeypatch.setenv("TOPIC_SMTP_PASSWORD", PASSWORD)
    add(store, "comet", "email", "reader@example.org")
    put(store, "a", "A comet is back.")
    server.start()
    try:
        assert "certificate" in deliver_due(store)[0].error and not passwords
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        assert deliver_due(store, force=True)[0].pages == len(box.messages) == 1
        assert passwords == [PASSWORD]
    finally:
        server.stop()


def test_what_is_due_on_the_timetable(store, site, hook):
    daily = add(store, "comet", "webhook", hook, every=86400, is_named=True)
    add(store, "", "webhook", hook, is_named=True)

    def delivered(**options):
        return {outcome.subscription.id: outcome.pages for outcome in deliver_due(store, **options)}

    run_id = store.runs.begin()
    put(store, "a", "comet one")
    assert delivered() == {1: 1}
    put(store, "b", "comet two")
    store.runs.end(run_id, "finished", None)
    assert (delivered(), delivered(after_run=True)) == ({2: 2}, {})
    store.subscriptions.amend(daily, caught_up_at=store.db.now() - 86401)
    assert delivered() == {1: 1}


def test_the_feed_keeps_text_as_text_and_pages_back(store):
    subscription = add(store, "comet")
    ids = [put(store, f"p{number}", f"comet <i>{number}</i>\x0c", title="<b>&amp;") for number in range(3)]

    def read(**options):
        feed = feedparser.parse(atom(store, subscription, "http://example.org/feed?token=t", **options))
        assert not feed.bozo
        return feed

    first = read(length=2)
    assert [entry.link for entry in first.entries] == [address("p2"), address("p1")]
    assert (first.entries[0].title, first.entries[0].title_detail.type) == ("<b>&amp;", "text/plain")
    assert first.feed.links[1].href == "http://example.org/feed?token=t&before=2"
    assert [entry.link for entry in read(before=2).entries] == [address("p0")]
    edit(store, ids[1], deleted=1)
    put(store, "p0", "another comet")
    with store.db.transaction():
        store.index.rebuild()
    assert [entry.link for entry in read().entries] == [address("p0"), address("p2"), address("p0")]
    assert read().entries[1].id == first.entries[0].id
    assert (by_token(store, subscription.token), by_token(store, "é")) == (subscription, None)
    remove(store, subscription.id)
    assert by_token(store, subscription.token) is None


def test_bad_subscriptions_are_refused(store, hook, monkeypatch, tmp_path):
    monkeypatch.delenv("TOPIC_SMTP_URL", raising=False)
    add(store, "comet", "webhook", hook)
    (tmp_path / "folder.atom").mkdir()
    refusals = [
        (("comet", "webhook", hook), "already delivers"),
        (("?!", "webhook", hook), "no word"),
        (("a", "webhook", "ftp://example.org/"), "starts with https"),
        (("a", "webhook", "env:HOME"), "starts with https"),
        (("a", "webhook", "https://me:pw@example.org/"), "must not hold a password"),
        (("a", "email", "a@example.org\r\nBcc: b@example.org"), "not one e-mail address"),
        (("a", "email", "a@example.org"), "TOPIC_SMTP_URL"),
        (("a", "feed", str(tmp_path / "news.atom")), "only the command line"),
    ]
    for arguments, cause in refusals:
        with pytest.raises(UserError, match=cause):
            add(store, *arguments)
    with pytest.raises(UserError, match="it is a folder"):
        add(store, "a", "feed", str(tmp_path / "folder.atom"), is_named=True)
    monkeypatch.delenv("TOPIC_WEBHOOK_SECRET")
    with pytest.raises(UserError, match="TOPIC_WEBHOOK_SECRET"):
        add(store, "other", "webhook", hook)
    assert len(subscriptions(store)) == 1
