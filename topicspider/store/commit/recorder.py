"""The one transaction that stores a fetch: its outcome, its edges, its new URLs and the end of its lease."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from topicspider.analysis.urls import origin_of
from topicspider.analysis.urls.scope import Scope
from topicspider.items import DUPLICATE, FAILED, IRRELEVANT, KEPT, REDIRECT, SKIPPED, Lease, Receipt, RetryableFailure
from topicspider.store import Store
from topicspider.store.commit.outcome import Outcome
from topicspider.store.commit.outlinks import Known, Outlinks
from topicspider.store.commit.redirects import Redirects
from topicspider.store.commit.verdicts import Verdicts
from topicspider.store.commit.waves import waves
from topicspider.store.frontier.hosts import LONGEST_WAIT, is_unanswered
from topicspider.store.frontier.urls import DONE, UrlRow
from topicspider.wording.reasons import Reason

MAX_HOST_FAILURES = 12  # different URLs in a row, after which the host is left for the next run
MAX_FORBIDDEN = 40
_FIRST_PAUSE = 0.5
_SILENT_AFTER = 3  # failures in a row; one slow page says little about its host


class _Linking(NamedTuple):
    known: Known
    pages: list[tuple[int, Outcome]]  # whose links are yet to be saved


class Recorder:
    """Changes nothing in memory, so a call can be repeated, and may be made on any thread that has its own `store`."""

    def __init__(self, store: Store, scope: Scope, max_redirects: int = 20) -> None:
        self._store, self._began = store, store.db.now()
        self._outlinks = Outlinks(store, scope)
        self._redirects = Redirects(store, scope, self._began, max_redirects)
        self._verdicts = Verdicts(store, self._began)

    def record(self, outcomes: Sequence[Outcome]) -> list[Receipt | None]:
        """Stores all or none. An outcome whose lease has lapsed gets no receipt: another worker has its URL.

        If the outcomes are one wave, most such transactions hold no lock over a round trip.
        """
        db = self._store.db
        if db.is_remote:
            self._redirects.reserve_targets(outcomes)
        known = self._outlinks.known_to(outcomes)
        return db.optimistically(lambda: self._record_all(outcomes, _Linking(known, [])))

    def _record_all(self, outcomes: Sequence[Outcome], linking: _Linking) -> list[Receipt | None]:
        store = self._store
        receipts: list[Receipt | None] = []
        store.db.prefer_indexes()
        with store.pages.refreshing_together():
            for wave in waves(outcomes) if store.db.is_remote else [outcomes]:
                if receipts:
                    store.db.end_optimism()
                receipts += self._record_wave(wave, linking)
            self._save_links(linking.pages, linking.known)
        store.db.end_optimism()
        stored = [(outcome, receipt) for outcome, receipt in zip(outcomes, receipts, strict=True) if receipt]
        writes = [partial(write, store, receipt) for outcome, receipt in stored for write in outcome.writes]
        store.db.rehearse(writes)
        for write in writes:
            write()
        return receipts

    def _record_wave(self, wave: Sequence[Outcome], linking: _Linking) -> list[Receipt | None]:
        """New pages come first, with their queries read ahead. The others may change other pages' records."""
        store, receipts = self._store, {}  # by position
        leases = [outcome.lease for outcome in wave if outcome.lease]
        new = {at: one.lease.url_id for at, one in enumerate(wave) if one.lease and store.db.is_remote and _is_new(one)}

        def preview() -> None:
            store.leases.held(leases)
            for position, url_id in new.items():
                store.articles.part_before(url_id)
                if wave[position].reply:
                    store.replies.latest(url_id)
                self._verdicts.preview(url_id, wave[position])

        with store.db.read_ahead(preview, rounds=2):
            held = store.leases.held(leases)
            waiting = {position: outcome for position, outcome in enumerate(wave) if _takes(outcome.lease, held)}
            for position, url_id in new.items():
                if position in waiting and store.articles.part_before(url_id) is None:
                    receipts[position] = self._record(waiting.pop(position), linking)
        store.db.rehearse([partial(self._try_out, outcome, linking.known) for outcome in waiting.values()])
        receipts |= {position: self._record(outcome, linking) for position, outcome in waiting.items()}
        return [receipts.get(position) for position in range(len(wave))]

    def _try_out(self, outcome: Outcome, known: Known) -> None:
        with self._store.pages.refreshing_together():
            self._record(outcome, _Linking(known, []))

    def _record(self, outcome: Outcome, linking: _Linking) -> Receipt:
        lease = outcome.lease
        if not lease or outcome.next_part or outcome.same_as == outcome.url:
            self._store.db.end_optimism()
        url_id = lease.url_id if lease else self._claim(outcome)
        source = self._store.frontier.get(url_id) if outcome.verdict == REDIRECT else None  # before it is written
        if lease:
            self._store.leases.finish(lease)
        receipt = self._save(url_id, outcome, source, linking)
        if lease and outcome.failure:
            receipt = replace(receipt, is_retried=self._back_off(lease, outcome.failure, outcome.reason))
        elif lease and outcome.was_sent:
            self._count(lease, _as_stored(outcome, receipt))
        return receipt

    def _save(self, url_id: int, outcome: Outcome, redirect_source: UrlRow | None, linking: _Linking) -> Receipt:
        if outcome.is_unchanged:
            return self._verdicts.save_unchanged(url_id, outcome)
        version = self._store.replies.add(url_id, outcome.reply) if outcome.reply else 0
        if redirect_source:
            outcome, end_id, is_retried = self._redirects.follow(redirect_source, outcome)
            return replace(self._verdicts.save_unread(url_id, outcome, end_id), is_retried=is_retried)
        if (
            outcome.is_page
            and not outcome.failure
            and outcome.lease
            and outcome.lease.is_revisit
            and self._verdicts.has_dwindled(url_id, outcome)
        ):
            return self._verdicts.save_unread(url_id, outcome.judged(SKIPPED, Reason("short_notice")))
        if outcome.next_part:  # the next part needs its row first
            self._save_links([(url_id, outcome)], linking.known)
        if outcome.verdict in (KEPT, IRRELEVANT) and outcome.text:
            receipt = self._verdicts.save_read(url_id, outcome, version)
        else:
            receipt = self._verdicts.save_unread(url_id, outcome)
        if not outcome.next_part:
            linking.pages.append((url_id, _as_stored(outcome, receipt)))
        return receipt

    def _save_links(self, pages: list[tuple[int, Outcome]], known: Known) -> None:
        pages = [(url_id, outcome) for url_id, outcome in pages if _has_links(outcome)]
        for url_id, _ in pages:
            self._store.frontier.move(url_id, None)
        if pages:
            self._outlinks.save(pages, known)

    def _claim(self, outcome: Outcome) -> int:
        """The row for a page that a spider fetched with a request of its own."""
        frontier = self._store.frontier
        parent = frontier.find(outcome.parent) if outcome.parent else None
        new = UrlRow(0, outcome.url, depth=outcome.depth, parent_id=parent.id if parent else None)
        row = frontier.find(outcome.url) or new
        row.state = DONE
        frontier.save([row])
        self._store.hosts.refresh_best([row.host_id])
        return row.id

    def _count(self, lease: Lease, outcome: Outcome) -> None:
        hosts, families = self._store.hosts, self._store.families
        if outcome.status != 403:
            hosts.count_success(lease.host_id)
        elif not lease.has_failed and hosts.count_failure(lease.host_id) >= MAX_FORBIDDEN:
            hosts.park(origin_of(lease.url), Reason("blocking_host", count=MAX_FORBIDDEN))
            self._store.pages.retry_forbidden(lease.host_id, since=self._began)
        if outcome.is_page or outcome.verdict == FAILED:
            families.count(outcome.url, outcome.is_barren)
            if lease.is_suspect and lease.parent and not outcome.is_barren:
                families.credit(lease.parent)

    def _back_off(self, lease: Lease, failure: RetryableFailure, cause: Reason | None) -> bool:
        """Gives the host a rest, and says whether the URL is queued again."""
        hosts, origin = self._store.hosts, origin_of(lease.url)
        failures = hosts.count_failure(lease.host_id) if failure.blames_host and not lease.has_failed else 0
        hosts.rest(origin, max(failure.wait, _FIRST_PAUSE * 2 ** min(max(lease.attempts, failures // 4), 5)))
        if is_unanswered(cause) and failure.blames_host and (lease.is_seed or failures >= _SILENT_AFTER):
            hosts.note_silence(origin)
        if failure.wait > LONGEST_WAIT:
            hosts.park(origin, Reason("long_pause", cause=cause, minutes=round(failure.wait / 60)))
        elif failures >= MAX_HOST_FAILURES:
            hosts.park(origin, Reason("failing_host", count=failures, cause=cause))
        if lease.attempts >= failure.retries:
            return False
        self._store.leases.requeue(lease, lease.attempts + 1)
        return True


def _takes(lease: Lease | None, held: set[int]) -> bool:
    """Whether an outcome may be written. A lease has only one."""
    if lease and lease.token in held:
        held.remove(lease.token)
        return True
    return lease is None


def _is_new(outcome: Outcome) -> bool:
    return bool(outcome.lease and not (outcome.lease.is_revisit or outcome.verdict == REDIRECT or outcome.next_part))


def _has_links(outcome: Outcome) -> bool:
    return bool((outcome.is_page and not outcome.failure) or outcome.links or outcome.sitemaps)


def _as_stored(outcome: Outcome, receipt: Receipt) -> Outcome:
    is_barren = outcome.is_barren or receipt.verdict in (DUPLICATE, FAILED)
    return replace(outcome, verdict=receipt.verdict, is_barren=is_barren)
