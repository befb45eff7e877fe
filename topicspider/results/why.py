"""Explains how a URL was found, which keywords scored where, and why it was kept, dropped or not yet fetched."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from topicspider.analysis.about.passages import fitting_passage
from topicspider.analysis.urls import is_link_target
from topicspider.analysis.urls.seeds import read_seeds
from topicspider.errors import UserError
from topicspider.items import KEPT
from topicspider.store import Store
from topicspider.store.frontier.urls import DONE, HELD, LEASED, UNFOLLOWED, UrlRow
from topicspider.store.queries.trails import TrailStep
from topicspider.topics.learning import load_learned_words
from topicspider.topics.topic import Topic
from topicspider.wording.messages import N_, Message


class Finding(NamedTuple):
    keyword: str
    points: float
    places: str  # such as "title, body ×3"


@dataclass(frozen=True)
class Explanation:
    url: str
    verdict: str  # a page's verdict, or "not fetched"
    reasons: list[Message]  # sentences, of which one may lack its capital
    trail: list[TrailStep]  # from a seed to the URL, both included
    linked_from: dict[str, int]  # pages that link to it, by verdict
    findings: list[Finding]  # best first
    passage: str = ""  # the one that fits a topic in the user's own words best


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
        passage=best_passage(store, record) if record else "",
    )


def best_passage(store: Store, record: dict[str, Any]) -> str:
    """Of a page that was judged by `about`: where it has most of the topic's words and the learned ones."""
    topic = Topic.load(store)
    if not topic or "about" not in (record["detail"] or {}):
        return ""
    words = topic.terms + load_learned_words(store)
    return fitting_passage(store.pages.text(record["id"]) or "", words, record["language"])


def _find(store: Store, typed: str) -> UrlRow:
    if row := store.frontier.find(typed):
        return row
    url = read_seeds(typed)[0]
    schemes = [url, url.replace("https://", "http://", 1), url.replace("http://", "https://", 1)]
    for guess in (address for one in schemes for address in (one, one.rstrip("/"), one + "/")):
        if row := store.frontier.find(guess):
            return row
    if not is_link_target(url):
        raise UserError(
            Message(
                "{crawl} does not know {url}: links that end like an image, a style sheet or a font are not followed."
                " If it is a page, give it as a seed",
                crawl=store.name,
                url=url,
            )
        )
    raise UserError(
        Message(
            "{crawl} does not know {url}: it is no seed, and no page fetched so far links to it",
            crawl=store.name,
            url=url,
        )
    )


def _judgement(store: Store, record: dict[str, Any]) -> list[Message]:
    topic, detail, score = Topic.load(store), record["detail"] or {}, record["score"]
    reasons = []
    if record["verdict"] == KEPT and record["label"] == KEPT:
        reasons.append(Message("It was marked relevant in review."))
    if record["verdict"] == KEPT and topic and score is not None and score >= topic.threshold:
        reasons.append(
            Message("Its score of {score:g} reaches the threshold of {least:g}.", score=score, least=topic.threshold)
        )
    if reason := record["reason"]:
        reasons.append(Message("{reason}.", reason=reason))
    if record["same_as"]:
        reasons.append(Message("It stands for {url}", url=record["same_as"]))
    moves = {
        "examples": N_("The examples moved its score from {before:g} to {score:g}{terms}."),
        "resemblance": N_("Its likeness to the best pages raised its score from {before:g} to {score:g}{terms}."),
        "marks": N_("The marks in review moved its score from {before:g} to {score:g}{terms}."),
    }
    for name, moved in moves.items():
        after = detail["marks"]["before"] if name != "marks" and "marks" in detail else score
        if (move := detail.get(name)) and after is not None and round(after, 2) != round(move["before"], 2):
            terms = move["terms"] and Message(", mostly by these words: {words}", words=", ".join(move["terms"]))
            reasons.append(Message(moved, before=move["before"], score=after, terms=terms or ""))
    if topic and (about := detail.get("about")):
        if about["by_meaning"]:
            reasons.append(Message("It was compared with “{about}” by meaning and by words.", about=topic.about))
        else:
            reasons.append(Message("It was compared with “{about}” by words alone, with no model.", about=topic.about))
        if about["words"]:
            reasons.append(Message("It has these of the learned words: {words}.", words=", ".join(about["words"])))
    elif score is not None and topic and topic.keywords and not detail.get("keywords"):
        reasons.append(Message("It has none of the keywords."))
    return reasons


def _wait(store: Store, row: UrlRow, again: bool) -> Message:
    if row.state == LEASED:
        return Message("It is being fetched, or was when the crawl stopped.")
    if row.state == UNFOLLOWED:
        return Message('Only pages that say "nofollow" link to it.')
    if row.state == HELD:
        limit = store.state.get("rules", {}).get("depth")
        if limit is not None and row.depth > limit:
            return Message("It lies {n} links from a seed, and the crawl has depth={limit}.", n=row.depth, limit=limit)
        return Message("It is outside the seeds' sites; scope=web would follow it.")
    trails = store.trails
    waits = Message("It waits to be fetched again") if again else Message("It waits in the queue")
    if trouble := trails.host_trouble(row.host_id):
        return Message("{waits}; its host is left alone until the next run: {cause}.", waits=waits, cause=trouble)
    place = trails.queued_ahead(row.id, row.priority) + 1
    template = N_("{waits}, at place {place:,} of {total:,} with priority {priority:.2f}.")
    return Message(template, waits=waits, place=place, total=store.frontier.queued_count(), priority=row.priority)


def _places(counts: dict[str, int]) -> str:
    names = {"elsewhere": "outside the main text"}
    return ", ".join(names.get(part, part) + (f" ×{count}" if count > 1 else "") for part, count in counts.items())
