"""Walls, through the pipelines in this process. The witness is asked at `bench.served`."""

import itertools
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.http import TextResponse

from tests.bench import HOME, Bench
from tests.pipelines.test_pipelines import Line, asyncio_reactor, pipeline  # noqa: F401
from tests.support import mark, page, prose
from topicspider.store.frontier.urls import DONE

FINNISH = "<title>Hetkinen</title><p>Palvelu avautuu pian. {n:016x}</p>"
CONSENT = f"<title>Tietosuoja</title><article><h1>Tietosuoja</h1>{prose('notice')}</article>"
WALLS = {
    "a notice in any language": (FINNISH, {}),
    "a changing reference": ("<title>Gesperrt</title><p>Referenz #18.{n:x}c4f2e.1700{n}.{n}</p>", {}),
    "a reference in Chinese": ("<title>访问受限</title><p>事件编号{n}482913请稍后再试。</p>", {}),
    "a place in a queue": ("<title>Hetkinen</title><p>Olet jonossa sijalla {n}. Odotusaika on 1{n} min.</p>", {}),
    "a place in the title": ("<title>Queue: {n}</title><p>There are 1,2{n}0 visitors ahead of you.</p>", {}),
    "a place in Chinese": ("<title>请等待</title><p>您前面还有{n}人。</p>", {}),
    "a long page": (CONSENT, {}),
    "a long page with a reference": (CONSENT.replace("</article>", prose("terms", 12) + "<p>Tunnus K7Q{n}ZP."), {}),
    "an empty page": ("<title>...</title><script src=/check.js></script>", {}),
    "noindex": (f'<meta name="robots" content="noindex">{CONSENT}', {}),
    "a login form": ("<title>Sign in</title><p>Members only.<input type=password>", {}),
    "403": ("Forbidden", {"status": 403}),
}


def meet(line, paths, body, options):
    line.bench.served = {f"{HOME}{path}": (body.format(n=99), options.get("status", 200)) for path in ("/good", *paths)}
    for number, path in enumerate(paths):
        line.bench.store.db.execute("UPDATE hosts SET next_at = 0")  # its pause after a failure
        line.send(path, body.format(n=number), **options)


def begun(bench, **options):
    line = Line(bench, **options)
    line.send("/", page("home"))
    line.send("/good", page("good"))
    return line


def states(line, paths):
    return {line.bench.record(path)["verdict"] for path in paths}, line.bench.store.walls.owed_count()


@pytest.mark.parametrize("wall", WALLS)
def test_a_wall_leaves_its_urls_owed_and_its_host_alone(bench, wall):
    line, paths = begun(bench), [f"/story/{n}" for n in range(5)]
    meet(line, paths, *WALLS[wall])
    assert states(line, paths) == ({"failed"}, 5)
    assert list(line.bench.store.hosts.parked()) == [HOME] and len(line.bench.downloads) == 1
    assert [one["url"] for one in line.bench.store.pages.records()] == [f"{HOME}/", f"{HOME}/good"]


@pytest.mark.parametrize("wall", WALLS)
def test_one_answer_for_a_section_is_no_wall_while_the_witness_is_well(bench, wall):
    line, (body, options) = begun(bench), WALLS[wall]
    line.bench.served = {f"{HOME}/good": (page("good"), 200)}
    for number in range(15):
        line.send(f"/story/{number}", body.format(n=number), **options)
    assert not line.bench.store.walls.owed_count() and not line.bench.store.hosts.parked()
    assert len(line.bench.downloads) == 1


@pytest.mark.parametrize("wall", [*WALLS, "404"])
def test_a_wall_during_a_revisit_changes_no_record(bench, out, wall):
    line, paths = begun(bench, out=out), [f"/story/{n}" for n in range(5)]
    for path in paths:
        line.send(path, page(path, "/good"))
    store = line.bench.store
    before = list(store.pages.records()), list(store.links.url_pairs())
    meet(line, paths, *WALLS.get(wall, ("", {"status": 404})))
    assert (list(store.pages.records()), list(store.links.url_pairs())) == before
    assert store.walls.owed_count() == 5
    assert [one.has_text for one in store.replies.versions(store.frontier.find(HOME + paths[0]).id)].count(True) == 1


def test_a_wall_that_still_stands_is_known_at_once_and_forgotten_when_it_falls(bench):
    first = begun(bench)
    meet(first, [f"/{n}" for n in range(5)], *WALLS["403"])
    first.bench.run.end()
    second = Line(bench)
    meet(second, ["/0"], *WALLS["403"])
    assert second.bench.record("/0")["reason"].code == "wall"
    second.bench.run.end()
    third = Line(bench)
    third.bench.store.db.execute("UPDATE hosts SET next_at = 0")
    third.bench.served = {f"{HOME}/good": (page("good"), 200)}
    assert third.send("/0", "", status=403).reason.code == "http_error" and not third.bench.store.walls.known()


