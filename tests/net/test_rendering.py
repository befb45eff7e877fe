import itertools
import json
import os
import select
import signal
import socket
import ssl
import threading

import pytest
import trustme

from tests.support import LOOPBACK, ROOT, Reply, mark, page, prose, redirect, wait_until

SHOW = "html => { document.getElementById('app').innerHTML = html }"


def shell(script="", src=None, inside=""):
    tag = f'<script type="module" src="{src}"></script>' if src else f"<script>{script}</script>"
    return f'<html><head><title>App</title></head><body><div id="app">{inside}</div>{tag}</body></html>'


def load(address, options="{}"):
    return f"fetch('{address}', {options}).then(reply => reply.text()).then({SHOW});"


def write(key):
    return f"({SHOW})({json.dumps(prose(key))});"


def script(code, **headers):
    return Reply(code, type="text/javascript", headers=headers)


def test_a_bad_mode_or_a_missing_browser_refuses_the_run(site, chromium):
    assert "'yes' is not one of never, auto, always" in site.crawl(render="yes", fails=True).last_line
    result = site.crawl({"TOPIC_BROWSER": "/no/such/browser"}, render="auto", fails=True)
    assert "there is no browser at /no/such/browser" in result.last_line
    nowhere = {"PATH": str(site.folder), "PLAYWRIGHT_BROWSERS_PATH": str(site.folder)}
    assert "render needs Chromium" in site.crawl(render="auto", env=nowhere, fails=True).last_line
    assert not site.hits


def test_scripts_read_a_token_from_cookies_txt_even_where_scrapys_loop_has_no_child_processes(site, chromium):
    (site.folder / "sitecustomize.py").write_text(
        "import asyncio\n"
        "class AsOnWindows(asyncio.SelectorEventLoop):\n"
        "    async def _make_subprocess_transport(self, *_, **__): raise NotImplementedError\n"
        "class Policy(asyncio.DefaultEventLoopPolicy): _loop_factory = AsOnWindows\n"
        "asyncio.set_event_loop_policy(Policy())"
    )
    rows = "#HttpOnly_127.0.0.1 FALSE / FALSE 0 session 1\n127.0.0.1 FALSE / FALSE 0 token 2"
    (cookies := site.folder / "cookies.txt").write_text(rows)
    site.pages = {"/": shell(load("/text?' + document.cookie + '")), "/text": prose("app")}
    env = {"PYTHONPATH": os.pathsep.join([str(site.folder), str(ROOT)])}
    result = site.crawl({"TOPIC_READERS": 1}, render="auto", cookies=cookies, env=env)
    assert result.has("app") and "Traceback" not in result.log
    assert site.paths() == ["/", "/text?token=2"]


def test_a_missing_extra_is_named_and_only_rendering_needs_it(site):
    (site.folder / "sitecustomize.py").write_text(
        "import sys\nsys.modules['scrapy_playwright'] = sys.modules['playwright'] = None"
    )
    site.pages = {"/": page("home")}
    without = {"PYTHONPATH": os.pathsep.join([str(site.folder), str(ROOT)])}
    assert "topicspider[render]" in site.crawl(render="auto", env=without, fails=True).last_line
    assert site.crawl(env=without).has("home")


def test_the_browser_starts_only_when_a_page_needs_it(site, chromium):
    (broken := site.folder / "browser").write_text("#!/bin/sh\nexit 1\n")
    broken.chmod(0o755)
    site.pages = {
        "/": page("home", "/app", body="<script>document.write('more')</script>"),
        "/app": shell(write("app")),
    }
    assert site.crawl({"TOPIC_BROWSER": broken}, render="auto", max_pages=1).has("home")
    assert "does not start" in site.crawl({"TOPIC_BROWSER": broken}, render="auto", fails=True).last_line
    refused = site.crawl({"TOPIC_BROWSER": "/no/such/browser"}, fails=True)
    assert "this crawl renders" in refused.last_line
    assert [record["url"] for record in refused.pages] == [site.url()]
    assert site.crawl().has("app")


