import zlib

import pytest

from topicspider import extract
from topicspider.analysis.formats import conversion
from topicspider.analysis.formats.conversion import pdf_to_html
from topicspider.analysis.html.document import Unreadable


def line(text, height, size=10):
    return f"BT /F {size} Tf 50 {height} Td ({text}) Tj ET\n"


def make_pdf(pages, info="", trailer=""):
    """A small file without a cross-reference table, which readers rebuild."""
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    link = "/Annots[<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI(https://example.org/more)>>>>]"
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>", f"<<{info}>>"]
    for n, content in enumerate(pages):
        stream = zlib.compress(content.encode()).decode("latin-1")
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{font}{link}/Contents {5 + 2 * n} 0 R>>")
        objects.append(f"<</Filter/FlateDecode/Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 3 0 R{trailer}>>\n%%EOF".encode("latin-1")


STORY = (
    line("Harbour notes", 740, 20)
    + line("The harbour opened early that spring, and the first ships came in with tim-", 700)
    + line("ber and salt from the <south>, as they had done", 688)
    + line("for many years.", 676)
    + line("Nobody was surprised.", 650)
)


def test_paragraphs_fields_and_links():
    page = extract(
        pdf_to_html(make_pdf([STORY], "/Title(draft3.docx)/Author(Ann Lee)/CreationDate(D:20190302101500Z)"))
    )
    assert (page.title, page.author, page.published) == ("Harbour notes", "Ann Lee", "2019-03-02")
    assert "with timber and salt from the <south>, as they had done for many years.\n\nNobody was" in page.text
    assert [link.url for link in page.document.links] == ["https://example.org/more"]


def test_running_headers_and_page_numbers_are_left_out():
    html = pdf_to_html(make_pdf([line("Yearly report", 780) + STORY + line(f"Page {n}", 30) for n in range(4)]))
    assert "Yearly report" not in html and "Page 2" not in html and html.count("Nobody") == 4


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"%PDF-1.4\nnothing", "broken"),
        (make_pdf([""]), "no text"),
        (make_pdf([STORY], trailer=LOCK), "encrypted"),
        (make_pdf([""] * 2001), "more than 2,000 pages"),
    ],
    ids=["broken", "scan", "encrypted", "long"],
)
def test_unreadable(body, cause):
    with pytest.raises(Unreadable, match=cause):
        pdf_to_html(body)


def test_reading_is_stopped_at_the_time_limit(monkeypatch):
    monkeypatch.setattr(conversion, "MAX_SECONDS", 0.001)
    with pytest.raises(Unreadable, match="seconds"):
        pdf_to_html(make_pdf([STORY]))


def test_compounds_keep_their_hyphen_and_exponents_stay_apart():
    lines = [
        "An e-mail on the con-",
        "tainer berth, a high-",
        "quality and non-",
        "European one, came by e-",
        "mail: 10",
    ]
    raised = "BT /F 10 Tf 50 600 Td (It holds 10) Tj /F 6 Tf 4 Ts (6) Tj /F 10 Tf 0 Ts ( litres in 2019.) Tj ET"
    html = pdf_to_html(make_pdf(["".join(line(text, 700 - 12 * n) for n, text in enumerate(lines)) + raised]))
    assert "container berth, a high-quality and non-European one, came by e-mail: 10" in html
    assert "It holds 10^6 litres in 2019." in html


def test_rows_and_numbered_headings_at_the_edge_of_a_page_stay():
    def sheet(n):
        rows = "".join(line(f"Berth {30 * n + row} {row}.5", 700 - 12 * row) for row in range(30))
        return line(f"Invoice {1001 + n}", 780) + rows if n % 2 else line("Berth Depth", 712) + rows

    html = pdf_to_html(make_pdf([sheet(n) for n in range(8)]))
    assert all(f"Berth {n} " in html for n in range(240))
    assert (html.count("Invoice"), html.count("Berth Depth")) == (4, 4)
