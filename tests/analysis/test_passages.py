import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicspider.analysis.html.document import Document
from topicspider.analysis.html.fragments import heading_links
from topicspider.analysis.markdown import render_markdown
from topicspider.analysis.passages import cut_passages, plain_text

URL = "http://example.org/manual"


def texts(markdown, size):
    return [passage.text for passage in cut_passages(markdown, URL, size=size)]


def test_passages_follow_the_headings():
    markdown = (
        "Lead.\n\n# Boats\n\n## The `sail` \\#1\n\nHoist.\n\n### Reefs\n\n```\n# no heading\n```\n\n## Oars\n\nRow."
    )
    links = [("Boats", ""), ("The sail #1", f"{URL}#sail"), ("Reefs", ""), ("Oars", "")]
    assert [(one.headings, one.link, one.text) for one in cut_passages(markdown, URL, links)] == [
        ([], URL, "Lead."),
        (["Boats", "The sail #1"], f"{URL}#sail", "Hoist."),
        (["Boats", "The sail #1", "Reefs"], f"{URL}#sail", "```\n# no heading\n```"),
        (["Boats", "Oars"], URL, "Row."),
    ]


def test_equal_headings_get_their_own_links_and_equal_texts_their_own_ids():
    first, second = cut_passages("## Notes\n\nSee.\n\n## Notes\n\nSee.", URL, [("Notes", "a"), ("Notes", "b")])
    assert (first.link, second.link) == ("a", "b") and first.id != second.id


def test_headlines_with_nothing_under_them_are_text():
    [passage] = cut_passages("# News\n\n## One\n\n## Two", URL)
    assert (passage.headings, passage.text) == (["News"], "## One\n\n## Two")


def test_the_title_is_the_outermost_heading_once():
    assert cut_passages("## Sails\n\nHoist.", URL, title="Boats")[0].headings == ["Boats", "Sails"]
    assert cut_passages("# Boats\n\nRow.", URL, title="Boats | Yard")[0].headings == ["Boats"]


@pytest.mark.parametrize(
    "box, is_a_note",
    [
        ('<div class="tip"><h3>Tip</h3><p>Wet.</p></div>', True),
        ('<div class="tips-page"><h3>Tip</h3><p>Wet.</p></div>', False),
    ],
)
def test_a_section_goes_on_after_a_boxed_note(box, is_a_note):
    document = Document(f"<h3>Sails</h3><p>Hoist.</p>{box}<p>Lower.</p>", URL)
    blocks = range(len(document.blocks))
    passages = cut_passages(render_markdown(document, blocks), URL, heading_links(document, blocks))
    assert passages[-1].headings[0] == ("Sails" if is_a_note else "Tip")


def test_an_id_lasts_as_long_as_its_text():
    before = cut_passages("# A\n\nOne.\n\n# B\n\nTwo.", URL)
    after = cut_passages("New.\n\n# A\n\nOne more.\n\n# Bee\n\nTwo.", URL)
    assert {one.id for one in before} & {one.id for one in after} == {before[1].id}
    assert cut_passages("Two.", f"{URL}2")[0].id != before[1].id


def test_a_long_table_repeats_its_header_and_keeps_rows_whole():
    header, rows = "| name | size |\n| --- | --- |\n", [f"| part {n}. It is | {n} mm |" for n in range(40)]
    pieces = texts(header + "\n".join(rows), 200)
    assert len(pieces) > 3 and all(piece.startswith(header) for piece in pieces)
    assert [row for piece in pieces for row in piece.removeprefix(header).split("\n")] == rows
    wide = f"| {'word ' * 36}| 1 |"
    assert texts(f"{header}{rows[0]}\n{wide}", 200) == [header + rows[0], wide]


@pytest.mark.parametrize("indent, opening", [("", ""), ("  ", "- "), ("> ", "> ")])
def test_code_that_fits_is_never_cut(indent, opening):
    code = "```sh\nfirst\n\nsecond. Third\n```"
    markdown = opening + f"{'Some words. ' * 15}\n\n{code}\n\n{'More words. ' * 15}".replace("\n", f"\n{indent}")
    assert any("first\n\nsecond. Third" in plain_text(text) for text in texts(markdown, 200))


@pytest.mark.parametrize("address", ["http://example.org/a", "file:///tmp/a.html", "data:text/plain,a"])
def test_plain_text_has_no_addresses(address):
    assert plain_text(f"See [a comet]({address}) and ![its tail]({address}).") == "See a comet and its tail."


def test_long_code_is_cut_between_lines_and_fenced_again():
    lines = [f"    turn({n})  # so. And so" for n in range(30)]
    pieces = texts("```python\n" + "\n".join(lines) + "\n```", 200)
    assert all(piece.startswith("```python\n") and piece.endswith("\n```") for piece in pieces)
    assert [line for piece in pieces for line in piece.split("\n")[1:-1]] == lines


@pytest.mark.parametrize("sentence", ["A comet has a tail, of sorts. ", "彗星有尾巴，很长。"])
def test_prose_is_cut_between_sentences(sentence):
    assert all(piece.endswith(sentence.strip()) for piece in texts(sentence * 50, 100))


_MARKS = [
    "\n",
    "\n\n",
    "# ",
    "- ",
    "  ",
    "> ",
    "```",
    "| a | b |\n| --- | --- |\n",
    "|",
    ". ",
    "\r",
    "[x]: ",
    "> " * 30,
]


@given(st.lists(st.sampled_from([*_MARKS, "\n\n" + "9" * 130, "7 " * 40, "8"]), max_size=60), st.integers(100, 300))
def test_no_passage_is_too_long_and_no_word_is_lost(pieces, size):
    markdown = "".join(pieces)
    passages = cut_passages(markdown, URL, size=size)
    assert all(0 < len(one.text) <= size for one in passages)
    assert len({one.id for one in passages}) == len(passages)
    said = "".join(one.text + "".join(one.headings) for one in passages)
    assert set(re.findall("[789]", markdown)) <= set(said)
    if "#" not in markdown and "```" not in markdown:
        assert said.count("9") >= markdown.count("9") and said.count("7") >= markdown.count("7")


@pytest.mark.parametrize(
    "html, fragment",
    [
        ('<h2 id="own">Sand</h2>', "#own"),
        ('<h2><span class="mw-headline" id="in">Sand</span></h2>', "#in"),
        ('<h2><a name="old">Sand</a></h2>', "#old"),
        ('<a name="before"></a>\n<h2>Sand</h2>', "#before"),
        ('<section id="outer"><div><h2>Sand</h2></div><p>x</p></section>', "#outer"),
        ('<h2 id="沙 (1)">Sand</h2>', "#%E6%B2%99%20%281%29"),
        ('<section id="other"><p>Earlier words</p><h2>Sand</h2></section>', None),
        ('<body id="page"><h2>Sand</h2>', None),
    ],
)
def test_a_headings_fragment(html, fragment):
    document = Document(html, URL)
    assert list(heading_links(document, range(len(document.blocks)))) == [("Sand", URL + fragment if fragment else "")]
