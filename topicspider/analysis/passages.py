"""Cuts a page's Markdown into passages along its headings. Search, chunks and alerts all use these."""

import hashlib
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

PASSAGE_SIZE = 2000  # characters
SMALLEST_SIZE = 100
_LONGEST_HEADING = 300  # more is a paragraph that was set large
_DEEPEST = 10  # lists and quotations within each other

_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference"])
_INLINE = MarkdownIt("commonmark", {"html": False}).enable("table").disable("reference")
_INLINE.validateLink = bool  # type: ignore[assignment]  # file: links too; nothing here becomes HTML
_MARKER = re.compile(r" *(?:[-+*]|\d+[.)]) ?")
_QUOTE_MARK = re.compile(r"^ {0,3}> ?", re.MULTILINE)
# Where prose may be cut, best first: after a line, a sentence, a clause or a word.
_BREAKS = [
    re.compile(one) for one in (r"(?<=\n)", r"(?<=[.!?] )|(?<=[。！？])", r"(?<=[;:,] )|(?<=[；，、])", "(?<= )")
]

HeadingLink = tuple[str, str]  # a heading's words and its address; '' if it has none


@dataclass(frozen=True)
class Passage:
    id: str  # the same for as long as the page has this text
    link: str  # the page's address, with the nearest heading's fragment
    headings: list[str]  # those above it, outermost first
    text: str  # Markdown


class _Block(NamedTuple):
    token: Token
    text: str


class _Heading(NamedTuple):
    level: int
    words: str
    link: str


def cut_passages(
    markdown: str, url: str, heading_links: Iterable[HeadingLink] = (), size: int = PASSAGE_SIZE, title: str = ""
) -> list[Passage]:
    """`heading_links` are in the page's order. The `title` is the outermost heading, unless the text has it."""
    title = " ".join(title.split())[:_LONGEST_HEADING]
    passages, seen = [], Counter[str]()
    for path, blocks in _sections(_blocks(markdown), heading_links):
        link = next((heading.link for heading in reversed(path) if heading.link), url)
        headings = [heading.words for heading in path]
        if title and not (headings and (headings[0] in title or title in headings[0])):
            headings.insert(0, title)
        for text in _packed((piece for block in blocks for piece in _pieces(block, size)), "\n\n", size):
            seen[text] += 1
            digest = hashlib.sha256(f"{url}\n{seen[text]}\n{text}".encode(errors="replace")).hexdigest()
            passages.append(Passage(digest[:20], link, headings, text))
    return passages


def plain_text(markdown: str) -> str:
    """What the Markdown says, without its marks and addresses. Each block has a line."""
    lines = (
        "".join("\n" if part.type.endswith("break") else part.content for part in token.children or [token])
        for token in _INLINE.parse(markdown)
    )
    return "\n".join(filter(None, map(str.strip, lines)))


def _blocks(markdown: str, level: int = 0) -> list[_Block]:
    markdown = re.sub(r"\r\n?", "\n", markdown)
    lines = markdown.split("\n")
    starts = [(token, token.map[0]) for token in _BLOCKS.parse(markdown) if token.level == level and token.map]
    # Each runs up to the next, so that no line is lost where the parser gives up on deep nesting.
    ends = [*(start for _, start in starts[1:]), len(lines)]
    return [
        _Block(token, "\n".join(lines[start:end]).rstrip()) for (token, start), end in zip(starts, ends, strict=False)
    ]


def _sections(
    blocks: list[_Block], heading_links: Iterable[HeadingLink]
) -> Iterator[tuple[list[_Heading], list[_Block]]]:
    links: dict[str, deque[str]] = defaultdict(deque)
    for words, link in heading_links:
        links[_letters(words)].append(link)
    path: list[_Heading] = []
    section: list[_Block] = []
    for block, following in pairwise([*blocks, None]):
        assert block
        if not (level := _level(block)):
            section.append(block)
            continue
        words = " ".join(plain_text(block.text).split())
        link = waiting.popleft() if (waiting := links[_letters(words)]) else ""
        outer = [heading for heading in path if heading.level < level]
        is_empty = following is None or 0 < _level(following) <= level  # as in a list of headlines: it is text itself
        if outer != path or not is_empty:
            yield path, section
            path, section = outer, []
        if is_empty:
            section.append(block)
        elif words:
            path = [*outer, _Heading(level, words, link)]
    yield path, section


