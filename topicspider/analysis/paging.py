"""Articles that run over several pages.

A link leads to a further part if its address is this page's with the next number, it is labelled as a pager's link,
and the page is an article. Each of the three alone also fits indexes, manuals and series of posts.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile

from topicspider.analysis.blocks import HEADINGS
from topicspider.analysis.body import Body
from topicspider.analysis.document import Document, Link
from topicspider.analysis.hrefs import try_resolve
from topicspider.analysis.urls import origin_of

MAX_PARTS = 50
MIN_ARTICLE_BYTES = 150
MAX_LINK_SHARE = 0.4
MIN_TEASERS = 3

_PAGE_PARAMETER = re.compile(r"(page|pg|pn|pagina|seite|page_?(?:no|num|number|index)|part|p)=(\d{1,3})", re.IGNORECASE)
_PAGE_SUFFIX = re.compile(r"(.*?)(?:[/_,-](page|seite|p)[/_-]?|[/_,-])(\d{1,2})", re.IGNORECASE)
_ENDING = re.compile(r"(?:/index)?\.(?:[sx]?html?|php|aspx?|jsp)$|/$")
_INDEX_PATH = re.compile(
    r"/(?:tags?|categor(?:y|ies)|archives?|authors?|search|collections|list\w*|index|blog|news|forums?|\d{4}(?:/\d\d)?)$"
    r"|/(?:tags?|categor(?:y|ies)|authors?|collections|threads?|t)/|/(?:(?:view|show)(?:topic|thread)|thread-)",
    re.IGNORECASE,
)
_NAMES_ONE_ARTICLE = re.compile(r"\d{5}[^/]*$")
_LABEL_TRIM = " <>«»‹›←→[]()【】.…|-"
_NEXT = re.compile(r"next(?: page| part)?|continue(?:d| reading)?(?: on .*)?|[下后後]一?[页頁]|weiter|nächste seite|")
_PREVIOUS = re.compile(r"(?:prev(?:ious)?|first)(?: page| part)?|back|[上前]一?[页頁]|首[页頁]|")
_NUMBER = re.compile(r"(?:page|part|第)? ?(\d{1,2}) ?[页頁]?")
_COUNTER = re.compile(r"\bpage \d+ (?:of|/) \d+|\bpages: ?1\b|共 ?\d+ ?[页頁]|第 ?\d+ ?/ ?\d+ ?[页頁]", re.IGNORECASE)
_READ_MORE = re.compile(r"read more|continue reading|read (?:the )?full|阅读全文|阅读更多|查看全文|详细|详情")
_PART_MARK = re.compile(r"\W*(?:(?:page|part) \d+(?: of \d+)?|第 ?\d+ ?[页頁]|[(（\[]\d+(?:/\d+)?|continued)\W*$")
_PAGER_LINE = re.compile(
    r"(?:pages?|of|next|previous|prev|[上下]一[页頁]|[首尾末][页頁]|[第共页頁]|[\d\s:：/|<>«»‹›\[\].,…])++",
    re.IGNORECASE,
)
_OPENING_LINES = 6


@dataclass(frozen=True, slots=True)
class _Place:
    """An address read as an article's address and a number."""

    stem: str
    number: int | None
    says_page: bool = False  # ?page=2 does, while /2 and ?p=2 may as well number posts or chapters


def next_part(document: Document, body: Body) -> str | None:
    """The address of the next page of the same article."""
    if not document.url:
        return None
    for link in _pager_links(document, _NEXT, "next"):
        step = _step(document.url, link.url)
        if step and _is_pager_step(document, link, *step) and _is_article(document, body.blocks, step[1].stem):
            return link.url
    return None


def is_later_part(document: Document) -> bool:
    """Whether the page continues an article that begins at another address."""
    here = _numbered(document.url or "")
    if here is None or not here.number:
        return False
    steps = ((link, _step(link.url, document.url or "")) for link in _pager_links(document, _PREVIOUS, "prev"))
    leads_back = any(step and _is_pager_step(document, link, *step) for link, step in steps)
    if not leads_back and not (here.number > 1 and _has_counter(document)):
        return False
    blocks = document.blocks
    content = [i for i, block in enumerate(blocks) if not block.in_menu and block.link_chars < len(block.text)]
    return _is_article(document, content, here.stem)


def join_parts(texts: Iterable[str]) -> str:
    """One text, without the pagers and without the heading and byline that every part repeats."""
    parts: list[str] = []
    opening: set[str] = set()
    for text in texts:
        lines = text.strip("\n").split("\n")
        while lines and (not lines[-1].strip() or _is_pager_line(lines[-1])):
            lines.pop()
        if parts:
            lines = list(dropwhile(lambda line: _unmarked(line) in opening or _is_pager_line(line), lines))
        else:
            opening = {"", *[_unmarked(line) for line in lines if line.strip()][:_OPENING_LINES]}
        if lines:
            parts.append("\n".join(lines))
    return "\n\n".join(parts)


def _unmarked(line: str) -> str:
    return _PART_MARK.sub("", line.lower()).strip() if len(line) < 300 else line


def _is_pager_line(line: str) -> bool:
    return _PAGER_LINE.fullmatch(line) is not None and any(map(str.isalpha, line))