@pytest.mark.parametrize(
    ("title", "code", "owed"),
    [("Just a moment...", "browser_check", 2), ("404 - Page not found", "soft_404", 0), ("页面不存在", "soft_404", 0)],
)
def test_wording_counts_from_the_second_address_on(bench, title, code, owed):
    line, notice = begun(bench), "<title>{}</title><p>Sorry about {}. Reference: 8f{}</p>"
    assert line.send("/a", notice.format(title, "/a", 1)).verdict == "kept"
    line.send("/b", notice.format(title, "/b", 2))
    assert states(line, ["/a", "/b"]) == ({"failed"}, owed) and line.bench.record("/a")["reason"].code == code


def test_articles_about_error_pages_and_pages_that_differ_in_a_figure_are_pages(bench):
    line = begun(bench)
    line.bench.served = {f"{HOME}/6": (page("404", title="How to fix a 404"), 200)}
    pages = [page(n, title="404 Not Found") for n in range(6)] + [page("404", title="How to fix a 404")]
    pages += [f"<title>Tide</title><p>The tide reached {n}.5 m at the pier.</p>" for n in range(6)]
    assert {line.send(f"/{n}", html).verdict for n, html in enumerate(pages)} == {"kept"}
    assert len(line.bench.downloads) == 1  # the tides might have been places in a queue


@pytest.mark.parametrize(
    "html",
    [
        "<title>Pier {n}</title><p>The tide reached {n} m.</p>",
        "<title>Tides</title><p>The tide reached {n} m, 2 m, 3 m, 4 m and 5 m.</p>",
        f"<title>Tides</title>{prose('tide', 6)}<p>The tide reached {{n}} m.</p>",
    ],
)
def test_numbered_titles_tables_and_long_texts_raise_no_suspicion(bench, html):
    line = begun(bench)
    assert {line.send(f"/at/{n}", html.format(n=n)).verdict for n in range(7)} == {"kept"}
    assert not line.bench.downloads


def test_a_reworded_form_with_a_figure_is_no_wall(bench):
    for ending in ("pier", "north pier"):
        line = Line(bench)
        pages = {f"/at/{n}": f"<title>Tide</title><p>The tide reached {n} m at the {ending}</p>" for n in range(8)}
        line.bench.served = {HOME + path: (html, 200) for path, html in pages.items()}
        assert {line.send(path, html).verdict for path, html in pages.items()} == {"kept"}
        line.bench.run.end()


def test_a_redirect_to_a_gate_with_a_new_id_each_time_is_a_wall(bench):
    line, paths, ids = begun(bench), [f"/story/{n}" for n in range(5)], itertools.count(482913)

    async def to_gate(request):
        return line.bench.respond(request, status=302, Location=f"https://consent.test/?session=3_cc-{next(ids)}")

    line.bench.crawler.engine.download_async = to_gate
    for path in paths:
        line.send(path, "", status=302, Location=f"https://consent.test/?session=3_cc-{next(ids)}")
    assert states(line, paths) == ({"failed"}, 5)


@pytest.mark.parametrize(
    ("body", "options", "is_wall"),
    [
        ("", {"status": 301, "Location": "/closed.html"}, True),
        ("", {"status": 301, "Location": "/"}, False),
        ("", {"status": 301, "Location": "http://new.test/welcome"}, False),
        ('{"error": "busy"}', {"Content_Type": "application/json", "kind": TextResponse}, True),
    ],
)
def test_a_permanent_redirect_or_an_error_in_json_can_be_a_wall(bench, body, options, is_wall):
    line, paths = begun(bench), [f"/story/{n}" for n in range(5)]

    async def answer(request):
        return line.bench.respond(request, **({} if request.url.endswith(".html") else {"body": body} | options))

    line.bench.crawler.engine.download_async = answer
    for path in paths:
        line.send(path, body, **options)
    moved = line.bench.store.db.value("SELECT count(moved_to) FROM urls")
    verdicts, owed = states(line, paths)
    assert (verdicts, owed >= 5, moved) == (({"failed"}, True, 0) if is_wall else ({"redirect"}, False, 5))


