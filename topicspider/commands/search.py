from __future__ import annotations

import argparse
import json
import os
import sys
from typing import TYPE_CHECKING

from topicspider.command import QueryCommand
from topicspider.errors import UserError
from topicspider.wording.terminal import command, plain, unindexed_remark

if TYPE_CHECKING:
    from topicspider.analysis.text.snippets import Marked
    from topicspider.search import Results


class Command(QueryCommand):
    usage = 'CRAWL "words" [options]'
    summary = "Search a crawl's kept pages"
    description = 'By words and by meaning. A query may hold "a phrase", -excluded, this OR that, and a prefix*.'

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("crawl", help="a crawl's folder or PostgreSQL URL")
        parser.add_argument("words", nargs="+", help="words or a question")
        parser.add_argument("--site", help="only this site and its subdomains")
        parser.add_argument("--language", metavar="CODE", help="only this language, such as en or zh")
        parser.add_argument("--since", metavar="DATE", help="published in or after 2024, 2024-05 or 2024-05-17")
        parser.add_argument("--until", metavar="DATE", help="published up to the end of this year, month or day")
        parser.add_argument("-n", "--limit", type=int, default=10, metavar="N", help="matches to show (default: 10)")
        parser.add_argument("--page", type=int, default=1, metavar="N", help="show the next matches")
        parser.add_argument("--by-words", action="store_true", help="do not search by meaning")
        parser.add_argument("--full", action="store_true", help="show each hit's whole passage")
        parser.add_argument("--json", action="store_true", help="print JSON")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.search import search
        from topicspider.store import open_store

        if opts.limit < 1 or opts.page < 1:
            raise UserError("--limit and --page start at 1")
        offset = (opts.page - 1) * opts.limit
        filters = {name: getattr(opts, name) for name in ("site", "language", "since", "until")}
        by_meaning = not opts.by_words and str(self.settings.get("TOPIC_MODEL", "auto")).lower() != "none"
        with open_store(opts.crawl) as store:
            results = search(
                store, " ".join(opts.words), limit=opts.limit, offset=offset, by_meaning=by_meaning, **filters
            )
        if opts.json:
            answer = results.summary() | {"hits": [hit.as_json() for hit in results.hits]}
            print(json.dumps(answer, ensure_ascii=False, indent=2))
        else:
            _show(results, offset, opts.page, opts.full)
        if remark := _remark(results, store.name):
            sys.stdout.flush()
            print(remark, file=sys.stderr)


def _show(results: Results, offset: int, page: int, in_full: bool) -> None:
    if results.is_doubtful:
        print("No page is clearly about this. These come nearest.\n")
    elif results.is_loose:
        print("No page has all of the words. These come nearest.\n")
    for number, hit in enumerate(results.hits, offset + 1):
        day = f"  ({plain(hit.published[:10])})" if hit.published else ""
        print(f"{number:2}. {_highlighted(hit.title) or '(no title)'}{day}{'  [gone]' * (hit.change == 'gone')}")
        print(f"    {plain(hit.link)}")
        if hit.section:
            print(f"    § {plain(hit.section, 150)}")
        lines = [plain(f"|{line}")[1:] for line in hit.passage.split("\n")] if in_full else [_highlighted(hit.snippet)]
        print("".join(f"    {line}\n" for line in lines))
    more = f"; --page {page + 1} shows more" if offset + len(results.hits) < results.total else ""
    print({0: "No page matches.", 1: "1 page matches."}.get(results.total, f"{results.total:,} pages match{more}."))


def _remark(results: Results, crawl: str) -> str | None:
    from topicspider.analysis.embeddings.models import MULTILINGUAL

    if results.missing_model:
        cure = command("index", crawl, *["--all-languages"] * (results.missing_model == MULTILINGUAL))
        return f"Searched by words alone: this machine lacks the model {plain(results.missing_model)}. Run `{cure}`."
    if results.unindexed:
        return unindexed_remark(results.unindexed, crawl)
    return None


def _highlighted(marked: Marked) -> str:
    on, off = ("\033[1m", "\033[0m") if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else ("", "")
    pieces = ((plain(f"|{piece}|")[1:-1], is_marked) for piece, is_marked in marked.pieces())  # bars keep the spaces
    return "".join(f"{on}{piece}{off}" if is_marked else piece for piece, is_marked in pieces)