def test_applications_are_built_as_in_a_readers_browser(site, chromium):
    component = (
        f"document.getElementById('app').attachShadow({{mode: 'open'}}).innerHTML = {json.dumps(prose('shadow'))}"
    )
    chinese = "彗星是太阳系中由冰和尘埃组成的小天体，接近太阳时会形成彗尾。" * 4
    posted = "{method: 'POST', body: '问', headers: {'X-Token': 't'}}"
    apps = {
        "/a": shell(src="/app.js"),
        "/b": shell(src="/app.js", inside="Loading…"),
        "/late": shell(f"setTimeout(() => {{ {write('late')} }}, 1200); alert('hello')"),
        "/shadow": shell(component),
        "/post": shell(load("/query", posted)),
        "/worker": shell(f"new Worker('/worker.js').onmessage = event => ({SHOW})(event.data)"),
        "/moved": shell("fetch('/where').then(reply => reply.text()).then(to => { location = to })"),
        "/pushed": shell(f"history.pushState(0, '', '/deep/er'); ({SHOW})('<a href=\"leaf\">leaf</a>')"),
        "/gate": lambda hit: (
            page("gate")
            if "pass=1" in hit.headers.get("Cookie", "")
            else shell("document.cookie = 'pass=1'; location.reload()")
        ),
        "/gbk": Reply(shell(f"({SHOW})('<p>{chinese}</p>')").encode("gbk"), type="text/html; charset=gb2312"),
    }
    site.pages = apps | {
        "/": page("home", *apps),
        "/app.js": redirect("/v2/app.js"),
        "/v2/app.js": script("import { show } from './show.js'; fetch('/data' + location.pathname).then(show)"),
        "/v2/show.js": script(f"export const show = reply => reply.text().then({SHOW})"),
        "/data/a": prose("a"),
        "/data/b": prose("b"),
        "/query": lambda hit: prose("post") if (hit.body.decode(), hit.headers["X-Token"]) == ("问", "t") else None,
        "/worker.js": script("fetch('/data/worker').then(reply => reply.text()).then(postMessage)"),
        "/data/worker": prose("worker"),
        "/where": "/target",
        "/target": page("target"),
        "/deep/leaf": page("leaf"),
    }
    result = site.crawl(render="auto")
    for key in ("a", "b", "late", "shadow", "post", "worker", "target", "leaf", "gate"):
        assert result.has(key), key
    assert result.at("/moved")["same_as"] == site.url("/target")
    assert chinese in result.at("/gbk")["text"]
    assert [site.paths().count(path) for path in ("/a", "/v2/app.js", "/v2/show.js")] == [1, 1, 1]
    assert all(hit.headers["User-Agent"].startswith("topicspider/") for hit in site.hits)


def test_always_renders_a_full_page_and_keeps_one_that_its_script_would_leave(site, chromium):
    site.pages = {
        "/": page("home", "/leaves", "/forum", body=f'<div id="app"></div><script>{write("added")}</script>'),
        "/forum": shell(src="/missing.js", inside=f"<noscript>{prose('forum', 5)}</noscript>"),
        "/leaves": page("leaves", head="<script>if (window.top) location = '/elsewhere'</script>"),
    }
    assert not site.crawl(render="auto", out="auto").has("added")
    assert site.crawl(render="always").has("home", "added", "leaves", "forum")