def _label(link: Link) -> str:
    return link.anchor.strip(_LABEL_TRIM).lower()


def _pager_links(document: Document, wording: re.Pattern[str], rel: str) -> Iterator[Link]:
    stem = (_numbered(document.url or "") or _whole(document.url or "")).stem.partition("?")[0]
    for link in document.links:
        if link.url.startswith(stem) and link.url != document.url:
            label = _label(link)
            if rel in link.rel or (link.anchor and wording.fullmatch(label)) or _NUMBER.fullmatch(label):
                yield link
    head = document.tree.head
    declared = None if head is None else head.css_first(f'link[rel="{rel}"][href]')
    if declared is not None and (url := try_resolve(declared.attributes["href"] or "", document.base_url)):
        yield Link(url, rel=rel)


def _step(earlier: str, later: str) -> tuple[_Place, _Place] | None:
    """The two addresses as consecutive pages of one thing, if they can be read so."""
    second = _numbered(later)
    if second is None or second.number is None or second.number > MAX_PARTS:
        return None
    first = _numbered(earlier)
    if first and first.stem == second.stem and first.number == second.number - 1:
        return first, second
    first = _whole(earlier)
    # Some systems count from nought, so that story_1.html is the second page.
    if first.stem == second.stem and (second.number == 2 or (second.number == 1 and "_1." in later)):
        return first, second
    return None


def _is_pager_step(document: Document, link: Link, first: _Place, second: _Place) -> bool:
    if second.says_page or _has_counter(document):
        return True
    if first.number is None:
        return bool(link.anchor) and "post" not in _label(link)
    # Between /story/2 and /story/3 the page must show that these are not posts or chapters.
    others = [other for other in document.links if other.url.startswith(first.stem.partition("?")[0])]
    for other in others:
        label = _label(other)
        if (label in ("1", "首页", "第一页") or _PREVIOUS.fullmatch(label)) and _whole(other.url).stem == first.stem:
            return first.stem != origin_of(first.stem)
    is_numbered = any(other.url == link.url and _NUMBER.fullmatch(_label(other)) for other in others)
    return is_numbered or _NAMES_ONE_ARTICLE.search(first.stem) is not None


def _has_counter(document: Document) -> bool:
    return any(len(block.text) < 120 and _COUNTER.search(block.text) for block in document.blocks)


def _whole(url: str) -> _Place:
    address, _, query = url.partition("?")
    return _Place(_stem(_ENDING.sub("", address), query.split("&")), None)


def _numbered(url: str) -> _Place | None:
    address, _, query = url.partition("?")
    address, parameters = _ENDING.sub("", address), query.split("&")
    numbers = [found for found in map(_PAGE_PARAMETER.fullmatch, parameters) if found]
    if numbers:
        number = max(numbers, key=lambda found: len(found[1]))  # in ?p=7&page=2, p names the post
        parameters.remove(number[0])
        return _Place(_stem(address, parameters), int(number[2]), number[1] != "p")
    origin = origin_of(address)
    suffix = _PAGE_SUFFIX.fullmatch(address, len(origin))
    if suffix is None:
        return None
    return _Place(_stem(origin + suffix[1], parameters), int(suffix[3]), suffix[2] not in (None, "p"))


def _stem(address: str, parameters: list[str]) -> str:
    return f"{address}?{'&'.join(sorted(parameters))}".rstrip("?")


def _is_article(document: Document, chosen: list[int], stem: str) -> bool:
    """Whether the blocks are one text, and not a list of teasers, goods or posts."""
    path, _, query = stem.removeprefix(origin_of(stem)).partition("?")
    if not chosen or (not query and (not path or _INDEX_PATH.search(path))) or re.search(r"\b(?:[qs]|cat|tag)=", query):
        return False
    blocks = [document.blocks[index] for index in chosen]
    prose = sum(size for block in blocks if (size := len(block.text.encode()) - block.link_chars) >= 80)
    if prose < MIN_ARTICLE_BYTES:
        return False
    span = [block for block in document.blocks[max(chosen[0] - 1, 0) : chosen[-1] + 1] if not block.in_menu]
    if sum(block.link_chars for block in span) > MAX_LINK_SHARE * sum(len(block.text) for block in span):
        return False
    return _count_teasers(document, set(chosen)) < MIN_TEASERS


def _count_teasers(document: Document, chosen: set[int]) -> int:
    """Counts the site's pages that a heading or a "read more" beside the chosen text leads to."""
    origin, targets = origin_of(document.url or ""), set()
    for link in document.links:
        if link.in_menu or link.url == document.url or not link.url.startswith(origin):
            continue
        if link.block < 0 or chosen.isdisjoint(range(link.block - 1, link.block + 3)):
            continue
        block = document.blocks[link.block]
        heads_block = len(link.anchor) >= 0.8 * len(block.text) and not _PAGER_LINE.fullmatch(link.anchor)
        leads_item = block.tag == "li" and block.text.startswith(link.anchor)
        heads_text = heads_block and (block.tag in HEADINGS or link.block + 1 in chosen)
        if heads_text or leads_item or _READ_MORE.match(_label(link)):
            targets.add(link.url)
    return len(targets)
