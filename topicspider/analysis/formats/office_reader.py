"""The process that converts Word and OpenDocument texts."""

import re
import sys
from functools import cache
from html import escape
from io import BytesIO
from string import punctuation
from typing import Any
from zipfile import ZipFile

from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from topicspider.analysis.formats.converter import as_page, serve
from topicspider.analysis.formats.office_lists import (
    label_opendocument_items,
    label_word_items,
    number_opendocument_headings,
    with_item_numbers,
)
from topicspider.analysis.formats.office_namespaces import TABLE, TEXT
from topicspider.analysis.formats.opendocument_code import take_code, with_code
from topicspider.analysis.formats.word_formulas import with_formulas_as_text
from topicspider.analysis.html.formulas import mathml_as_latex
from topicspider.analysis.html.limits import Unreadable
from topicspider.wording.reasons import Reason

MAX_UNPACKED_BYTES = 200 * 2**20
MAX_XML_BYTES = 20 * 2**20  # some thousand pages

_WIDEST_SPAN = 100
_WORD_STYLES = r"""
r.Formula => span.math:fresh
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Source Code'] => pre:separator('\n')
p[style-name='HTML Preformatted'] => pre:separator('\n')
"""
_PROPERTIES = ("docProps/core.xml", "meta.xml")
_FIELDS = {
    "author": ("initial-creator", "creator"),
    "date": ("created", "creation-date"),
    "description": ("description",),
}
# Characters for private use carry punctuation and these tags through odfdo's Markdown, which would change them.
_MATH = ('<span class="math">', "</span>")
_TAGS = [f"<{end}{tag}>" for tag in ("sup", "sub", "del", "b", "i") for end in ("", "/")] + list(_MATH)
_CARRIERS = {one: chr(0xF0000 + number) for number, one in enumerate([*punctuation, *_TAGS])}
_TO_CARRIERS = {ord(sign): _CARRIERS[sign] for sign in punctuation}
_FROM_CARRIERS = {ord(carrier): one if one in _TAGS else escape(one) for one, carrier in _CARRIERS.items()}


def convert(body: bytes) -> str:
    try:
        with ZipFile(BytesIO(body)) as archive:
            _check_size(archive)
            is_word = "content.xml" not in archive.namelist()
            content = with_item_numbers(_from_word(body, archive) if is_word else _from_opendocument(body, archive))
            properties = _properties(archive)
    except (Unreadable, MemoryError):
        raise
    except Exception:  # the libraries raise whatever they run into
        raise Unreadable(Reason("document_broken")) from None
    meta = {name: next(filter(None, map(properties.get, keys)), None) for name, keys in _FIELDS.items()}
    return as_page(content, properties.get("title", ""), meta)


