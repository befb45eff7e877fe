import base64
import itertools
from urllib.parse import parse_qs

import pytest
import requests
from scrapy.http import HtmlResponse, Request

from tests.support import LOOPBACK, Reply, page, redirect
from topicspider.analysis.urls.signs import changes_data, login_address, signs_in, signs_out
from topicspider.errors import UserError
from topicspider.net.login.accounts import Account, read_accounts
from topicspider.net.login.cookie_file import read_cookies
from topicspider.net.login.forms import login_forms
from topicspider.net.login.session_ids import session_ids
from topicspider.store import open_store

PASSWORD = "open-sesame-77"
SECRET = {"TOPIC_PASSWORD": PASSWORD}
FORM = """<html><head><title>Sign in</title></head><body><form action="/find"><input name="q"></form>
<form action="/join" method="post"><input name="mail"><input type="password" name="new"><button>Sign up</button></form>
<form method="post" action="{}"><input type="hidden" name="token" value="t"><input name="member">
<input TYPE="Password" name="phrase"><button name="go" value="in">Sign in</button></form></body></html>"""
REFUSALS = {
    "redirect": lambda: redirect("/login?next=/"),
    "in place": lambda: FORM.format("/session"),
    "401": lambda: Reply("", 401),
    "403": lambda: Reply("", 403),
    "gateway": lambda: redirect("/auth/start?next=/"),
    "stub": lambda: '<script>location.href = "/login"</script>',
}
MEMBERS_PAGES = [f"/{n}" for n in range(25)]


def members_site(site, lasts=1000, refusal="redirect", wrong=None, extra=""):
    sessions, numbers = {}, itertools.count()

    def sign_in(hit):
        sent = parse_qs(hit.body.decode())
        if sent != {"member": ["reader"], "phrase": [PASSWORD], "token": ["t"], "go": ["in"]}:
            return wrong or FORM.format("/session")
        sessions[cookie := f"s={next(numbers)}"] = lasts
        return redirect("/", 303, Set_Cookie=f"{cookie}; Path=/")

    def members_only(hit):
        cookie = hit.headers.get("Cookie")
        if sessions.get(cookie, 0) <= 0 or hit.path.startswith("/admin"):
            return REFUSALS[refusal]()
        sessions[cookie] -= 1
        return page(
            hit.path,
            *MEMBERS_PAGES,
            "/login",
            head='<meta name="robots" content="none">',
            body=f'<a href="/bye">Log out</a>{extra}',
        )

    site.pages = {"/login": FORM.format("/session"), "/session": sign_in, "*": members_only}
    site.pages["/auth/start"] = redirect("/login")


def crawl(site, env=SECRET, **options):
    return site.crawl(**{"login": site.url("/login"), "username": "reader", "env": env} | options)


def test_a_session_id_that_pages_repeat_is_not_stored(site):
    session, slug = "9f8e7d6c5b4a39281706f5e4d3c2b1a0", "the-great-comet-of-1811"
    echo = (
        f'<script>user = "{session}"</script><p>The number of your visit to the old harbour is {session} today.</p>'
        f'<a href="/2?PHPSESSID={session}">{slug}</a><a href="/{slug}?as={session}">{session}</a>'
        f'<img src="/chart.png?as={session}"><a href="/bye">Log out</a>'
    )
    headers = {"Set-Cookie": f"last={slug}", "X-Id": session}
    site.pages = {
        "/login": FORM.format("/session"),
        "/session": redirect("/", 303, Set_Cookie=f"member={session}; Path=/"),
        "*": lambda hit: Reply(page(hit.path, title=f"{hit.path} for {session}", body=echo), headers=headers),
    }
    result = crawl(site, options=["-O", "feed.jsonl"])
    with open_store(result.out) as store:
        versions = [one for record in store.pages.records() for one in store.replies.versions(record["id"])]
        stored = repr([tuple(store.replies.sent(one)) for one in versions])
        assert not any(map(store.replies.converted, versions))
    assert len(versions) == 3 and slug in stored and session not in stored
    assert f"harbour is {'*' * 32} today" in result.at(f"/{slug}")["text"]
    assert not [file for file in site.folder.rglob("*.*") if session.encode() in file.read_bytes()]


def test_a_workspace_or_a_page_that_a_cookie_names_is_no_session_id(site):
    session, space, report = "9f8e7d6c5b4a39281706f5e4d3c2b1a0", "550e8400e29b41d4a716", "/members/reports/annual-2026"
    # The server sends one header for each spelling.
    cookies = {
        "Set_Cookie": f"member={session}; HttpOnly",
        "set_cookie": f"space={space}",
        "SET_COOKIE": f"auth_next={report}",
    }
    site.pages = {
        "/login": FORM.format("/session"),
        "/session": redirect("/", 303, **cookies),
        "/": page("home", f"/w/{space}/1", "/latest", body=f'<a href="/bye">Log out</a><p>Your visit is {session}.'),
        "/latest": redirect(report),
        report: page("report"),
        f"/w/{space}/1": page("space"),
    }
    result = crawl(site)
    assert result.has("report", "space") and session not in str(result.pages)


