"""Rules by pointing."""

import pytest

from tests.console.visitor import Visitor
from tests.support import page, prose, redirect
from topicspider.tasks.run.page import TaskPage
from topicspider.tasks.spec.loader import load_tasks

KINDS = ["chapter", "chapter", "appendix", "chapter", "appendix", "chapter"]
CONTENTS = "<dl>{}</dl>".format(
    "".join(
        f"<dt><span class='{kind}'><a href='/text#part{n}'>The part number {n} of the manual</a></span>"
        f" <time datetime='2024-03-0{n + 1}'>{n} days ago</time></dt>"
        for n, kind in enumerate(KINDS)
    )
)


def click(visitor, screen, html, text, mode="text", **typed):
    elements = TaskPage(html, "http://example.org/").selector.root.iter("*")
    number = next(number for number, element in enumerate(elements) if text in (element.text or ""))
    return visitor.post(screen.path, screen.fields("#rules") | typed, action="pick", element=number, mode=mode)


def column(screen, number):
    return screen.texts(f"#preview td:nth-child({number})")


def test_a_second_example_widens_a_key_and_every_click_can_be_undone(visitor, site):
    html = CONTENTS.replace("<a href='/text#part2'>", "<b>").replace("2 of the manual</a>", "2 of the manual</b>")
    site.pages = {"/": html}
    draft = click(visitor, visitor.post("/rules/", url=site.url()), html, "number 0")
    assert "Not found in 2 of 6 rows" in draft.texts(".hint.missed")[0]
    draft = click(visitor, click(visitor, draft, html, "number 4"), html, "number 2")
    assert column(draft, 1) == [f"The part number {n} of the manual" for n in range(6)] and not draft.css(
        ".hint.missed"
    )
    draft = click(visitor, draft, html, "1 days", key="day")
    assert column(draft, 2) == [f"2024-03-0{n + 1}" for n in range(6)]
    assert click(visitor, draft, html, "number 1", "row").texts("#preview th") == ["title", "day"]
    visitor.post(draft.path, action="remove:title")

    restarted = Visitor.at(visitor.folder)
    assert restarted.get("/tasks/").css(".notice a").attrib["href"] == draft.path
    assert restarted.post(draft.path, action="undo").texts("#preview th") == ["title", "day"]
    assert restarted.post(draft.path, action="undo").texts("#preview th") == ["title"]
    assert restarted.post(draft.path, action="undo").css(".hint.missed") and site.paths() == ["/"]


def test_a_named_key_is_widened_to_rows_of_another_list(visitor, site):
    html = f"<div id='main'>{CONTENTS}</div><div id='more'><dl><dt><i>An afterword</i></dt></dl></div>"
    site.pages = {"/": html}
    draft = click(visitor, visitor.post("/rules/", url=site.url()), html, "number 0")
    draft = click(visitor, draft, html, "number 2")
    assert "outside the rows" in click(visitor, draft, html, "afterword").problem
    assert column(click(visitor, draft, html, "afterword", key="title"), 1)[5:] == [
        "The part number 5 of the manual",
        "An afterword",
    ]


@pytest.mark.parametrize(("link", "wanted"), [("/text#part", "list.url"), ("one for two rows", "list.title")])
def test_rows_are_known_by_their_link_unless_they_share_it(visitor, site, link, wanted):
    html = CONTENTS if link == "/text#part" else CONTENTS.replace("#part1", "#part0")
    site.pages = {"/": html}
    draft = click(visitor, visitor.post("/rules/", url=site.url()), html, "number 0")
    draft = click(visitor, draft, html, "number 2")
    visitor.post(click(visitor, draft, html, "1 days").path, action="save", name="manual")
    assert load_tasks(visitor.folder / "tasks/manual.xml")[0].hashcode == (wanted,)
    unchanged = visitor.post(visitor.post("/rules/of/manual").path, action="save")
    assert unchanged.texts("#notices .warning") == ["Nothing was changed."] and not unchanged.css(".notice.good")


