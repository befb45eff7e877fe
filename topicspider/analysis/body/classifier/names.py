"""What a page's markup calls its parts: tokens from tags, classes, ids and roles."""

import re
from functools import lru_cache
from itertools import chain, islice

import numpy as np

from topicspider.analysis.html.blocks import Attributes
from topicspider.analysis.html.document import Document
from topicspider.analysis.html.notation import unfolds

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LETTERS_ONLY = bytes(code if bytes([code]).isalpha() else ord(" ") for code in range(256))
_SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)"')
_LONGEST_LABEL = 200
HIDDEN = "[hidden]"

Label = tuple[str, str]  # a tag, and the names that it bears


def label_of(tag: str, attributes: Attributes) -> Label:
    if not attributes or tag == "body":  # the classes of <body> describe the page, not a part of it
        return tag, ""
    get = attributes.get
    names = get("class") or ""
    if len(attributes) > 1 or not names:
        names = f"{get('id') or ''} {get('role') or ''} {get('itemprop') or ''} {get('data-testid') or ''} {names}"
        style = get("style")
        is_unseen = "hidden" in attributes or (style and "display:none" in style.replace(" ", ""))
        if (is_unseen or get("aria-hidden") == "true") and not unfolds(attributes):
            names = f"{HIDDEN} {names}"
    return tag, names[:_LONGEST_LABEL]


class Names:
    """The tokens of some labels, in one flat list: token `i` belongs to the label `owner[i]`."""

    def __init__(self, labels: list[Label]) -> None:
        self.by_label = tokens = list(map(_tokens, labels))
        counts = np.fromiter(map(len, tokens), np.intp, len(tokens))
        self.tokens = list(chain.from_iterable(tokens))
        self.owner = np.repeat(np.arange(len(labels)), counts)
        self.strength = (counts**-0.35)[self.owner]  # an element with many classes says less with each
        self.is_tag = np.zeros(len(self.owner), bool)
        self.is_tag[counts.cumsum() - counts] = True
        self.label_count = len(labels)

    def sums(self, token_values: np.ndarray) -> np.ndarray:
        """For each label, the sum of its tokens' values."""
        return np.bincount(self.owner, token_values * self.strength, self.label_count)


def page_clues(document: Document) -> list[str]:
    """Tokens that hint at the kind of page: its address, its meta tags and its structured data."""
    clues = [f"/{part}" for part in re.findall("[a-z]+", (document.url or "")[:_LONGEST_LABEL].lower())]
    clues += [f"meta {name}" for name in islice(document.meta, 100)]
    clues.append(f"og {document.meta.get('og:type', '').lower()}")
    for source in document.linked_data:
        clues += [f"@{kind}" for kind in _SCHEMA_TYPE.findall(source)]
    return list(dict.fromkeys(clues))


@lru_cache(maxsize=4096)
def _tokens(label: Label) -> tuple[str, ...]:
    """The tag, each word of the names, and each name whole."""
    tag, names = label[0], label[1][:_LONGEST_LABEL]
    if not names:
        return (f"<{tag}>",)
    parts = names if names == names.lower() else _CAMEL_HUMP.sub(" ", names)
    parts = parts.encode("ascii", "replace").translate(_LETTERS_ONLY).decode()
    return tuple(dict.fromkeys(f"<{tag}> {parts} {names}".lower().split()))
