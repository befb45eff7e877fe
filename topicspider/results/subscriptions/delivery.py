"""Delivers what subscriptions are owed, at least once.

A delivery is stored in the transaction that moves its subscription on, and stays until its receiver accepts it.
"""

import json
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from topicspider.errors import StoreError, UserError
from topicspider.results.changes import timestamp
from topicspider.results.exports.files import replacing
from topicspider.results.exports.records import short_name
from topicspider.results.subscriptions import EMAIL, FEED, WEBHOOK, feed, mail, webhook
from topicspider.results.subscriptions.alerts import alerts, stable_id
from topicspider.results.subscriptions.matching import make_vectors, matching_changes
from topicspider.store import Store
from topicspider.store.subscriptions import Subscription
from topicspider.store.watching.changes import net_changes
from topicspider.topics.settling import last_settled_change
from topicspider.wording.messages import Message, words_of
from topicspider.wording.terminal import plain

PAGES_A_DELIVERY = {WEBHOOK: 100, EMAIL: 500}
_FIRST_WAIT, _LONGEST_WAIT = 60, 3600
_TURN_WAIT = 30


class DeliveryResult(NamedTuple):
    subscription: Subscription
    pages: int
    error: str | None

    def __str__(self) -> str:
        said = f"Subscription {self.subscription.id}: {self.pages:,} page{'s' * (self.pages != 1)} delivered"
        return f"{said}; the rest waits for the next try: {self.error}" if self.error else said


def deliver_due(
    store: Store, networks: Sequence[str] = (), after_run: bool = False, force: bool = False, model: str = "auto"
) -> list[DeliveryResult]:
    """Cheap when nothing is due. `networks` is TOPIC_ALLOW_NETWORKS, `model` TOPIC_MODEL. A refusal raises nothing."""
    saved = store.subscriptions

    def due() -> list[Subscription]:
        return [one for one in saved.all() if one.target and (force or _is_due(store, one, after_run))]

    # Whoever delivers now may have begun before this run's last pages, so a run waits for its own turn.
    deadline = time.monotonic() + (_TURN_WAIT if after_run or force else 0)
    while due():
        with saved.turn_to_deliver(store.folder) as is_our_turn:
            if is_our_turn:
                return [_deliver(store, one, networks, model) for one in due()]
        if time.monotonic() >= deadline:
            if force:
                raise UserError(
                    Message("another process is delivering the subscriptions of {crawl} right now", crawl=store.name)
                )
            break
        time.sleep(0.2)
    return []


def _is_due(store: Store, subscription: Subscription, after_run: bool) -> bool:
    now = store.db.now()
    if subscription.failed_at:
        wait = min(_FIRST_WAIT * 2 ** min(subscription.failures - 1, 10), _LONGEST_WAIT)
        return after_run or now >= subscription.failed_at + wait
    if subscription.pending:
        return True
    if subscription.revision >= last_settled_change(store):
        return False
    if subscription.every:
        return now >= (subscription.caught_up_at or 0) + subscription.every
    return after_run or not store.runs.live_count()


def _deliver(store: Store, subscription: Subscription, networks: Sequence[str], model: str) -> DeliveryResult:
    saved, pages, until = store.subscriptions, 0, max(last_settled_change(store), subscription.revision)
    try:
        if subscription.is_by_meaning:
            make_vectors(store, model)
        if subscription.kind == FEED:
            pages = write_feed(store, subscription, until)
        else:
            for count in _push(store, subscription, networks, until):
                pages += count
    except StoreError:
        raise
    except UserError as error:
        cause = plain(str(error), 300)
        saved.amend(
            subscription,
            error=words_of(error) if cause == str(error) else cause,
            failures=subscription.failures + 1,
            failed_at=store.db.now(),
        )
        return DeliveryResult(subscription, pages, cause)
    saved.amend(subscription, error=None, failures=0, failed_at=None)
    if pages:
        saved.amend(subscription, caught_up_at=store.db.now())
    return DeliveryResult(subscription, pages, None)


def write_feed(store: Store, subscription: Subscription, latest: int) -> int:
    """The file has all that is new since it was last written, however much that is."""
    count = sum(1 for _ in matching_changes(store, subscription, subscription.revision, latest))
    with replacing(Path(subscription.target or "")) as file:
        file.write(feed.atom(store, subscription, length=count + feed.LENGTH))
    store.subscriptions.amend(subscription, revision=latest, delivered=subscription.delivered + count)
    return count


def _push(store: Store, subscription: Subscription, networks: Sequence[str], until: int) -> Iterator[int]:
    """Yields the number of pages in each delivery that was accepted."""
    while body := subscription.pending or _prepare(store, subscription, until):
        delivery = json.loads(body)
        if subscription.kind == WEBHOOK:
            webhook.post(subscription, delivery["id"], body.encode(), networks)
        else:
            mail.send(subscription.target or "", delivery)
        count = len(delivery["pages"])
        store.subscriptions.amend(subscription, pending=None, delivered=subscription.delivered + count)
        yield count


def _prepare(store: Store, subscription: Subscription, until: int) -> str | None:
    """Stores the next delivery as pending, and returns it. None if nothing is left."""
    most = PAGES_A_DELIVERY[subscription.kind]
    while not subscription.pending and subscription.revision < until:  # what changed and changed back comes to nothing
        with store.snapshot():
            matches = list(islice(matching_changes(store, subscription, subscription.revision, until), most))
            revision, changes = matches[-1].id if len(matches) == most else until, net_changes(matches)
            pages = list(alerts(store, subscription, changes))
        delivery = {
            "id": stable_id(subscription, f"delivery {revision}"),
            "crawl": short_name(store),
            "subscription": subscription.id,
            "query": subscription.query,
            "created_at": timestamp(store.db.now()),
            "pages": pages,
        }
        body = json.dumps(delivery, ensure_ascii=False) if changes else None
        if not store.subscriptions.amend(subscription, revision=revision, pending=body):
            return None
    return subscription.pending
