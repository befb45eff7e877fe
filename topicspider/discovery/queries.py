"""Makes search queries from a topic's keywords."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from topicspider.analysis.keywords import Keyword

_WORDS_A_QUERY = 3
_KEYWORDS_USED = 40


def search_terms(keywords: Sequence[Keyword]) -> list[str]:
    """The heaviest keywords first, phrases in quotes. Those that count against a page are left out."""
    wanted = sorted((keyword for keyword in keywords if keyword.weight > 0), key=lambda keyword: -keyword.weight)
    terms = (as_term(keyword.text) for keyword in wanted)
    return list(dict.fromkeys(filter(None, terms)))[:_KEYWORDS_USED]


def as_term(text: str) -> str:
    """Quoted where an engine would read several words, or an operator such as -word or site:."""
    text = " ".join(text.replace('"', " ").split())
    is_plain = text[:1].isalnum() and " " not in text and ":" not in text and text not in ("AND", "OR", "NOT")
    return text if is_plain or not text else f'"{text}"'


def queries_from(terms: Sequence[str]) -> Iterator[str]:
    """Narrow queries first: words that stand together explain each other, while one alone is often ambiguous."""
    groups: list[Sequence[str]] = [terms[n : n + _WORDS_A_QUERY] for n in range(0, len(terms), _WORDS_A_QUERY)]
    if len(groups) > 1 and len(groups[-1]) == 1:
        groups.pop()
    for ranks in sorted(combinations(range(len(terms)), 2), key=sum):
        groups.append([terms[rank] for rank in ranks])
    groups += [[term] for term in terms]
    yield from dict.fromkeys(" ".join(group) for group in groups)
