"""Reads what a person types into a search box. Whatever is typed is a query: there are no syntax errors."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from topicspider.analysis.text.particles import typed_words
from topicspider.analysis.text.stemming import DEFAULT, stemming_language
from topicspider.analysis.text.terms import is_unspaced, readings
from topicspider.analysis.urls import host_of, normalise
from topicspider.errors import UserError
from topicspider.wording.messages import Message

MAX_CHARACTERS = 20_000
MAX_PHRASES = 200
_SHORTEST_PREFIX = 2
_PIECE = re.compile(r'(-?)(?:"([^"]*)"?|([^\s"，、；。？！]+))')
_QUOTED_FILTER = re.compile(r'(?i)(?<![^\s，、；。？！])(-?(?:site|lang|language|since|until):)"([^\s"]+)"')
_PUNCTUATION = str.maketrans(dict.fromkeys("“”„«»「」『』＂", '"') | {"－": "-"})
_DAY = re.compile(r"(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?))?)?[年月日]?")
_FILTERS = {"site": "site", "lang": "language", "language": "language", "since": "since", "until": "until"}

# Words that say nothing of a subject. The usual stop lists also hold words such as "fire" and "system".
_FILLERS = re.compile(
    "a|about|an|and|are|as|at|be|by|can|do|does|for|from|how|i|in|is|it|of|on|or|that|the|this|to|was|were|what|when"
    "|where|which|who|why|with|[的了是在和与及或吗呢我中有把]|如何|怎么|怎样|怎么样|什么|为什么|哪些|关于|一个"
)


@dataclass(frozen=True)
class Phrase:
    """Terms that must stand side by side. A single word is a phrase of one."""

    terms: tuple[str, ...]
    is_prefix: bool = False  # of its last term
    not_in: tuple[str, ...] = ()  # stemming languages in which these terms are other words: "new" is no "news"

    def holds_in(self, language: str | None) -> bool:
        return stemming_language(language) not in self.not_in

    @property
    def needle(self) -> str:
        """The phrase as it stands in indexed text that has a space at each end."""
        return f" {' '.join(self.terms)}{'' if self.is_prefix else ' '}"


@dataclass
class Query:
    wanted: list[list[Phrase]] = field(default_factory=list)  # a page must have one phrase of each list
    unwanted: list[Phrase] = field(default_factory=list)
    site: str | None = None
    language: str | None = None
    since: str | None = None  # days as YYYY-MM-DD, both included
    until: str | None = None
    exact: list[list[Phrase]] = field(default_factory=list)  # those of `wanted` that were quoted, or typed with OR or *
    text: str = field(default="", compare=False)  # what was typed, without exclusions and filters
    # Sites and languages that stand in the text, under those two names. A page must have one of the wanted of each.
    wanted_facts: dict[str, list[str]] = field(default_factory=dict)
    unwanted_facts: dict[str, list[str]] = field(default_factory=dict)

    @property
    def phrases(self) -> list[Phrase]:
        return list(dict.fromkeys(phrase for choice in self.wanted for phrase in choice))

    @property
    def is_empty(self) -> bool:
        return self == Query()

    def restrict(self, name: str, value: str) -> None:
        """Sets the filter `site`, `language`, `since` or `until`, or raises UserError."""
        value = value.strip()
        if name == "site":
            self.site = _site(value)
        elif name == "language":
            self.language = language_code(value)
        elif name == "since":
            self.since = max(_day(value, is_last=False), self.since or "")
        else:
            self.until = min(_day(value, is_last=True), self.until or "9999-12-31")

    def fact_rules(self) -> list[tuple[str, list[str], bool]]:
        """Each is "site" or "language", its values, and whether a page must have one of them or none."""
        given = {"site": self.site, "language": self.language}
        rules = [(name, [value], True) for name, value in given.items() if value]
        rules += [(name, values, True) for name, values in self.wanted_facts.items()]
        return rules + [(name, values, False) for name, values in self.unwanted_facts.items()]


def parse(typed: str, languages: Sequence[str | None] = ()) -> Query:
    """A word becomes a choice of phrases where the pages' `languages` stem it differently."""
    query = Query()
    fillers: list[list[Phrase]] = []
    choices = _choices(typed, query, languages)
    query.text = " ".join(text for choice in choices for text, _ in choice)
    for choice in choices:
        (text, is_quoted), *others = choice
        if others or is_quoted or text.endswith("*"):
            query.wanted.append([phrase for text, _ in choice for phrase in _phrase(text, languages)])
            query.exact += filter(None, query.wanted[-1:])
        else:
            for word in typed_words(text):
                (fillers if _is_filler(word) else query.wanted).append(_phrase(word, languages))
    query.wanted = (list(filter(None, query.wanted)) or list(filter(None, fillers)))[:MAX_PHRASES]
    query.exact = [choice for choice in query.exact if choice in query.wanted]
    return query


