import re
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import pytest
from odfdo import Document, Header, Link, Paragraph, Span, Style, Table

from topicspider import extract
from topicspider.analysis.formats import office_reader
from topicspider.analysis.formats.conversion import to_html
from topicspider.analysis.formats.sniff import is_markdown, kind_of
from topicspider.analysis.html.document import Document as Page
from topicspider.analysis.html.document import Unreadable
from topicspider.analysis.markdown import render_text

URL = "http://example.org/docs/file"
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def zipped(entries):
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content, ZIP_STORED if name == "mimetype" else None)
    return packed.getvalue()


def read(body, content_type="application/octet-stream"):
    return extract(to_html(body, content_type, URL).text, URL)


def test_word():
    raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>'
    text = f"<w:p><w:r><w:t>The &lt;b&gt; basin holds 10</w:t></w:r>{raised}</w:p>"
    core = '<p xmlns="urn:x"><title>Harbour rules</title><creator>Ann Lee</creator><created>2019-03-02</created></p>'
    body = f'<w:document xmlns:w="{WORD}"><w:body>{text}</w:body></w:document>'
    page = read(zipped({"word/document.xml": body, "docProps/core.xml": core}))
    assert (page.title, page.author, page.published) == ("Harbour rules", "Ann Lee", "2019-03-02")
    assert page.text == "The <b> basin holds 10^6"


def test_opendocument():
    document, saved = Document("text"), BytesIO()
    raised = Style("text", name="up")
    raised.set_properties({"style:text-position": "super 58%"})
    document.insert_style(raised, automatic=True)
    paragraph, table = Paragraph("The <b> basin holds 10"), Table("fees")
    paragraph.append(Span("6", style="up"))
    paragraph.append(" litres, says the ")
    paragraph.append(Link("http://example.org/board", text="board"))
    table.set_values([["Boat", "Fee"], ["Ketch", "12"]])
    document.body.clear()
    document.body.extend([Header(1, "Harbour rules"), paragraph, table])
    document.save(saved)
    page = read(saved.getvalue())
    assert page.title == "Harbour rules"
    assert "The <b> basin holds 10^6 litres, says the board\n\nBoat | Fee\nKetch | 12" in page.text
    assert [link.url for link in page.document.links] == ["http://example.org/board"]


def test_opendocument_keeps_signs_and_columns():
    document, saved, table = Document("text"), BytesIO(), Table("fees")
    said = ["> 5 mm", r"[a](b) &amp; C:\dir\*.txt"]
    table.set_values([["Boat", "Day", "Fee"], ["Ketch", "Mon", "12"], ["", "Sun", "15"]])
    table.set_span("A2:A3")
    document.body.clear()
    document.body.extend([*map(Paragraph, said), table])
    document.save(saved)
    assert read(saved.getvalue()).text == "\n\n".join([*said, "Boat | Day | Fee\nKetch | Mon | 12\n| Sun | 15"])


def test_formulas_in_word():
    def part(name, text):
        return f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>"

    formula = f"<m:f>{part('num', 1)}{part('den', 2)}</m:f>"
    formula += f"<m:sSup><m:e><m:d>{part('e', 'a+1')}</m:d></m:e>{part('sup', 3)}</m:sSup>"
    math = "http://schemas.openxmlformats.org/officeDocument/2006/math"
    text = f'<w:p><m:oMathPara xmlns:m="{math}"><m:oMath>{formula}</m:oMath></m:oMathPara></w:p>'
    body = f'<w:document xmlns:w="{WORD}"><w:body>{text}</w:body></w:document>'
    assert read(zipped({"word/document.xml": body})).markdown == r"$\frac{1}{2}(a+1)^{3}$"


def test_opendocument_with_a_formula_and_without_covered_cells():
    document, saved, table = Document("text"), BytesIO(), Table("fees")
    table.set_values([["Boat", "Day", "Fee"], ["Ketch", "Mon", "12"], ["", "Sun", "15"]])
    table.set_span("A2:A3")
    document.body.clear()
    document.body.extend([Paragraph("Take HALF of it"), table])
    document.save(saved)
    with ZipFile(saved) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    frame = b'<draw:frame><draw:object xlink:href="./Object 1"/></draw:frame>'
    content, removed = re.subn(
        rb"<table:covered-table-cell(?:[^>]*/>|.*?covered-table-cell>)", b"", entries["content.xml"]
    )
    entries["content.xml"] = content.replace(b"HALF", frame)
    entries["Object 1/content.xml"] = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"
    assert removed == 1
    assert read(zipped(entries)).text == "Take $\\frac{1}{2}$ of it\n\nBoat | Day | Fee\nKetch | Mon | 12\n| Sun | 15"


