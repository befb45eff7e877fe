"""Reads what a link gives away about its target: its words, its address and its place on the page."""

import re
from collections import Counter
from functools import cached_property
from os.path import commonprefix
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

from topicspider.analysis.html.document import Document, Link
from topicspider.analysis.priority.evidence import TEXT_BYTES, TOKENS
from topicspider.analysis.urls import pattern_of

_EMPTY_ANCHOR = re.compile(
    r"\W*+(?:(?:click|read|see|learn|view|show|find out|continue|full|go)\s*)?"
    r"(?:more|here|details?|reading|story|article|link|next|prev|previous|up"
    r"|(?:查看|阅读|了解|点击)?(?:更多|详情|详细|全文|这里)|[上下]一[页篇])?[\W\d]*",
    re.IGNORECASE,
)
_SHARED_BY = 4  # an anchor on so many different links of a page says nothing about any
_NEAR_CHARS = 50
_TEXT_CHARS = 70
_LANDMARK_CHARS = 20
_LONGEST_SEARCH = 10_000
# Chinese counts in pairs of characters, which needs no dictionary.
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\W\d_\u3400-\u9fff]+")
_ONLY_LETTERS = bytes(byte if chr(byte).isalpha() else ord(" ") for byte in range(256))
_SLUG_SEPARATOR = re.compile(r"[-_(),+. ]")
_SENTENCE_END = re.compile(r".*(?:[.!?|] |[。！？])(?=.*\w)")


class Cue(NamedTuple):
    """A link with what its place on the page says of it."""

    link: Link
    look: int
    is_telling: bool  # whether its anchor says anything
    label: str  # the anchor if it does, else the words near it


def read_cues(document: Document) -> dict[str, Cue]:
    page = PageLinks(document)
    return {url: page.cue(link) for url, link in page.best.items()}


def bare_cue(link: Link) -> Cue:
    """For a link that stands on no page, such as a feed's entry."""
    is_telling = not _EMPTY_ANCHOR.fullmatch(link.anchor)
    return Cue(link, digest(link.anchor) or 1, is_telling, link.anchor if is_telling else "")


class PageLinks:
    """The most telling occurrence of each link on a page."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.best: dict[str, Link] = {}
        self._before: dict[str, str] = {}
        previous = ""
        for link in document.links:
            known = self.best.get(link.url)
            if known is None or (known.in_menu, not known.anchor) > (link.in_menu, not link.anchor):
                self.best[link.url] = link
                self._before[link.url] = previous
            previous = link.url

    def cue(self, link: Link) -> Cue:
        is_telling = self.is_telling(link)
        return Cue(link, self.look(link), is_telling, link.anchor if is_telling else self.label(link))

    def look(self, link: Link) -> int:
        """A hash that stays the same where a template repeats the link; never 0."""
        return digest(f"{self._before.get(link.url)} {link.anchor} {link.context}") or 1

    def is_telling(self, link: Link) -> bool:
        return link.anchor not in self._shared_anchors and not _EMPTY_ANCHOR.fullmatch(link.anchor)

    def label(self, link: Link) -> str:
        """The words next to a link whose anchor says nothing: before it, after it, or in the block above."""
        before = self._before_anchor(link)
        if _WORD.search(before):
            near = before.strip() if len(before) <= _NEAR_CHARS else before[-_NEAR_CHARS:].split(" ", 1)[-1]
            return _SENTENCE_END.sub("", near.strip())
        if _WORD.search(link.context):
            return link.context.strip()[:_NEAR_CHARS]
        if link.in_menu or link.block < 1:
            return ""
        above = self._document.blocks[max(0, link.block - 3) : link.block]
        heading = next((block for block in reversed(above) if block.tag in ("h2", "h3", "h4", "h5", "dt")), above[-1])
        return heading.text[:_TEXT_CHARS]

    def _before_anchor(self, link: Link) -> str:
        """The context is the block's text without the anchor, so the two agree up to there."""
        if not link.context or not link.anchor or link.block < 0:
            return ""
        text = self._document.blocks[link.block].text
        start = max(text.find(link.context[:_LANDMARK_CHARS], 0, _LONGEST_SEARCH), 0)
        before = commonprefix([link.context, text[start : start + len(link.context)]])  # noqa: RUF071
        return before.rpartition(f" {link.anchor}")[2]  # what precedes an earlier "more" belongs to that

    @cached_property
    def _shared_anchors(self) -> set[str]:
        counts = Counter(link.anchor for link in self.best.values())
        return {anchor for anchor, count in counts.items() if count >= _SHARED_BY}


def path_of(url: str) -> str:
    """The readable part of an address, after its host."""
    path = url[url.find("/", 8) :]
    return unquote(path) if "%" in path else path


def text_of(label: str, path: str) -> bytes:
    """What the language model reads: the label, and those words of the address's last part that it lacks."""
    folder, _, slug = path.partition("?")[0].rstrip("/").rpartition("/")
    if slug.startswith(("index.", "default.")):
        slug = folder.rpartition("/")[2]
    elif "." in slug[-6:]:
        slug = slug.rpartition(".")[0]
    label = label[:_TEXT_CHARS]
    folded = label.lower()
    pieces = _SLUG_SEPARATOR.split(slug)
    missing = [piece for piece in pieces if piece.isalpha() and piece.lower() not in folded]
    return " ".join([label, *missing]).strip().encode(errors="replace")[:TEXT_BYTES]


def tokens_of(label: str, path: str, context: str) -> list[int]:
    """Hashes of the words in and around a link and at the end of its address, padded with 0."""
    middle = max(0, (len(context) - _NEAR_CHARS) // 2)
    text = f"{label[:_NEAR_CHARS]} {path[-_NEAR_CHARS:]} {context[middle : middle + _NEAR_CHARS]}".lower()
    if text.isascii():
        words = text.encode().translate(_ONLY_LETTERS).split()
    else:
        words = [word.encode() for word in _WORD.findall(text)]
    tokens = [crc32(word) & 0xFFFF for word in dict.fromkeys(words[:TOKENS])]
    return tokens + [0] * (TOKENS - len(tokens))


def groups_of(url: str, source: int) -> tuple[int, int, int, int]:
    """Hashes of the sets of URLs whose yield may tell this one's, as in `evidence.GROUPS`."""
    pattern = pattern_of(url).encode(errors="replace")
    host = pattern[: pattern.find(b"/", 8)]
    folder = pattern.partition(b"?")[0].rstrip(b"/").rpartition(b"/")[0]
    return (
        crc32(host) & 0xFFFF,
        crc32(folder if len(folder) > len(host) else host) & 0xFFFF,
        crc32(pattern) & 0xFFFF,
        source,
    )


def digest(text: str) -> int:
    return crc32(text.encode(errors="replace")) & 0xFFFF
