import argparse
import sys

from topicspider.command import PlainCommand
from topicspider.errors import UserError
from topicspider.wording.terminal import command, plain


class Command(PlainCommand):
    usage = "start SPIDER -a out=postgresql://... [-a NAME=VALUE] | list [CRAWL] | cancel CRAWL"
    summary = "Start, list or cancel one crawl's workers on several scrapyd nodes"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("action", choices=("start", "list", "cancel"))
        add("subject", nargs="?", help="the spider to start, or the crawl's PostgreSQL URL")
        add("-a", dest="arguments", action="append", default=[], metavar="NAME=VALUE", help="as for `crawl`")
        add("--node", action="append", default=[], metavar="URL", help="may be repeated (default: scrapy.cfg's)")
        add("--workers", type=int, default=1, metavar="N", help="processes on each node (default: 1)")
        add("--wait", action="store_true", help="wait for the workers, and fail if one does; Ctrl-C cancels them")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.engine.cluster.nodes import find_nodes

        if not opts.subject and opts.action != "list":
            raise UserError("name the spider, such as topic or task" if opts.action == "start" else "name the crawl")
        self._nodes = find_nodes(opts.node)
        if opts.action == "start":
            self._start(opts)
        elif opts.action == "list":
            self._list(opts.subject)
        else:
            self._cancel(opts.subject)

    def _start(self, opts: argparse.Namespace) -> None:
        from topicspider.engine.cluster.jobs import Work
        from topicspider.engine.cluster.shipping import for_nodes

        if opts.workers < 1:
            raise UserError("--workers must be 1 or more")
        arguments = _pairs(opts.arguments)
        work = Work(self._nodes, opts.subject, for_nodes(arguments), _pairs(opts.set), arguments["out"])
        try:
            for fault in work.start(opts.workers):
                print(f"left out: {plain(fault)}", file=sys.stderr)
            for job in work.jobs:
                print(f"started {job.id} on {job.node.url}", flush=True)
            print(work.wait() if opts.wait else f"To stop them: {command('cluster', 'cancel', work.name)}")
        except KeyboardInterrupt:
            print("Cancelling the workers", file=sys.stderr)
            print(work.cancel())

    def _list(self, crawl: str | None) -> None:
        from topicspider.engine.cluster.jobs import find_jobs

        jobs, faults = find_jobs(self._nodes, crawl)
        for job in jobs:
            print(plain(f"{job.node.url}  {job.state:8}  {job.spider:6}  {job.id}  {job.started}"))
        if faults:
            raise UserError("; ".join(faults))
        if not jobs:
            print("No jobs.")

    def _cancel(self, crawl: str) -> None:
        from topicspider.engine.cluster.jobs import cancel_jobs, find_jobs

        jobs, faults = find_jobs(self._nodes, crawl)
        active = [job for job in jobs if job.state != "finished"]
        refusals = cancel_jobs(active)
        print(f"Cancelled {len(active) - len(refusals)} workers. Starting the crawl again continues it.")
        if faults or refusals:
            raise UserError("; ".join(faults + refusals))


def _pairs(words: list[str]) -> dict[str, str]:
    if not all("=" in word for word in words):
        raise UserError("write each argument as -a NAME=VALUE")
    return dict(word.split("=", 1) for word in words)