def _check_size(archive: ZipFile) -> None:
    """zipfile never unpacks more of an entry than the size that it declares."""
    entries = archive.infolist()
    markup = [entry for entry in entries if entry.filename.endswith((".xml", ".rels"))]
    for counted, limit in ((entries, MAX_UNPACKED_BYTES), (markup, MAX_XML_BYTES)):
        if sum(entry.file_size for entry in counted) > limit:
            raise Unreadable(Reason("too_large_unpacked", megabytes=limit // 2**20))


def _repacked(archive: ZipFile, changed: dict[str, bytes]) -> bytes:
    packed = BytesIO()
    with ZipFile(packed, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            if name.endswith((".xml", ".rels")):  # pictures are never read
                copy.writestr(name, changed.get(name) or archive.read(name))
    return packed.getvalue()


def _from_word(body: bytes, archive: ZipFile) -> str:
    import mammoth

    changed, main, numbering = with_formulas_as_text(archive), "word/document.xml", "word/numbering.xml"
    if {main, numbering} <= set(archive.namelist()):
        styles = archive.read("word/styles.xml") if "word/styles.xml" in archive.namelist() else None
        changed[main] = label_word_items(changed.get(main) or archive.read(main), archive.read(numbering), styles)
    body = _repacked(archive, changed) if changed else body
    return mammoth.convert_to_html(
        BytesIO(body), style_map=_WORD_STYLES, convert_image=lambda image: [], include_embedded_style_map=False
    ).value


def _from_opendocument(body: bytes, archive: ZipFile) -> str:
    from markdown_it import MarkdownIt
    from odfdo import Document

    document = Document(BytesIO(body))
    names = [name for name in ("styles.xml", "content.xml") if name in archive.namelist()]
    parts = [etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False)) for name in names]
    root = parts[-1]
    etree.strip_elements(root, f"{TEXT}tracked-changes", with_tail=False)  # it holds the deleted text
    listings = take_code(root, parts)
    label_opendocument_items(root, parts)
    number_opendocument_headings(root, parts)
    _set_formulas(root, archive)
    for element in root.iter():
        element.text, element.tail = (one and one.translate(_TO_CARRIERS) for one in (element.text, element.tail))
    for table in root.iter(f"{TABLE}table"):
        _fill_spans(table)
    tags_of = cache(lambda name: _tags_for(document.get_style("text", name)) if name else [])
    for span in root.iter(f"{TEXT}span"):
        for tag in tags_of(span.get(f"{TEXT}style-name")):
            span.text = _CARRIERS[f"<{tag}>"] + (span.text or "")
            span.tail = _CARRIERS[f"</{tag}>"] + (span.tail or "")
    etree.strip_tags(root, f"{TEXT}span")
    document = Document(BytesIO(body))
    document.set_part("content.xml", etree.tostring(root))
    reader = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("reference")
    html = reader.render(str(document.to_markdown())).replace("&lt;br /&gt;", "<br>")
    html = re.sub(r"<img [^<>]*>", "", html)  # its pictures have no address
    return with_code(html.translate(_FROM_CARRIERS), listings)


def _set_formulas(root: etree._Element, archive: ZipFile) -> None:
    """Each is MathML in a file of its own."""
    names = set(archive.namelist())
    for embedded in list(root.iter("{*}object")):
        folder = embedded.get("{http://www.w3.org/1999/xlink}href", "").strip("./")
        frame, name = embedded.getparent(), f"{folder}/content.xml"
        if frame is not None and name in names:
            names.remove(name)  # so that the work stays within the unpacked size
            xml = archive.read(name).decode(errors="replace")
            if math := LexborHTMLParser(re.sub(r"(</?)\w+:", r"\1", xml)).css_first("math"):
                frame.clear(keep_tail=True)
                frame.tag = f"{TEXT}span"
                frame.text = f"${mathml_as_latex(math)}$".join(_CARRIERS[tag] for tag in _MATH)


def _fill_spans(table: etree._Element) -> None:
    """Puts an empty cell in each place that another covers, or the cells after it would move left."""
    covered = list(table.iter(f"{TABLE}covered-table-cell"))
    for cell in covered:
        cell.tag, cell[:] = f"{TABLE}table-cell", []
    ends: dict[int, int] = {}  # by column, the first row that a cell does not reach; some programs write no such cells
    rows = table.xpath("t:table-row | t:table-header-rows/t:table-row", namespaces={"t": TABLE[1:-1]})
    for number, row in enumerate(rows):
        column = 0
        for cell in list(row):
            across, down = (int(cell.attrib.pop(f"{TABLE}number-{way}-spanned", 1)) for way in ("columns", "rows"))
            while not covered and ends.get(column, 0) > number:
                cell.addprevious(etree.Element(f"{TABLE}table-cell"))
                column += 1
            ends |= dict.fromkeys(range(column, column + min(across, _WIDEST_SPAN)), number + down)
            column += 1


def _tags_for(style: Any) -> list[str]:
    """The innermost first."""
    says = (style and style.get_properties()) or {}
    position = says.get("style:text-position") or "0"
    holds = {
        "sub" if position.startswith(("sub", "-")) else "sup": not re.match(r"0%?(?: |$)", position),
        "del": says.get("style:text-line-through-style", "none") != "none",
        "b": says.get("fo:font-weight") == "bold",
        "i": says.get("fo:font-style") == "italic",
    }
    return [tag for tag in holds if holds[tag]]


def _properties(archive: ZipFile) -> dict[str, str]:
    name = next((name for name in _PROPERTIES if name in archive.namelist()), None)
    parser = etree.XMLParser(recover=True, resolve_entities=False)
    root = etree.fromstring(archive.read(name), parser) if name else None
    if root is None:
        return {}
    return {etree.QName(element).localname: element.text.strip() for element in root.iter("{*}*") if element.text}


if __name__ == "__main__":
    sys.exit(serve(convert))
