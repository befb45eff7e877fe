import subprocess
import sys

import pytest
from hypothesis import given

from tests.analysis.html.test_document import MARKUP
from tests.support import ROOT, mark, prose
from topicspider import extract
from topicspider.analysis.html.document import Document

MENU = (
    "<nav><ul>"
    + "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "Shop", "About"))
    + "</ul></nav>"
)
FOOTER = '<footer>All rights reserved. <a href="/privacy">Privacy</a></footer>'
STORIES = {
    "de": "Der Leuchtturm an der Küste wird bald erneuert, und die Stadt sucht für den Leuchtturm einen Wärter.",
    "ru": "Старый маяк на берегу починят в мае, и город уже ищет того, кто будет следить за тем, как горит маяк.",
    "zh": "海边的灯塔今年将要翻修，市政府正在为灯塔寻找一位新的看守人，报名的人已经有很多了。",
}


def whole(content):
    return f"<html><head><title>Harbour notes</title></head><body>{MENU}{content}{FOOTER}</body></html>"


@pytest.mark.parametrize("seed", range(5))
def test_a_story_is_kept_and_what_surrounds_it_is_not(seed):
    teasers = "".join(f'<li><a href="/s{n}">Ten other things to read this week, part {n}</a></li>' for n in range(6))
    text = extract(
        whole(
            '<div class="cookie-banner"><p>We use cookies to improve your experience on our site.</p></div>'
            f'<article><h1>Harbour notes</h1><div class="entry-content">{prose(seed, 6)}</div></article>'
            f'<aside class="related"><h3>Related</h3><ul>{teasers}</ul></aside>'
            '<section id="comments"><div class="comment"><p>Great post, thanks for sharing!</p></div></section>'
        )
    ).text
    assert Document(prose(seed, 6)).text.replace("\n", "\n\n") in text
    assert not [word for word in ("cookies", "Ten other", "Great post", "Privacy", "Shop") if word in text]


def test_short_lines_and_table_cells_of_the_text_are_kept():
    table = "<table><tr><th>Boat<th>Leaves<tr><td>Gull<td>7:15</table>"
    text = extract(whole(f"<article>{prose(1)}{table}{prose(2)}<p>Tickets: pier 4.</p></article>")).text
    assert "Boat | Leaves\nGull | 7:15" in text
    assert text.endswith("Tickets: pier 4.")


def test_an_article_loses_its_captions_its_teasers_and_its_second_copies():
    caption = '<figure><img src="a.jpg"><figcaption>The old ferry at its mooring.</figcaption></figure>'
    teaser = '<p>Read also: <a href="/other">Why the lighthouse keeper left the island for good</a></p>'
    story = prose(1) + caption + prose(2) + teaser + prose(3) + prose(1, 1)
    text = extract(whole(f"<article>{story}</article>" + "<script>track()</script>" * 20)).text
    assert [text.count(mark(key)) for key in (1, 2, 3)] == [1, 1, 1]
    assert "mooring" not in text and "Read also" not in text


def test_a_manual_keeps_its_boxed_remarks_and_its_repeated_lines():
    entry = "<dl><dt><code>open_{0}()</code><dd><p>{1}</p><p>Returns: nothing.</p></dl>"
    entries = "".join(entry.format(number, mark(number)) for number in range(12))
    text = extract(whole(f'<main>{prose(20)}<div class="sidebar">{prose(21, 1)}</div>{entries}</main>')).text
    assert mark(21) in text
    assert text.count("Returns: nothing.") == 12
    assert "Privacy" not in text


def test_a_plain_page_loses_hidden_paragraphs_and_comments():
    hidden, comments = "<p hidden>Cheap watches and more for sale.</p>", '<div class="comments"><p>Nice one!</p></div>'
    text = extract(whole(f"<article>{prose(1, 1)}{hidden}{prose(2, 1)}{comments}</article>")).text
    assert text.split() == Document(prose(1, 1) + prose(2, 1)).text.split()


def test_a_small_product_page_keeps_its_price():
    content = '<h1>Blue kettle</h1><div class="price">$19.99</div><p>A steel kettle that holds two litres.</p>'
    assert "$19.99" in extract(whole(content)).text


def test_every_post_of_a_thread_is_kept():
    post = '<div class="post"><a href="/u{0}">member{0}</a><div class="message">{1}</div></div>'
    text = extract(whole("".join(post.format(number, prose(number, 1)) for number in range(6)))).text
    assert all(mark(number) in text for number in range(6))


def test_one_short_paragraph_is_the_text():
    assert extract(whole("<p>Closed on Mondays.</p>")).text == "Closed on Mondays."


@pytest.mark.parametrize(("language", "keyword"), [("de", "leuchtturm"), ("ru", "маяк"), ("zh", "灯塔")])
def test_other_languages(language, keyword):
    page = extract(whole(f"<div><p>{STORIES[language]}</p></div>"))
    assert page.text == STORIES[language]
    assert page.keywords[0] == keyword
    assert not {"der", "die", "в", "и", "的"} & set(page.keywords)


@pytest.mark.parametrize(
    ("encoding", "head"), [("utf-8", ""), ("utf-16", ""), ("gbk", "<meta charset=gb2312>"), ("gbk", "")]
)
def test_bytes_are_decoded(encoding, head):
    assert extract(f"{head}<p>{STORIES['zh']}</p>".encode(encoding)).text == STORIES["zh"]


@given(MARKUP)
def test_only_a_page_without_text_comes_out_empty(html):
    page = extract(html, "http://example.org/")
    assert bool(page.text) == bool(page.markdown) == bool(page.document.blocks)
    assert page.body.blocks == sorted(set(page.body.blocks))


def test_extraction_does_not_load_scikit_learn():
    script = "import sys, topicspider; topicspider.extract('<p>Hello'); print({'sklearn', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("markup", "is_text"),
    [
        ('<p>It began in May.<span id="more" style="display: none"> {}</span></p>', True),
        ('<p>It began in May. <span class="read-more-content" hidden>{}</span></p>', True),
        ('<p hidden="until-found">{}</p>', True),
        ('<p class="faq-answer" hidden>{}</p>', True),
        ("<h3>When may we leave?</h3><p hidden>{}</p>", True),
        ("<details><summary>When may we leave?</summary><p>{}</p></details>", True),
        ('<p>It began in May.<span class="tooltip" hidden>{}</span></p>', False),
        ('<p>It began in May.<span class="more-menu" hidden>{}</span></p>', False),
        ('<p class="form-error" style="display:none">{}</p>', False),
    ],
)
def test_hidden_text_stays_if_a_click_shows_it(markup, is_text):
    hidden = "One must wait for the tide to turn before leaving the harbour."
    text = extract(whole(f"<article><h1>Notes</h1>{prose(1, 2)}{markup.format(hidden)}{prose(2, 2)}</article>")).text
    assert (hidden in text) == is_text
