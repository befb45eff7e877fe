"""Explains how a URL was found, which keywords scored where, and why it was kept, dropped or not yet fetched."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from topicspider.analysis.urls.seeds import read_seeds
from topicspider.engine.plan import Topic
from topicspider.errors import UserError
from topicspider.items import KEPT
from topicspider.store import Store
from topicspider.store.frontier.urls import DONE, HELD, LEASED, UNFOLLOWED, UrlRow
from topicspider.store.queries.trails import Step


class Finding(NamedTuple):
    keyword: str
    points: float
    places: str  # such as "title, body ×3"


@dataclass(frozen=True)
class Explanation:
    url: str
    verdict: str  # a page's verdict, or "not fetched"
    reasons: list[str]  # whole sentences
    trail: list[Step]  # from a seed to the URL, both included
    linked_from: dict[str, int]  # pages that link to it, by verdict
    findings: list[Finding]  # best first


def explain(store: Store, url: str) -> Explanation:
    """`url` may be typed loosely. Raises UserError if the crawl has never seen it."""
    row, trails = _find(store, url), store.trails
    record = store.pages.record(row.id)
    reasons = _judgement(store, record) if record else []
    if row.state != DONE:
        reasons.append(_wait(store, row, again=record is not None))
    explained = ((record or {}).get("detail") or {}).get("keywords", {})
    return Explanation(
        url=row.url,
        verdict=record["verdict"] if record else "not fetched",
        reasons=reasons,
        trail=trails.from_seed(row.id),
        linked_from=trails.linking_verdicts(row.id),
        findings=[Finding(text, found["points"], _places(found["counts"])) for text, found in explained.items()],
    )


def _find(store: Store, typed: str) -> UrlRow:
    if row := store.frontier.find(typed):
        return row
    url = read_seeds(typed)[0]
    schemes = [url, url.replace("https://", "http://", 1), url.replace("http://", "https://", 1)]
    for guess in (address for one in schemes for address in (one, one.rstrip("/"), one + "/")):
        if row := store.frontier.find(guess):
            return row
    raise UserError(f"{store.name} does not know {url}: it is no seed, and no page fetched so far links to it")


def _judgement(store: Store, record: dict[str, Any]) -> list[str]:
    topic, detail, score = Topic.load(store), record["detail"] or {}, record["score"]
    reasons = []
    if record["verdict"] == KEPT and record["label"] == KEPT:
        reasons.append("It was marked relevant in review.")
    if record["verdict"] == KEPT and topic and score is not None and score >= topic.threshold:
        reasons.append(f"Its score of {score:g} reaches the threshold of {topic.threshold:g}.")
    if reason := record["reason"]:
        is_name = reason.startswith("robots.txt")
        reasons.append(f"{reason if is_name else reason[0].upper() + reason[1:]}.")
    if record["same_as"]:
        reasons.append(f"It stands for {record['same_as']}")
    if (examples := detail.get("examples")) and score is not None and round(score, 2) != round(examples["before"], 2):
        terms = f", mostly by these words: {', '.join(examples['terms'])}" if examples["terms"] else ""
        reasons.append(f"The examples moved its score from {examples['before']:g} to {score:g}{terms}.")
    if score is not None and topic and topic.keywords and not detail.get("keywords"):
        reasons.append("It has none of the keywords.")
    return reasons


def _wait(store: Store, row: UrlRow, again: bool) -> str:
    if row.state == LEASED:
        return "It is being fetched, or was when the crawl stopped."
    if row.state == UNFOLLOWED:
        return 'Only pages that say "nofollow" link to it.'
    if row.state == HELD:
        limit = store.state.get("rules", {}).get("depth")
        if limit is not None and row.depth > limit:
            return f"It lies {row.depth} links from a seed, and the crawl has depth={limit}."
        return "It is outside the seeds' sites; scope=web would follow it."
    trails = store.trails
    waits = "It waits to be fetched again" if again else "It waits in the queue"
    if trouble := trails.host_trouble(row.host_id):
        return f"{waits}; its host is left alone until the next run: {trouble}."
    place = trails.queued_ahead(row.id, row.priority) + 1
    return f"{waits}, at place {place:,} of {store.frontier.queued_count():,} with priority {row.priority:.2f}."


def _places(counts: dict[str, int]) -> str:
    names = {"elsewhere": "outside the main text"}
    return ", ".join(names.get(part, part) + (f" ×{count}" if count > 1 else "") for part, count in counts.items())
