"""Turns the blocks that a person removed or restored into choices for that page, or into rules for its site."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from topicspider.analysis.html.blocks import Block, Box
from topicspider.analysis.html.document import Document

PLACE = "place"  # everything inside the elements of one id or class
WORDS = "words"  # blocks with these words, whatever their numbers

_SAMPLE_LENGTH = 200


@dataclass(frozen=True)
class Rule:
    kind: str
    pattern: str
    keeps: bool
    sample: str = field(default="", compare=False)


def marks_of(document: Document) -> list[str]:
    """A name for each block that holds when other blocks come and go."""
    seen: Counter[str] = Counter()
    marks = []
    for block in document.blocks:
        seen[block.text] += 1
        marks.append(_digest(f"{seen[block.text]} {block.text}"))
    return marks


def apply_choices(document: Document, chosen: Collection[int], choices: Mapping[str, bool]) -> set[int]:
    return {index for index, mark in enumerate(marks_of(document)) if choices.get(mark, index in chosen)}


def apply_rules(document: Document, chosen: Collection[int], rules: Sequence[Rule]) -> set[int]:
    """Later rules win. Rules that would leave nothing were made for another kind of page, and are ignored."""
    result = set(chosen)
    found = _blocks_by_pattern(document) if rules else {}
    for rule in rules:
        blocks = found.get((rule.kind, rule.pattern), set())
        result = result | blocks if rule.keeps else result - blocks
    return result or set(chosen)


def touches(document: Document, rules: Sequence[Rule]) -> bool:
    found = _blocks_by_pattern(document)
    return any((rule.kind, rule.pattern) in found for rule in rules)


def rules_for(document: Document, before: set[int], after: set[int]) -> list[Rule]:
    """Rules that turn `before` into `after`: by place if all blocks there share a fate, else by a block's words."""
    found = _blocks_by_pattern(document)
    rules = []
    for index in sorted(before ^ after):
        block, keeps = document.blocks[index], index in after
        for place in _places_around(block):
            there = found[PLACE, place]
            if there <= after if keeps else there.isdisjoint(after):
                rules.append(Rule(PLACE, place, keeps, block.text[:_SAMPLE_LENGTH]))
                break
        else:
            rules.append(Rule(WORDS, _words_of(block), keeps, block.text[:_SAMPLE_LENGTH]))
    return list(dict.fromkeys(rules))


def _blocks_by_pattern(document: Document) -> dict[tuple[str, str], set[int]]:
    found: dict[tuple[str, str], set[int]] = defaultdict(set)
    for box in document.layout.boxes:
        for place in _places_of(box):
            found[PLACE, place].update(range(box.start, box.end))
    for index, block in enumerate(document.blocks):
        found[WORDS, _words_of(block)].add(index)
    return found


def _places_around(block: Block) -> Iterator[str]:
    """Innermost first."""
    box: Box | None = block.box
    while box:
        yield from _places_of(box)
        box = box.parent


def _places_of(box: Box) -> Iterator[str]:
    """Names with digits mostly belong to one page alone."""
    classes = sorted(name for name in (box.attributes.get("class") or "").split() if not re.search(r"\d", name))
    if classes:
        yield ".".join([box.tag, *classes])
    if (name := box.attributes.get("id")) and not re.search(r"\d", name):
        yield f"{box.tag}#{name}"
    if box.tag in ("nav", "aside", "footer", "header", "form", "figcaption"):
        yield box.tag


def _words_of(block: Block) -> str:
    has_letters = any(character.isalpha() for character in block.text)
    return _digest(re.sub(r"\d+", "0", block.text) if has_letters else block.text)


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
