"""The language of the text, as an ISO 639 code. Templates often declare one language for pages in another."""

import re
from collections import Counter

from topicspider.analysis.html.document import Document

SAMPLE_LENGTH = 1500
MIN_COMMON_WORDS = 5
TITLED_SHARE = 0.25  # under a title in another script than Latin, this much of a script's usual share will do

_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_][\w-]+)?\s*$", re.IGNORECASE)
_MISSPELT = {"cn": "zh", "jp": "ja", "kr": "ko", "eng": "en", "und": None, "zxx": None}
# Each script with its least share of the sample, the languages that use it, and the one that it implies.
_SCRIPTS = [
    (re.compile("[\u3040-\u30ff]+"), 0.08, {"ja"}, "ja"),
    (re.compile("[\uac00-\ud7af]+"), 0.15, {"ko"}, "ko"),
    (re.compile("[\u3400-\u9fff]+"), 0.15, {"zh", "yue", "ja"}, "zh"),
    (re.compile("[\u0e00-\u0e7f]+"), 0.3, {"th"}, "th"),
    (re.compile("[\u0370-\u03ff]+"), 0.3, {"el"}, "el"),
    (re.compile("[\u0590-\u05ff]+"), 0.3, {"he", "yi"}, "he"),
    (re.compile("[\u0400-\u04ff]+"), 0.3, {"ru", "uk", "bg", "sr", "be", "mk", "kk", "ky", "mn", "tg", "tt"}, None),
    (re.compile("[\u0600-\u06ff]+"), 0.3, {"ar", "fa", "ur", "ps", "ug", "ku"}, None),
    (re.compile("[\u0900-\u097f]+"), 0.3, {"hi", "mr", "ne", "sa"}, None),
]
# Frequent words that are rare in the other languages.
_COMMON_WORDS = {
    "en": "the and that with this from which are you your have it was they be",
    "de": "der das im oder wenn und nicht ist mit für auf ein eine sich auch werden wird von dem zu",
    "fr": "à ou cette peut aux et est dans pour une qui sur pas avec sont du au vous ce être",
    "es": "el y los las pero más su sus puede también muy hay cuando esto",
    "pt": "não uma um com são você também mais em ao pode dos é",
    "it": "di che per della non sono è gli anche più questo nel delle",
    "nl": "het een van niet zijn voor dat wordt ook naar deze worden",
    "ar": "في على إلى التي هذا هذه الذي يمكن عن مع",
    "fa": "در به از که را این است برای با یک",
    "ru": "из он она от все при что это как или если только также можно был его который чтобы",
}
_LANGUAGE_OF = {word: language for language, words in _COMMON_WORDS.items() for word in words.split()}


def find_language(document: Document, text: str, title: str | None) -> str | None:
    declared = _declared(document)
    start = max(0, len(text) - SAMPLE_LENGTH) // 3
    sample = text[start : start + SAMPLE_LENGTH]
    spread = text[:: len(text) // SAMPLE_LENGTH + 1]  # any one stretch may be code or a quotation
    script = _script_of(spread)
    if not script and _script_of("".join(filter(str.isalpha, title or ""))):
        script = _script_of(spread, TITLED_SHARE)
    if script:
        languages, implied = script
        return declared if declared in languages else implied or _by_words(sample, languages)
    # English is what templates declare by default, and what quotations and code are written in.
    if declared not in (None, "en"):
        return declared
    return _by_words(sample, set(_COMMON_WORDS)) or declared


def _script_of(text: str, strictness: float = 1.0) -> tuple[set[str], str | None] | None:
    """The languages that use the text's script, and the one that it implies. None for the Latin script."""
    if text.isascii():
        return None
    for script, share, languages, implied in _SCRIPTS:
        if sum(map(len, script.findall(text))) >= strictness * share * len(text):
            return languages, implied
    return None


def _declared(document: Document) -> str | None:
    root = document.tree.root
    attributes = {} if root is None else root.attributes
    tags = [attributes.get("lang"), attributes.get("xml:lang")]
    for tag in (*tags, *map(document.meta.get, ("content-language", "og:locale", "dc.language"))):
        if found := _TAG.match(tag or ""):
            return _MISSPELT.get(found[1].lower(), found[1].lower())
    return None


def _by_words(sample: str, possible: set[str]) -> str | None:
    words = [word for word in sample.lower().split() if word in _LANGUAGE_OF]
    for language, count in Counter(map(_LANGUAGE_OF.__getitem__, words)).most_common(1):
        # A related language shares a few of the words, but not many different ones.
        is_varied = len({word for word in words if _LANGUAGE_OF[word] == language}) >= (2 if language == "en" else 4)
        if language in possible and is_varied and count >= max(MIN_COMMON_WORDS, 0.7 * len(words)):
            return language
    return None
