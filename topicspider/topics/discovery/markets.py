"""Brave's codes for the language of a query, and for the country whose results suit it."""

import math
import re

from topicspider.analysis.text.commonness import RARE, table
from topicspider.analysis.text.letters import plain
from topicspider.analysis.text.words import HAN

_ENGLISH = ("en", "US")
_HAN = re.compile(f"[{HAN}]")
_BY_SCRIPT = {
    "[\u3041-\u30fa]": ("jp", "JP"),
    "[\uac00-\ud7a3]": ("ko", "KR"),
    "[\u0e01-\u0e4e]": ("th", "ALL"),
    "[\u05d0-\u05ea]": ("he", "ALL"),
    "[\u0621-\u064a]": ("ar", "ALL"),
    "[\u0904-\u0939]": ("hi", "IN"),
}
_CYRILLIC = {"ru": ("ru", "RU"), "uk": ("uk", "ALL"), "bg": ("bg", "ALL")}
_LATIN = {
    "en": _ENGLISH,
    "es": ("es", "ALL"),
    "pt": ("pt-br", "BR"),
    "sv": ("sv", "SE"),
    "da": ("da", "DK"),
    "nb": ("nb", "NO"),
    **{language: (language, language.upper()) for language in ("de", "fr", "it", "nl", "pl", "tr", "fi")},
    **{language: (language, "ALL") for language in ("cs", "hu", "ro", "vi")},
}
_EXCLUDED = re.compile(r'(?<!\S)-(?:"[^"]*"|\S+)')
_CLEARLY = math.log(5)  # times as common as in English, for the average word


def market_of(query: str) -> tuple[str, str]:
    """`search_lang` and `country`. In doubt they are English, which has the most pages."""
    query = _EXCLUDED.sub("", query).casefold()
    for script, market in _BY_SCRIPT.items():
        if re.search(script, query):
            return market
    if han := "".join(_HAN.findall(query)):
        return ("zh-hans", "CN") if plain(han) == han else ("zh-hant", "TW")
    if words := re.findall("[\u0430-\u0491]+", query):
        return _CYRILLIC[max(_CYRILLIC, key=lambda language: _commonness(words, language))]
    words = re.findall(r"[^\W\d_]+", query)
    if all(word in table("en") for word in words):
        return _ENGLISH
    best = max(_LATIN, key=lambda language: _commonness(words, language))
    return _LATIN[best] if _commonness(words, best) - _commonness(words, "en") > _CLEARLY else _ENGLISH


def _commonness(words: list[str], language: str) -> float:
    return sum(math.log(table(language).get(word, RARE / 10)) for word in words) / len(words)