@pytest.mark.parametrize("rule", ["scope", "address"])
def test_no_request_of_the_browser_gets_round_the_rules(site, chromium, rule):
    other = site.url("/", 1)
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        tcp_address, udp_address = ("{}:{}".format(*one.getsockname()) for one in (tcp, udp))
        code = f"""
            for (const to of ['{other}', '/hop', '/private/data', '/hop-private', '/denied']) fetch(to).catch(() => 0);
            fetch('/item', {{method: 'DELETE'}}).catch(() => 0);
            navigator.sendBeacon('{other}'); new EventSource('{other}'); new Image().src = '{other}';
            window.open('{other}'); new WebSocket('ws://{tcp_address}/');
            new Worker('/worker.js'); new SharedWorker('/worker.js'); navigator.serviceWorker.register('/worker.js');
            const call = new RTCPeerConnection({{iceServers: [
                {{urls: 'stun:{udp_address}'}},
                {{urls: 'turn:{tcp_address}?transport=tcp', username: 'a', credential: 'b'}},
            ]}});
            call.createDataChannel('x'); call.setLocalDescription();
            setTimeout(() => {{ {write("app")} }}, 1500)"""
        hints = f'<iframe src="{other}"></iframe><link rel="preconnect" href="http://{tcp_address}/">'
        hints += '<link rel="prefetch" href="/ahead.js"><link rel="icon" href="/icon.svg">'
        site.pages = {
            "/robots.txt": Reply("User-agent: *\nDisallow: /private/", type="text/plain"),
            "/": shell(code, inside=hints),
            "/hop": redirect(other),
            "/hop-private": redirect("/private/data"),
            "/worker.js": script(f"fetch('{other}'); fetch('/private/data'); new WebSocket('ws://{tcp_address}/')"),
        }
        settings, scope = (LOOPBACK, "site") if rule == "scope" else ({}, "web")
        assert site.crawl(settings, render="auto", scope=scope, deny="denied").has("app")
        assert set(site.paths()) == {"/", "/hop", "/hop-private", "/worker.js"}
        assert not [hit for hit in site.hits if hit.host == 1]
        assert not select.select([tcp, udp], [], [], 0)[0]


def test_a_script_from_another_site_needs_leave_and_a_valid_certificate(site, chromium):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.2").configure_cert(tls)
    authority.cert_pem.write_to_path(trusted := site.folder / "authority.pem")
    site.serve(1, tls)
    site.pages = {
        "/": shell(inside=f'<script src="{site.url("/app.js", 1)}" defer></script>'),
        (1, "/app.js"): script(write("app")),
    }
    assert "-s TOPIC_RENDER_SITES=127.0.0.2" in site.crawl(LOOPBACK, render="auto").at("/")["reason"]
    allowed = LOOPBACK | {"TOPIC_RENDER_SITES": "127.0.0.2"}
    assert "certificate" in site.crawl(allowed, out="untrusted", render="auto").at("/")["reason"]
    assert site.crawl(allowed, env={"SSL_CERT_FILE": str(trusted)}).has("app")


def test_the_browser_shares_the_session_with_its_own_site_alone(site, chromium):
    def for_members(content):
        return lambda hit: content if "s=1" in hit.headers.get("Cookie", "") else Reply("", 401)

    reads_cookie = "{headers: {'X-Seen': document.cookie}}"
    site.pages = {
        "/login": '<form method="post" action="/in"><input name="user"><input type="password" name="word"></form>',
        "/in": redirect("/token", Set_Cookie="s=1; Path=/; HttpOnly"),
        "/token": redirect("/welcome", Set_Cookie="csrf=2; Path=/"),
        "/welcome": page("welcome", "/logout"),
        "/": for_members(shell("fetch('/logout'); fetch('/7/delete'); fetch('/bye');" + load("/data", reads_cookie))),
        "/bye": redirect("/logout"),
        "/data": for_members(prose("members")),
        "/open": prose("unshared"),
        (1, "/"): shell(load(site.url("/open"), "{credentials: 'include'}")),
    }
    login = {"login": site.url("/login"), "username": "reader", "env": {"TOPIC_PASSWORD": "open-sesame"}}
    result = site.crawl(seeds=f"{site.url()},{site.url('/', 1)}", render="auto", **login)
    hits = {hit.path: hit for hit in site.hits}
    assert result.has("members")
    assert hits["/data"].headers["X-Seen"] == "csrf=2"
    assert not {"/logout", "/7/delete"} & set(hits)
    assert "Cookie" not in hits["/open"].headers
    assert not result.has("unshared")  # the same-origin policy holds


