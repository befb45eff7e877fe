"""A page's words, and their TF-IDF weights against the training corpus."""

from functools import cache
from itertools import count, repeat
from string import digits

import numpy as np
import stopwordsiso

from topicspider.analysis.body.classifier.characters import split_words
from topicspider.analysis.text.words import has_chinese, words

_END_OF_TEXT = "\0"  # the parser leaves none in a page
_LONGEST_KEYWORD = 30
_WORDS_THAT_TELL_THE_LANGUAGE = 40
_TELLING_STOP_WORDS = 3


class Vocabulary:
    """Numbers the known tokens from 1; every other token is 0."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens
        self._numbers = dict(zip(tokens, count(1)))

    def __len__(self) -> int:
        return len(self.tokens) + 1

    def numbers(self, tokens: list[str]) -> np.ndarray:
        return np.fromiter(map(self._numbers.get, tokens, repeat(0)), np.intp, len(tokens))


class Terms:
    """The words of some texts. Word `i` is the term `distinct[term[i]]`, and stands in the text `text[i]`."""

    def __init__(self, texts: list[str], may_be_chinese: bool) -> None:
        self.may_be_chinese = may_be_chinese
        if may_be_chinese:
            texts = [" ".join(words(text)) if has_chinese(text) else text for text in texts]
        tokens = split_words(f" {_END_OF_TEXT} ".join(["", *texts]).lower())
        firsts: dict[str, int] = {}
        first = np.fromiter(map(firsts.setdefault, tokens, count()), np.int32, len(tokens))
        term = (np.cumsum(first == np.arange(len(tokens)), dtype=np.int32) - 2)[first]
        is_word = term >= 0
        self.distinct = list(firsts)[1:]
        self.term = term[is_word].astype(np.intp)
        self.text = np.cumsum(~is_word)[is_word] - 1
        self.text_count = len(texts)
        self.lengths = np.bincount(self.text, minlength=len(texts))
        self.first_term = np.full(len(texts), -1)
        opens_text = (self.lengths.cumsum() - self.lengths)[self.lengths > 0]
        self.first_term[self.text[opens_text]] = self.term[opens_text]
        self.is_foreign_stop_word = self._foreign_stop_words()

    def frequencies(self, text_weights: np.ndarray) -> np.ndarray:
        """How often each term occurs, counting a word by the weight of its text."""
        return np.bincount(self.term, text_weights[self.text], len(self.distinct))

    def sums(self, term_values: np.ndarray) -> np.ndarray:
        """For each text, the sum of its words' values."""
        return np.bincount(self.text, term_values[self.term], self.text_count)

    def keywords(self, idf: np.ndarray, text_weights: np.ndarray, most: int) -> list[str]:
        """The terms with the highest TF-IDF in the texts that `text_weights` picks."""
        weights = self.frequencies(text_weights) ** 0.75 * idf
        found: list[str] = []
        for term in np.argsort(-weights, kind="stable")[: most * 20].tolist():
            if weights[term] <= 0 or len(found) == most:
                break
            word = self.distinct[term]
            if _can_be_keyword(word) and word.removesuffix("s") not in found and f"{word}s" not in found:
                found.append(word)
        return found

    def _foreign_stop_words(self) -> np.ndarray:
        """The corpus is mostly English, and would take another language's commonest words for rare ones."""
        ranked = np.argsort(-np.bincount(self.term), kind="stable")[:_WORDS_THAT_TELL_THE_LANGUAGE]
        commonest = {self.distinct[term] for term in ranked.tolist()}
        english, others = _stop_words()
        # Translations often keep much English, so it need not lose for another language to count.
        foreign = commonest - english
        least = min(_TELLING_STOP_WORDS, len(commonest & english) + 1)
        foreign &= _any_stop_words()
        best = max(others, key=lambda stop_words: len(foreign & stop_words)) if len(foreign) >= least else set()
        if len(foreign & best) < least:
            return np.zeros(len(self.distinct), bool)
        return np.fromiter(map(best.__contains__, self.distinct), bool, len(self.distinct))


def _can_be_keyword(word: str) -> bool:
    return 1 < len(word) <= _LONGEST_KEYWORD and not word[0].isdigit()


@cache
def _stop_words() -> tuple[set[str], list[set[str]]]:
    """Those of English, and those of each other language."""
    others = [stopwordsiso.stopwords(code) for code in sorted(stopwordsiso.langs() - {"en"})]
    return stopwordsiso.stopwords("en") | set(digits), others


@cache
def _any_stop_words() -> set[str]:
    return set().union(*_stop_words()[1])
