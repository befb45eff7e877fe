"""Saved queries that deliver new, changed and gone pages. Every subscription has a feed; some also push."""

import hmac
import secrets
import uuid
from pathlib import Path

from topicspider.analysis.text.query import parse
from topicspider.errors import UserError
from topicspider.store import Store
from topicspider.store.subscriptions import Subscription
from topicspider.topics.settling import last_settled_change
from topicspider.wording.messages import Message

FEED, WEBHOOK, EMAIL = KINDS = ("feed", "webhook", "email")
_LONGEST_QUERY = 2000


def subscriptions(store: Store) -> list[Subscription]:
    return store.subscriptions.all()


def add(
    store: Store,
    query: str,
    kind: str = FEED,
    target: str | None = None,
    *,
    every: float | None = None,
    from_start: bool = False,
    is_named: bool = False,
    is_new_only: bool = False,
    is_by_meaning: bool = False,
    may_exist: bool = False,
) -> Subscription:
    """An empty query takes every kept page. Only the command line sets `is_named`, which allows a private address."""
    query = " ".join(query.encode(errors="replace").decode().split())
    if len(query) > _LONGEST_QUERY:
        raise UserError(Message("a subscription's query has at most {limit:,} characters", limit=_LONGEST_QUERY))
    if query and parse(query).is_empty:
        raise UserError(Message("there is no word in {query!r}: an empty query takes every kept page", query=query))
    if is_by_meaning and not parse(query).wanted:
        raise UserError(Message("matching by meaning needs words to search for"))
    target = _checked_target(kind, (target or "").strip(), is_named)
    with store.db.transaction():
        for other in subscriptions(store):
            if not target and (other.is_new_only, other.is_by_meaning) != (is_new_only, is_by_meaning):
                continue  # each has a feed of its own
            if (other.kind, other.target) == (kind, target) and (other.query == query or (kind == FEED and target)):
                if may_exist and other.query == query:
                    store.subscriptions.amend(other, is_new_only=int(is_new_only), is_by_meaning=int(is_by_meaning))
                    return other
                raise UserError(
                    Message(
                        "subscription {number} already delivers {query!r} there", number=other.id, query=other.query
                    )
                )
        start = 0 if from_start else store.changes.latest_id()
        subscription = Subscription(
            id=store.db.next_id("subscriptions"),
            uid=str(uuid.uuid4()),
            token=secrets.token_urlsafe(24),
            query=query,
            kind=kind,
            target=target,
            is_named=int(is_named),
            every=every or None,
            created_at=store.db.now(),
            start_revision=start,
            revision=start,
            is_new_only=int(is_new_only),
            is_by_meaning=int(is_by_meaning),
        )
        store.subscriptions.add(subscription)
    if kind == FEED and target:
        _start_feed_file(store, subscription)
    return subscription


def remove(store: Store, number: int) -> None:
    found = next((one for one in subscriptions(store) if one.id == number), None)
    if found is None:
        raise UserError(Message("{crawl} has no subscription {number}", crawl=store.name, number=number))
    store.subscriptions.remove(found)


def by_token(store: Store, token: str) -> Subscription | None:
    given = token.encode(errors="replace")
    return next((one for one in subscriptions(store) if hmac.compare_digest(one.token.encode(), given)), None)


def _start_feed_file(store: Store, subscription: Subscription) -> None:
    """So that a reader can be pointed at it right away, and a file that cannot be written is refused now."""
    from topicspider.results.subscriptions.delivery import write_feed

    try:
        write_feed(store, subscription, max(last_settled_change(store), subscription.revision))
    except UserError:
        store.subscriptions.remove(subscription)
        raise


def _checked_target(kind: str, target: str, is_named: bool) -> str | None:
    from topicspider.results.subscriptions import mail, webhook

    if kind == WEBHOOK:
        return webhook.checked_target(target, is_named)
    if kind == EMAIL:
        return mail.checked_target(target)
    if kind != FEED:
        raise UserError(Message("a subscription is one of {names}, not {kind!r}", names=", ".join(KINDS), kind=kind))
    if target and not is_named:
        raise UserError(Message("only the command line can have a feed written to a file"))
    if target and not target.lower().endswith((".atom", ".xml")):
        raise UserError(Message("end the name of the feed {target} in .atom or .xml", target=target))
    return str(Path(target).expanduser().resolve()) if target else None