def test_pages_that_never_end_are_cut_short(site, chromium):
    released = threading.Event()
    apps = {
        "/loop": shell("while (true) {}"),
        "/huge": shell(f"({SHOW})('<p>word</p>'.repeat(20000))"),
        "/flood": shell(f"for (let n = 0; n < 400; n++) fetch('/n?' + n).catch(() => 0); {write('flood')}"),
        "/reloads": shell("location.reload()"),
        "/waits": shell(f"fetch('/never'); {write('waits')}"),
    }
    site.pages = apps | {"/": page("home", *apps), "/never": lambda hit: str(released.wait(300)), "/n": "0"}
    result = site.crawl({"TOPIC_RENDER_TIMEOUT": 15, "DOWNLOAD_MAXSIZE": 100_000}, render="auto")
    released.set()
    assert result.has("flood", "waits")
    assert "did not finish in 15 s" in result.at("/loop")["reason"]
    assert "larger than the limit" in result.at("/huge")["reason"]
    assert site.paths().count("/reloads") == 3
    assert sum(path.startswith("/n?") for path in site.paths()) <= 150
    assert "Traceback" not in result.log


def test_a_crawl_continued_with_a_browser_fetches_its_shells_again(site, chromium, out):
    apps = {"/app": shell(load("/data")), "/loading": shell(write("loading"), inside="Wait…"), "/void": shell("0")}
    apps["/app"] = Reply(apps["/app"], headers={"ETag": '"shell"'})
    site.pages = apps | {"/": page("home", *apps), "/data": prose("app")}
    result = site.crawl(out=out)
    assert result.at("/app")["reason"] == "empty without its scripts"
    assert "3 of the pages seemed to need their scripts" in result.log
    result = site.crawl(out=out, render="auto")
    assert result.has("app", "loading")
    assert result.at("/void")["reason"] == "empty in the browser too"
    site.hits.clear()
    site.crawl(out=out, render="auto")
    assert not site.paths()


def test_a_revisit_renders_too_and_a_passing_failure_costs_no_text(site, chromium):
    site.pages = {"/": page("home", "/app"), "/data": prose("old")}
    site.pages["/app"] = Reply(
        shell(f"fetch('/data').then(r => r.ok ? r.text() : '').then({SHOW})"), headers={"ETag": "1"}
    )
    assert site.crawl(render="auto").has("old")
    site.pages["/data"] = Reply("", 500)
    record = site.crawl(revisit="0s").at("/app")
    assert mark("old") in record["text"]
    assert record["change"] is None
    site.pages["/data"] = prose("new")
    assert site.crawl().has("new")
    assert not any("If-None-Match" in hit.headers for hit in site.hits)


def test_the_browser_keeps_the_crawl_delay_and_has_time_for_it(site, chromium):
    steps = "".join(f"await fetch('/step?{n}');" for n in range(4))
    site.pages = {
        "/robots.txt": Reply("User-agent: *\nCrawl-delay: 3", type="text/plain"),
        "/": shell(f"(async () => {{ {steps} {write('app')} }})()"),
        "/step": "0",
    }
    assert site.crawl({"TOPIC_RENDER_TIMEOUT": 9}, render="auto").has("app")
    assert all(later.at - earlier.at > 2.8 for earlier, later in itertools.pairwise(site.hits))


@pytest.mark.posix
def test_a_page_that_is_in_the_browser_when_the_crawl_stops_stays_queued(site, chromium):
    site.pages = {"/": shell("fetch('/begun').then(() => { while (true) {} })"), "/begun": "0"}
    process = site.start({"TOPIC_RENDER_TIMEOUT": 300}, render="auto")
    wait_until(lambda: "/begun" in site.paths())
    process.send_signal(signal.SIGINT)
    assert process.wait(100) == 0
    assert "1 still queued" in (site.folder / "crawl.log").read_text()
