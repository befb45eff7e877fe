"""The language of the text, as an ISO 639 code. Templates often declare one language for pages in another."""

import re
from collections import defaultdict

from topicspider.analysis.html.document import Document

_LINES, _SAMPLES, _SAMPLE_LENGTH = 24, 8, 160
_LEAST_BYTES = 60  # of a text whose language can be told
_LEAST_SHARE = 0.3  # of the text, for a language to count beside English
_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_][\w-]+)?\s*$", re.IGNORECASE)
_CODES = {
    "cn": "zh",
    "wuu": "zh",
    "yue": "zh",
    "jp": "ja",
    "kr": "ko",
    "eng": "en",
    "ary": "ar",
    "arz": "ar",
    "pcm": "en",
}
_NO_LANGUAGE = ("und", "zxx")
_ALIKE = ({"no", "nb", "nn", "da"}, {"sr", "hr", "bs"}, {"id", "ms"}, {"es", "gl", "an", "ext"}, {"zh", "ja"})
_ENGLISH = frozenset(
    {"the", "and", "of", "to", "that", "with", "this", "from", "for", "are", "you", "your", "was", "it"}
)
_NOT_PROSE = re.compile(r"[{}=$\\<_]")


def find_language(document: Document, text: str, title: str | None) -> str | None:
    declared, samples = _declared(document), _samples(text)
    if len(" ".join(samples).encode()) < _LEAST_BYTES:
        return declared
    if declared in (None, "en") and _is_plain_english(samples, title or ""):
        return "en"
    from py3langid import classify  # its model takes 100 MB, which a crawl of English pages is spared

    # English is what templates declare by default, and what quotations and untranslated parts are written in.
    by_language = defaultdict(list)
    for sample in samples:
        by_language[_code(classify(sample)[0]) == "en"].append(sample)
    english, other = (" ".join(by_language[is_english]) for is_english in (True, False))
    found = _code(classify(other)[0]) if other else None
    if found is None or found == "en":
        return "en" if english else declared
    if declared and any({declared, found} <= alike for alike in _ALIKE) and (found, declared) != ("ja", "zh"):
        return declared
    is_titled = bool(title) and _code(classify(title)[0]) == found
    is_large = len(other.encode()) >= max(_LEAST_SHARE * len(f"{english}{other}".encode()), _LEAST_BYTES)
    if found == declared or is_titled or (is_large and not _is_list_of_names(other)):
        return found
    return "en" if english and declared is None else declared


def _samples(text: str) -> list[str]:
    """Stretches of prose from all over the text: any one may be a quotation."""
    lines = [line for line in text.split("\n") if len(line) > 30] or text.split("\n")
    lines = lines[:: len(lines) // _LINES + 1]
    joined = " ".join([line for line in lines if not _NOT_PROSE.search(line, 0, _SAMPLE_LENGTH)] or lines)
    step = max(len(joined) // _SAMPLES + 1, _SAMPLE_LENGTH)
    return [joined[start : start + _SAMPLE_LENGTH] for start in range(0, len(joined), step)]


def _is_plain_english(samples: list[str], title: str) -> bool:
    if not title.isascii() and any(letter.isalpha() and not letter.isascii() for letter in title):
        return False
    return sum(not _ENGLISH.isdisjoint(sample.split()) for sample in samples) > (1 - _LEAST_SHARE) * len(samples)


def _is_list_of_names(text: str) -> bool:
    """Names of goods and people pass for any language."""
    words = text.split()
    return text.isascii() and sum(word.islower() for word in words) < len(words) / 2


def _declared(document: Document) -> str | None:
    root = document.tree.root
    attributes = {} if root is None else root.attributes
    tags = [attributes.get("lang"), attributes.get("xml:lang")]
    for tag in (*tags, *map(document.meta.get, ("content-language", "og:locale", "dc.language"))):
        if found := _TAG.match(tag or ""):
            return _code(found[1].lower())
    return None


def _code(name: str) -> str | None:
    return None if name in _NO_LANGUAGE else _CODES.get(name, name)
