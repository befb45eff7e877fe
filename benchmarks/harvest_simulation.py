"""A crawl without network or database: the real scorer and ranker, with up to eight requests in flight."""

import heapq
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from topicspider.analysis.embeddings import models
from topicspider.analysis.embeddings.encoders import Encoder
from topicspider.analysis.html.document import Document
from topicspider.analysis.priority import pace
from topicspider.analysis.priority.outlook import BETWEEN_CHECKS, Outlook
from topicspider.analysis.priority.ranker import Ranker, ScoredPage
from topicspider.analysis.reading import Reading
from topicspider.analysis.relevance.keywords import read_keywords
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD, Scorer
from topicspider.analysis.text.words import has_chinese
from topicspider.topics.judging import Judging
from topicspider.topics.topic import Topic

IN_FLIGHT = 8


@dataclass(frozen=True)
class Trial:
    name: str
    html_of: Callable[[str], str]
    keywords: str
    start: str
    wanted: frozenset[str]
    budget: int
    about: str = ""  # takes the place of the keywords

    def found(self, order: list[str]) -> float:
        """The share of the wanted pages that were fetched within the budget."""
        return len(self.wanted.intersection(order[: self.budget])) / len(self.wanted)


def breadth_first(trial: Trial, pages: int) -> list[str]:
    order = {trial.start: None}
    waiting = deque(order)
    while waiting and len(order) < pages:
        url = waiting.popleft()
        new = dict.fromkeys(link.url for link in Document(trial.html_of(url), url).links if link.url not in order)
        order |= new
        waiting += new
    return list(order)[:pages]


def focused(trial: Trial, pages: int, model: str = "auto", outlook: Outlook | None = None) -> list[str]:
    """The URLs in the order of their requests. With an `outlook` the crawl ends as under max_pages=auto."""
    topic = Topic([] if trial.about else read_keywords(trial.keywords), DEFAULT_THRESHOLD, {}, trial.about)
    ranker = Ranker(topic.terms, topic.threshold)
    if encoder := _encoder(model, tuple(keyword.text for keyword in topic.terms)):
        ranker.use(encoder, "zh" if has_chinese(trial.keywords) else "en", topic.about)
    judge = Judging(topic, encoder) if topic.about else Scorer(topic.keywords)
    queue: dict[str, tuple[float, bytes]] = {}
    requested: dict[str, bytes | None] = {trial.start: None}
    in_flight = deque(requested)

    def head(rows: int) -> list[str]:
        return heapq.nlargest(rows, queue, key=lambda url: queue[url][0])

    def rank_again(urls: list[str]) -> tuple[list[float], list[float]]:
        old = [queue[url][0] for url in urls]
        queue.update(zip(urls, ranker.rank_again([queue[url][1] for url in urls]), strict=True))
        return old, [queue[url][0] for url in urls]

    done, chances = 0, {trial.start: 2.0}
    while in_flight and len(requested) < pages:
        page = fetch(trial, judge, done, in_flight[0], requested[in_flight.popleft()])
        done += 1
        if isinstance(judge, Judging):
            ranker.look_for(judge.learned_words)
        ranker.allow(done)
        links = {url: cue.link for url, cue in page.cues.items() if url not in requested}
        evidence = [queue[url][1] if url in queue else None for url in links]
        ranker.prepare(page)
        ranked = ranker.rank(page, list(links.values()), evidence)
        queue.update(zip(links, ranked, strict=True))
        if sample := ranker.sample_from(page):
            ranker.learn([sample])
        urls = list(links)
        rank_again([urls[position] for position in ranker.worth_reading(ranked)])
        if done % pace.PAGES_BETWEEN_REFRESHES == 0:
            ranker.train()
            pace.refresh_head(lambda rows: rank_again(head(rows)))
        if outlook:
            outlook.note(chances[page.url], page.score >= DEFAULT_THRESHOLD)
            if done % BETWEEN_CHECKS == 0 and outlook.is_poor(max(queue.values(), default=(0.0,))[0]):
                break
        for url in head(min(IN_FLIGHT, pace.places_after(done)) - len(in_flight)):
            chances[url], requested[url] = queue.pop(url)
            in_flight.append(url)
    return list(requested)[:pages]


def fetch(trial: Trial, judge: Scorer | Judging, number: int, url: str, evidence: bytes | None) -> ScoredPage:
    reading = Reading(trial.html_of(url).encode(), "utf-8", url)
    page = reading.content
    if isinstance(judge, Scorer):
        return ScoredPage(url, evidence, judge.score(reading.document, page.body, page.language).score, reading.cues)
    profile = judge.profile_of(page.title, page.body.text, page.language)
    return ScoredPage(url, evidence, judge.judge_new(number, profile).score, reading.cues, profile)


def _encoder(setting: str, keywords: tuple[str, ...]) -> Encoder | None:
    model = models.choose_model(setting, keywords)
    return None if model is None else models.load_model(model, keywords)
