from __future__ import annotations

import argparse
import json
import os
import sys
from datetime import datetime
from typing import TYPE_CHECKING, Any

from topicspider.command import PlainCommand
from topicspider.errors import UserError
from topicspider.wording.terminal import command, plain

if TYPE_CHECKING:
    from topicspider.store import Store
    from topicspider.store.watching.changes import Change

_COLOURS = {"-": "\x1b[31m", "+": "\x1b[32m"}


class Command(PlainCommand):
    usage = "CRAWL [--since DATE] [--json] | CRAWL URL [--version N]"
    summary = "Show what is new, changed and gone, or a page's earlier versions"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("crawl", help="a crawl's folder or PostgreSQL URL")
        add("url", nargs="?", help="list this page's changes and versions")
        add("--since", metavar="DATE", help="a date, or an age such as 7d (default: the latest run)")
        add("--only", choices=("new", "changed", "gone"), help="leave out the other kinds")
        add("--json", action="store_true", help="print a line of JSON for each page")
        add("--version", type=int, metavar="N", help="print this version of the page's text")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.store import open_store

        if opts.version is not None and not opts.url:
            raise UserError("--version needs the address of a page")
        if opts.url and (opts.since or opts.only or opts.json):
            raise UserError("--since, --only and --json are for a whole crawl: leave out the address")
        with open_store(opts.crawl) as store, store.snapshot():
            if opts.url:
                _print_history(store, opts.url, opts.version)
            else:
                _print_changes(store, opts)


def _print_changes(store: Store, opts: argparse.Namespace) -> None:
    from topicspider.results.changes import as_json, find_changes, tally, with_pages

    found = find_changes(store, opts.since)
    for change, page in with_pages(store, [one for one in found if opts.only in (None, one.kind)]):
        if opts.json:
            print(json.dumps(as_json(change, page), ensure_ascii=False))
        else:
            _print_page(change, page)
    if not opts.json:
        print(f"{tally(found)} {f'since {plain(opts.since)}' if opts.since else 'in the latest run'}.")
        if not found and not opts.since:
            print(f"For earlier runs: {command('changes', store.name, '--since', '7d')}")


def _print_page(change: Change, page: dict[str, Any]) -> None:
    print(f"{change.kind:8} {plain(page['title'] or '(no title)', 100)}\n         {plain(page['url'])}")
    if page["reason"]:
        print(f"         {'no longer kept: ' * (change.kind != 'gone')}{plain(page['reason'], 200)}")
    if change.is_back:
        print("         back as it was")
    _print_edits(change)
    print()


def _print_edits(change: Change) -> None:
    from topicspider.results.changes import bracketed, marked_lines

    for sign, pieces in marked_lines(change.edits):
        if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
            safe = [(plain(f"|{text}|")[1:-1], is_marked) for text, is_marked in pieces]  # with its outer spaces
            words = "".join(f"\x1b[7m{text}\x1b[27m" if is_marked else text for text, is_marked in safe)
            print(f"         {_COLOURS[sign]}{sign} {words}\x1b[0m")
        else:
            print(f"         {plain(bracketed(sign, pieces))}")


def _print_history(store: Store, url: str, number: int | None) -> None:
    from topicspider.results.changes import versions_of

    versions = {version.number: version for version in versions_of(store, url)}
    if number is not None:
        if number not in versions:
            raise UserError(f"there is no version {number}: the page has {', '.join(map(str, versions))}")
        print("\n".join(plain(line, 10**9) for line in (store.replies.text(versions[number]) or "").split("\n")))
        return
    for change in reversed(store.changes.of_page(versions[max(versions)].url_id)):
        print(f"{change.kind:8} {_moment(change.noticed_at)}")
        _print_edits(change)
    print("\nVersions")
    for one in versions.values():
        print(f"{one.number:5}  {_moment(one.fetched_at)}  {plain(one.title or '', 70)}{' (current)' * one.is_current}")
    print(f"\nTo read one: {command('changes', store.name, url, '--version', min(versions))}")


def _moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}"
