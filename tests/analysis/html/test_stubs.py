import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicspider.analysis.html.document import Document
from topicspider.analysis.html.stubs import canonical_url, needs_scripts, redirect_target

HERE, THERE = "https://example.org/old", "https://example.org/new"
TEXT = "<p>The harbour opened early that spring, and the first ships came in with timber and salt.</p>" * 3


def target(html, header=None):
    return redirect_target(Document(html, HERE), header)


@pytest.mark.parametrize("value", ["0; URL=/new", "0;url='/new'", "5, url = new", "0.5; /new", "url=/new"])
def test_refresh(value):
    assert target(f'<meta content="{value}" http-equiv="Refresh">') == target("", value) == THERE


@pytest.mark.parametrize(
    "script",
    [
        'window.location.replace("/new")',
        "location.href = '/new';",
        'top.location="https:\\/\\/example.org\\/new"',
        'location.replace("/new" + location.search + location.hash);',
        'var to = "/new"; document.location = to;',
        'setTimeout(function () { location.assign("/new") }, 500)',
        "setTimeout(\"location.href='/new'\", 3000)",
        'function go() { location = "/new" }\nsetTimeout(go, 10)',
    ],
)
def test_script_stub(script):
    assert target(f"<script>{script}</script>Redirecting") == THERE


@pytest.mark.parametrize(
    "html",
    [
        f'<meta http-equiv="refresh" content="0;url=/new">{TEXT}',
        f'<script>location = "/new"</script>{TEXT}',
        '<meta http-equiv="refresh" content="60">',
        '<meta http-equiv="refresh" content="0;url=/old#top">',
        '<meta http-equiv="refresh" content="1800;url=/new">',
        '<meta http-equiv="refresh" content="0;url=file:///notes.txt">',
        '<meta http-equiv="refresh" content="0;url=http://[">',
        '<noscript><meta http-equiv="refresh" content="0;url=/new"></noscript>',
        '<script>function leave() { location.href = "/new" }</script>',
        '<script>if (mobile) location.href = "/new"</script>',
        '<script>button.onclick = () => location.assign("/new")</script>',
        '<script>// location.href = "/new"</script>',
        '<script>location.href = "/new" + id</script>',
        '<script>var location = "Paris";</script>',
    ],
)
def test_no_stub(html):
    assert target(html) is None


def test_a_longer_notice_is_a_stub_if_it_says_so():
    assert target(f"<h1>This page has moved</h1>{TEXT}", "5; url=/new") == THERE


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<div id="app"></div><script>start()</script>', True),
        (f'<nav>{TEXT}</nav><noscript>{TEXT}</noscript>Loading<script src="/app.js"></script>', True),
        (f'{TEXT}<script src="/app.js"></script>', False),
        (f'<noscript>{TEXT * 6}</noscript><script src="/app.js"></script>', False),
        ('Closed today.<script src="https://www.googletagmanager.com/gtag/js"></script>', False),
        ('<script type="application/ld+json">{}</script>', False),
        ("", False),
    ],
)
def test_needs_scripts(html, expected):
    assert needs_scripts(Document(html, HERE)) is expected


@pytest.mark.parametrize(
    ("hrefs", "expected"),
    [(["/new"], THERE), (["/new", THERE], THERE), (["/new", "/other"], None), (["/"], None), ([""], None), ([], None)],
)
def test_canonical_url(hrefs, expected):
    html = "".join(f'<link rel="Canonical" href="{href}">' for href in hrefs)
    assert canonical_url(Document(html, HERE)) == expected


@settings(derandomize=True, deadline=None)
@given(st.text("0123.;, url='\"/:[x٣²"))
def test_any_header_gives_a_web_address_or_nothing(header):
    assert (target("", header) or "http").startswith("http")


@pytest.mark.parametrize(
    ("text", "is_stub"),
    [
        ("The ferry leaves at 9:40 today.", False),
        ("The pool is closed on Monday. You will be redirected in 5 seconds.", False),
        ("今天的渡轮九点四十分开船。", False),
        ("You will be taken to our shop.", True),
        ("If nothing happens, click here.", True),
        ("Sie werden gleich weitergeleitet.", True),
        ('<a href="/new">On to the harbour office</a>', True),
        ("Harbour office", True),
    ],
)
def test_a_short_page_that_leaves_time_to_read_a_statement_is_no_stub(text, is_stub):
    timer = '<script>setTimeout(function () { location.assign("/new") }, 5000)</script>'
    assert target(f"<p>{text}", "5; url=/new") == target(f"{timer}<p>{text}") == (THERE if is_stub else None)
    assert target(f"<p>{text}", "0; url=/new") == THERE