def test_typed_values_are_kept_or_refused_and_a_paragraph_offers_the_whole_article(visitor, site):
    html = f"{CONTENTS}<p><a href='/older'>Older</a></p>"
    lead = "<p>The first words of this long text on the tides of our harbour.</p>"
    article = f"<title>Tides</title><article><h1>Tides</h1>{lead}{prose('tides')}</article>"
    site.pages = {"/": html, "/text": article}
    draft = click(visitor, visitor.post("/rules/", url=site.url()), html, "number 0", "link", name="Manual")
    draft = click(visitor, draft, html, "Older", "next")
    refused = visitor.post(draft.path, draft.fields("#rules"), count="1O", action="save")
    assert refused.problem.startswith("Most pages to read") and refused.fields("#rules")["count"] == ["1O"]
    detail = visitor.post(draft.path, count="12", action="follow:url")
    detail = click(visitor, detail, article, "first words", key="story")
    assert detail.css("button[value='body:story']") and not detail.css("button[value='body:title']")
    visitor.post(detail.path, action="body:story")
    visitor.post(detail.path, detail.fields("#rules"), action="save")
    [task] = load_tasks(visitor.folder / "tasks/manual.xml")
    assert (task.filter("list").paging.count, task.filter("detail").key("story").locator.field) == (12, "text")
    assert not list(visitor.folder.glob(".drafts/*"))


def test_a_members_list_that_scripts_build_can_be_pointed_at_and_run(visitor, site, chromium):
    form = "<form method=post action=/login><input name=user><input type=password name=word></form>"
    built = f'<body><div id="app"></div><script>app.innerHTML = "{CONTENTS}"</script></body>'

    def log_in(hit):
        return redirect("/home", Set_Cookie="member=yes") if b"word=open-sesame" in hit.body else form

    def inside(hit):
        return built if "member=yes" in hit.headers.get("Cookie", "") else redirect("/login")

    site.pages = {"/login": log_in, "/": inside, "/home": page("home")}
    refused = visitor.post("/rules/", url=site.url())
    assert "a login is needed" in refused.problem and refused.fields("form.card")["login"] == [site.url("/login")]
    draft = visitor.post("/rules/", refused.fields("form.card"), username="ann", password="open-sesame", render=1)
    shown = visitor.get(f"{draft.path}/frame").css("a")[0].attrib["data-element"]
    assert len(column(visitor.post(draft.path, action="pick", element=shown), 1)) == 4
    task = visitor.post(draft.path, action="save", name="members")
    visitor.post(task.path, task.fields("form.card"), then="run")
    assert "4 records read" in visitor.wait("members").message


def test_rows_that_look_alike_are_counted_and_join_at_a_click(visitor, site):
    def part(name):
        chapters = "".join(f"<dt><span><a href='/{name}{n}'>Chapter {name}{n} of it</a></span></dt>" for n in range(5))
        return f"<dt><span><a href='/{name}'>Part {name}</a></span></dt><dd><dl>{chapters}</dl></dd>"

    site.pages = {"/": (html := f"<dl class='toc'>{part('A')}{part('B')}</dl>")}
    draft = click(visitor, visitor.post("/rules/", url=site.url()), html, "Chapter A1")
    assert "look like rows: 2." in draft.texts(".hint.missed")[0]
    assert click(visitor, draft, html, "Part B").texts("#preview .count") == ["12 records"]


def test_a_links_text_and_address_are_widened_together(visitor, site):
    site.pages = {"/": CONTENTS}
    draft = click(visitor, visitor.post("/rules/", url=site.url()), CONTENTS, "number 0", "link")
    draft = click(visitor, draft, CONTENTS, "number 0")
    assert len(draft.css(".hint.missed")) == 2
    draft = click(visitor, draft, CONTENTS, "number 2")
    assert column(draft, 1) == [site.url(f"/text#part{n}") for n in range(6)] and not draft.css(".hint.missed")
