import gzip
import socket
import ssl
import time

import pytest
import trustme

from tests.support import Reply, free_port, mark, page, redirect, scrapy
from topicspider.errors import UserError
from topicspider.fetch import fetch

LOOPBACK = {"TOPIC_ALLOW_NETWORKS": "127.0.0.0/8"}


def cause(url, **settings):
    with pytest.raises(UserError) as raised:
        fetch(url, settings=settings)
    return raised.value.args[0].params["cause"].code


def test_redirects_are_followed_with_their_cookies_and_the_body_is_decoded(site):
    body = gzip.compress("<p>彗星</p>".encode("gbk"))
    packed = Reply(body, type="text/html; charset=gbk", headers={"Content-Encoding": "gzip"})
    site.pages = {"/": Reply("", status=302, headers={"Location": "/there", "Set-Cookie": "seen=1"}), "/there": packed}
    fetched = fetch(site.url())
    assert (fetched.url, fetched.text) == (site.url("/there"), "<p>彗星</p>")
    assert site.hits[1].headers["Cookie"] == "seen=1"


def test_every_hop_stays_behind_the_guard(site):
    secret = site.folder / "secret.html"
    secret.write_text(page("secret"))
    site.pages = {"/inner": redirect(site.url("/", 1)), "/file": redirect(secret.as_uri()), (1, "/"): page("inner")}
    causes = [cause(url) for url in (site.url("/inner"), site.url("/file"), secret.as_uri())]
    assert causes == ["private_address", "redirect_off_web", "malformed_link"]
    assert not site.paths(1)
    assert mark("inner") in fetch(site.url("/inner"), settings=LOOPBACK).text


def test_a_name_is_looked_up_once_and_the_judged_address_is_used(site, monkeypatch):
    site.pages = {"/": page("home")}
    url, answers, look_up = site.url().replace("127.0.0.1", "site.test"), ["127.0.0.1"], socket.getaddrinfo

    def once(host, *more, **options):
        return look_up(answers.pop() if host == "site.test" else host, *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", once)
    assert fetch(url).url == url
    assert site.hits[0].headers["Host"] == url.split("/")[2]


def test_secrets_do_not_follow_a_redirect_to_another_site(site):
    away = Reply("", status=302, headers={"Location": site.url("/", 1), "Set-Cookie": "session=secret"})
    site.pages = {"/": redirect("/next"), "/next": away, (1, "/"): page("other")}
    settings = LOOPBACK | {"USER_AGENT": "mine", "DEFAULT_REQUEST_HEADERS": '{"X-Key": "secret"}'}
    fetch(site.url().replace("://", "://ann:secret@"), settings=settings)
    _, same, other = (hit.headers for hit in site.hits)
    assert (same["X-Key"], same["Authorization"]) == ("secret", "Basic YW5uOnNlY3JldA==")
    assert {name.lower() for name in other} == {"host", "user-agent", "accept-encoding"}
    assert other["User-Agent"] == "mine"


def test_failures_are_told_by_their_kind(site):
    site.pages = {
        "/certificate": lambda hit: time.sleep(1) or "late",
        "/bomb": Reply(gzip.compress(bytes(2**25)), headers={"Content-Encoding": "gzip"}),
        "/small": "x" * 100,
        "/loop": redirect("/loop"),
    }
    assert cause(site.url("/certificate"), DOWNLOAD_TIMEOUT="0.1") == "timed_out"
    assert cause(site.url("/bomb")) == cause(site.url("/small"), DOWNLOAD_MAXSIZE=99) == "too_large"
    assert [len(fetch(site.url("/small"), settings={"DOWNLOAD_MAXSIZE": n}).body) for n in (100, 0)] == [100, 100]
    assert cause(site.url("/loop")) == "too_many_redirects"
    assert cause(site.url("/missing")) == "http_error"
    assert cause(site.url().replace("http:", "https:")) == "tls_failed"
    assert cause(f"http://127.0.0.1:{free_port()}/") == "connection_refused"
    with pytest.raises(UserError, match="DOWNLOAD_TIMEOUT must be like 30"):
        fetch(site.url(), settings={"DOWNLOAD_TIMEOUT": "soon"})


def test_a_certificate_must_be_trusted_and_for_the_name(site, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(tls)
    authority.cert_pem.write_to_path(trusted := site.folder / "authority.pem")
    site.serve(0, tls)
    site.pages = {"/": "home"}
    by_name = site.url().replace("127.0.0.1", "localhost")
    assert cause(by_name) == "bad_certificate"
    with pytest.warns(match="Unverified"):
        assert fetch(site.url(), settings={"DOWNLOAD_VERIFY_CERTIFICATES": "0"}).text == "home"
    monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
    assert fetch(by_name).text == "home"
    assert cause(site.url()) == "bad_certificate"


def test_a_proxy_is_used_and_the_guard_still_judges(site, monkeypatch):
    site.pages = {"*": lambda hit: redirect(site.url("/", 2)) if hit.path.endswith("/inner") else "proxied"}
    monkeypatch.setenv("http_proxy", site.url("", 1).replace("://", "://ann:secret@"))
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    assert fetch(site.url()).text == "proxied"
    assert cause(site.url("/inner")) == "private_address"
    assert [(hit.host, hit.headers["Proxy-Authorization"]) for hit in site.hits] == [(1, "Basic YW5uOnNlY3JldA==")] * 2


@pytest.mark.parametrize("words", [["extract"], ["keywords"], ["task", "suggest"]])
def test_commands_obey_the_settings(site, words):
    site.pages = {"*": page("home")}
    scrapy(*words, site.url(), "-s", "USER_AGENT=mine", cwd=site.folder)
    assert {hit.headers["User-Agent"] for hit in site.hits} == {"mine"}
    assert site.hits[0].headers["Accept-Language"] is None  # Scrapy's own default headers are not ours
