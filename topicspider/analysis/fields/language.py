"""The language of the text, as an ISO 639 code. Templates often declare one language for pages in another."""

import re
from collections import defaultdict

import stopwordsiso

from topicspider.analysis.html.document import Document

_LINES, _SAMPLES, _SAMPLE_LENGTH = 24, 8, 160
_LEAST_BYTES = 60  # of a text whose language can be told
_LEAST_SHARE = 0.3  # of the text, for a language to count beside English
_LEAST_STOP_WORDS = 0.1  # as a share of the words, to overrule the page's own word
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u036f\u1e00-\u1fff]")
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
    from py3langid import classify  # its model takes 75 MB, which a crawl of English pages is spared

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
    if found == declared or ((is_titled or is_large) and _is_prose(other, found, is_doubted=declared is not None)):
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


def _is_prose(text: str, language: str, is_doubted: bool) -> bool:
    """Names of goods and people in Latin letters pass for any language. Prose has small words."""
    if len(_OTHER_SCRIPT.findall(text)) > 0.1 * len(text):
        return True
    words = [word for word in text.split() if word.isalpha()]
    small = [word for word in words if word.islower()]
    if 2 * len(small) <= len(words):
        return False
    stop_words = stopwordsiso.stopwords(language) - _ENGLISH
    return not is_doubted or sum(word in stop_words for word in small) > _LEAST_STOP_WORDS * len(words)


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
