import json

import pytest

from tests.support import mark, prose
from topicspider import extract
from topicspider.analysis.html.document import Document
from topicspider.analysis.html.stubs import needs_scripts

MENU = '<nav><a href="/">Home</a></nav><div id="root"></div><script src="/app.js"></script>'
PLAIN = Document(prose(1)).text


def script(data, opening='<script type="application/ld+json">'):
    return opening + json.dumps(data).replace("</", "<\\/") + "</script>"


@pytest.mark.parametrize(
    "data",
    [
        script({"@graph": [{"@type": "NewsArticle", "articleBody": PLAIN}]}),
        script({"props": {"post": {"title": "Tides", "content": prose(1)}}}, '<script type="application/json">'),
        script({"post": {"title": "Tides", "content": {"rendered": prose(1)}}}, "<script>window.__STATE__ = "),
    ],
    ids=["json-ld", "next", "state"],
)
def test_an_article_that_is_only_data_is_the_text(data):
    page = extract(MENU + data)
    assert page.text == PLAIN.replace("\n", "\n\n")
    assert needs_scripts(page.document)  # a browser would still find its links


@pytest.mark.parametrize(
    "shown", [prose(1), prose(2, 4), "<br><br>".join(PLAIN.split())], ids=["same", "other", "verse"]
)
def test_what_the_page_shows_comes_first(shown):
    assert not Document(shown + script({"articleBody": PLAIN})).embedded


def test_a_page_of_short_lines_is_no_shell():
    lines = "".join(f"<p>Boat {number} leaves at {number}:15.</p>" for number in range(20))
    assert not Document(lines + script({"title": "Terms", "body": PLAIN}, '<script type="application/json">')).embedded


def test_a_list_of_articles_has_no_text_of_its_own():
    assert extract(MENU + script([{"articleBody": prose(key)} for key in range(4)])).text == ""


@pytest.mark.parametrize("notice", ["", "<p>Loading...</p>", "<noscript>Please turn on JavaScript.</noscript>"])
def test_a_shell_has_no_text(notice):
    assert extract(MENU + notice).text == ""


@pytest.mark.parametrize(
    ("line", "place", "is_text"),
    [("Coast Post", "root", False), ("Coast Post", "map", True), ("Closed on Mondays.", "root", True)],
)
def test_a_logo_is_not_the_text_of_a_shell(line, place, is_text):
    html = f'<div>{line}</div><div id="{place}"></div><script src="/main.js"></script>'
    assert extract(html).text == (line if is_text else "")


def test_a_short_page_with_a_script_has_its_text():
    assert extract(f"{MENU}<p>{mark(1)[:60]}</p>").text == mark(1)[:60].strip()