@pytest.mark.parametrize(
    "fact", ["The parcel has the number 48291{}.", "The train leaves at 08:{:02}:00.", "It has {} vans."]
)
def test_a_site_whose_pages_differ_only_in_a_number_has_no_wall(bench, fact):
    pages = {f"/at/{n}": f"<title>Depot</title><p>{fact.format(n)}</p>" for n in range(10, 24)}
    for paths in (list(pages)[:7], list(pages)[7:]):  # the second run has only stored pages for witnesses
        line = Line(bench)
        line.bench.served = {HOME + path: (html, 200) for path, html in pages.items()}
        assert {line.send(path, pages[path]).verdict for path in paths} == {"kept"}
        line.bench.run.end()


ANSWERS = [
    *WALLS.values(),
    *[("", {"status": status}) for status in (404, 410, 503)],
    *[("", {"status": status, "Location": "/0"}) for status in (301, 302)],
    *[(page(key, title="Comet"), {}) for key in "ab"],
    (page("dull"), {}),
    (page("a", title="Comet", head='<link rel="canonical" href="/1">'), {}),
    (page("c", title="Comet", body='<a rel="next" href="/0?page=2">Next page</a>'), {}),
]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(["/0", "/0?page=2", "/1", "/2"]), st.sampled_from(ANSWERS)), max_size=14))
def test_text_that_was_kept_can_still_be_read_whatever_the_site_answers_later(visits):
    with tempfile.TemporaryDirectory() as folder:
        line = Line(lambda **options: Bench(folder, **options), keywords="comet", threshold=None)
        store, kept = line.bench.store, []
        for path, (body, options) in [(path, (page(path, title="Comet"), {})) for path in ("/0", "/1", "/2")] + visits:
            store.db.execute("UPDATE hosts SET next_at = 0, parked = NULL")  # a later run
            item = line.send(path, body.format(n=0), **options)
            kept += [(item.visit.receipt.url_id, item.text)] * (item.verdict in ("kept", "merged"))
        assert mark("/0") in kept[0][1]
        for url_id, text in kept:
            assert text in map(store.replies.text, store.replies.versions(url_id))
        line.bench.run.end()


def test_a_new_login_fetches_teasers_and_forms_again(bench, monkeypatch):
    monkeypatch.setenv("TOPIC_PASSWORD", "secret")
    line = begun(bench)
    line.send("/teaser", page("teaser", body="<p>Sign in to read on."))
    for path in ("/a", "/b"):
        line.send(path, WALLS["a login form"][0])
    line.bench.run.end()
    store = bench(login=f"{HOME}/login", username="ann").store
    assert store.db.column("SELECT url FROM urls WHERE state = 0 ORDER BY id") == [
        HOME + path for path in ("/teaser", "/a", "/b")
    ]


def test_a_login_fetches_again_only_at_its_own_site_and_only_once(bench, tmp_path):
    def queued_by(*cookies):
        file = tmp_path / "cookies.txt"
        file.write_text("".join(f"{site}\tFALSE\t/\tFALSE\t0\tsid\t{value}\n" for site, value in cookies))
        signed_in = bench(cookies=str(file))
        queued = signed_in.store.db.column("SELECT url FROM urls WHERE state = 0 ORDER BY id")
        signed_in.store.db.execute("UPDATE urls SET state = ?", [DONE])
        signed_in.run.end()
        return [url.removeprefix(HOME) for url in queued]

    line = begun(bench)
    line.send("/teaser", page("teaser", body="<p>LOG IN to read on."))
    line.send("/design", page("design", body="<p>The design in the catalog in question."))
    line.send("/closed", "", status=403)
    line.bench.run.end()
    assert queued_by(("other.test", 1)) == []
    assert queued_by(("other.test", 1), ("site.test", 1)) == ["/teaser", "/closed"]
    assert queued_by(("other.test", 1), ("site.test", 1)) == []
    assert queued_by(("site.test", 2), ("third.test", 1)) == ["/closed"]


@pytest.mark.parametrize("wall", ["a notice in any language", "a place in a queue", "a long page with a reference"])
def test_a_feed_gets_no_page_of_a_wall_and_every_other_once(bench, wall):
    fed, feeds = [], {"FEEDS": {"pages.jsonl": {"format": "jsonl"}}}
    late = {pipeline(lambda record: fed.append(record["url"])): 900}
    line = Line(lambda settings: bench(settings=settings | feeds), late)
    line.send("/", page("home", "/menu"))
    line.send("/brief", "<title>Brief</title><p>The regatta is on Sunday.")
    line.send("/amp", page("story", "/menu", head='<link rel="canonical" href="/story">'))
    line.send("/story", page("story", "/menu"))
    line.send("/good", page("good", "/menu"))
    meet(line, [f"/story/{n}" for n in range(5)], *WALLS[wall])
    assert fed == [HOME + path for path in ("/", "/good")]
    assert [one["url"] for one in line.bench.store.pages.release_held_back()] == [f"{HOME}/brief", f"{HOME}/story"]
