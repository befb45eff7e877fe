"""The main paths, walked in Chromium."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.console.test_editing import article
from tests.filling import put
from tests.support import Reply, mark, page, prose, wait_until
from topicspider.store import open_store

expect = pytest.importorskip("playwright.sync_api").expect

COMETS = "<p>A comet has a tail of dust. We watched the comet with a telescope, and drew the comet each night.</p>"
PLUG = "<p class='plug'>Readers who enjoy such stories can have our letter sent to them in week {} of the year.</p>"


def rows_of(file, sql):
    with closing(sqlite3.connect(file)) as database:
        return database.execute(sql).fetchall()


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).first.click()


def follow(tab, name):
    tab.get_by_role("link", name=name, exact=True).first.click()


def test_first_crawl_to_search_result(site, serve, tab):
    site.pages = {
        "/": page("home", "/halley", "/bread"),
        "/halley": page("halley", title="Halley's comet", body=COMETS + "<p>Its perihelion fell in February.</p>"),
        "/bread": page("bread", title="Baking bread"),
    }
    tab.goto(serve().printed)
    expect(tab.get_by_role("heading", name="What would you like to follow?")).to_be_visible()
    assert "token" not in tab.url
    tab.get_by_label("Keywords").fill("comet, telescope")
    tab.get_by_label("Start from").fill(site.url())
    press(tab, "Start crawling")

    expect(tab.locator("#standing")).to_contain_text("Finished")  # without a reload
    expect(tab.locator("#standing")).to_contain_text("1 page kept of 3 fetched")
    expect(tab.locator("svg.harvest")).to_have_attribute("aria-label", "Harvest over time: 1 / 3")
    follow(tab, "See the results")
    tab.wait_for_load_state()
    tab.keyboard.press("/")
    tab.keyboard.type("perihelion\n")
    expect(tab.locator(".snippet mark")).to_have_text("perihelion")
    follow(tab, "Halley's comet")
    expect(tab.locator(".reading mark", has_text="telescope")).to_be_visible()
    expect(tab.locator("aside")).to_contain_text("reaches the threshold")

    follow(tab, "中文")
    expect(tab.locator("aside")).to_contain_text("达到阈值")
    tab.set_viewport_size({"width": 340, "height": 700})
    for name in ("网页", "进度", "审核", "主题", "链接", "订阅", "导出"):
        follow(tab, name)
        expect(tab.locator(".tabs [aria-current]")).to_have_text(name)
        tab.wait_for_load_state()
        assert tab.evaluate("() => document.documentElement.scrollWidth") <= 340


def test_label_edit_crop_associate_and_publish(site, serve, tab, out, tmp_path):
    site.pages = {"/": page("home", "/halley", "/encke", "/faint")}
    for week, name in enumerate(("halley", "encke")):
        site.pages[f"/{name}"] = page(name, title=f"Comet {name}", body=COMETS + PLUG.format(week))
    site.pages["/faint"] = page("faint", title="The ferry", body="<p>The ferry was named after a comet.</p>")
    site.crawl(out=out, keywords="comet", threshold=0.1)
    console = serve(out)
    tab.goto(console.printed)

    follow(tab, "Review")
    expect(tab.locator(".judged header h2")).to_have_text("The ferry")
    tab.wait_for_load_state()
    tab.keyboard.press("n")
    expect(tab.locator("#standing")).to_contain_text("2 pages kept")

    follow(tab, "Pages")
    follow(tab, "Comet halley")
    follow(tab, "Edit")
    tab.get_by_label("Author").fill("Caroline Herschel")
    press(tab, "Save")
    follow(tab, "Crop")
    tab.get_by_text("Readers who enjoy").click()
    press(tab, "Save as a rule for the site")
    expect(tab.locator(".reading")).not_to_contain_text("Readers who enjoy")
    follow(tab, "Crop")
    tab.get_by_text(mark("halley")).click()
    press(tab, "Save for this page")

    follow(tab, "Associate…")
    tab.get_by_label("Words to search for").fill("encke")
    press(tab, "Search")
    press(tab, "Associate")
    expect(tab.locator("#associated")).to_contain_text("Comet encke")
    follow(tab, "← Comet halley")
    press(tab, "Publish…")
    expect(tab.locator("#troubles")).to_contain_text("Comet encke")
    tab.get_by_label("Database", exact=True).fill("sky.db")
    press(tab, "Publish")
    expect(tab.get_by_role("heading", name="2 published")).to_be_visible()

    [database] = tmp_path.rglob("sky.db")
    encke, halley = rows_of(database, "SELECT title, author, text FROM pages ORDER BY title")
    assert halley[:2] == ("Comet halley", "Caroline Herschel")
    assert "tail of dust" in halley[2] and mark("halley") not in halley[2]
    assert mark("encke") in encke[2] and "Readers who enjoy" not in halley[2] + encke[2]

    follow(tab, "Export")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="JSON Lines").click()
    exported = {one["title"]: one for one in map(json.loads, download.value.path().read_text().splitlines())}
    assert exported.keys() == {"Comet halley", "Comet encke"}
    assert exported["Comet halley"]["associates"] == [site.url("/encke")]


def notice_board(numbers, following=""):
    rows = "".join(
        f"<li class='notice'><h3><a href='/notice/{n}'>Notice number {n} of the harbour</a></h3>"
        f"<p class='when'>2024-03-0{n} <span class='badge'>new</span></p></li>"
        for n in numbers
    )
    link = f"<a class='older' href='{following}'>Older</a>" if following else ""
    return f"<title>Board</title><nav><a href='/about'>About</a></nav><ul class='board'>{rows}</ul><p>{link}</p>"


def test_point_and_click_task_to_rows_in_a_database(site, serve, tab, tmp_path):
    site.pages = {"/": notice_board([1, 2, 3, 4], "/older"), "/older": notice_board([5, 6, 7])}
    site.pages |= {f"/notice/{n}": page(n, title=f"Notice number {n} of the harbour") for n in range(1, 8)}
    tab.goto(serve().printed)
    follow(tab, "Tasks")
    follow(tab, "New task")
    tab.get_by_label("Address of the list").fill(site.url())
    press(tab, "I will point myself")
    frame = tab.frame_locator("#stage iframe")

    def point(mode, text, name=""):
        tab.get_by_role("radio", name=mode, exact=True).check()
        if name:
            tab.get_by_label("Call it").fill(name)
        box = frame.get_by_text(text).first.bounding_box()
        with tab.expect_response(lambda reply: reply.request.method == "POST"):
            tab.mouse.click(box["x"] + 4, box["y"] + box["height"] / 2)
        expect(tab.locator("#stage[aria-busy]")).to_have_count(0)

    tab.wait_for_load_state()
    point("Some text", "Notice number 2")
    expect(frame.locator(".row")).to_have_count(4)
    expect(frame.locator(".key")).to_have_count(4)
    point("Some text", "About", "stray")
    expect(tab.locator("#notices")).to_contain_text("outside the rows")
    point("Some text", "2024-03-03", "Order")
    point("A part to leave out", "new")
    expect(tab.locator("#preview tbody tr").first.locator("td")).to_have_text(
        ["Notice number 1 of the harbour", "2024-03-01"]
    )
    point("A link", "Notice number 1")
    tab.get_by_role("radio", name="Next page").check()
    tab.locator("#stage").focus()
    tab.mouse.move(0, 0)
    tab.keyboard.press("ArrowUp")  # from nowhere, to the last words of the page
    tab.keyboard.press("Enter")
    expect(frame.locator(".next")).to_have_text("Older")
    press(tab, "Follow")
    expect(tab.locator("#preview")).to_contain_text(mark(1)[:40])
    tab.get_by_label("Name of the task").fill("Harbour")
    press(tab, "Save the rules")

    tab.get_by_label("Database", exact=True).fill("harbour.db")
    press(tab, "Save")
    expect(tab.locator("#notices")).to_contain_text("Saved.")
    press(tab, "Run now")
    expect(tab.locator("#runs")).to_contain_text("Finished")
    rows = rows_of(tmp_path / "home/tasks/harbour.db", 'SELECT url, "order", body FROM records ORDER BY url')
    assert [row[:2] for row in rows] == [(site.url(f"/notice/{n}"), f"2024-03-0{n}") for n in range(1, 8)]
    assert all(mark(n) in row[2] for n, row in enumerate(rows, 1))


def hostile(bait):
    """Every way that we know to run a script or to call home. Each would show as a request for `bait`."""
    run = f"top.document.title='ran';fetch('{bait}')"
    return f"""<!doctype html><html><head><title>Trap &lt;img src=x onerror="{run}"&gt;</title>
    <meta http-equiv="refresh" content="600;url={bait}"><base href="{bait}/">
    <meta name="author" content="&quot;&gt;&lt;script&gt;{run}&lt;/script&gt;">
    <link rel="stylesheet" href="{bait}"><link rel="prefetch" href="{bait}"><script src="{bait}"></script>
    <style>@import "{bait}"; body {{ background: url({bait}) }}</style></head>
    <body onload="{run}" background="{bait}"><article><h1 id="rules" onmouseover="{run}">Trap</h1>{prose("trap")}
    <p style="background: url({bait})" onclick="{run}">Written as text: &lt;script&gt;{run}&lt;/script&gt;</p>
    <script>{run}</script><img name="body" src="{bait}" srcset="{bait} 2x" onerror="{run}">
    <svg onload="{run}"><image href="{bait}"/><script>{run}</script></svg>
    <math><mtext><table><mglyph><style><img src=x onerror="{run}"></style></table></mtext></math>
    <noscript><p title="</noscript><img src=x onerror=&quot;{run}&quot;>"></noscript>
    <iframe srcdoc="<script>{run}</script>"></iframe><object data="{bait}"></object><embed src="{bait}">
    <video poster="{bait}" src="{bait}" autoplay></video><details open ontoggle="{run}">More</details>
    <form action="{bait}"><input autofocus onfocus="{run}"><button formaction="{bait}">Send</button></form>
    <p><a href="javascript:{run}" ping="{bait}" target="_top">Click me</a></p></article></body></html>"""


def test_a_page_full_of_scripts_stays_inert(site, serve, tab, tmp_path):
    html = hostile(site.url("/bait"))
    site.pages = {"/": html, "*": Reply("")}
    site.crawl(depth=0)
    site.hits.clear()
    console = serve(tmp_path / "crawl")
    requested = []
    tab.on("request", lambda request: requested.append(request.url))
    tab.goto(console.printed)

    for path in ("?q=script", "pages/1", "pages/1/crop", "pages/1/edit", "review", "links", "links/1", "tree"):
        assert tab.goto(console.url(f"/crawls/crawl/{path}")).ok
        expect(tab.locator("[data-load]:not([data-loaded])")).to_have_count(0)
        assert tab.title() != "ran" and not tab.locator("main script, main img[onerror]").count()
    tab.goto(console.url("/crawls/crawl/pages/1/saved"))
    frame = tab.frame_locator("iframe")
    expect(frame.get_by_text("Written as text: <script>")).to_be_visible()
    frame.get_by_text("Click me").click()
    frame.get_by_text("Written as text").click()
    assert not frame.locator("body :is(script, style, iframe, form, [src], [href], [style], [onclick])").count()
    reply = tab.goto(console.url("/crawls/crawl/pages/1/frame"))  # outside its frame, it is sandboxed all the same
    assert reply.headers["content-security-policy"].startswith("sandbox allow-same-origin; default-src 'none'")

    tab.goto(console.url("/rules/"))
    tab.get_by_label("Address of the list").fill(site.url())
    press(tab, "I will point myself")
    tab.wait_for_load_state()
    box = frame.get_by_role("heading", name="Trap").bounding_box()
    tab.mouse.click(box["x"] + 4, box["y"] + 4)
    expect(tab.locator("#preview td").first).to_have_text("Trap")
    assert tab.title() != "ran"
    assert site.paths() == ["/"]  # the console's own fetch for pointing
    assert all(url.startswith(console.url("/")) for url in requested)


def test_a_crawl_outlives_its_console_and_is_stopped_and_continued_from_another(site, serve, tab):
    site.pages = {"*": lambda hit: page(hit.path, f"/{len(site.hits)}", f"/{len(site.hits)}b", body=COMETS)}
    first = serve()
    tab.goto(first.printed)
    tab.get_by_label("Keywords").fill("comet")
    tab.get_by_label("Start from").fill(site.url())
    tab.get_by_label("Pages to fetch").fill("0")
    press(tab, "Start crawling")
    expect(tab.locator("#standing")).to_contain_text("Running")
    first.close()
    expect(tab.locator("#offline")).to_be_visible()
    seen = len(site.hits)
    wait_until(lambda: len(site.hits) > seen + 3)

    tab.goto(serve().printed)
    follow(tab, "comet")
    follow(tab, "Progress")
    press(tab, "Stop")
    expect(tab.locator("#standing")).to_contain_text("More to fetch")
    fetched = len(site.paths())
    tab.get_by_label("Pages to fetch").fill("2")
    press(tab, "Continue")
    expect(tab.locator("#runs .pill")).to_have_text(["Finished", "Stopped"])
    assert len(site.paths()) == fetched + 2


def test_the_link_graph_and_the_tree_lead_from_page_to_page(serve, tab, tmp_path):
    with open_store(tmp_path / "crawl", create=True) as store:
        store.frontier.add_seeds(["http://example.org/root"])
        put(store, "root", links=["branch"])
        put(store, "branch", links=["leaf", "beyond"], parent="root")
        put(store, "leaf", parent="branch")
    tab.goto(serve(tmp_path / "crawl").printed)
    follow(tab, "Links")
    tab.locator("circle[data-id='2']").click()
    expect(tab.locator(".centre h1")).to_have_text("branch")
    expect(tab.locator(".inward li")).to_have_text(["root"])
    expect(tab.locator(".outward li")).to_have_text(["leaf", "example.org/beyond"])
    follow(tab, "Crawl tree")
    tab.locator(".tree li li summary").click()
    expect(tab.locator(".tree li li li")).to_have_text(["leaf"])


def test_a_page_keeps_its_structure_through_an_edit_and_its_crawl_can_be_deleted(home, serve, tab):
    with open_store(home / "crawls/sky", create=True) as store:
        url_id = article(store, "comet")
    console = serve()
    tab.goto(console.printed)
    tab.goto(console.url(f"/crawls/sky/pages/{url_id}/edit"))
    box = tab.get_by_label("Text", exact=True)
    box.fill(
        box.input_value().replace("tial", "tail") + "\n\n![far](http://example.org/far.png)\n\n| a |\n|--:|\n| 1 |"
    )
    press(tab, "Save")
    expect(tab.locator(".reading")).to_contain_text("a tail of dust")
    expect(tab.locator(".reading").get_by_role("heading", name="Finding it")).to_be_visible()
    expect(tab.locator(".reading li").first).to_have_css("list-style-type", "disc")
    expect(tab.locator(".reading pre")).to_contain_text("wait(2 * 3)")

    follow(tab, "Settings")
    tab.get_by_label("Start from").fill("no address")
    press(tab, "Save")
    expect(tab.get_by_label("Start from")).to_have_attribute("aria-invalid", "true")
    tab.once("dialog", lambda dialog: dialog.dismiss())
    press(tab, "Delete")
    assert (home / "crawls/sky").exists()
    tab.once("dialog", lambda dialog: dialog.accept())
    press(tab, "Delete")
    expect(tab.locator("#notices")).to_have_text("sky was deleted.")
    assert not (home / "crawls/sky").exists()
