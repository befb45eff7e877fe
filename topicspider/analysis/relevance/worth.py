"""What each keyword is worth on a page of one language.

The more keywords a page may have by chance, the less each is worth. Only everyday words of the page's own language turn
up by chance, so translations and rare names do not raise the bar, and uncommon synonyms hardly do.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

from topicspider.analysis.relevance.keywords import Keyword
from topicspider.analysis.text.commonness import commonest_languages, keyword_frequency, table
from topicspider.analysis.text.letters import plain
from topicspider.analysis.text.matching import alternatives, normalised
from topicspider.analysis.text.words import has_chinese

# benchmarks/verdicts.py measures the effect of these constants.
_EVERYDAY = 1e-5  # words more frequent than this count for less
_EVERYDAY_DISCOUNT = 0.35
_BREADTH_EXPONENT = 0.91
_FORMS = 3  # outside English and Chinese, a word's other forms match too, and the tables count each by itself
_COMMON = 2e-5
_BORROWED = 5  # a rarer word that is this many times commoner in another language belongs to that one
_TRANSLATED = 0.25  # with this share of foreign keywords, a list is taken to hold translations


class Worths:
    def __init__(self, keywords: Sequence[Keyword]) -> None:
        self._weights = [keyword.weight for keyword in keywords]
        phrases = (normalised(alternatives(keyword.text)[0]) for keyword in keywords)
        self._phrases = [plain(phrase) if has_chinese(phrase) else phrase for phrase in phrases]
        words = {word for phrase in self._phrases for word in phrase.split()}
        self._homes = commonest_languages(words, _EVERYDAY) if len(keywords) > 1 else {}
        self._by_language: dict[str, list[float]] = {}

    def on(self, language: str) -> list[float]:
        """What each keyword adds to the score when it earns a weight of 1."""
        if language not in self._by_language:
            self._by_language[language] = self._worths(language)
        return self._by_language[language]

    def _worths(self, language: str) -> list[float]:
        homes = self._homes_on(language)
        wanted = [weight for weight in self._weights if weight > 0]
        if not wanted:
            return [0.0] * len(homes)
        usual_weight = math.hypot(*wanted) / math.sqrt(len(wanted))
        breadths: dict[str, float] = defaultdict(float)
        for phrase, weight, home in zip(self._phrases, self._weights, homes, strict=True):
            if home and weight > 0:
                breadths[home] += _everydayness(phrase, home) if home in (language, "en") else 1
        return [
            weight
            / usual_weight
            / max(breadths[home or ""], breadths[language], 1) ** _BREADTH_EXPONENT
            / _discount(phrase, language, home)
            for phrase, weight, home in zip(self._phrases, self._weights, homes, strict=True)
        ]

    def _homes_on(self, language: str) -> list[str | None]:
        """Among translations, a word that two languages share is most likely one more: the German "Stern"."""
        homes = [self._home(phrase, language) for phrase in self._phrases]
        if sum(home not in (None, language, "en") for home in homes) < max(2, _TRANSLATED * len(homes)):
            return homes
        return [
            self._homes[phrase][1] if home == language and self._may_be_foreign(phrase, language) else home
            for phrase, home in zip(self._phrases, homes, strict=True)
        ]

    def _may_be_foreign(self, word: str, language: str) -> bool:
        return word in self._homes and table(language).get(word, 0.0) < _COMMON

    def _home(self, phrase: str, language: str) -> str | None:
        """The language in which the phrase is no rarity, the page's own by preference. Its rarest word tells."""
        for candidate in (language, "en"):
            shares = {word: keyword_frequency(word, candidate) for word in phrase.split()}
            if all(self._is_at_home(word, share) for word, share in shares.items()):
                return candidate
        share, home = min((self._homes.get(word, (0.0, "")) for word in phrase.split()), default=(0.0, ""))
        # Without a table, nothing tells the language's everyday words from its rare ones.
        return home if share else None if table(language) else language

    def _is_at_home(self, word: str, share: float) -> bool:
        """A common word is, whatever it means elsewhere: "war" is far commoner in German."""
        return share >= _COMMON or share * _BORROWED > self._homes.get(word, (0.0, ""))[0]


def _everydayness(phrase: str, language: str) -> float:
    """From 0 to 1; 1 where nothing is known."""
    share = keyword_frequency(phrase, language) * (1 if language in ("en", "zh") else _FORMS)
    return min(share / _EVERYDAY, 1.0) if table(language) else 1.0


def _discount(phrase: str, language: str, home: str | None) -> float:
    share = max(keyword_frequency(phrase, language), keyword_frequency(phrase, "en") if home == "en" else 0.0)
    return max(share / _EVERYDAY, 1) ** _EVERYDAY_DISCOUNT