def _choices(typed: str, query: Query, languages: Sequence[str | None]) -> list[list[tuple[str, bool]]]:
    """The wanted (text, is quoted) pieces, grouped where OR joins them. Exclusions and filters go into `query`."""
    typed = typed[:MAX_CHARACTERS].encode(errors="replace").decode().replace("\0", " ")
    pieces = _PIECE.findall(_QUOTED_FILTER.sub(r"\1\2", typed.translate(_PUNCTUATION)))[:MAX_PHRASES]
    choices: list[list[tuple[str, bool]]] = []
    operator = ""
    for place, (minus, quoted, bare) in enumerate(pieces):
        if bare in ("OR", "NOT") and not minus and 0 < place < len(pieces) - 1:
            operator = bare
            continue
        if operator == "NOT" or (minus and not bare.startswith("-")):  # --force is an option's name, not an exclusion
            if not _is_filter(bare, query, is_wanted=False):
                query.unwanted += _phrase(quoted or bare, languages)
        elif not _is_filter(bare, query):
            if operator != "OR" or not choices:
                choices.append([])
            choices[-1].append((quoted or bare, not bare))
        operator = ""
    return choices


def language_code(language: str) -> str:
    return re.split("[-_]", language.lower())[0]


def _is_filler(word: str) -> bool:
    is_abbreviation = len(word) > 1 and word.isupper() and word != "AND"  # WHO, IT
    return bool(_FILLERS.fullmatch(word.lower().rstrip("?,."))) and not is_abbreviation


def _is_filter(piece: str, query: Query, is_wanted: bool = True) -> bool:
    name, _, value = piece.partition(":")
    if not value or name.lower() not in _FILTERS:
        return False
    name, value = _FILTERS[name.lower()], value.rstrip(",;?")
    try:
        if name in ("site", "language"):
            fact = _site(value) if name == "site" else language_code(value)
            (query.wanted_facts if is_wanted else query.unwanted_facts).setdefault(name, []).append(fact)
        elif is_wanted:
            query.restrict(name, value)
        else:
            return False
    except UserError:
        return False
    return True


def _phrase(text: str, languages: Sequence[str | None]) -> list[Phrase]:
    """Each reading of the text; none if it has no word."""
    everywhere = {DEFAULT, *map(stemming_language, languages)}
    return [
        Phrase(*_ending(terms[:MAX_PHRASES], text.endswith("*")), not_in=tuple(sorted(everywhere - holds_in)))
        for terms, holds_in in readings(text, languages).items()
    ]


def _ending(terms: tuple[str, ...], has_star: bool) -> tuple[tuple[str, ...], bool]:
    """The terms to look for, and whether the last is a prefix."""
    if not is_unspaced(terms[-1]):
        return terms, has_star and len(terms[-1]) >= _SHORTEST_PREFIX
    # The page's run of characters may go on where the query's ends.
    if len(terms) > 1 and is_unspaced(terms[-2]) and terms[-2][1:] == terms[-1]:
        return terms[:-1], False
    return terms, True


def _site(value: str) -> str:
    try:
        host = host_of(normalise(value if "://" in value else f"http://{value.lstrip('*.')}"))
    except ValueError:
        host = ""
    if not host:
        raise UserError(Message("{value!r} is not a site's name, such as example.org", value=value))
    return host.removeprefix("www.")


def _day(value: str, is_last: bool) -> str:
    """A year or a month stands for its first day, or for its last."""
    try:
        year, month, day = _DAY.fullmatch(value).groups()  # type: ignore[union-attr]
        first = date(int(year), int(month or 1), int(day or 1))
    except (AttributeError, ValueError):
        raise UserError(Message("{value!r} is not a date: write 2024, 2024-05 or 2024-05-17", value=value)) from None
    return f"{year}-{int(month or 12):02}-{int(day or 31):02}" if is_last else first.isoformat()