def whole_text(entries):
    page = Page(office_reader.convert(zipped(entries)), URL)
    return render_text(page, range(len(page.blocks)))


def opendocument_text(styles, body):
    saved = BytesIO()
    Document("text").save(saved)
    with ZipFile(saved) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    opening = re.search(r"<office:document-content[^>]*>", entries["content.xml"].decode())[0]
    entries["content.xml"] = (
        f"{opening}<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    return whole_text(entries)


def test_word_lists_keep_their_numbers():
    def item(num, depth):
        numbered = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{num}"/></w:numPr>'
        return f"<w:p><w:pPr>{numbered}</w:pPr><w:r><w:t>x</w:t></w:r></w:p>"

    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/></w:lvl>'
        for depth, (start, form) in enumerate([(4, "decimal"), (1, "lowerLetter"), (1, "bullet")])
    )
    numbering = (
        f'<w:numbering xmlns:w="{WORD}"><w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="0"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num></w:numbering>'
    )
    items = "".join(item(*one) for one in [(1, 0), (1, 1), (1, 2), (0, 0), (1, 0), (1, 1), (2, 0), (2, 0)])
    body = f'<w:document xmlns:w="{WORD}"><w:body>{items}</w:body></w:document>'
    text = whole_text({"word/document.xml": body, "word/numbering.xml": numbering})
    assert text == "4. x\n  a. x\n    - x\n\nx\n\n5. x\n  a. x\n1. x\n2. x"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (("decimal", "%1", ""), ("decimal", "%1.%2", ""), ["9", "9.1", "9.2", "10", "10.1"]),
        (("upperLetter", "&lt;%1&gt;", ""), ("lowerRoman", "(%2)", ""), ["<I>", "(i)", "(ii)", "<J>", "(i)"]),
        (
            ("upperRoman", "Part %1", ""),
            ("decimalZero", "%1.%2", "<w:isLgl/>"),
            ["Part IX", "9.01", "9.02", "Part X", "10.01"],
        ),
        (("chineseCounting", "第%1章", ""), ("none", "", ""), ["第九章", "", "", "第十章", ""]),
    ],
)
def test_word_headings_keep_their_numbers(first, second, expected):
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>{more}'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        for depth, start, (form, pattern, more) in [(0, 9, first), (1, 1, second)]
    )
    numbering = (
        f'<w:numbering xmlns:w="{WORD}"><w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>'
    )
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{name}"><w:name w:val="{name}"/><w:basedOn w:val="Heading1"/>'
        f"<w:pPr><w:numPr>{numbered}</w:numPr></w:pPr></w:style>"
        for name, numbered in [
            ("Heading1", '<w:numId w:val="1"/>'),
            ("Heading2", '<w:ilvl w:val="1"/>'),
            ("Heading3", '<w:numId w:val="0"/>'),
        ]
    )
    headings = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="Heading{depth}"/></w:pPr><w:r><w:t>x</w:t></w:r></w:p>' for depth in "312212"
    )
    entries = {
        "word/document.xml": f'<w:document xmlns:w="{WORD}"><w:body>{headings}</w:body></w:document>',
        "word/numbering.xml": numbering,
        "word/styles.xml": f'<w:styles xmlns:w="{WORD}">{styles}</w:styles>',
    }
    assert whole_text(entries).split("\n\n") == [f"{number} x".strip() for number in ["", *expected]]


def test_opendocument_headings_keep_their_numbers():
    styles = (
        '<text:outline-style><text:outline-level-style text:level="1" style:num-format="A" style:num-suffix="."/>'
        '<text:outline-level-style text:level="2" style:num-format="1" text:display-levels="2"/>'
        '<text:outline-level-style text:level="3" style:num-format=""/></text:outline-style>'
        '<style:style style:name="H" style:default-outline-level="1"/>'
        '<style:style style:name="P1" style:parent-style-name="H"/>'
        '<style:style style:name="P2" style:parent-style-name="H" style:list-style-name=""/>'
    )
    heading = '<text:h text:style-name="{}" text:outline-level="{}">x</text:h>'
    headings = heading.format("P2", 1) + "".join(heading.format("P1", depth) for depth in "123212")
    assert opendocument_text(styles, headings).split("\n\n") == ["x", "A. x", "A.1 x", "x", "A.2 x", "B. x", "B.1 x"]


