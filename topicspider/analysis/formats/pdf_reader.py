"""The process behind `pdf_to_html`: a PDF on standard input, and HTML or the reason for failure on standard output."""

import ctypes
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import chain, pairwise
from math import hypot
from operator import attrgetter
from statistics import median

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from topicspider.analysis.formats.converter import as_page, serve
from topicspider.analysis.formats.hyphens import BREAK, Hyphens
from topicspider.analysis.formats.sniff import linked
from topicspider.analysis.html.limits import Unreadable
from topicspider.wording.reasons import Reason

MAX_PAGES = 2000
MAX_CHARACTERS = 5_000_000

_HEADING_SCALE = 1.15
_MARGIN_GAP = 1.3  # times the step between lines
_MOST_UNNUMBERED_PAGES = 30
_BASELINE = attrgetter("baseline")
_LINE = re.compile(r"[^\r\n]+")
_DIGITS = re.compile(r"\d+")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_LINE_END_HYPHEN = re.compile(r"[\x02\ufffe]")  # as PDFium marks it
_ATTACHED_NUMBER = re.compile(r"[^\s\d]?[-−]?\d+")
_WRAPPED_COMPOUND = re.compile(r"(?<=\w-)\n(?!(?:and|or|und|oder)\b)")
_WRAPPED_CHINESE = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])")
_LIST_ITEM = re.compile(r"[•▪◦–*-] |\d{1,2}[.)] ")
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_NO_TITLE = re.compile(r"untitled|microsoft \w+ - |about:blank|.*\.(?:docx?|pdf|dvi|tex|indd|qxd|rtf|html?)$", re.I)


@dataclass(slots=True)
class Line:
    text: str
    size: float
    baseline: float
    bottom: float  # lower than the baseline if PDFium joined a hyphenated line to the next


def convert(body: bytes) -> str:
    try:
        document = pdfium.PdfDocument(body)
        if len(document) > MAX_PAGES:
            raise Unreadable(Reason("pdf_too_many_pages", limit=MAX_PAGES))
        pages, links = _read_pages(document)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable(Reason("pdf_encrypted" if is_locked else "pdf_broken")) from None
    hyphens = Hyphens("\n".join(line.text for page in pages for line in page))
    for line in chain.from_iterable(pages):
        line.text = hyphens.mend(line.text)
    paragraphs = list(_paragraphs(_without_running_lines(pages)))
    if not paragraphs:
        raise Unreadable(Reason("pdf_no_text"))
    usual_size = median(line.size for page in pages for line in page)
    content = "\n".join(_element(lines, usual_size) for lines in paragraphs)
    anchors = "".join(f'<a href="{escape(url)}">{escape(text)}</a> ' for url, text in links.items())
    metadata = document.get_metadata_dict()
    return as_page(content, _title(metadata, paragraphs, usual_size), _meta(metadata), f"<nav>{anchors}</nav>")


def _read_pages(document: pdfium.PdfDocument) -> tuple[list[list[Line]], dict[str, str]]:
    pages, characters = [], 0
    links: dict[str, str] = {}
    for page in document:
        text_page = page.get_textpage()
        characters += text_page.count_chars()
        if characters > MAX_CHARACTERS:
            raise Unreadable(Reason("pdf_too_many_characters", limit=MAX_CHARACTERS))
        pages.append(list(_lines(text_page)))
        links.update(_links(document, page, text_page))
        page.close()
    return pages, links


def _lines(text_page: pdfium.PdfTextPage) -> Iterator[Line]:
    for found in _LINE.finditer(text_page.get_text_range()):
        text = _CONTROL.sub("", _LINE_END_HYPHEN.sub(BREAK, _with_exponents(text_page, found))).strip()
        if text:
            first, last = (_measure(text_page, place) for place in (found.start(), found.end() - 1))
            yield Line(text, min(first[0], last[0]) or first[0], first[1], last[1])


def _with_exponents(text_page: pdfium.PdfTextPage, line: re.Match[str]) -> str:
    """The line, with a ^ before each number that is small and raised, as exponents and footnote marks are."""

    def marked(number: re.Match[str]) -> str:
        places = range(line.start() + number.start(), line.start() + number.end())
        if len(places) < 2 or _measure(text_page, places[0]) == (last := _measure(text_page, places[-1])):
            return number[0]
        for place in reversed(places[:-1]):
            if (before := _measure(text_page, place)) != last:
                is_raised = last[0] < 0.9 * before[0] and 0.15 * before[0] < last[1] - before[1] < before[0]
                cut = place + 1 - places[0]
                return f"{number[0][:cut]}^{number[0][cut:]}" if is_raised else number[0]
        return number[0]

    return _ATTACHED_NUMBER.sub(marked, line[0])


