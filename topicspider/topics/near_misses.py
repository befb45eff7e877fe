"""Gives the pages that keywords nearly kept a second look, once the clear pages show what the topic is like."""

import logging
from collections.abc import Iterator, Mapping
from functools import partial

from topicspider.analysis.relevance.resemblance import (
    CLEAR_FROM,
    READ,
    UNRELATED_BELOW,
    Page,
    learn_resemblance,
    may_be_raised,
)
from topicspider.analysis.relevance.scoring import Relevance
from topicspider.items import IRRELEVANT, KEPT
from topicspider.store import Store
from topicspider.topics.topic import Topic

logger = logging.getLogger("topicspider")

_MANY = 5000  # pages, which take some seconds
_STILL_THERE = 0.8  # of the keywords' score


def regain_near_misses(store: Store, topic: Topic) -> Iterator[list[int]]:
    """Looks at those that no earlier run has. For each batch, it yields the ids of the pages that are now kept."""
    since, now, verdicts = store.state.get("near_misses_seen_at", 0), store.db.now(), store.rescoring
    near_misses = verdicts.near_misses(UNRELATED_BELOW, since) if topic.threshold < CLEAR_FROM else []
    if not near_misses:
        return
    clear, unrelated = verdicts.scoring(KEPT, least=CLEAR_FROM), verdicts.scoring(IRRELEVANT, below=UNRELATED_BELOW)
    if not (resemblance := learn_resemblance(topic.keywords, clear, unrelated, partial(_page, store))):
        return
    if len(near_misses) > _MANY:
        logger.info("Comparing %d pages that have few keywords with the best pages.", len(near_misses))
    for batch in verdicts.with_texts(near_misses, READ):
        raised = {url_id: resemblance.raised(relevance, Page(*page)) for url_id, relevance, *page in batch}
        with store.db.transaction():
            regained = verdicts.regain({key: one for key, one in raised.items() if one.score >= topic.threshold}, now)
        yield regained
    store.state.put("near_misses_seen_at", now)


def with_near_misses(store: Store, topic: Topic, relevances: Mapping[int, Relevance]) -> dict[int, Relevance]:
    """The same for scores that are not stored yet."""
    scores, result = {url_id: relevances[url_id].score for url_id in sorted(relevances)}, dict(relevances)
    near_misses = [one for one in scores if scores[one] < topic.threshold and may_be_raised(relevances[one])]
    if not near_misses or topic.threshold >= CLEAR_FROM:
        return result
    clear = [url_id for url_id in scores if scores[url_id] >= CLEAR_FROM]
    unrelated = [url_id for url_id in scores if scores[url_id] < UNRELATED_BELOW]
    if resemblance := learn_resemblance(topic.keywords, clear, unrelated, partial(_page, store)):
        for url_id in near_misses:
            if (raised := resemblance.raised(relevances[url_id], _page(store, url_id))).score >= topic.threshold:
                result[url_id] = raised
    return result


def as_regained_before(store: Store, url_id: int, relevance: Relevance) -> Relevance:
    """A page that was regained stays on a revisit, unless it has lost keywords."""
    earlier = (may_be_raised(relevance) and store.pages.record(url_id)) or {}
    note = (earlier.get("detail") or {}).get("resemblance")
    if not note or relevance.score < _STILL_THERE * note["before"]:
        return relevance
    return Relevance(earlier["score"], relevance.matched, relevance.detail | {"resemblance": note})


def _page(store: Store, url_id: int) -> Page:
    [[(_, _, *page)]] = store.rescoring.with_texts([url_id], READ)
    return Page(*page)
