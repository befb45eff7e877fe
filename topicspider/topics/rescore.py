"""Applies a new topic, a new threshold, new examples or a reviewer's marks to a crawl's pages, and takes that back."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from topicspider.analysis.body.main_text import chosen_body, find_body
from topicspider.analysis.html.document import Document, Unreadable
from topicspider.analysis.relevance.border import Border
from topicspider.analysis.relevance.keywords import Keyword, identity
from topicspider.analysis.relevance.likeness import MOST_LIFT, Classifier
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD, Relevance, Scorer, objection
from topicspider.errors import UserError
from topicspider.store import Store, without_crawlers
from topicspider.topics.learning import (
    NewExamples,
    Sources,
    learn,
    learn_from_marks,
    load_border,
    load_classifier,
    read_new_examples,
    save_border,
    save_learned,
    save_learned_words,
)
from topicspider.topics.near_misses import with_near_misses
from topicspider.topics.topic import Topic
from topicspider.wording.messages import Message

_NOTHING = Relevance(0.0, [], {"keywords": {}})


@dataclass(frozen=True)
class Rescored:
    judged: int  # stored pages
    kept_before: int
    kept: int
    queued: int  # dropped pages that the next run fetches again
    has_classifier: bool  # or has learned from marks
    gained: int
    lost: int


@dataclass(frozen=True)
class ChangedVerdicts:
    """The ids of the pages that a rescore kept anew and of those that it dropped, best first."""

    gained: list[int]
    lost: list[int]


def rescore(
    store: Store,
    keywords: Sequence[Keyword] | None = None,
    threshold: float | None = None,
    examples: Sources = None,
    counterexamples: Sources = None,
    part_weights: Mapping[str, float] | None = None,
    settings: Mapping[str, Any] | None = None,
    about: str | None = None,
) -> Rescored:
    """What is not given stays as it is; examples and marks are learned from anew. All of it happens, or nothing."""
    with without_crawlers(store):
        old = Topic.load(store)
        if old:
            keywords, about = old.keywords if keywords is None else keywords, old.about if about is None else about
        if old is None or not (keywords or about):
            raise UserError(Message("{crawl} has no topic to judge its pages by", crawl=store.name))
        if threshold is None:
            threshold = old.threshold if old.is_given else DEFAULT_THRESHOLD
        topic = Topic(list(keywords or ()), threshold, dict(part_weights or old.part_weights), about or "")
        last_run = store.runs.latest(1)
        new_examples = read_new_examples(store, examples, counterexamples, settings)
        classifier = learn(store, topic.terms, new_examples)
        relevances, words = _scores(store, topic, classifier, settings)
        border = learn_from_marks(store, relevances, topic.threshold)
        return _apply(store, _Judge(topic, classifier, border), new_examples, relevances, words, last_run)


def undo_rescore(store: Store, settings: Mapping[str, Any] | None = None) -> Rescored:
    """Judges all pages as they were judged before the last rescore. Marks stay. An undo can be undone in turn."""
    with without_crawlers(store):
        last_run, earlier = store.runs.latest(1), store.state.get("before_rescore")
        if not earlier:
            raise UserError(Message("there is nothing to undo"))
        judge = _Judge.from_data(earlier["judge"])
        relevances, words = _scores(store, judge.topic, judge.classifier, settings)
        return _apply(store, judge, dict(earlier["examples"]), relevances, words, last_run)


def last_changes(store: Store) -> ChangedVerdicts | None:
    stored = store.state.get("changed_verdicts")
    return ChangedVerdicts(**stored) if stored else None


@dataclass(frozen=True)
class _Judge:
    """All that decides a page's verdict."""

    topic: Topic
    classifier: Classifier | None
    border: Border | None

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "_Judge":
        classifier, border = data["classifier"], data["border"]
        return cls(Topic.from_data(data["topic"]), classifier and Classifier(**classifier), border and Border(**border))


def _scores(
    store: Store, topic: Topic, classifier: Classifier | None, settings: Mapping[str, Any] | None
) -> tuple[dict[int, Relevance], list[Keyword]]:
    """Of each stored page; and the words that were learned, for a topic with `about`."""
    stored = store.rescoring.stored()
    relevances = dict.fromkeys((url_id for url_id, _ in stored), _NOTHING)
    if topic.keywords:
        scorer = Scorer(topic.keywords, topic.part_weights, None if topic.about else classifier)
        relevances = {url_id: _score(store, scorer, url_id, url) for url_id, url in stored}
    if not topic.about:
        return relevances if classifier else with_near_misses(store, topic, relevances), []
    from topicspider.topics.judging import judging_for

    judging = judging_for(store, topic, str((settings or {}).get("TOPIC_MODEL", "auto") or ""))
    relevances = judging.judge_stored(store, relevances)
    if classifier:
        relevances = {one: relevances[one].shifted_by(classifier, store.pages.text(one) or "") for one in relevances}
    return relevances, judging.learned_words


