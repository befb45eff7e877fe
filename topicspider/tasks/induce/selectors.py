"""Writes the plainest CSS selector that picks given elements, so that it survives changes elsewhere in the page."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice

from parsel import css2xpath

from topicspider.tasks.induce.elements import HEADINGS, Element, classes_of, id_of

_LEVELS_UP = 8
_MOST_TRIED = 120
_TELLING_TAGS = HEADINGS | {"article", "main", "time", "address", "table", "dl", "blockquote", "body"}
_NAMING_ATTRIBUTES = ("itemprop", "rel", "data-testid", "data-test", "data-role", "aria-label")
_PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]*")
_PLAIN_VALUE = re.compile(r"[^\d\"\\\x00-\x1f]{1,30}")


def select(scope: Element, selector: str) -> list[Element]:
    """What the selector finds when a task runs: `scope` itself counts too."""
    return list(scope.xpath(css2xpath(selector)))


def selector_for_all(targets: Sequence[Element]) -> str:
    """Picks `targets` from their page and nothing else, or comes as near to that as CSS can."""
    root, wanted = targets[0].getroottree().getroot(), set(targets)

    def fit(selector: str) -> float:
        found = set(select(root, selector))
        return len(found & wanted) / len(found | wanted)

    return _fittest(_candidates(targets, set()), _by_position(targets, set()), fit)


def selector_within(pairs: Sequence[tuple[Element, Element]]) -> str:
    """Finds each pair's second element as the first match in the pair's row or page."""
    scopes, targets = {scope for scope, _ in pairs}, [target for _, target in pairs]

    def fit(selector: str) -> float:
        return sum(select(scope, selector)[:1] == [target] for scope, target in pairs) / len(pairs)

    return _fittest(_candidates(targets, scopes), _by_position(targets, scopes), fit)


def _fittest(plain: Iterator[str], last_resorts: Iterator[str], fit: Callable[[str], float]) -> str:
    fits: dict[str, float] = {}
    for selector in [*islice(plain, _MOST_TRIED), *last_resorts]:
        if selector not in fits:
            fits[selector] = fit(selector)
            if fits[selector] == 1:
                break
    return max(fits, key=lambda selector: fits[selector])


def _candidates(targets: Sequence[Element], scopes: set[Element]) -> Iterator[str]:
    """From the plainest on. A bare `li` may fit today, but would also fit tomorrow's new menu."""
    tag, own = _tag(targets), _named_steps(targets)
    yield from own
    if tag in _TELLING_TAGS or scopes.issuperset(targets):
        yield tag
    steps = [*own[:2], tag]
    between = ""
    for level in islice(_levels_above(targets, scopes), _LEVELS_UP):
        above = _named_steps(level)[:2] + [_tag(level)] * (_tag(level) in _TELLING_TAGS - {"body"})
        yield from (f"{ancestor} {step}" for ancestor in above for step in steps)
        yield from (f"{ancestor} > {between}{step}" for ancestor in above for step in steps)
        if tag == "a":
            yield from (f'{ancestor} a:not([href*="#"])' for ancestor in above[:1])
        if tag in ("tr", "li", "dt"):  # leaves out a table's head and a list's captions
            yield from (f"{ancestor} {tag}:has({part})" for ancestor in above[:1] for part in ("td", "a"))
        between = f"{_tag(level)} > {between}"
    if any(scope.getparent() is not None for scope in scopes):
        yield tag


def _by_position(targets: Sequence[Element], scopes: set[Element]) -> Iterator[str]:
    """Ever longer paths that count siblings. For a single element the longest is always exact."""
    path = ""
    for level in [targets, *_levels_above(targets, scopes)]:
        named = _named_steps(level)[:1]
        if path:
            yield from (f"{step}{path}" for step in named)
        step = (named or [_tag(level)])[0]
        if not scopes.issuperset(level):
            step += _shared_position(level)
        yield f"{step}{path}"
        path = f" > {step}{path}"


def _levels_above(targets: Sequence[Element], scopes: set[Element]) -> Iterator[list[Element]]:
    level = list(targets)
    while level := list(dict.fromkeys(e.getparent() for e in level if e not in scopes and e.getparent() is not None)):
        yield level


def _named_steps(elements: Sequence[Element]) -> list[str]:
    """The steps with a name that all of `elements` share."""
    tag = _tag(elements)
    counts = Counter(name for element in elements for name in _names(element))
    shared = [name for name, count in counts.items() if count == len(elements)]
    classes = [name for name in shared if name.startswith(".")]
    pairs = ["".join(pair) for pair in combinations(classes[:4], 2)]
    return [tag + name for name in shared + pairs]


def _names(element: Element) -> list[str]:
    names = [f"#{name}"] if (name := id_of(element)) else []
    values = ((attribute, element.get(attribute) or "") for attribute in _NAMING_ATTRIBUTES)
    attributes = {key: f'[{key}="{value}"]' for key, value in values if _PLAIN_VALUE.fullmatch(value)}
    if element.get("rel") not in ("next", "author", "bookmark"):
        attributes.pop("rel", None)
    names += [attributes.pop(key) for key in ("itemprop", "rel") if key in attributes]
    names += [f".{name}" for name in classes_of(element)]
    if numbered := re.fullmatch(r"([A-Za-z][A-Za-z_-]{2,})\d+", element.get("id") or ""):
        attributes["id"] = f'[id^="{numbered[1]}"]'
    return names + list(attributes.values())


def _tag(elements: Sequence[Element]) -> str:
    tags = {element.tag for element in elements}
    return elements[0].tag if len(tags) == 1 and _PLAIN_TAG.fullmatch(elements[0].tag) else "*"


def _shared_position(elements: Sequence[Element]) -> str:
    """Where all of `elements` stand among their like, or nothing if they differ in that or stand alone."""
    tag = _tag(elements)
    before = {len(list(element.itersiblings(tag, preceding=True))) for element in elements[:_MOST_TRIED]}
    if len(before) > 1 or (before == {0} and all(next(e.itersiblings(tag), None) is None for e in elements)):
        return ""
    return f":nth-{'child' if tag == '*' else 'of-type'}({before.pop() + 1})"
