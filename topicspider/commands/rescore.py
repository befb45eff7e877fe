import argparse

from topicspider.command import PlainCommand
from topicspider.errors import UserError
from topicspider.wording.terminal import command

_ARGUMENTS = {
    "about": "the topic in your own words; empty for none any more",
    "keywords": "new keywords, as a list or a file; empty for none any more",
    "threshold": "the new least score of a kept page",
    "examples": "relevant pages (URLs, files, folders) in place of the earlier ones",
    "counterexamples": "irrelevant pages, likewise",
}


class Command(PlainCommand):
    usage = (
        "CRAWL [--about TEXT] [--keywords WORDS] [--threshold N]"
        " [--examples PAGES] [--counterexamples PAGES] [--reread] [--undo]"
    )
    summary = "Judge a crawl's pages again: by a new topic, a new threshold, examples or marks"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("crawl", help="a crawl's folder or PostgreSQL URL")
        for name, meaning in _ARGUMENTS.items():
            parser.add_argument(f"--{name}", help=meaning)
        parser.add_argument("--reread", action="store_true", help="first extract the stored replies again")
        parser.add_argument("--undo", action="store_true", help="judge the pages as before the last rescore")
        parser.add_argument(
            "-a",
            dest="pairs",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="the same, as a crawl takes them",
        )

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.engine.arguments import check_names, parse_arguments
        from topicspider.store import open_store, without_crawlers
        from topicspider.topics.rereading import reread
        from topicspider.topics.rescore import rescore, undo_rescore
        from topicspider.topics.topic import Topic

        if not all("=" in pair for pair in opts.pairs):
            raise UserError("-a takes NAME=VALUE")
        given = {name: getattr(opts, name) for name in _ARGUMENTS} | dict(pair.split("=", 1) for pair in opts.pairs)
        check_names(given, _ARGUMENTS)
        if opts.undo and (opts.reread or any(value is not None for value in given.values())):
            raise UserError("--undo takes no other change with it")
        topic = parse_arguments(given | {"keywords": given["keywords"] or None})
        keywords = [] if given["keywords"] == "" else topic.keywords
        weights = self.settings.getdict("TOPIC_PART_WEIGHTS")
        with open_store(opts.crawl) as store:
            if opts.reread:
                with without_crawlers(store):
                    print(f"Read the stored replies again: {reread(store):,} pages now read differently.")
                stored = Topic.load(store)
                if stored and not stored.is_given and not any(given.values()):  # it keeps every page
                    return
            changes = (keywords, topic.threshold, given["examples"], given["counterexamples"], weights)
            done = (
                undo_rescore(store, self.settings)
                if opts.undo
                else rescore(store, *changes, self.settings, topic.about)
            )
            store.runs.end(store.runs.begin("rescore"), "finished", None, vars(done))
        by_examples = ", with the help of examples or marks" if done.has_classifier else ""
        print(f"Judged {done.judged:,} stored pages{by_examples}: {done.kept:,} are kept, {done.kept_before:,} were.")
        if done.gained or done.lost:
            undo = command("rescore", store.name, "--undo")
            print(f"Newly kept: {done.gained:,}. No longer kept: {done.lost:,}. To take that back: {undo}")
        if done.queued:
            print(f"{done.queued:,} dropped pages may be relevant now, and are queued. To fetch them:")
            print(f"  {command('crawl', 'topic', '-a', f'out={store.name}')}")
