"""Says how a run ended: the best pages, the counts by verdict, and what to run next."""

import logging
import sys
import time
from collections.abc import Iterator

from scrapy import signals
from scrapy.exceptions import NotConfigured

from topicspider.analysis.embeddings.models import choose_model
from topicspider.engine.committer import page_done
from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.errors import StoreError
from topicspider.extensions.outlook import REMAINING
from topicspider.items import FAILED, IRRELEVANT, KEPT, REDIRECT, VERDICTS, PageItem
from topicspider.results.changes import counts_of, find_changes, tally
from topicspider.topics.learning import load_learned_words
from topicspider.topics.unmatched import unmatched_phrases
from topicspider.wording.messages import Message
from topicspider.wording.reasons import Reason, as_reason
from topicspider.wording.terminal import command, plain, unindexed_remark

logger = logging.getLogger("topicspider")

_SHOWN = 5
_WALL_CODES = ("wall", "browser_check", "maintenance", "consent_page")


class Summary(Component):
    is_in_trials = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        if run.plan.task_starts and not run.plan.follows_links:  # the tasks give their own report
            raise NotConfigured
        self._began = time.monotonic()
        self._any_was_read = self._met_wall = False
        self._seed_failures: dict[str, Reason] = {}  # a stored page's record does not say why its revisit failed
        self.crawler.signals.connect(self._note, page_done)
        self.crawler.signals.connect(self._close, signals.spider_closed)

    def _note(self, item: PageItem) -> None:
        self._any_was_read |= item.visit.was_sent and item.verdict not in (FAILED, REDIRECT)
        if not self._any_was_read and item.verdict == FAILED and item.reason and (lease := item.visit.lease):
            reason = as_reason(item.reason)
            self._met_wall |= reason.code in _WALL_CODES
            if lease.is_seed:
                self._seed_failures[item.url] = reason

    def _close(self, reason: str) -> None:
        if not self.run.id:
            return
        try:
            if reason == "finished" and not self._any_was_read:
                self._fail_if_no_seed_was_read()
            text = "\n".join(self._lines(reason))
        except StoreError as error:
            self.run.note_failure(error)
            return
        if self.settings["LOG_FILE"]:
            logger.info(text)
        if self.settings.getbool("LOG_ENABLED"):
            print(text, file=sys.stderr)

    def _fail_if_no_seed_was_read(self) -> None:
        """A crawl that has pages, and now meets a wall, is only incomplete."""
        store = self.run.store
        troubles = store.runs.seed_troubles()
        if not troubles or (self._met_wall and {KEPT, IRRELEVANT} & store.pages.counts().keys()):
            return
        url = next(iter(troubles))
        trouble: Message = (
            self._seed_failures.get(url, troubles[url]) if troubles[url].code == "no_answer" else troubles[url]
        )
        if len(troubles) > 1:
            trouble = Message("{cause} (and {count} more)", cause=trouble, count=len(troubles) - 1)
        self.run.counts["unread_seeds"] = len(troubles)
        self.run.note_failure(Message("no seed could be read: {url}: {cause}", url=url, cause=trouble))

    def _lines(self, reason: str) -> Iterator[str]:
        store = self.run.store
        counts = store.pages.counts()
        if self.run.plan.topic.is_given and (best := store.pages.best(_SHOWN)):
            yield "\nBest pages"
            for page in best:
                yield f"  {page['score'] or 0:6.1f}  {plain(page['title'] or '(no title)', 70)}"
                yield f"          {page['url']}"
        if counts:
            yield "\n" + ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in VERDICTS if counts.get(verdict))
        changes = find_changes(store) if len(store.runs.latest(2)) > 1 else None  # of a first run, all is new
        yield from self._remarks(counts)
        if changes is not None:
            self.run.counts |= {f"pages_{kind}": count for kind, count in counts_of(changes).items()}
            yield f"In this run: {tally(changes)}"
        if self.run.failure:
            return
        if learned := load_learned_words(store):
            yield f"Words typical of the topic: {plain(', '.join(word.text for word in learned[:10]), 100)}"
        if (remaining := self.crawler.stats.get_value(REMAINING)) is not None and store.frontier.queued_count(1):
            yield f"By estimate, {remaining:,} of the queued links lead to pages on the topic."
        if counts.get(KEPT):
            if (waiting := store.passages.waiting_count()) and choose_model(str(self.settings["TOPIC_MODEL"] or "")):
                yield f"\n{unindexed_remark(waiting, store.name)}"
            yield "\nNext"
            if changes:
                yield f"  {command('changes', store.name)}"
            yield f"  {command('search', store.name, 'some words')}"
            yield f"  {command('export', store.name, '-O', 'pages.jsonl')}"
            yield f"  {command('serve', store.name)}"
        if self.run.plan.is_sample:
            yield "\nThat was the sample site. For a real one:"
            yield f'  {command("crawl", "topic")} -a seeds=https://example.org/ -a about="your topic"'
        yield f"\n{self._last_line(reason, counts.get(KEPT, 0))}"

    def _remarks(self, counts: dict[str, int]) -> Iterator[str]:
        for verdict, reason, count in self.run.store.pages.commonest_troubles(3):
            yield f"  {count:,} {verdict}: {plain(reason or '', 100)}"
        parked = self.run.store.hosts.parked()
        for origin, why in list(parked.items())[:_SHOWN]:
            yield f"Left for the next run: {origin} ({plain(why)})"
        if len(parked) > _SHOWN:
            yield f"Left for the next run: {len(parked) - _SHOWN:,} more hosts"
        shells = self.crawler.stats.get_value("topic/needs_scripts")
        if shells and self.run.plan.render == "never":
            yield f"{shells:,} of the pages seemed to need their scripts: -a render=auto runs them in a browser."
        if counts.get(IRRELEVANT) or counts.get(KEPT):
            yield from self._phrases_on_no_page()
        if counts.get(IRRELEVANT) and not counts.get(KEPT):
            yield from self._why_none_was_kept()

    def _phrases_on_no_page(self) -> Iterator[str]:
        phrases = unmatched_phrases(self.run.store, self.run.plan.topic.keywords)
        for phrase in phrases[:_SHOWN]:
            yield f'No page has the phrase "{plain(phrase, 80)}".'
        if phrases:
            yield 'A keyword must match word for word. To describe a subject in your own words, use -a about="...".'

    def _why_none_was_kept(self) -> Iterator[str]:
        if about := self.run.plan.topic.about:
            again = command("rescore", self.run.store.name, "--about", "other words")
            yield f"No page so far is about {plain(about, 80)!r}. To judge them by other words: {again}"
            return
        keywords = self.run.plan.topic.keywords
        if keywords and not self.run.plan.given.keywords:  # so they may not be what was meant
            yield f"The keywords were: {plain(', '.join(one.text for one in keywords), 80)}"
        yield (
            "No page reached the threshold so far. For more keywords or a lower threshold, give another -a out="
            f" or use `{command('rescore', self.run.store.name)}`."
        )

    def _last_line(self, reason: str, kept: int) -> str:
        store = self.run.store
        fetched, queued = self.crawler.stats.get_value("topic/fetched", 0), store.frontier.queued_count()
        owed = store.walls.owed_count()
        line = (
            f"{'Stopped' if reason != 'finished' else 'Incomplete' if owed else 'Finished'}: {fetched:,} fetched in"
            f" {time.monotonic() - self._began:.0f} s; {kept:,} kept in {store.name}."
        )
        if owed:
            line += f" {owed:,} could not be had now and {'is' if owed == 1 else 'are'} owed to the next run."
        return f"{line} {queued:,} still queued: the same command continues." if queued else line
