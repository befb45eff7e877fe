"""Articles that run over several pages.

A link leads to a further part if its address is this page's with the next number, it is labelled as a pager's link,
and the page is an article. Each of the three alone also fits indexes, manuals and series of posts.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice

from topicspider.analysis.body.main_text import Body
from topicspider.analysis.html.blocks import HEADINGS
from topicspider.analysis.html.document import Document, Link
from topicspider.analysis.urls import origin_of
from topicspider.analysis.urls.page_numbers import Place, consecutive, numbered, unnumbered

MIN_ARTICLE_BYTES = 150
MAX_LINK_SHARE = 0.4
MIN_TEASERS = 3
MAX_PAGER_LINKS = 6

_INDEX_PATH = re.compile(
    r"/(?:tags?|categor(?:y|ies)|archives?|authors?|search|collections|list\w*|index|blog|news|forums?)$"
    r"|/\d{4}(?:/\d\d)?$|/(?:tags?|categor(?:y|ies)|authors?|collections)/",
    re.IGNORECASE,
)
# A thread grows and its pages have different authors, so each stays a page of its own.
_THREAD = re.compile(r"//(?:forums?|bbs|discuss)\.|/(?:forums?|threads?|discussions?|t)/|(?:view|show)(?:topic|thread)")
_FILTER = re.compile(r"\b(?:[qs]|query|cat|category|tag|sort)=")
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
_AFTER_TITLE = re.compile(r"\s*[-–—_|,:：(（]")
_BARE_PART_NUMBER = re.compile(r"\s*[-–—_|,]\s*(?:seite |p\. ?)?\d\d?$")
_OPENING_LINES = 6


def next_part(document: Document, body: Body) -> str | None:
    """The address of the next page of the same article."""
    if not document.url:
        return None
    steps = ((link, consecutive(document.url, link.url)) for link in _pager_links(document, _NEXT, "next"))
    for link, step in islice(((link, step) for link, step in steps if step), MAX_PAGER_LINKS):
        if _is_pager_step(document, link, *step):
            is_part = _is_article(document, body.blocks, step[1].stem) and not _follows_headlines(document, body, link)
            return link.url if is_part else None
    return None


def share_a_title(first: str | None, second: str | None) -> bool:
    """Whether two pages can be parts of one article. A part may add its number or a subtitle to the title."""
    shorter, longer = sorted((_BARE_PART_NUMBER.sub("", _unmarked(title or "")) for title in (first, second)), key=len)
    return shorter in ("", longer) or (longer.startswith(shorter) and bool(_AFTER_TITLE.match(longer, len(shorter))))


def join_parts(texts: Iterable[str]) -> str:
    """One text, without the pagers and without the heading and byline that every part repeats."""
    parts: list[str] = []
    opening: set[str] = set()
    for text in texts:
        lines = text.strip("\n").split("\n")
        while lines and (not lines[-1].strip() or _is_pager_line(lines[-1])):
            lines.pop()
        if parts:
            lines = _without_opening(lines, opening)
        else:
            opening = {"", *[_unmarked(line) for line in lines if line.strip()][:_OPENING_LINES]}
        if lines:
            parts.append("\n".join(lines))
    return "\n\n".join(parts)


def _without_opening(lines: list[str], opening: set[str]) -> list[str]:
    return list(dropwhile(lambda line: _unmarked(line) in opening or _is_pager_line(line), lines))


def _unmarked(line: str) -> str:
    return _PART_MARK.sub("", line.lower()).strip() if len(line) < 300 else line


def _is_pager_line(line: str) -> bool:
    return _PAGER_LINE.fullmatch(line) is not None and any(map(str.isalpha, line))


def _label(link: Link) -> str:
    return link.anchor.strip(_LABEL_TRIM).lower()


def _pager_links(document: Document, wording: re.Pattern[str], rel: str) -> Iterator[Link]:
    stem = (numbered(document.url or "") or unnumbered(document.url or "")).stem.partition("?")[0]
    for link in document.links:
        if link.url.startswith(stem) and link.url != document.url:
            label = _label(link)
            if rel in link.rel or (link.anchor and wording.fullmatch(label)) or _NUMBER.fullmatch(label):
                yield link


def _is_pager_step(document: Document, link: Link, first: Place, second: Place) -> bool:
    if second.says_page or _has_counter(document):
        return True
    if first.number is None:
        label = _label(link)
        return bool(link.anchor) and any(wording.fullmatch(label) for wording in (_NEXT, _PREVIOUS, _NUMBER))
    # Between /story/2 and /story/3 the page must show that these are not posts or chapters.
    others = [other for other in document.links if other.url.startswith(first.stem.partition("?")[0])]
    for other in others:
        label = _label(other)
        if (label in ("1", "首页", "第一页") or _PREVIOUS.fullmatch(label)) and unnumbered(
            other.url
        ).stem == first.stem:
            return first.stem != origin_of(first.stem)
    is_numbered = any(other.url == link.url and _NUMBER.fullmatch(_label(other)) for other in others)
    return is_numbered or _NAMES_ONE_ARTICLE.search(first.stem) is not None


def _has_counter(document: Document) -> bool:
    return any(len(block.text) < 120 and _COUNTER.search(block.text) for block in document.blocks)


def _is_article(document: Document, chosen: list[int], stem: str) -> bool:
    """Whether the blocks are one text, and not a list of teasers, goods or posts."""
    address, _, query = stem.partition("?")
    path = address.removeprefix(origin_of(address))
    if not chosen or _THREAD.search(stem) or _FILTER.search(query):
        return False
    if not query and (not path or _INDEX_PATH.search(path)):
        return False
    blocks = [document.blocks[index] for index in chosen]
    prose = sum(size for block in blocks if (size := len(block.text.encode()) - block.link_chars) >= 80)
    if prose < MIN_ARTICLE_BYTES:
        return False
    span = [block for block in document.blocks[max(chosen[0] - 1, 0) : chosen[-1] + 1] if not block.in_menu]
    if sum(block.link_chars for block in span) > MAX_LINK_SHARE * sum(len(block.text) for block in span):
        return False
    entries = [box for box in document.layout.boxes if box.tag == "article" and not box.in_menu]
    if sum(bisect_left(chosen, box.start) < bisect_left(chosen, box.end) for box in entries) >= MIN_TEASERS:
        return False
    return _count_teasers(document, set(chosen)) < MIN_TEASERS


def _follows_headlines(document: Document, body: Body, pager: Link) -> bool:
    """Whether the pager belongs to a list of links that comes after an introduction."""
    between = document.blocks[body.blocks[-1] : max(pager.block, 0)]
    headlines = [block for block in between if block.tag in HEADINGS and block.link_chars and not block.in_menu]
    return len(headlines) >= 2 * MIN_TEASERS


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
