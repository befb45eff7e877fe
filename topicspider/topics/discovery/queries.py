"""Makes search queries from a topic's keywords."""

from collections.abc import Sequence
from itertools import combinations

from topicspider.analysis.relevance.keywords import Keyword

_WORDS_A_QUERY = 3
_KEYWORDS_USED = 40
_LONGEST_QUERY, _LONGEST_TEXT = 20, 200  # words and characters


def search_terms(keywords: Sequence[Keyword]) -> list[str]:
    """Required and heavy keywords first, phrases in quotes. Those that count against a page are left out."""
    wanted = [keyword for keyword in keywords if keyword.weight > 0]
    wanted.sort(key=lambda keyword: (not keyword.required, -keyword.weight))
    terms = (as_term(keyword.text) for keyword in wanted)
    return list(dict.fromkeys(filter(None, terms)))[:_KEYWORDS_USED]


def conditions(keywords: Sequence[Keyword]) -> list[str]:
    """What every query says, because the crawl would drop a page that breaks it."""
    required = [as_term(keyword.text) for keyword in keywords if keyword.required]
    excluded = [f"-{as_term(keyword.text)}" for keyword in keywords if keyword.excluded]
    return required[:_WORDS_A_QUERY] + excluded[:_WORDS_A_QUERY]


def query_of(terms: Sequence[str], always: Sequence[str]) -> str:
    required = [term for term in always if not term.startswith("-")]
    return " ".join(dict.fromkeys([*required, *terms, *always]))


def as_term(text: str) -> str:
    """Quoted where an engine would read several words, or an operator such as -word or site:."""
    text = " ".join(text.replace('"', " ").split())
    is_plain = text[:1].isalnum() and " " not in text and ":" not in text and text not in ("AND", "OR", "NOT")
    return text if is_plain or not text else f'"{text}"'


def as_typed(about: str, always: Sequence[str]) -> list[str]:
    """The user's own words as a query, if they are few enough. Engines understand them best as a whole."""
    terms = [as_term(word) for word in about.split()]
    return [query_of(terms, always)] if 0 < len(terms) <= _LONGEST_QUERY and len(about) <= _LONGEST_TEXT else []


def queries_from(terms: Sequence[str], always: Sequence[str] = ()) -> list[str]:
    """Narrow queries first: words that stand together explain each other, while one alone is often ambiguous."""
    groups: list[Sequence[str]] = [terms[n : n + _WORDS_A_QUERY] for n in range(0, len(terms), _WORDS_A_QUERY)]
    if len(groups) > 1 and len(groups[-1]) == 1:
        groups.pop()
    for ranks in sorted(combinations(range(len(terms)), 2), key=sum):
        groups.append([terms[rank] for rank in ranks])
    groups += [[term] for term in terms]
    return list(dict.fromkeys(query_of(group, always) for group in groups))
