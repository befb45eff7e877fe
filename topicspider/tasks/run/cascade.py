"""Finds the files and pages that a piece of content refers to, and points the content at local copies."""

import re
from collections.abc import Iterator, Mapping

from lxml.html import HtmlElement

from topicspider.tasks.run.matches import Match, find_all, fragment, inner_html
from topicspider.tasks.run.page import TaskPage
from topicspider.tasks.spec.model import Cascade

SUFFIXES = {
    "images": "avif bmp gif ico jpeg jpg png svg tif tiff webp",
    "attachments": "7z apk bz2 caj csv doc docx dps epub et exe gz mobi msi odp ods odt ofd pdf pps ppt pptx ps rar rtf"
    " tar tgz txt wps xls xlsx xz zip",
    "media": "aac avi flac flv m4a m4v mkv mov mp3 mp4 mpeg mpg oga ogg ogv rm rmvb srt swf vtt wav webm wma wmv",
}
KIND_OF_SUFFIX = {suffix: kind for kind, suffixes in SUFFIXES.items() for suffix in suffixes.split()}

_SUFFIX = re.compile(r"\.(\w{1,4})$")
_LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-actualsrc")
_ADDRESS_ATTRIBUTES = ("href", "src", "poster", "data")
_MOVIE_PARAMETERS = ("movie", "src", "url", "filename")
_PLAYERS = ("video", "audio", "source", "track", "embed", "object", "param")


def absolute_html(match: Match, page: TaskPage) -> str:
    """The content with every address made absolute, so that it still works away from its page."""
    root = fragment(match.html)
    for image in root.iter("img"):
        if source := _real_source(image):
            image.set("src", source)
        for name in ("srcset", "sizes", "data-srcset", *_LAZY_SOURCES):
            image.attrib.pop(name, None)
    for source in root.xpath(".//picture/source"):
        source.drop_tag()
    for node, attribute in _references(root):
        link = node.get(attribute)
        if address := page.address(link):
            node.set(attribute, address + "".join(link.partition("#")[1:]))
    return inner_html(root).strip()


def subtasks(cascade: Cascade, match: Match, page: TaskPage) -> dict[str, str]:
    """From address to kind: images, attachments, media or related."""
    files: dict[str, str] = {}
    for node, attribute in _references(fragment(absolute_html(match, page))):
        address = page.address(node.get(attribute))
        if address and (kind := _kind(node, attribute, address)):
            files.setdefault(address, kind)
    found = {address: kind for address, kind in files.items() if kind in cascade.files}
    for link in find_all(cascade.related, match, page) if cascade.related else []:
        address = page.address(link.href)
        if address and address != page.url and address not in files:
            found[address] = "related"
    return found


def localised(content: str, copies: Mapping[str, str]) -> str:
    """`content`, which `absolute_html` gave, with the addresses in `copies` replaced."""
    if not copies:
        return content
    root = fragment(content)
    for node, attribute in _references(root):
        address, mark, place = node.get(attribute).partition("#")
        if address in copies:
            node.set(attribute, copies[address] + mark + place)
    return inner_html(root)


def suffix_of(name: str) -> str:
    found = _SUFFIX.search(name.strip())
    return found[1].lower() if found else ""


def path_of(address: str) -> str:
    return "/" + address.partition("?")[0].split("/", 3)[-1]


def _references(root: HtmlElement) -> Iterator[tuple[HtmlElement, str]]:
    for node in root.iter("*"):
        yield from ((node, attribute) for attribute in _ADDRESS_ATTRIBUTES if node.get(attribute))
        if node.tag == "param" and node.get("name", "").lower() in _MOVIE_PARAMETERS and node.get("value"):
            yield node, "value"


def _real_source(image: HtmlElement) -> str:
    """Pages that load images late keep a placeholder in `src`."""
    sources = [image.get(name) for name in (*_LAZY_SOURCES, "src")]
    candidates = (image.get("data-srcset") or image.get("srcset") or "").split(", ")
    sources += candidates[-1].split()[:1]
    return next((source for source in sources if source and not source.startswith("data:")), "")


def _kind(node: HtmlElement, attribute: str, address: str) -> str | None:
    if node.tag == "img" or attribute == "poster":
        return "images"
    if node.tag in _PLAYERS:
        return "media"
    if node.tag not in ("a", "area", "iframe"):
        return None
    suffix = suffix_of(path_of(address))
    if suffix in KIND_OF_SUFFIX:
        return KIND_OF_SUFFIX[suffix]
    # download.php?id=7 shows what it is only in its query or its anchor.
    named = {KIND_OF_SUFFIX.get(suffix_of(name)) for name in (address.partition("?")[2], node.text_content())}
    return "attachments" if "attachments" in named or node.get("download") is not None else None
