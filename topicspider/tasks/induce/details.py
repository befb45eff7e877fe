"""Chooses the keys of the pages that a list's rows lead to."""

from collections.abc import Sequence

from topicspider.tasks.induce.elements import HEADINGS, Element, text_of
from topicspider.tasks.induce.selectors import selector_within
from topicspider.tasks.run.page import TaskPage
from topicspider.tasks.spec.model import Key, Locator

Sample = tuple[TaskPage, str]  # a page, and the title that the list gave it

_FIELDS = {"body": "text", "author": "author", "source": "source", "date": "published"}


def detail_keys(samples: Sequence[Sample]) -> tuple[Key, ...]:
    """Automatic fields outlast a redesign, so a selector is written only where the samples show a need.

    Each key has a default, since a page without an author is still worth publishing.
    """
    keys = [Key("title", _title_locator(samples), default="")]
    keys += [Key(name, Locator(field=field), default="") for name, field in _FIELDS.items()]
    return tuple(keys)


def _title_locator(samples: Sequence[Sample]) -> Locator:
    """Some sites give all their pages one title, and name the article only in the text."""
    disagreeing = [page for page, listed in samples if listed and not _agree(page.fields.title or "", listed)]
    if len(disagreeing) > len(samples) / 2:
        pairs = [(page.selector.root, _holder_of(listed, page)) for page, listed in samples]
        if len(pairs) > 1 and all(holder is not None for _, holder in pairs):
            return Locator(css=selector_within(pairs))
    return Locator(field="title")


def _agree(title: str, listed: str) -> bool:
    title, listed = (" ".join(text.casefold().split()).rstrip(".…") for text in (title, listed))
    return bool(title) and (listed in title or title in listed)


def _holder_of(title: str, page: TaskPage) -> Element | None:
    """The element that says just `title`: a heading if possible, and never a link, as in a list of other articles."""
    start = title.split()[0] if title.split() else None
    if start is None:
        return None
    near = page.selector.root.xpath("//body//*[text()[contains(., $start)]][not(ancestor-or-self::a)]", start=start)
    holders = [element for element in near if text_of(element) == " ".join(title.split())]
    return min(holders, key=lambda element: element.tag not in HEADINGS, default=None)
