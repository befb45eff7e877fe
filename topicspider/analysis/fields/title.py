"""The page's title, without the site's name."""

import re
from dataclasses import dataclass

from topicspider.analysis.fields.linked_data import LinkedData
from topicspider.analysis.html.document import Document
from topicspider.analysis.urls import host_of

MAX_TITLE_LENGTH = 300
MAX_HEADINGS = 40
MIN_SHARED_WORDS = 0.4

_HAN = "\u3400-\u9fff"
_SEPARATOR = re.compile(
    rf"(\s+(?:[-–—·•»«›>~/]|::|--)\s+|\s*[|｜]\s*|(?<=[{_HAN}？！”》）】])\s?(?:-+|_)\s?|\s?(?:-+|_)(?=[{_HAN}【]))"
)
_WORD = re.compile(rf"[{_HAN}]|[^\W_{_HAN}]+")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_ANCHOR_MARK = re.compile(r"\s*(?:¶|\s#|🔗|\[(?:edit|编辑)\])$")
_OUTLET = re.compile(
    r"\b(?:news|times|post|daily|herald|gazette|journal|tribune|magazine|blog|forums?|community|docs|documentation)$"
    r"|wiki|\.(?:com|org|net)$",
    re.IGNORECASE,
)
_CHINESE_SITE = re.compile(r".{1,12}(?:网|網|频道|论坛|博客|新闻|百科|日报|社区|首页)】?")


@dataclass(slots=True)
class Title:
    text: str | None
    block: int | None  # where the page shows it
    site: str | None  # the site's name, if it was cut from the title


def find_title(document: Document, data: LinkedData, site: str | None) -> Title:
    """The heading that the page's metadata bears out, else the title in the metadata."""
    meta = document.meta
    written = [*data.values("headline")[:1], meta.get("og:title"), meta.get("twitter:title"), document.title]
    written = [meta.get("citation_title"), *written]
    names = _SiteNames(document, site)
    declared = [names.cut_from(" ".join(title[:MAX_TITLE_LENGTH].split())) for title in dict.fromkeys(written) if title]
    declared = [title for title in declared if title and not names.includes(title)]
    headings = _headings(document, names, declared)

    block = _borne_out(headings, declared, document)
    if block is not None:
        return Title(headings[block], block, names.found or _remainder(document.title, headings[block]))
    block = next((index for index in headings if document.blocks[index].tag == "h1"), None)
    # A title that leads with the site's name goes on with its slogan as often as with the page's subject.
    is_slogan = names.leads and block is not None and sum(b.tag == "h1" for b in document.blocks) == 1
    if declared and not is_slogan:
        return Title(declared[0], block, names.found)
    return Title((document.title[:MAX_TITLE_LENGTH] or None) if block is None else headings[block], block, names.found)


class _SiteNames:
    """Recognises the site's name in a title: it is declared, or spelled like the host."""

    def __init__(self, document: Document, site: str | None):
        self.site = _letters(site or "")
        self.host = host_of(document.url or "").removeprefix("www.")
        self.labels = [_letters(label) for label in self.host.split(".")[:-1] if len(label) > 2]
        self.found: str | None = None
        self.leads = False

    def includes(self, text: str) -> bool:
        letters = _letters(text)
        return bool(letters) and letters in (self.site, _letters(self.host), *self.labels[-1:])

    def cut_from(self, title: str) -> str:
        pieces = _SEPARATOR.split(title)  # parts, with the separators between them
        if len(pieces) == 1:
            return title
        if self.includes(pieces[0]) and not self.includes(pieces[-1]):
            self.found, self.leads = pieces[0], True
            return "".join(pieces[2:])
        if self._resembles(pieces[-1]):
            self.found = self.found or pieces[-1]
        elif not _ends_in_a_name(pieces):
            return title
        del pieces[-2:]
        while len(pieces) > 1 and (self.includes(pieces[-1]) or _is_section(pieces)):
            del pieces[-2:]
        return "".join(pieces)

    def _resembles(self, part: str) -> bool:
        letters, words = _letters(part), part.split()
        if not letters or _CHINESE_SITE.fullmatch(part):
            return True
        if len(words) > 6:
            return False
        initials = _letters("".join(word[0] for word in words if word not in ("of", "the", "and", "for")))
        names = [name for name in (self.site, *self.labels) if name]
        return any(name in letters or (len(letters) > 3 and letters in name) or name == initials for name in names)


def _ends_in_a_name(pieces: list[str]) -> bool:
    """A bar sets off the site's name. A dash may as well set off a subtitle, so more is asked of what follows it."""
    last, rest = pieces[-1], "".join(pieces[:-2])
    if pieces[-2].strip() in ("|", "｜", "_"):
        return len(last) < len(rest)
    return 2 * len(last) < len(rest) and _OUTLET.search(last) is not None


def _is_section(pieces: list[str]) -> bool:
    """Chinese titles end in a trail of short sections: Title_Section_Channel_Site."""
    return " " not in pieces[-2] and len(pieces[-1]) <= 8 and len(pieces[-1]) < len(pieces[0])


def _headings(document: Document, names: _SiteNames, declared: list[str]) -> dict[int, str]:
    """The main headings, and the lesser ones that begin as a declared title does, by block."""
    openings = {title[:4].lower() for title in declared}
    found = {}
    for index, block in enumerate(document.blocks):
        if block.tag == "h1" or (block.tag in ("h2", "h3") and block.text[:4].lower() in openings):
            text = _ANCHOR_MARK.sub("", " ".join(block.text[: MAX_TITLE_LENGTH + 1].split()))
            if len(text) <= MAX_TITLE_LENGTH and not names.includes(text):
                found[index] = text
            if len(found) == MAX_HEADINGS:
                break
    return found


def _borne_out(headings: dict[int, str], declared: list[str], document: Document) -> int | None:
    """The heading that is most like a declared title. A lesser heading must be the title's very words."""
    titles = [set(_WORD.findall(title.lower())) for title in declared]
    leads = {_letters(lead) for title in declared for lead in (title, _SEPARATOR.split(title)[0])}
    parts = {_letters(part) for title in declared for part in _SEPARATOR.split(title)[::2]}
    best, best_score = None, 0.0
    for index, heading in headings.items():
        is_main, letters = document.blocks[index].tag == "h1", _letters(heading)
        if not letters:
            continue
        if letters in leads:
            score = 2.0 if is_main else 0.7
        elif is_main and _is_last_part(letters, document.title):
            continue
        elif is_main and letters in parts:
            score = 0.9
        elif is_main:
            words = set(_WORD.findall(heading.lower()))
            shared = [len(words & title) for title in titles]
            score = max(
                (2 * n / (len(words) + len(t)) for n, t in zip(shared, titles, strict=True) if n > 1), default=0
            )
        else:
            continue
        if score > best_score and score >= MIN_SHARED_WORDS:
            best, best_score = index, score
    return best


def _is_last_part(letters: str, title: str) -> bool:
    """A short last part is the site's name, which many sites set as a heading on every page."""
    pieces = _SEPARATOR.split(title[:MAX_TITLE_LENGTH])
    return len(pieces) > 1 and letters == _letters(pieces[-1]) and len(pieces[-1]) < 2 * len(pieces[0])


def _remainder(title: str, heading: str) -> str | None:
    """What follows the heading in a title of two parts."""
    pieces = _SEPARATOR.split(title[len(heading) : MAX_TITLE_LENGTH]) if title.startswith(heading) else []
    return pieces[2] if len(pieces) == 3 and not pieces[0] and 0 < len(pieces[2]) <= 40 else None


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text.lower())
