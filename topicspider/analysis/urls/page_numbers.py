"""Reads the page number in an address: ?page=2, story_2.html, /story/2/."""

import re
from dataclasses import dataclass

from topicspider.analysis.urls import origin_of

MAX_PARTS = 50

_PAGE_PARAMETER = re.compile(r"(page|pg|pn|pagina|seite|page_?(?:no|num|number|index)|part|p)=(\d{1,3})", re.IGNORECASE)
_PAGE_SUFFIX = re.compile(r"(.*?)(?:[/_,-](page|seite|p)[/_-]?|[/_,-])(\d{1,2})", re.IGNORECASE)
_DATE = re.compile(r"(?<![a-z\d])(?:19|20)\d\d([-/_.])(?:0\d|1[0-2]|\d\d?\1\d\d?)$")
_ENDING = re.compile(r"(?:/index)?\.(?:[sx]?html?|php|aspx?|jsp)$|/$")


@dataclass(frozen=True, slots=True)
class Place:
    """An address read as an article's address and a number."""

    stem: str
    number: int | None
    says_page: bool = False  # ?page=2 does, while /2 and ?p=2 may as well number posts or chapters


def consecutive(earlier: str, later: str) -> tuple[Place, Place] | None:
    """The two addresses as consecutive pages of one thing, if they can be read so."""
    second = numbered(later)
    if second is None or second.number is None or second.number > MAX_PARTS:
        return None
    first = numbered(earlier)
    if first and first.stem == second.stem and first.number == second.number - 1:
        return first, second
    first = unnumbered(earlier)
    # Some systems count from nought, so that story_1.html is the second page.
    if first.stem == second.stem and (second.number == 2 or (second.number == 1 and "_1." in later)):
        return first, second
    return None


def unnumbered(url: str) -> Place:
    address, _, query = url.partition("?")
    return Place(_stem(_ENDING.sub("", address), query.split("&")), None)


def numbered(url: str) -> Place | None:
    address, _, query = url.partition("?")
    address, parameters = _ENDING.sub("", address), query.split("&")
    numbers = [found for found in map(_PAGE_PARAMETER.fullmatch, parameters) if found]
    if numbers:
        number = max(numbers, key=lambda found: len(found[1]))  # in ?p=7&page=2, p names the post
        parameters.remove(number[0])
        return Place(_stem(address, parameters), int(number[2]), number[1] != "p")
    origin = origin_of(address)
    suffix = _PAGE_SUFFIX.fullmatch(address, len(origin))
    if suffix is None or _DATE.search(address):
        return None
    return Place(_stem(origin + suffix[1], parameters), int(suffix[3]), suffix[2] not in (None, "p"))


def _stem(address: str, parameters: list[str]) -> str:
    return f"{address}?{'&'.join(sorted(parameters))}".rstrip("?")
