"""The process that converts Word and OpenDocument texts."""

import re
import sys
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from lxml import etree

from topicspider.analysis.formats.converter import as_page, serve
from topicspider.analysis.html.limits import Unreadable
from topicspider.wording.reasons import Reason

MAX_UNPACKED_BYTES = 200 * 2**20
MAX_XML_BYTES = 20 * 2**20  # some thousand pages

_WORD_STYLES = "p[style-name='Title'] => h1:fresh\np[style-name='Quote'] => blockquote > p:fresh"
_PROPERTIES = ("docProps/core.xml", "meta.xml")
_FIELDS = {
    "author": ("initial-creator", "creator"),
    "date": ("created", "creation-date"),
    "description": ("description",),
}
# Characters for private use carry a raised or lowered run through odfdo's Markdown, which has no such thing.
_RAISED, _LOWERED = "\U000f0001{}\U000f0002", "\U000f0003{}\U000f0004"
_SCRIPT_TAGS = str.maketrans(
    {"\U000f0001": "<sup>", "\U000f0002": "</sup>", "\U000f0003": "<sub>", "\U000f0004": "</sub>"}
)


def convert(body: bytes) -> str:
    try:
        with ZipFile(BytesIO(body)) as archive:
            _check_size(archive)
            content = _from_opendocument(body) if "content.xml" in archive.namelist() else _from_word(body)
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


def _from_word(body: bytes) -> str:
    import mammoth

    return mammoth.convert_to_html(
        BytesIO(body), style_map=_WORD_STYLES, convert_image=lambda image: [], include_embedded_style_map=False
    ).value


def _from_opendocument(body: bytes) -> str:
    from markdown_it import MarkdownIt
    from odfdo import Document

    document = Document(BytesIO(body))
    for span in document.body.get_spans():
        style: Any = document.get_style("text", span.style) if span.style else None
        position = ((style and style.get_properties()) or {}).get("style:text-position") or "0"
        if span.text and not re.match(r"0%?(?: |$)", position):
            span.text = (_LOWERED if position.startswith(("sub", "-")) else _RAISED).format(span.text)
    reader = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("reference")
    html = reader.render(str(document.to_markdown())).translate(_SCRIPT_TAGS)
    return re.sub(r"<img [^<>]*>", "", html.replace("&lt;br /&gt;", "<br>"))  # its pictures have no address


def _properties(archive: ZipFile) -> dict[str, str]:
    name = next((name for name in _PROPERTIES if name in archive.namelist()), None)
    parser = etree.XMLParser(recover=True, resolve_entities=False)
    root = etree.fromstring(archive.read(name), parser) if name else None
    if root is None:
        return {}
    return {etree.QName(element).localname: element.text.strip() for element in root.iter("{*}*") if element.text}


if __name__ == "__main__":
    sys.exit(serve(convert))
