"""Finds the link to a list's next page."""

import re

from topicspider.analysis.urls import origin_of
from topicspider.tasks.induce.elements import Element, classes_of, id_of, names_of, text_of
from topicspider.tasks.induce.measures import PageMeasures
from topicspider.tasks.induce.selectors import select, selector_within

_SAYS_NEXT = re.compile(
    r"\W*(?:(?:go to )?next(?: page| \d+)?|older(?: posts| entries| articles| stories)?|(?:load|show) more"
    r"|下一?[页頁]|[后後]一?[页頁]|次へ|次のページ|다음"
    r"|weiter|nächste(?: seite)?|suivante?|siguiente|próxima|далее)\W*",
    re.IGNORECASE,
)
_ARROW = re.compile(r"[>›»→❯]|>>")
_NAMED_NEXT = re.compile(r"(?<![a-z])next|next(?![a-z])")
_PAGER = re.compile(r"pagin|pager|paging|page-?_?(?:nav|num|list|link|bar)|pages")
_NOT_PAGING = re.compile(r"carousel|slick|swiper|slider|gallery|calendar|last")
_NUMBER = re.compile(r"\d+")


def find_next_link(measures: PageMeasures, rows: list[Element], row_urls: set[str]) -> Element | None:
    """A manual's contents also have a "next", but it leads to the first row's page, not to more rows."""
    inside_rows = {link for row in rows for link in row.iter("a")}
    best, best_score = None, 0
    for link in measures.root.iter("a", "link"):
        url = measures.target_of(link)
        if url and origin_of(url) == origin_of(measures.url) and url not in row_urls and link not in inside_rows:
            score = _score(link, url, measures.url)
            if score > best_score:
                best, best_score = link, score
    return best if best_score >= 3 else None


def selectors_for_next(link: Element) -> list[str]:
    """Best first. Counting siblings is the last resort, as the later pages have more of them."""
    root = link.getroottree().getroot()
    text = text_of(link)
    by_name = selector_within([(root, link)])
    candidates = [by_name] if "next" in by_name.lower() and ":nth" not in by_name else []
    candidates += [f'a[{name}="{link.get(name)}"]' for name in ("title", "aria-label") if _is_label(link.get(name))]
    candidates += [f'a:has(img[alt="{alt}"])' for alt in link.xpath("img/@alt") if _is_label(alt)]
    if _is_label(text):  # inside the pager, as a row's title may say "Next" some day
        candidates += [f'{_pager_of(link)} a:contains("{text}")', f'a:contains("{text}")']
    if text.isdecimal():
        candidates += _after_current(link)
    href = [link.get("href")]
    return [one for one in candidates if [found.get("href") for found in select(root, one)[:1]] == href] or [by_name]


def _score(link: Element, url: str, page_url: str) -> int:
    is_related = "next" in (link.get("rel") or "").lower().split()
    counts_on = _counts_on(url, page_url)
    if link.tag == "link":
        return 3 * is_related * counts_on
    text = text_of(link)
    labels = [text, link.get("title") or "", link.get("aria-label") or "", *link.xpath(".//img/@alt")]
    near = f"{names_of(link)} {names_of(link.getparent())}"
    if _NOT_PAGING.search(names_of(link)):
        return 0
    in_pager = any(_PAGER.search(names_of(element)) for element in [link, *link.iterancestors()][:5])
    is_said = is_related or any(_SAYS_NEXT.fullmatch(label) for label in labels) or bool(_NAMED_NEXT.search(near))
    if is_said:
        # Without a pager or a page number, "next" leads to the next chapter or thread.
        is_page = counts_on or in_pager or any(re.search(r"page|older|[页頁]", label.lower()) for label in labels)
        is_same_list = url.startswith(page_url.partition("?")[0].removesuffix(".html")) and _NUMBER.search(url[-12:])
        return 6 + is_related + counts_on if is_page or is_same_list else 0
    if _ARROW.fullmatch(text) and (counts_on or in_pager):
        return 3 + 2 * counts_on
    return 3 if text.isdecimal() and counts_on and _after_current(link) else 0


def _counts_on(url: str, page_url: str) -> bool:
    """Whether `url` has one number more than the page, or one number greater by one."""
    ours, theirs = (_NUMBER.findall(address[len(origin_of(address)) :][:300]) for address in (page_url, url))
    if len(theirs) == len(ours):
        return [int(a) - int(b) for a, b in zip(theirs, ours, strict=True) if a != b] == [1]
    return bool(re.search(r"(?:page|pg|paged|\bp)\W?2\b|[_/-]2(?:/|\.\w+)?$|(?:start|offset)=\d", url, re.IGNORECASE))


def _after_current(link: Element) -> list[str]:
    """For a pager with only numbers: the link that follows the one marked as current."""
    for item, inner in ((link, "a"), (link.getparent(), f"{link.getparent().tag} a")):
        current = next(item.itersiblings("*", preceding=True), None)
        if current is not None and text_of(current).isdecimal():
            marks = [name for name in (current.get("class") or "").split() if name not in item.classes]
            steps = [f".{name}" for name in marks if re.fullmatch(r"[A-Za-z][\w-]*", name)]
            steps += [current.tag] * (current.tag != item.tag and current.tag.isalpha())
            return [f"{_pager_of(link)} {step} + {inner}" for step in steps]
    return []


def _pager_of(link: Element) -> str:
    around = [*link.iterancestors()][:4]
    pagers = [element for element in around if element.tag != "li" and _PAGER.search(names_of(element))]
    named = pagers or [element for element in around if classes_of(element) or id_of(element)]
    return selector_within([(link.getroottree().getroot(), named[0] if named else around[0])])


def _is_label(text: str | None) -> bool:
    return bool(text and re.fullmatch(r'[^\d"\\\x00-\x1f]{1,30}', text))