@pytest.mark.parametrize(
    ("value", "is_id"),
    [
        ("opening-keynote-2026", False),
        ("margaret.hamilton@example.org", False),
        ("%2Fmembers%2Freports%3Fyear%3D2026", False),
        ("https://site.test/k3j5h6g7f8d9s0a1", False),
        ("2026-03-01 10:15:00", False),
        ("qwhzkvbnxrtplmcj", True),
        ("8374659201837465", True),
        ("123e4567-e89b-12d3-a456-426614174000", True),
        ("aB3-x_9Kq-Zr_7tY-u1_Pd", True),
        ("reader|1767225600|k3j5h6g7f8d9s0a1", True),
        ("/k3J5h6G7f8/d9s0A1+q2w3==", True),
    ],
)
def test_a_session_cookie_may_hold_words(value, is_id):
    request = Request("http://site.test/", headers={"Cookie": f"a=1; last_session={value.replace(' ', '+')}"})
    assert bool(session_ids(request, HtmlResponse(request.url))) == is_id


def test_a_crawl_signs_in_once_changes_nothing_and_keeps_no_secret(site):
    closed = "".join(f'<a href="/admin/{n}">settings</a>' for n in range(4))
    members_site(site, extra=f'<p>Your password is {PASSWORD}.</p><a href="/3/delete/">x</a>{closed}')
    result = crawl(site, options=["-L", "DEBUG"])
    assert result.has(*MEMBERS_PAGES)
    assert [site.paths().count(path) for path in ("/session", "/bye", "/3/delete/")] == [1, 0, 0]
    assert "asks for a login" in result.at("/admin/0")["reason"]
    with open_store(result.out) as store:
        stored = "".join(store.pages.content(record["id"]).html for record in store.pages.records())
    assert PASSWORD not in result.log + stored + str(result.pages)
    assert "give the login again" in site.crawl(fails=True).last_line


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_lost_session_is_renewed_once_for_all_waiting_requests(site, refusal):
    members_site(site, lasts=12, refusal=refusal)
    result = crawl(site)
    assert result.has(*MEMBERS_PAGES)
    assert "Sign in" not in [one["title"] for one in result.kept()]
    assert site.paths().count("/session") == 3


@pytest.mark.parametrize("wrong", [None, "<p>Wrong password.</p>", "<p>Thank you.</p>", Reply("", 503)])
def test_a_wrong_password_stops_the_crawl_before_the_account_is_locked(site, wrong):
    members_site(site, wrong=wrong)
    seeds = ",".join(map(site.url, MEMBERS_PAGES))
    assert "login" in crawl(site, {"TOPIC_PASSWORD": "mistyped"}, seeds=seeds, fails=True).last_line
    assert site.paths().count("/session") <= 2
    assert crawl(site, seeds=seeds).has(*MEMBERS_PAGES)


def test_a_logout_link_that_everyone_gets_proves_nothing(site):
    members_site(site, wrong=(form := FORM.format("/session") + '<a hidden href="/logout">Log out</a>'))
    site.pages["/login"] = form
    crawl(site, {"TOPIC_PASSWORD": "mistyped"}, seeds=",".join(map(site.url, MEMBERS_PAGES)), fails=True)
    assert site.paths().count("/session") == 1


def test_a_second_factor_is_explained(site):
    members_site(site, wrong='<form><input name="otp" autocomplete="one-time-code"></form>')
    assert "-a cookies=" in crawl(site, {"TOPIC_PASSWORD": "other"}, fails=True).last_line


def test_a_page_wide_form_in_gbk_is_filled_as_a_browser_would():
    html = """<form method=post><input name=q><input type=submit name=find value=搜索><input name=who>
    <input type=password name=word><input type=submit name=enter value=go></form>"""
    [form] = login_forms(HtmlResponse("https://example.org/", body=html, encoding="gbk"))
    assert form.filled("张三", "x").body == b"q=&word=x&who=%D5%C5%C8%FD&enter=go"


def test_a_password_that_is_an_ordinary_word_leaves_the_text_alone():
    html = '<a href="/comet/1">A comet</a><input value="comet">'
    hidden = Account("", "reader", "comet").hidden_in(HtmlResponse("https://example.org/", body=html, encoding="utf-8"))
    assert hidden.text == '<a href="/comet/1">A comet</a><input value="********">'


def test_a_login_chosen_by_the_query_is_told_from_other_pages():
    script = "https://example.org/index.php"
    assert login_address(f"{script}?title=Special:UserLogin&returnto=A") == f"{script}?title=Special:UserLogin"
    assert login_address(f"{script}?title=Comet") == f"{script}?title=Comet"
    assert not signs_in("https://example.org/blog/why-login-forms-fail")


