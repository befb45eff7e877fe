import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from topicspider.command import PlainCommand
from topicspider.errors import UserError
from topicspider.wording.terminal import command, plain


class Command(PlainCommand):
    usage = "[KEYWORDS] [--about TEXT] --search ENGINE [--save LIST] [--task FILE]"
    summary = "Search for a topic's seeds, and save them or write a task from them"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "keywords", nargs="?", default="", help="comma-separated words and phrases, or a file of them"
        )
        parser.add_argument("--about", default="", metavar="TEXT", help="the topic in your own words")
        parser.add_argument("--search", required=True, metavar="ENGINE", help="searxng:URL, brave or index:CRAWL")
        parser.add_argument("--limit", type=int, default=30, metavar="N", help="most results (default: 30)")
        parser.add_argument("--save", metavar="LIST", help="add the results to this URL list")
        parser.add_argument("--task", type=Path, metavar="FILE", help="write a task that crawls from the results")
        parser.add_argument("--json", action="store_true", help="print one JSON record a line")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.analysis.relevance.keywords import read_keywords
        from topicspider.analysis.urls import lists as library
        from topicspider.engine.arguments import parse_about
        from topicspider.tasks.spec.writer import anchored, write_seeded_task
        from topicspider.topics.discovery.sources import discover
        from topicspider.topics.topic import Topic

        # Searches are rationed or paid for, so whatever can be refused is refused first.
        if opts.limit < 1:
            raise UserError("--limit must be 1 or more")
        if opts.task and opts.task.exists():
            raise UserError(f"{opts.task} exists already: name another file")
        saved = library.list_path(opts.save) if opts.save else None
        topic = Topic(read_keywords(opts.keywords) if opts.keywords else [], 0, {}, parse_about(opts.about))
        if not topic.is_given:
            raise UserError("give keywords, or the topic in your own words with --about")
        results = discover(opts.search, topic.terms, opts.limit, topic.about)
        for number, result in enumerate(results, 1):
            if opts.json:
                print(json.dumps(asdict(result), ensure_ascii=False))
            else:
                print(f"{number:3}. {plain(result.title or '(no title)', 90)}\n     {result.url}")
                print(f"     {plain(result.snippet, 110)}\n" if result.snippet else "")
        urls = [result.url for result in results]
        if saved:
            new = library.add_urls(opts.save, urls)
            print(f"Added {len(new)} to {saved}; {len(urls) - len(new)} were there already.", file=sys.stderr)
        if opts.task:
            write_seeded_task(opts.task, urls, anchored(opts.keywords), topic.about)
            print(f"Wrote {opts.task}. Run it: {command('crawl', 'task', '-a', f'file={opts.task}')}", file=sys.stderr)