def _level(block: _Block) -> int:
    is_heading = block.token.type == "heading_open" and len(plain_text(block.text)) <= _LONGEST_HEADING
    return int(block.token.tag[1]) if is_heading else 0


def _letters(words: str) -> str:
    return "".join(filter(str.isalnum, words))


def _pieces(block: _Block, size: int, depth: int = 0) -> Iterable[str]:
    """The block whole if it fits, else in parts that are each valid Markdown."""
    kind, text = block.token.type, block.text
    if len(text) <= size:
        return [text]
    if kind == "table_open":
        return _table_pieces(text, size)
    if kind == "fence":
        return _code_pieces(block, size)
    if depth < _DEEPEST and kind.endswith("list_open"):
        return _packed(
            (piece for item in _blocks(text, 1) for piece in _item_pieces(item.text, size, depth)), "\n", size
        )
    if depth < _DEEPEST and kind == "blockquote_open":
        pieces = _inner_pieces(_QUOTE_MARK.sub("", text), size, depth)
        return (_fitting("> " + piece.replace("\n", "\n> "), piece, size) for piece in pieces)
    return _prose_pieces(text, size)


def _inner_pieces(markdown: str, size: int, depth: int) -> list[str]:
    return [piece for block in _blocks(markdown) for piece in _pieces(block, size, depth + 1)]


def _item_pieces(item: str, size: int, depth: int) -> Iterable[str]:
    if len(item) <= size or not (found := _MARKER.match(item)):
        return _prose_pieces(item, size)
    marker, indent = found[0], " " * found.end()
    first, *rest = _inner_pieces(item[len(marker) :].replace(f"\n{indent}", "\n"), size, depth) or [""]
    first = _fitting(marker + first.replace("\n", f"\n{indent}"), first, size)
    return _packed([first, *rest], "\n\n", size)


def _table_pieces(table: str, size: int) -> Iterator[str]:
    names, rule, *rows = table.split("\n")
    header = f"{names}\n{rule}\n"
    if len(header) > size // 2:  # repeated, it would crowd out the rows
        yield from _packed((piece for row in (names, rule, *rows) for piece in _prose_pieces(row, size)), "\n", size)
        return
    for some in _packed(rows, "\n", size - len(header)):
        if len(some) <= size:
            yield _fitting(header + some, some, size)
        else:
            yield from (header + piece for piece in _prose_pieces(some, size - len(header)))


def _code_pieces(block: _Block, size: int) -> Iterable[str]:
    opening, closing = f"{block.token.markup}{block.token.info}\n", f"\n{block.token.markup}"
    room = size - len(opening) - len(closing)
    if room < size // 2:
        return _prose_pieces(block.text, size)
    return (opening + code.strip("\n") + closing for code in _split(block.token.content, room) if code.strip())


def _prose_pieces(text: str, size: int) -> Iterable[str]:
    return filter(None, map(str.strip, _split(text, size)))


def _split(text: str, size: int, finest: int = 0) -> Iterable[str]:
    if len(text) <= size:
        return [text]
    if finest == len(_BREAKS):
        return (text[start : start + size] for start in range(0, len(text), size))
    return _packed(
        (piece for part in _BREAKS[finest].split(text) for piece in _split(part, size, finest + 1)), "", size
    )


def _packed(pieces: Iterable[str], glue: str, size: int) -> Iterator[str]:
    """Joins neighbours for as long as they fit. A piece that is too long stays alone."""
    together: list[str] = []
    length = 0
    for piece in filter(None, pieces):
        if together and length + len(piece) > size:
            yield glue.join(together)
            together, length = [], 0
        together.append(piece)
        length += len(piece) + len(glue)
    if together:
        yield glue.join(together)


def _fitting(better: str, shorter: str, size: int) -> str:
    return better if len(better) <= size else shorter