def _apply(
    store: Store,
    judge: _Judge,
    examples: NewExamples,
    relevances: Mapping[int, Relevance],
    words: Sequence[Keyword],
    last_run: object,
) -> Rescored:
    if judge.border:
        text = store.pages.text
        relevances = {url_id: one.moved_by(judge.border, text(url_id) or "") for url_id, one in relevances.items()}
    with store.db.transaction():
        if store.runs.latest(1) != last_run:
            raise UserError(Message("a crawl of {crawl} began meanwhile, so nothing was changed", crawl=store.name))
        old_topic = Topic.load(store)
        assert old_topic
        old, before = _Judge(old_topic, load_classifier(store), load_border(store)), set(store.browsing.kept_ids())
        replaced = [(kind, store.examples.given(kind)) for kind in examples]
        store.state.put("before_rescore", {"judge": asdict(old), "examples": replaced})
        judge.topic.save(store)
        save_learned(store, judge.classifier, examples)
        save_border(store, judge.border)
        save_learned_words(store, words)
        store.rescoring.apply(relevances, judge.topic.threshold)
        queued = _review_dropped(store, _Change(old, judge))
        after = set(store.browsing.kept_ids())
        best_first = sorted(relevances, key=lambda url_id: -relevances[url_id].score)
        gained, lost = ([one for one in best_first if one in changed] for changed in (after - before, before - after))
        store.state.put("changed_verdicts", asdict(ChangedVerdicts(gained, lost)))
        has_learned = bool(judge.classifier or judge.border)
        return Rescored(len(relevances), len(before), len(after), queued, has_learned, len(gained), len(lost))


class _Change:
    """Says what a change of topic means for a page of which only the score and the keywords found remain."""

    def __init__(self, old_judge: _Judge, new_judge: _Judge) -> None:
        old, new = old_judge.topic, new_judge.topic
        old_model, new_model = ((judge.classifier, judge.border) for judge in (old_judge, new_judge))
        self.threshold = new.threshold
        self._same_keywords = set(new.differences(old)) <= {"another threshold"}
        self._same_model, self._has_model = old_model == new_model, any(new_model)
        self._wanted = {identity(keyword) for keyword in new.keywords if keyword.weight > 0}
        looked_for = {identity(keyword) for keyword in old.keywords if keyword.weight > 0}
        self._looks_further = not self._wanted <= looked_for or new.part_weights != old.part_weights
        self._looks_further |= bool(old.about or new.about)

    def relevance(self, page: dict[str, Any]) -> Relevance | None:
        """None if the page must be read again to be judged."""
        if page["score"] is None:
            return None
        known = Relevance(page["score"], page["matched"] or [], page["detail"] or {})
        if self._same_keywords and not self._same_model:
            # Fetching every dropped page after each few labels would be rude: only the near misses are.
            detail = {name: value for name, value in known.detail.items() if name not in ("examples", "marks")}
            first_move = known.detail.get("examples") or known.detail.get("marks", {})
            known = Relevance(first_move.get("before", known.score), known.matched, detail)
            if self._has_model and known.score * MOST_LIFT >= self.threshold:
                return None
        elif not self._same_keywords:
            has_wanted = any(identity(Keyword(text)) in self._wanted for text in known.matched)
            if self._looks_further or has_wanted or not self._same_model:
                return None
            known = _NOTHING
        return known if known.score < self.threshold else None


def _review_dropped(store: Store, change: _Change) -> int:
    verdicts, queued = store.rescoring, 0
    for batch in verdicts.dropped():
        unknown = []
        for page in batch:
            if known := change.relevance(page):
                columns = {"score": known.score, "matched": known.matched, "detail": known.detail}
                store.pages.amend(page["url_id"], reason=objection(known, change.threshold), **columns)
            else:
                unknown.append(page["url_id"])
        verdicts.fetch_again(unknown)
        queued += len(unknown)
    return queued


def _score(store: Store, scorer: Scorer, url_id: int, url: str) -> Relevance:
    content, text = store.pages.content(url_id), store.articles.own_text(url_id) or store.pages.text(url_id) or ""
    language = (store.pages.record(url_id) or {}).get("language")
    if not content:  # a spider made the page up
        return scorer.score_parts({"body": text}, language)
    try:
        document = Document(content.html, url, content.encoding)
    except Unreadable as error:
        raise UserError(Message("cannot read the stored copy of {url}: {cause}", url=url, cause=error)) from None
    body = find_body(document)
    if "body" in store.pages.own_fields(url_id) and text != body.text:
        body = chosen_body(document, body, text)
    return scorer.score(document, body, language)