def _measure(text_page: pdfium.PdfTextPage, place: int) -> tuple[float, float]:
    """The type size and the baseline of a character."""
    index = raw.FPDFText_GetCharIndexFromTextIndex(text_page, place)
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(text_page, index, x, y)
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    return raw.FPDFText_GetFontSize(text_page, index) * hypot(matrix.c, matrix.d), y.value


def _links(document: pdfium.PdfDocument, page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> Iterator[tuple[str, str]]:
    position, link, area = ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and raw.FPDFAction_GetType(action) == raw.PDFACTION_URI:
            address = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(document, action, None, 0))
            raw.FPDFAction_GetURIPath(document, action, address, len(address))
            raw.FPDFLink_GetAnnotRect(link, area)
            yield (
                address.value.decode(errors="replace"),
                text.get_text_bounded(area.left, area.bottom, area.right, area.top),
            )


def _without_running_lines(pages: list[list[Line]]) -> list[Line]:
    """Drops headers, footers and page numbers: outermost lines that stand apart, and recur on most pages."""
    margins = [(line, _marks(line, number)) for number, page in enumerate(pages, 1) for line in _margin_lines(page)]
    counts = Counter(mark for _, marks in margins for mark in marks)
    running = {id(line) for line, marks in margins if any(counts[mark] > max(2, len(pages) / 3) for mark in marks)}
    return [line for page in pages for line in page if id(line) not in running]


def _margin_lines(page: list[Line]) -> list[Line]:
    """The top and the bottom line, unless they follow the rest as closely as a table's rows do."""
    lines = sorted(page, key=_BASELINE)
    steps = [upper.baseline - lower.baseline for lower, upper in pairwise(lines)]
    if len(lines) <= 3:
        return []
    return [lines[end] for end in (0, -1) if steps[end] > _MARGIN_GAP * sorted(steps)[len(steps) // 4]]


def _marks(line: Line, page_number: int) -> set[tuple[object, ...]]:
    """What a running line has in common with its like: its height, and all its text but a number that counts pages."""
    marks: set[tuple[object, ...]] = {(round(line.baseline), line.text)}
    for number in _DIGITS.finditer(line.text[:200]):
        offset, around = int(number[0]) - page_number, (line.text[: number.start()], line.text[number.end() :])
        if abs(offset) <= _MOST_UNNUMBERED_PAGES or not any(map(str.isalpha, line.text)):  # unlike "Invoice 1001"
            marks.add((round(line.baseline), *around, offset))
    return marks


def _paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    steps = [above.bottom - line.baseline for above, line in pairwise(lines) if above.bottom > line.baseline]
    usual_step = sorted(steps)[len(steps) // 4] if steps else 0
    paragraph: list[Line] = []
    for line in lines:
        if paragraph and _starts_paragraph(paragraph[-1], line, usual_step):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _starts_paragraph(above: Line, line: Line, usual_step: float) -> bool:
    step = above.bottom - line.baseline
    if abs(step) < 0.6 * max(above.size, line.size):  # a raised or lowered run of the same line
        return False
    if max(above.size, line.size) > _HEADING_SCALE * min(above.size, line.size) or _LIST_ITEM.match(line.text):
        return True
    if step > max(1.25 * usual_step, 1.4 * line.size):
        return True
    ends_sentence = above.text.endswith((".", "!", "?", ":", "。", "！", "？"))
    return ends_sentence and (step < 0 or len(above.text) < 0.75 * len(line.text))


def _text(lines: list[Line]) -> str:
    text = _WRAPPED_COMPOUND.sub("", "\n".join(line.text for line in lines))
    return _WRAPPED_CHINESE.sub("", text).replace("\n", " ")


def _element(lines: list[Line], usual_size: float) -> str:
    tag = "h2" if lines[0].size > _HEADING_SCALE * usual_size and len(lines) <= 3 else "p"
    return f"<{tag}>{linked(_text(lines))}</{tag}>"


def _title(metadata: dict[str, str], paragraphs: list[list[Line]], usual_size: float) -> str:
    title = metadata.get("Title", "").strip()
    if not title or _NO_TITLE.match(title):
        largest = max(paragraphs[:8], key=lambda lines: lines[0].size)
        title = _text(largest) if largest[0].size > _HEADING_SCALE * usual_size else ""
    return title


def _meta(metadata: dict[str, str]) -> dict[str, str | None]:
    created = _DATE.match(metadata.get("CreationDate", ""))
    return {
        "author": metadata.get("Author"),
        "date": "-".join(created.groups()) if created else None,
        "description": metadata.get("Subject"),
        "keywords": metadata.get("Keywords"),
    }


if __name__ == "__main__":
    sys.exit(serve(convert))
