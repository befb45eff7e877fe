import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicspider.analysis.html.document import Document
from topicspider.analysis.markdown import render_text

POWER = '<p>10<span class="a b">6</span></p>'
ROW = '<table><tr><th>Boat<th>Fee<tr><td>Gull<td class="a b">0012<td>12</table>'
WARNING = '<p class="p">Do <span class="a" id="n">not</span> swim</p>'
LISTS = '<ol class="a"><li>x<ol><li>y</ol></ol>'


def text_of(css, body, head=""):
    document = Document(f"{head}<style>{css}</style>{body}")
    return render_text(document, range(len(document.blocks)))


@pytest.mark.parametrize(
    ("css", "body", "text"),
    [
        (".a{font-size:8pt;vertical-align:super}", POWER, "10^6"),
        ("<!-- @charset 'utf-8'; /* } */ i.z,\n p > span.a { VERTICAL-ALIGN: sub } -->", POWER, "10_6"),
        (".a{text-decoration:line-through}", POWER, "10"),
        (
            ".n{vertical-align:super}.d{vertical-align:sub}",
            '<p>3<span class="n">1</span>/<span class="d">2</span></p>',
            "3 1/2",
        ),
        (".a{display:none}", ROW, "Boat | Fee\nGull | 12"),
        ("ol ol{list-style:lower-roman inside} ol{list-style-type:upper-alpha}", LISTS, "A. x\n  i. y"),
        (".a{list-style:lower-alpha}", LISTS, "a. x\n  1. y"),
        (".a{vertical-align:baseline} .c{vertical-align:super}", POWER, "106"),
        ("body > .a, div .a, .a .b{vertical-align:super}", POWER, "106"),
        ("/* .a{vertical-align:super} */", POWER, "106"),
        (".a:hover{text-decoration:line-through}", POWER, "106"),
        ("span{text-decoration:line-through}", POWER, "106"),
        (".a{text-decoration:line-through}.b{text-decoration:none}", POWER, "106"),
        ("@media print{.a{display:none}}", POWER, "106"),
        (".a{display:none}@media(min-width:40em){.a{display:table-cell}}", ROW, "Boat | Fee\nGull | 0012 | 12"),
        ("#n{display:none}@media(min-width:40em){#n{display:inline}}", WARNING, "Do not swim"),
        (".p span{display:none}.p:hover span{display:inline}", WARNING, "Do not swim"),
        (".p span{display:none}.p span.z, .p b{display:inline}", WARNING, "Do swim"),
        (".a{display:none}.a{@media(min-width:40em){display:inline}}", WARNING, "Do not swim"),
        ('@media print{a:after{content:"}"}.a{display:none}}', WARNING, "Do not swim"),
        ("""b{content:"/*";background:url(a.png);font-family:'x"'}.a{display:none}""", WARNING, "Do swim"),
        (".a{display:var(--none-on-phones,inline)}", WARNING, "Do not swim"),
        (".a{display:inline-block;vertical-align:sub}", WARNING, "Do not swim"),
        (".a{display:inline-block;vertical-align:super;font-size:70%}", POWER, "10^6"),
        (".dead{text-decoration:line-through}", '<p>Ask <a class="dead" href="/">the pilot</a>.', "Ask the pilot."),
        (".removed_link{text-decoration:line-through}", '<p>Ask <span class="removed_link">us</span>.', "Ask us."),
        (".link .a{text-decoration:line-through}", '<a class="link"><span class="a">20</span> 15</a>', "15"),
        (".a{display:none}", '<div class="a">A tab</div>', "A tab"),
        (".a{vertical-align:super}", '<p>10<span class="a" style="vertical-align:baseline">6</span></p>', "106"),
    ],
)
def test_embedded_style_sheets(css, body, text):
    assert text_of(css, body) == text


def test_a_linked_sheet_may_show_what_an_embedded_one_hides():
    link = '<link rel="stylesheet" href="theme.css">'
    assert text_of(".a{display:none;vertical-align:super}", POWER, link) == "10^6"


@pytest.mark.parametrize("opening", ['<style media="print">', "<noscript><style>", '<style type="text/x-template">'])
def test_a_sheet_that_is_not_always_on_does_not_count(opening):
    assert text_of("", POWER, opening + ".a{display:none}</style></noscript>") == "106"


@given(st.lists(st.sampled_from([*"{};,.#> -1'\\", ".a", "/*", "@media", "{vertical-align:super}"])).map("".join))
def test_broken_sheets_do_no_harm(css):
    assert text_of(css, POWER) in ("106", "10^6")
