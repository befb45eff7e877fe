"""Who wrote the page."""

import re
from collections.abc import Iterable, Iterator

from topicspider.analysis.document import Document
from topicspider.analysis.fields.byline import Byline, names_of
from topicspider.analysis.fields.linked_data import LinkedData

MAX_NAME_WORDS = 6
MAX_AUTHORS = 30

_AUTHOR_TAGS = (
    "author", "article:author", "parsely-author", "sailthru.author", "dc.creator", "dcterms.creator", "byl",
    "og:author", "og:article:author", "article:author_name",
)  # fmt: skip
_MARKED = '[rel~="author"], [itemprop~="author"], [class*="author" i], a[href*="/author/"], a[href*="/authors/"], .fn'
_POSTER = re.compile(r"author|byline|user-?name|creator")
_CREDIT = (
    r"(?:(?:written|posted|published|created|story|words|article|submitted|reported) )?by\b:?|authors?(?:\(s\))? ?:"
)
_LEADING_CREDIT = re.compile(rf"(?:{_CREDIT}|authors?\b|作者[:：]?)\s*", re.IGNORECASE)
_CREDIT_IN_LINE = re.compile(rf"(?:^|[|·•/—–-] ?|\d,? |[ap]m )(?:{_CREDIT})\s*", re.IGNORECASE)
_CHINESE_NAME = r"(?!来源|责任|编辑|时间|日期|发布|摄影|报道|通讯员|实习)[\u3400-\u9fff·]{2,4}(?![\u3400-\u9fff:：])"
_CHINESE_CREDIT = re.compile(
    rf"(?:(?<!关于)(?<!原文)作\s?者|撰文|撰稿人?|(?<![\u3400-\u9fff])文)\s?[:：/｜|]\s*"
    rf"(?!来源|责任|编辑|时间|日期|发布)(.{{2,20}}?(?:[ 、]{_CHINESE_NAME})*)(?=$|[\s|)）\]】，]|来源|责任|编辑|时间|日期|发布)"
)
_REPORTER = re.compile(rf"记者[ :：]+({_CHINESE_NAME}(?:[ 、]{_CHINESE_NAME})*)")
_AFTER_NAME = re.compile(
    r"\s*(?:[|·•(（\n@]|\s[-–—/]\s|(?<=\w{3})\. |\s(?:on|in|at|for|from)\b|(?:[Ll]ast )?\b[Uu]pdated|Updated|Published|Posted"
    r"|\b(?:Medically )?(?:Reviewed|Edited)|\s\d|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d)"
)
_BETWEEN_NAMES = re.compile(r"\s*(?:[,;，；、]|\s(?:and|&)\s)\s*(?:and\s)?")
_ROLE = re.compile(
    r"\b(?:editor|writer|reporter|correspondent|contributor|manager|director|founder|ceo|cto|head|senior|specialist"
    r"|president|analyst|engineer|officer|lead|inc|llc|ltd|jr|ph\.?d)\b|^[A-Z.®-]{2,6}$",
    re.IGNORECASE,
)
_NOBODY = re.compile(
    r"(?:admin(?:istrator)?|authors?|by|unknown|anonymous|null|none|undefined|user|guest|name|follow|share|佚名|未知|管理员)$"
    r"|(?:about|view|more|read|see|meet|all) |.*(?:https?:|www\.|[{}<>=/]|\w@\w|discuz)|[\W\d_]*$",
    re.IGNORECASE,
)


def find_author(document: Document, data: LinkedData, byline: Byline) -> str | None:
    """The authors' names, joined by "; "."""
    for names in _candidates(document, data, byline):
        known = [name for name in dict.fromkeys(names) if _is_name(name)]
        if known:
            return "; ".join(known[:MAX_AUTHORS])
    return None


def _candidates(document: Document, data: LinkedData, byline: Byline) -> Iterator[Iterable[str]]:
    """What each place that may name the authors says, the most reliable first."""
    if "citation_author" in document.meta:
        nodes = document.tree.css('meta[name="citation_author" i]')
        yield [(node.attributes.get("content") or "").strip() for node in nodes]
    yield [name for value in data.names("author") for name in _names(value)]
    # On Chinese sites the meta tag mostly names the editor who posted the text.
    for text in [*(block.text for block in byline.opening), byline.lead, *(block.text for block in byline.closing)]:
        if not text.isascii() and (credit := _CHINESE_CREDIT.search(text) or _REPORTER.search(text)):
            yield re.split("[ 、]", credit[1]) if not credit[1].isascii() else [credit[1]]
    yield from _credited(byline)
    for tag in _AUTHOR_TAGS:
        if tag in document.meta:
            yield _names(document.meta[tag])
    for node in byline.select(_MARKED):
        yield _names(node.text(), capitalised=True)
    for block in byline.opening:
        if _POSTER.search(names_of(block.box)) or (block.box.parent and _POSTER.search(names_of(block.box.parent))):
            yield _names(block.text, capitalised=True)


def _credited(byline: Byline) -> Iterator[list[str]]:
    """The names after "By", in the same line or the next."""
    lines = [block.text for block in byline.opening]
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if credit := _CREDIT_IN_LINE.search(line):
            yield _names(line[credit.end() :] or following, capitalised=True)


def _names(text: str, capitalised: bool = False) -> list[str]:
    text = text.strip()[:500]
    if credit := _LEADING_CREDIT.match(text):
        text = text[credit.end() :]
    if _NOBODY.match(text.partition(" ")[0]) and " " not in text:
        return []
    text = _AFTER_NAME.split(text, maxsplit=1)[0]
    first, *others = (" ".join(name.split()).strip(":-–—") for name in _BETWEEN_NAMES.split(text))
    if len(others) == 1 and "," in text and " " not in first + others[0] and first.isascii():
        return [f"{first}, {others[0]}"]  # a surname and a given name
    names = [first]
    for name in others:
        if _ROLE.search(name) or (name.isascii() and " " not in name and "," in text):
            break
        names.append(name)
    return [name for name in names if not capitalised or _is_capitalised(name)]


def _is_capitalised(name: str) -> bool:
    """Tells "By Ann Lee" from "By signing up you agree". A single word may be a user's name."""
    words = name.removeprefix("the ").split()
    return len(words) == 1 or (len(words) > 1 and not words[0][0].islower() and not words[-1][0].islower())


def _is_name(name: str) -> bool:
    return 1 < len(name) <= 60 and len(name.split()) <= MAX_NAME_WORDS and not _NOBODY.match(name)