def test_opendocument_lists_keep_their_numbers():
    def listed(attributes, *items):
        inner = "".join(f"<text:list-item><text:p>x</text:p>{more}</text:list-item>" for more in items)
        return f"<text:list {attributes}>{inner}</text:list>"

    styles = (
        '<text:list-style style:name="L1">'
        '<text:list-level-style-number text:level="1" style:num-format="1" text:start-value="4"/>'
        '<text:list-level-style-number text:level="2" style:num-format="i"/>'
        '<text:list-level-style-bullet text:level="3"/></text:list-style>'
    )
    named = 'text:style-name="L1"'
    lists = [
        listed(named, listed("", "", listed("", "")), "<text:p>more</text:p>"),
        listed(f'{named} text:continue-numbering="true"', ""),
        listed(named, ""),
        listed(f'{named} text:start-value="9"', ""),
    ]
    text = opendocument_text(styles, "<text:p>and</text:p>".join(lists))
    assert text == "4. x\n  i. x\n  ii. x\n    - x\n5. x\nmore\n\nand\n\n6. x\n\nand\n\n4. x\n\nand\n\n9. x"


@pytest.mark.parametrize(
    ("line", "is_code"),
    [
        ('<text:p text:style-name="P1">{}</text:p>', True),
        ('<text:p text:style-name="P1">\n  {}\n</text:p>', True),
        ('<text:p><text:span text:style-name="T1">{}</text:span></text:p>', True),
        ('<text:p><text:span text:style-name="T2">{}</text:span></text:p>', False),
    ],
)
def test_code_in_opendocument(line, is_code):
    styles = '<style:style style:name="P1" style:family="paragraph" style:parent-style-name="Preformatted_20_Text"/>'
    for name, font in (("T1", "Courier New"), ("T2", "Monotype Corsiva")):
        styles += f'<style:style style:name="{name}" style:family="text">'
        styles += f'<style:text-properties style:font-name="{font}"/></style:style>'
    lines = "".join(map(line.format, ["if a &lt;b:", "", '<text:s text:c="4"/>c(*d)']))
    prose = '<text:p>Run <text:span text:style-name="T1">it</text:span></text:p>'
    expected = "if a <b:\n\n    c(*d)" if is_code else "if a <b:\n\nc(*d)"
    assert opendocument_text(styles, lines + prose) == f"{expected}\n\nRun it"


def test_markdown_keeps_formulas_and_footnotes():
    page = read(b"In 1990[^1] $a*b*c$ cost $5 *or* $6.\n\n[^1]: Smith\n", "text/markdown")
    assert page.text == "In 1990[1] $a*b*c$ cost $5 or $6.\n\n1. Smith"


@pytest.mark.parametrize(("content", "cause"), [("<w:doc", "broken"), (" " * 21 * 2**20, "20 MB")], ids=["cut", "huge"])
def test_an_unreadable_document_says_why(content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(zipped({"word/document.xml": content}))


def test_other_archives_are_no_pages():
    assert kind_of(zipped({"xl/workbook.xml": "", "old/word/document.xml": ""}), "application/zip") == "other"


@pytest.mark.parametrize("padding", ["", "\n" * 60_000], ids=["short", "long"])
def test_markdown(padding):
    text = "---\ntitle: Tides\nauthor: Ann Lee\n---\nHigh *water* is at [six](times.md), says http://example.org/b"
    page = read((text + padding).encode(), "text/markdown")
    assert (page.title, page.author) == ("Tides", "Ann Lee")
    assert page.text == "High water is at six, says http://example.org/b"
    assert [link.url for link in page.document.links] == ["http://example.org/docs/times.md", "http://example.org/b"]


@pytest.mark.parametrize(
    ("text", "url", "expected"),
    [
        ("# Manual\n\n- [Tides](/tides)", URL, True),
        ("Plain words", "http://example.org/llms.txt", True),
        ("# The port to listen on\n\nport = table[0](x) * 2 ** 3", URL, False),
        ("Notes\n=====\n\nSee [1] (below).", URL, False),
    ],
)
def test_markdown_is_known_by_its_content(text, url, expected):
    assert is_markdown(text, "text/plain", url) == expected
