"""Finds the parts of a list's rows: the link to the row's own page, its title, date, author, price and text."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from urllib.parse import urlsplit

from topicspider.tasks.induce.elements import HEADINGS, Element, classes_of, names_of, text_of
from topicspider.tasks.induce.measures import PageMeasures, own_chars
from topicspider.tasks.run.fleeting import DATE, PRICE

Column = dict[Element, Element]  # one part of the rows, by row

_USUAL = 0.6  # the share of rows that have a part worth a key
_ABOUT_THE_ROW = re.compile(
    r"/(?:u|users?|members?|profiles?|people|authors?|tags?|login|account|cart|wishlist)(?:[/.?]|$)"
    r"|member(?:list)?\.php|profile\.php|space-uid|action=profile|add[-_]to[-_]cart|[?&/](?:quote|reply|report|share)",
    re.IGNORECASE,
)
_AUTHOR = re.compile(r"author|byline|user-?_?name|creator|poster|nickname|hnuser|comment-user")
_UNSEEN = re.compile(r"sr-only|-sr\b|-sr_|visually-?hidden|screen-reader|signature")
_BODY = re.compile(r"body|content|message|text|post|summary|excerpt|desc|cooked")


def find_parts(rows: Sequence[Element], measures: PageMeasures) -> dict[str, Column]:
    """The columns worth a key, by the key's name."""
    columns = _columns(rows, measures)
    texts = {element: text_of(element) for column in columns for element in column.values()}

    def best(score: Callable[[Element, str], float]) -> Column:
        totals = [sum(score(element, texts[element]) for element in column.values()) / len(rows) for column in columns]
        top = max(totals, default=0)
        # Of equals the last lies deepest, with the least around the value.
        return columns[len(totals) - 1 - totals[::-1].index(top)] if top >= _USUAL else {}

    parts = {"author": best(_as_author), "date": best(_as_date), "price": best(_as_price)}
    parts["body"] = best(lambda element, text: _as_body(element, text, measures))
    parts["url"] = _link_column(columns, texts, measures)
    if parts["author"] and parts["body"] and not _are_headlines(parts["url"], texts):
        parts["url"] = parts["title"] = {}  # posts: their links only quote, share or like them
    else:
        parts["title"] = _title_column(columns, texts, parts)
    if any(texts[body] == texts.get(parts["title"].get(row)) for row, body in parts["body"].items()):
        parts["body"] = {}
    return {name: parts[name] for name in ("url", "title", "body", "author", "date", "price") if parts[name]}


def find_cells(rows: Sequence[Element]) -> dict[str, int]:
    """For a table of plain data: each column's number from 1, by a name made of its heading."""
    widths = {len(row.findall("td")) if row.tag == "tr" else 0 for row in rows}
    if len(widths) > 1 or (width := widths.pop()) < 2:
        return {}
    headings = rows[0].xpath("(ancestor::table[1]//tr[th and not(td)])[1]/th")[-width:]
    names = [re.sub(r"\W+", "_", text_of(heading).lower())[:20].strip("_") for heading in headings]
    if len(set(names) - {""}) < width:
        names = [f"column{number + 1}" for number in range(width)]
    return {name: number for number, name in enumerate(names, 1)}


def _are_headlines(links: Column, texts: dict[Element, str]) -> bool:
    distinct = {texts[link] for link in links.values() if len(texts[link]) > 3 and not DATE.match(texts[link])}
    return len(distinct) > 0.6 * len(links) and sum(map(_is_heading, links.values())) > 0.6 * len(links)


def _columns(rows: Sequence[Element], measures: PageMeasures) -> list[Column]:
    """Elements at the same place in most rows. The rows themselves are the first column."""
    columns: defaultdict[tuple[object, ...], Column] = defaultdict(dict)
    for row in rows:
        columns[()][row] = row
        seen: defaultdict[tuple[object, ...], int] = defaultdict(int)
        for element in row.iterdescendants("*"):
            if measure := measures.by_element.get(element):
                place = (measure.path, classes_of(element)[:1], classes_of(element.getparent())[:1])
                if element.getparent() is row:
                    place = (*place[:2], ())
                seen[place] += 1
                columns[(*place, seen[place])][row] = element
    return [column for column in columns.values() if len(column) >= _USUAL * len(rows)]


