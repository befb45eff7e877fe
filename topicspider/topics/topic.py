"""What a crawl is about."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from topicspider.analysis.relevance.keywords import Keyword, identity, refuse_only_negative
from topicspider.store import Store
from topicspider.wording.messages import Message


@dataclass(frozen=True)
class Topic:
    """Everything that decides a verdict. The crawl keeps it under the name `topic`."""

    keywords: list[Keyword]
    threshold: float
    part_weights: dict[str, float]
    about: str = ""  # in the user's own words

    def __post_init__(self) -> None:
        if not self.about:
            refuse_only_negative(self.keywords)

    @property
    def is_given(self) -> bool:
        """Without a topic, a crawl keeps every page."""
        return bool(self.keywords or self.about)

    @property
    def label(self) -> str:
        return self.about or ", ".join(map(str, self.keywords[:12]))

    @cached_property
    def terms(self) -> list[Keyword]:
        """The keywords, and the telling words of `about`."""
        if not self.about:
            return self.keywords
        from topicspider.analysis.about.description import terms_of

        known = set(map(identity, self.keywords))
        return self.keywords + [term for term in terms_of(self.about) if identity(term) not in known]

    @classmethod
    def load(cls, store: Store) -> "Topic | None":
        stored = store.state.get("topic")
        return stored and cls.from_data(stored)

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Topic":
        fields: dict[str, Any] = data | {"keywords": [Keyword(**one) for one in data["keywords"]]}
        return cls(**fields)

    def save(self, store: Store) -> None:
        store.state.put("topic", asdict(self))

    def differences(self, other: "Topic") -> list[str]:
        aspects = {
            Message("another about"): self.about.casefold() != other.about.casefold(),
            Message("other keywords"): _essence(self.keywords) != _essence(other.keywords),
            Message("another threshold"): self.threshold != other.threshold,
            Message("other part weights"): self.part_weights != other.part_weights,
        }
        return [aspect for aspect, differs in aspects.items() if differs]


def _essence(keywords: list[Keyword]) -> set[tuple[object, ...]]:
    return {(identity(keyword), keyword.weight, keyword.required, keyword.excluded) for keyword in keywords}
