from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from topicspider.command import QueryCommand
from topicspider.commands import subscribe
from topicspider.wording.terminal import command

if TYPE_CHECKING:
    from topicspider.store import Store

_FEED_FILE = "changes.atom"


class Command(QueryCommand):
    usage = 'CRAWL ["words"] [--every 1d] [--feed FILE | --webhook URL | --email ADDRESS] [options]'
    summary = "Put a crawl on the timetable, and subscribe to what its revisits find"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        subscribe.add_subscription_options(parser).add_argument(
            "--stop", action="store_true", help="take the crawl off the timetable"
        )
        add = parser.add_argument
        add("--every", metavar="WHEN", help="an interval such as 12h, a time such as 07:15, a cron line (default: 1d)")
        add("--max-pages", metavar="N", help="most pages fetched in each run (default: 1000)")
        add("--revisit", metavar="AGE", help="auto, or the age from which pages are due (default: 0s)")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.results.exports.records import short_name
        from topicspider.store import open_store
        from topicspider.timetable import is_serving
        from topicspider.timetable.watches import start_watching, stop_watching, watch_in

        with open_store(opts.crawl) as store:
            folder = store.folder or Path("crawls", Path(short_name(store)).name)
            if opts.stop:
                was_watched = stop_watching(folder)
                print(f"{store.name} is {'no longer' if was_watched else 'not'} watched. Its subscriptions stay.")
                return
            is_first = not watch_in(folder)
            watch = start_watching(store, folder, opts.every, opts.revisit, opts.max_pages)
            try:
                subscriptions = _subscribe(store, folder, opts)
            except BaseException:
                if is_first:
                    stop_watching(folder)
                raise
            most = watch.arguments["max_pages"]
            pages = {"0": "all pages", "auto": "until little is left"}.get(most.strip().lower(), f"up to {most} pages")
            print(f"Watching {store.name}: every {watch.every}, {pages}.")
            print("\n".join(subscriptions))
        if "username" in watch.arguments:
            print("The timetable needs the login's password in the variable TOPIC_PASSWORD.")
        if not store.folder and store.name != opts.crawl:
            print("The database's password was not stored: the timetable takes it from PGPASSWORD or ~/.pgpass.")
        if not is_serving(crawls := folder.resolve().parent):
            options = [] if crawls == Path("crawls").resolve() else ["--crawls", crawls]
            print(f"\nNo timetable is running. Start one, and leave it running:\n  {command('timetable', *options)}")


def _subscribe(store: Store, folder: Path, opts: argparse.Namespace) -> list[str]:
    """Describes the crawl's subscriptions. Unless it has one, or one is asked for, it gets a feed in its folder."""
    from topicspider.results.subscriptions import FEED, KINDS, add, subscriptions

    kind = next((kind for kind in KINDS if getattr(opts, kind) is not None), None)
    if kind or opts.words or opts.new_only or opts.by_meaning or not subscriptions(store):
        target = getattr(opts, kind) if kind else str(folder / _FEED_FILE)
        wishes = {"is_new_only": opts.new_only, "is_by_meaning": opts.by_meaning, "may_exist": True}
        add(store, " ".join(opts.words), kind or FEED, target, is_named=True, **wishes)
    return [subscribe.described(one) for one in subscriptions(store)]
