import argparse
from pathlib import Path

from topicspider.command import PlainCommand
from topicspider.errors import UserError
from topicspider.wording.terminal import command


class Command(PlainCommand):
    usage = "[list | show NAME | add NAME URL|FILE... | remove NAME URL... | delete NAME | task NAME FILE]"
    summary = "Keep named lists of URLs, which seed crawls as seeds=list:NAME"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        actions = ("list", "show", "add", "remove", "delete", "task")
        parser.add_argument("action", nargs="?", default="list", choices=actions)
        parser.add_argument("name", nargs="?", help="the list, kept in lists/NAME.txt")
        parser.add_argument("items", nargs="*", help="addresses, or files of them; for `task`, the file to write")
        parser.add_argument("--keywords", help="for `task`: comma-separated words and phrases, or a file of them")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.analysis.urls import lists as library

        if opts.action == "list":
            self._list()
        elif not opts.name:
            raise UserError(f"name the list: {command('urls', opts.action, 'NAME')}")
        elif opts.action in ("add", "remove"):
            self._change(opts.action, opts.name, opts.items)
        elif opts.action == "task":
            self._write_task(opts.name, opts.items, opts.keywords)
        elif opts.items:
            raise UserError(f"{opts.action} takes only the list's name")
        elif opts.action == "show":
            for url in library.read_list(opts.name):
                print(url)
        else:
            library.delete_list(opts.name)
            print(f"Deleted {library.list_path(opts.name)}")

    def _list(self) -> None:
        from topicspider.analysis.urls import lists as library

        names = library.list_names()
        for name in names:
            try:
                print(f"{len(library.read_list(name)):7,}  {name}")
            except UserError as error:
                print(f"{'?':>7}  {name}: {error}")
        if not names:
            print(f"No lists yet. Start one: {command('urls', 'add', 'NAME', 'https://example.org/')}")

    def _change(self, action: str, name: str, items: list[str]) -> None:
        from topicspider.analysis.urls import lists as library
        from topicspider.analysis.urls.seeds import read_seeds

        if not items:
            raise UserError(f"give the addresses to {action}, or a file of them")
        urls = list(dict.fromkeys(url for item in items for url in read_seeds(item)))
        path = library.list_path(name)
        if action == "add":
            count = len(library.add_urls(name, urls))
            print(f"Added {count:,} to {path}; {len(urls) - count:,} were there already.")
        else:
            count = len(library.remove_urls(name, urls))
            print(f"Removed {count:,} from {path}; {len(urls) - count:,} were not there.")

    def _write_task(self, name: str, items: list[str], keywords: str | None) -> None:
        from topicspider.analysis.relevance.keywords import read_keywords, refuse_only_negative
        from topicspider.analysis.urls import lists as library
        from topicspider.tasks.spec.writer import anchored, write_seeded_task

        if len(items) != 1 or not keywords:
            raise UserError(f"give a file and keywords: {command('urls', 'task', name, 'FILE', '--keywords', 'a, b')}")
        refuse_only_negative(read_keywords(keywords))
        if not library.read_list(name):
            raise UserError(f"the list {name!r} is empty")
        # By its name, so that the task follows later changes to the list.
        write_seeded_task(Path(items[0]), [f"list:{name}"], anchored(keywords))
        print(f"Wrote {items[0]}. Run it: {command('crawl', 'task', '-a', f'file={items[0]}')}")
