from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from topicspider.analysis.html.document import Document
from topicspider.analysis.markdown import render_markdown, render_text

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
LISTS = '<ol start="3"><li>Boil<ul><li>slowly</li></ul></li><li><p>Stir</p><p>twice</p></li></ol>'
TABLE = "<table><tr><th><th>Open<tr><td>Monday<td><ul><li>9-12<li>14-17</ul></table>"


def render(how, html):
    document = Document(html, "http://example.org/a/")
    return how(document, range(len(document.blocks)))


@pytest.mark.parametrize(
    ("html", "text", "markdown"),
    [
        ("<h2>Tea</h2><p>One</p><p>Two<br>three", "Tea\n\nOne\n\nTwo\nthree", "## Tea\n\nOne\n\nTwo  \nthree"),
        (LISTS, "3. Boil\n  - slowly\n4. Stir\n\ntwice", "3. Boil\n   - slowly\n\n4. Stir\n\n   twice"),
        (TABLE, "| Open\nMonday | 9-12 14-17", "|  | Open |\n| --- | --- |\n| Monday | 9-12 14-17 |"),
        ("<table><tr><td><h1>Tea</h1><p>One<td>Two</table>", "Tea\n\nOne\n\nTwo", "# Tea\n\nOne\n\nTwo"),
        ('<pre class="language-py">if a:\n    ```</pre>', "if a:\n    ```", "````py\nif a:\n    ```\n````"),
        (
            "<table><tr><th rowspan=2>Pier<th colspan=2>Fee<tr><th>Day<th>Week<tr><td colspan=3>Shut<tr><td>A<td><td>9",
            "Pier | Fee\nPier | Day | Week\nShut\nA |  | 9",
            "| Pier | Fee |  |\n| --- | --- | --- |\n| Pier | Day | Week |\n| Shut |  |  |\n| A |  | 9 |",
        ),
        (
            "<table><tr><th>Task<th>How<tr><td>List<td><pre>ls |\n wc</pre></table>",
            "Task | How\nList | ls |\n wc",
            "| Task | How |\n| --- | --- |\n| List | ` ls \\| `<br>`  wc ` |",
        ),
        (
            '<div class="warning"><h3>Mind</h3><p>Hot</p><ul><li>very</ul></div><div class="notes"><h3>Next</h3></div>',
            "Mind\n\nHot\n\n- very\n\nNext",
            "> **Mind**\n>\n> Hot\n>\n> - very\n\n### Next",
        ),
        (
            '<p>One</p><p><img src="b.png" alt="A [boat]"></p><p>Two <img src="c.png"> three<img src="icon.png">',
            "One\n\nTwo three",
            "One\n\n![A \\[boat\\]](http://example.org/a/b.png)\n\nTwo ![](http://example.org/a/c.png) three",
        ),
        (
            '<table><tr><th>Pier<th>Map<th>Fuel<tr><td>A<td><img src="m.png"><td><img src="icon.png" alt="Yes">',
            "Pier | Map | Fuel\nA |  | Yes",
            "| Pier | Map | Fuel |\n| --- | --- | --- |\n| A | ![](http://example.org/a/m.png) | Yes |",
        ),
        ('<math alttext="a_1<b[c](d)"></math>', "$a_1<b[c](d)$", "$a_1< b[c] (d)$"),
        ('<ol reversed><li>a<li>b</ol><ol><li value="7">c', "2. a\n1. b\n\n7. c", "2. a\n1. b\n\n7. c"),
        (
            '<table><tr><th>A<th hidden>Id<th>B<tr><td>1<td style="display: none">7<td style="display:block">2'
            '<tr><td>3<td style="visibility:hidden"><td>4<tr><td hidden>Opens',
            "A | B\n1 | 2\n3 |  | 4\nOpens",
            "| A | B |  |\n| --- | --- | --- |\n| 1 | 2 |  |\n| 3 |  | 4 |\n| Opens |  |  |",
        ),
        (
            '<table><tr><th>A<th>B<th>C<tr><td>1<td rowspan="2"><svg><title>Yes</title></svg><td><i title="No*"></i>'
            '<tr><td>2<i title="Help"></i><td><b aria-label="Two"><i title="Star"></i></b><i hidden title="No"></i>'
            '<tr><td>3<td><input aria-label="Pick"><td><i class="tick"></i>',
            "A | B | C\n1 | Yes | No*\n2 | Yes | Two\n3",
            "| A | B | C |\n| --- | --- | --- |\n| 1 | Yes | No\\* |\n| 2 | Yes | Two |\n| 3 |  |  |",
        ),
        ('<ol type="a" start="26"><li>x<li>y<li type="1">z', "z. x\naa. y\n28. z", "- z. x\n- aa. y\n28. z"),
        ('<ol style="list-style: upper-roman" start="4"><li>x<ol><li>y', "IV. x\n  1. y", "- IV. x\n  1. y"),
        ('<ol type="i" start="0"><li>x</ol><ul type="a"><li>y', "0. x\n\n- y", "0. x\n\n- y"),
        (
            '<table><tr><th><th><img src="logo.png" alt="Acme"><tr><td>Fee<td>1<tr><td>Days<td>2',
            "| Acme\nFee | 1\nDays | 2",
            "|  | Acme |\n| --- | --- |\n| Fee | 1 |\n| Days | 2 |",
        ),
        ("<blockquote>Said</blockquote>", "Said", "> Said"),
        (
            '<p>A <b>bold </b><a href="b(1)#c">link</a> to <code>a*b</code>, <a href="javascript:x()">not</a>',
            "A bold link to a*b, not",
            "A **bold** [link](http://example.org/a/b%281%29#c) to `a*b`, not",
        ),
    ],
)
def test_structure_is_kept(html, text, markdown):
    assert render(render_text, html) == text
    assert render(render_markdown, html) == markdown


def test_any_choice_of_blocks_is_set_in_order():
    document = Document(LISTS)
    assert render_text(document, [2, 0, 2]) == "3. Boil\n4. Stir"
    assert render_text(document, []) == render_markdown(document, []) == ""
    with pytest.raises(IndexError, match="no block -1"):
        render_text(document, [-1])


def test_absurd_spans_do_not_blow_a_table_up():
    html = "<table><tr>" + "<td rowspan=9999 colspan=99>a" * 50 + "<tr><td>b<td>c" * 2000
    assert len(render(render_markdown, html)) < 20 * len(html)


WORDS = st.text("a1 .*_`[]()<>!#|~&;\\-+=:", min_size=1, max_size=8).map(escape)
INLINE = st.sampled_from(["{}", "<b>{}</b>", "<i>{}</i>", "<code>{}</code>", '<a href="x">{}</a>', "<br>{}"])
LINE = st.lists(st.builds(str.format, INLINE, WORDS), min_size=1, max_size=4).map("".join)
BLOCK = st.sampled_from(
    ["<p>{}</p>", "<h2>{}</h2>", "<ul><li>{}</ul>", "<table><tr><td>{}<td>b</table>", "<blockquote>{}</blockquote>"]
)


@given(st.lists(st.builds(str.format, BLOCK, LINE), max_size=3).map("".join))
def test_crawled_text_never_becomes_markup(html):
    shown = Document(READER.render(render(render_markdown, html)))
    assert "".join(shown.text.split()) == "".join(Document(html).text.split())
    assert shown.image_count == 0