def test_the_password_goes_to_no_other_site(site):
    members_site(site)
    site.pages |= {"/session": redirect(site.url("/taken", 1), 307), (1, "/taken"): "thanks"}
    crawl(site, settings=LOOPBACK, fails=True)
    site.pages["/login"] = FORM.format(site.url("/taken", 1))
    assert "another site" in crawl(site, settings=LOOPBACK, out="other", fails=True).last_line
    assert {hit.host for hit in site.hits if PASSWORD.encode() in hit.body} == {0}


def basic(username, password, *links):
    wanted = "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()
    challenge = Reply("", 401, headers={"WWW-Authenticate": 'Basic realm="members"'})
    return lambda hit: page((hit.host, hit.path), *links) if hit.headers["Authorization"] == wanted else challenge


def test_basic_authentication(site):
    site.pages = {"*": basic("reader", PASSWORD, *MEMBERS_PAGES, site.url("/", 1)), (1, "/"): page("other")}
    arguments = {"seeds": ",".join(map(site.url, MEMBERS_PAGES)), "username": "reader", "scope": "web"}
    assert "password" in site.crawl(env={"TOPIC_PASSWORD": "mistyped"}, fails=True, **arguments).last_line
    assert sum("Authorization" in hit.headers for hit in site.hits) == 1
    assert site.crawl(LOOPBACK, env=SECRET, **arguments).has("other", *((0, path) for path in MEMBERS_PAGES))
    assert not any("Authorization" in hit.headers for hit in site.hits if hit.host == 1)


def test_each_site_gets_its_own_login(site):
    members_site(site)
    site.pages[1, "/"] = basic("Night Editor", "another-phrase")
    rows = (
        f"Address;User;Variable\r\n{site.url('/login')};reader;FIRST\r\n\r\n{site.url('/', 1)};Night Editor;SECOND\r\n"
    )
    (logins := site.folder / "logins.csv").write_text(rows, "utf-8-sig")
    passwords = {"FIRST": PASSWORD, "SECOND": "another-phrase"}
    assert site.crawl(seeds=f"{site.url()},{site.url('/', 1)}", logins=logins, env=passwords).has("/0", (1, "/"))


def test_cookies_from_a_browser_open_what_was_closed(site):
    site.pages = {"/": page("home", "/inner", "/logout"), "/door": page("door")}
    site.pages["/inner"] = lambda hit: page("inner") if hit.headers["Cookie"] == "s=1" else redirect("/door")
    site.crawl(deny="logout")
    rows = ["#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\ts\t1", "example.org\tFALSE\t/\tFALSE\t0\tother\t2"]
    (cookies := site.folder / "cookies.txt").write_text("\r\n".join(rows), "utf-8-sig")
    assert site.crawl(cookies=cookies, deny="").has("inner")
    assert "/logout" not in site.paths()


def test_cookies_that_expire_stop_the_crawl_and_fresh_ones_continue_it(site):
    members_site(site, lasts=10)
    cookies = site.folder / "cookies.txt"
    for is_last in (False, False, True):
        signed_in = requests.post(
            site.url("/session"),
            {"member": "reader", "phrase": PASSWORD, "token": "t", "go": "in"},
            allow_redirects=False,
        )
        cookies.write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\ts\t{signed_in.cookies['s']}")
        result = site.crawl({"CONCURRENT_REQUESTS_PER_DOMAIN": 1}, cookies=cookies, fails=not is_last)
        assert is_last or "export them anew" in result.last_line
    assert result.has(*MEMBERS_PAGES)
    assert "Sign in" not in [one["title"] for one in result.kept()]


@pytest.mark.parametrize(
    "text",
    [
        '[{"name": "s"}]',
        "example.org\tTRUE\t/\tFALSE\t1000\ts\t1",
        "example.org\tTRUE\t/\tFALSE\tinf\ts\t1",
        "My cookies\t\t\t\t\t\t",
    ],
)
def test_a_useless_cookie_file_is_refused(tmp_path, text):
    (tmp_path / "cookies.txt").write_text(text)
    with pytest.raises(UserError, match=r"cookies\.txt"):
        read_cookies(str(tmp_path / "cookies.txt"))


def test_a_password_typed_into_the_logins_file_is_not_repeated(tmp_path):
    (tmp_path / "logins.txt").write_text(f"https://example.org/login reader {PASSWORD}")
    with pytest.raises(UserError, match="line 1") as refusal:
        read_accounts(None, None, str(tmp_path / "logins.txt"), [])
    assert PASSWORD not in str(refusal.value)


@pytest.mark.parametrize(
    ("path", "is_avoided"),
    [
        ("/users/sign_out", True),
        ("/wp-login.php?action=logout&x=1", True),
        ("/index.php?title=Special:UserLogout", True),
        ("/posts/7/delete/", True),
        ("/posts/delete/7", True),
        ("/list.php?action=remove&id=7", True),
        ("/blog/catalog-outline", False),
        ("/manual/delete.html", False),
        ("/blog/how-to-remove-rust", False),
    ],
)
def test_links_that_a_signed_in_crawl_avoids(path, is_avoided):
    url = f"https://example.org{path}"
    assert (signs_out(url) or changes_data(url)) == is_avoided
