"""Proposes keywords: the words and phrases that texts share, and that everyday language lacks."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from statistics import fmean

from topicspider.analysis.relevance.keywords import Keyword
from topicspider.analysis.text.commonness import frequency, keyword_frequency, rarity
from topicspider.analysis.text.inflections import inflections
from topicspider.analysis.text.matching import spellings_of
from topicspider.analysis.text.words import fold, has_chinese

Term = tuple[str, ...]

_READ = 20_000  # characters of each text
_LONGEST_PHRASE = 3
_LITTLE_WORD = 7e-4  # words more frequent than this are never part of a term
_LEAST_RARITY = 0.15
_LEAST_COHESION = 0.3  # the share of its rarest word's uses that a phrase must have
_CLAUSE = re.compile(r"[^\W_]+(?:[ -][^\W_]+)*")
_CHINESE_NOUNS = {"n", "nz", "ns", "nt", "nr", "nrt", "vn", "an", "l", "j", "eng"}  # jieba's tags


def suggest(
    texts: Sequence[str], limit: int, known: Sequence[Keyword] = (), others: Sequence[str] = ()
) -> list[Keyword]:
    """The best terms that are not among the known keywords, best first, weighing up to the known ones' mean.

    `others` are texts that are less on the topic. What they use as much, such as a site's own jargon, sinks.
    """
    spellings = _Spellings()
    counts, spread, evidence = _count(texts, spellings)
    *_, background = _count(others, spellings)
    for term in background.keys() & evidence.keys():
        evidence[term] = max(evidence[term] - background[term], evidence[term] / 10)
    # What only one of many texts has is about that text, not about the topic.
    least_spread = 2 if len(texts) > 3 else 1
    least_count = 2 if counts.total() > 200 else 1
    scores = {
        term: evidence[term] * spread[term] ** 0.25 * _specificity(term)
        for term, count in counts.items()
        if spread[term] >= least_spread and count >= least_count and _holds_together(term, counts)
    }
    ranked = sorted((term for term in scores if scores[term] > 0), key=lambda term: (-scores[term], term))
    chosen = _distinct(ranked, counts, spellings, known, limit)
    usual_weight = fmean([keyword.weight for keyword in known if keyword.weight > 0] or [1.0])
    best = max((scores[term] for term in chosen), default=1.0)
    # With weights as uneven as the scores, one stray word near the top would keep a page by itself.
    weights = {term: usual_weight * (scores[term] / best) ** 0.25 for term in chosen}
    return [Keyword(spellings.best(term), float(f"{weight:.2g}")) for term, weight in weights.items()]


class _Spellings:
    """Files all inflections of a word under the first one met, and remembers how each term was written."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}
        self.written: dict[Term, Counter[Term]] = defaultdict(Counter)

    def key(self, word: str) -> str:
        if word not in self._first:
            forms = inflections(word)
            first = min((self._first[form] for form in forms if form in self._first), default=word)
            self._first[word] = first
        return self._first[word]

    def best(self, term: Term) -> str:
        written = self.written[term]
        usual = [words for words, count in written.items() if count >= written.total() / 5] or list(written)
        shortest = min(usual, key=lambda words: len("".join(words)))
        return ("" if all(map(has_chinese, shortest)) else " ").join(shortest)


def _count(texts: Sequence[str], spellings: _Spellings) -> tuple[Counter[Term], Counter[Term], dict[Term, float]]:
    """For each term: its uses, the texts that use it, and the mean of the logarithm of its uses in a text."""
    counts: Counter[Term] = Counter()
    spread: Counter[Term] = Counter()
    evidence: dict[Term, float] = defaultdict(float)
    for text in texts:
        found = Counter(term for run in _runs(text[:_READ]) for term in _terms(run, spellings))
        counts.update(found)
        spread.update(found.keys())
        for term, count in found.items():
            evidence[term] += math.log1p(count) / len(texts)
    return counts, spread, evidence


def _runs(text: str) -> Iterator[list[str]]:
    """The stretches of telling words that no punctuation or little word interrupts."""
    for clause in _CLAUSE.findall(fold(text)):
        run: list[str] = []
        for word in _candidates(clause):
            if len(word) > (1 if has_chinese(word) else 2) and word[0].isalpha() and frequency(word) < _LITTLE_WORD:
                run.append(word)
            elif run:
                yield run
                run = []
        if run:
            yield run


def _candidates(clause: str) -> list[str]:
    """The clause's words; Chinese ones other than nouns are blanked."""
    if not has_chinese(clause):
        return clause.replace("-", " ").split()
    import rjieba  # slow to load

    return [word if tag in _CHINESE_NOUNS else "" for word, tag in rjieba.tag(clause) if not word.isspace()]


def _terms(run: list[str], spellings: _Spellings) -> Iterator[Term]:
    keys = [spellings.key(word) for word in run]
    for start in range(len(run)):
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(run)) + 1):
            term = tuple(keys[start:end])
            spellings.written[term][tuple(run[start:end])] += 1
            yield term


def _specificity(term: Term) -> float:
    worth = rarity(keyword_frequency(" ".join(term)))
    return worth**0.5 if worth >= _LEAST_RARITY else 0.0


def _holds_together(term: Term, counts: Counter[Term]) -> bool:
    if len(term) == 1:
        return True
    rarest = min(counts[(word,)] for word in term)
    is_stutter = any(first == second for first, second in pairwise(term))
    return counts[term] >= max(3, _LEAST_COHESION * rarest) and not is_stutter


def _distinct(
    ranked: list[Term], counts: Counter[Term], spellings: _Spellings, known: Sequence[Keyword], limit: int
) -> list[Term]:
    """Leaves out what the user has, and words that hardly occur outside one phrase."""
    fragments = {
        piece
        for term in ranked
        if len(term) > 1
        for piece in (term[1:], term[:-1])
        if counts[term] > 0.7 * counts[piece]
    }
    taken = {spelling for keyword in known for spelling in spellings_of(keyword.text)}
    fresh = (term for term in ranked if term not in fragments and spellings.best(term) not in taken)
    return list(islice(fresh, limit))