def _link_column(columns: list[Column], texts: dict[Element, str], measures: PageMeasures) -> Column:
    def score(column: Column) -> float:
        targets = {link: measures.target_of(link) for link in column.values() if link.tag == "a"}
        links = {url: link for link, url in targets.items() if url and not _is_aside(url, measures.url)}
        if len(links) < max(2, 0.5 * len(columns[0])):
            return 0
        rows = {link: row for row, link in column.items()}
        return sum(_weight_of(link, texts[link], rows[link], measures) for link in links.values())

    scores = [score(column) for column in columns]
    best = max(scores)
    return columns[scores.index(best)] if best > 0.3 * len(columns[0]) else {}


def _weight_of(link: Element, text: str, row: Element, measures: PageMeasures) -> float:
    if link is row or (text and _is_heading(link)):
        return 3 + min(len(text), 60) / 60
    if len(text) < 40 and (DATE.search(text) or re.fullmatch(r"#?\d+", text)):  # a post's own address
        return 0
    same = sum(other.get("href") == link.get("href") for other in row.iter("a"))
    is_first = next(row.iter("a")) is link
    return 1 + min(measures.by_element[link].chars, 60) / 60 + 0.5 * (same > 1) + 0.5 * is_first


def _is_aside(url: str, page_url: str) -> bool:
    """A profile, a tag or a button, unless the page lists just those."""
    found = _ABOUT_THE_ROW.search(url, url.find("/", 8))
    return found is not None and found[0].strip("/.?") not in urlsplit(page_url).path.split("/")


def _title_column(columns: list[Column], texts: dict[Element, str], parts: dict[str, Column]) -> Column:
    def score(column: Column) -> float:
        values = {texts[element] for element in column.values() if 0 < len(texts[element]) <= 250}
        if len(values) < 0.5 * len(columns[0]) or any(column is parts[name] for name in ("author", "date", "price")):
            return 0
        return len(values) * fmean(weight(row, element) for row, element in column.items())

    def weight(row: Element, element: Element) -> float:
        text, link = texts[element], parts["url"].get(row)
        is_linked = link is not None and (element is link or link in element.iterancestors("a"))
        is_named = _is_heading(element) and not _AUTHOR.search(names_of(element))
        is_plain = own_chars(element) > 0.5 * len(text) and not PRICE.search(text)
        says = min(sum(map(str.isalpha, text)), 10) / 10
        return (
            says
            * (0.3 * bool(link is not None) + 2 * is_named + is_linked + 0.5 * (element is link))
            * (1 if is_plain else 0.6)
        )

    scores = [score(column) for column in columns]
    return columns[scores.index(max(scores))] if any(scores) else {}


def _is_heading(element: Element) -> bool:
    near = [element, element.getparent(), *element[:3]]
    tags = [other for other in near if other is not None and isinstance(other.tag, str)]
    return any(other.tag in HEADINGS or re.search(r"title|headline|product.?name", names_of(other)) for other in tags)


def _as_author(element: Element, text: str) -> float:
    if not 1 < len(text) < 50 or DATE.search(text):
        return 0
    is_profile = bool(
        re.search(r"/(?:u|users?|members?|profile|author)[/.]|member(?:list)?\.php", element.get("href") or "")
    )
    is_inside = bool(_AUTHOR.search(names_of(element.getparent()))) and element.tag == "a"
    return 1.5 * bool(_AUTHOR.search(names_of(element))) + is_profile + 0.8 * is_inside


def _as_date(element: Element, text: str) -> float:
    if element.tag == "time" and (text or element.get("datetime")):
        return 3
    if (
        len(text) > 60
        or not DATE.search(text)
        or re.search(r"joined|registered|founded|since|注册", text, re.IGNORECASE)
    ):
        return 0
    return 2 - len(text) / 60 + bool(re.search(r"date|time", names_of(element)))


def _as_price(element: Element, text: str) -> float:
    if len(text) > 60 or not PRICE.search(text) or element.xpath("ancestor-or-self::*[self::s or self::del]"):
        return 0
    names = names_of(element)
    return 0 if re.search(r"old|was|compare|save|strike", names) else 2 - len(text) / 60 + 0.5 * ("price" in names)


def _as_body(element: Element, text: str, measures: PageMeasures) -> float:
    """Prose, with as little of the row's other parts as may be."""
    measure = measures.by_element[element]
    prose = sum(chars for part in element.iter("*") if part in measures.by_element and (chars := own_chars(part)) > 50)
    if element.tag in HEADINGS or element.tag == "a" or not prose or _UNSEEN.search(names_of(element)):
        return 0
    purity = prose / measure.chars * (1 - measure.link_chars / measure.chars)
    purity *= 0.6 if element.xpath(".//h2 | .//h3 | .//time[not(ancestor::blockquote)]") else 1
    return purity * (prose / 60) ** 0.5 * (1.2 if _BODY.search(names_of(element)) else 1)
