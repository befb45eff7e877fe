from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from topicspider.command import QueryCommand
from topicspider.errors import UserError
from topicspider.wording.terminal import command, plain

if TYPE_CHECKING:
    from topicspider.store import Store
    from topicspider.store.subscriptions import Subscription

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


class Command(QueryCommand):
    usage = 'CRAWL ["words" --feed FILE | --webhook URL | --email ADDRESS] [options]'
    summary = "Have new, changed and gone pages delivered as a feed, a webhook or an e-mail"
    description = f"{summary}. With a crawl alone, lists its subscriptions. No words mean every kept page."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        action = add_subscription_options(parser)
        action.add_argument("--remove", type=int, metavar="N", help="end the subscription with this number")
        action.add_argument("--deliver", action="store_true", help="deliver all that is owed, now")
        parser.add_argument("--every", metavar="TIME", help="at most once in 12h, 7d, ... (default: after each run)")
        parser.add_argument("--from-start", action="store_true", help="also deliver the pages that are there already")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.results.subscriptions import KINDS, remove, subscriptions
        from topicspider.store import open_store

        kind = next((kind for kind in KINDS if getattr(opts, kind) is not None), None)
        if not kind and (opts.words or opts.every or opts.from_start or opts.new_only or opts.by_meaning):
            raise UserError("say where the pages should go: --feed FILE, --webhook URL or --email ADDRESS")
        with open_store(opts.crawl) as store:
            if kind:
                _add(store, kind, opts)
            elif opts.remove is not None:
                remove(store, opts.remove)
                print(f"Removed subscription {opts.remove}.")
            elif opts.deliver:
                self._deliver(store)
            else:
                example = command("subscribe", store.name, "some words", "--feed", "news.atom")
                print("\n".join(map(described, subscriptions(store))) or f"No subscriptions yet. Try: {example}")

    def _deliver(self, store: Store) -> None:
        from topicspider.results.subscriptions.delivery import deliver_due

        outcomes = deliver_due(store, self.settings.getlist("TOPIC_ALLOW_NETWORKS"), force=True)
        print("\n".join(map(str, outcomes)) or "There is nothing to deliver to.")
        self.exitcode = int(any(outcome.error for outcome in outcomes))


def add_subscription_options(parser: argparse.ArgumentParser) -> argparse._MutuallyExclusiveGroup:
    """Returns the group of those that say where the pages go."""
    parser.add_argument("crawl", help="a crawl's folder or PostgreSQL URL")
    parser.add_argument("words", nargs="*", help="a query, as for `search`")
    parser.add_argument("--new-only", action="store_true", help="leave out changed and gone pages")
    parser.add_argument("--by-meaning", action="store_true", help="also match by meaning, as `search` does")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--feed", metavar="FILE", help="keep an Atom feed in this file")
    action.add_argument("--webhook", metavar="URL", help="post JSON, signed with TOPIC_WEBHOOK_SECRET")
    action.add_argument("--email", metavar="ADDRESS", help="send a digest through TOPIC_SMTP_URL")
    return action


def _add(store: Store, kind: str, opts: argparse.Namespace) -> None:
    from topicspider.engine.arguments import parse_age
    from topicspider.results.subscriptions import FEED, add

    every = parse_age(opts.every) if opts.every else None
    query, target = " ".join(opts.words), getattr(opts, kind)
    wishes = {"from_start": opts.from_start, "is_new_only": opts.new_only, "is_by_meaning": opts.by_meaning}
    print(described(add(store, query, kind, target, every=every, is_named=True, **wishes)))
    if opts.from_start and kind != FEED:
        print(f"To get the pages that are there already: {command('subscribe', store.name, '--deliver')}")


def described(one: Subscription) -> str:
    pace = "after each run"
    if one.every:
        unit = next((unit for unit, seconds in _UNITS.items() if one.every % seconds == 0), "s")
        pace = f"every {one.every / _UNITS[unit]:g}{unit}"
    where = plain((one.target or "in the console").partition("?")[0])
    trouble = f"\n     The last try failed: {one.error}" if one.error else ""
    query = plain(one.query) or "(all pages)"
    query += " (by meaning)" * one.is_by_meaning + " (new only)" * one.is_new_only
    return f"{one.id:3}  {query} -> {one.kind} {where}, {pace}; {one.delivered:,} delivered{trouble}"
