import argparse
import logging
import signal
import threading
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from topicspider.command import PlainCommand
from topicspider.errors import UserError
from topicspider.wording.terminal import plain

if TYPE_CHECKING:
    from topicspider.timetable.files import TaskFiles

logger = logging.getLogger(__name__)


class Command(PlainCommand):
    usage = "[FILE|FOLDER...] [--status]"
    summary = "Keep running, and start each task and watched crawl when its schedule says so"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("places", nargs="*", type=Path, help="task files, or folders of them (default: tasks/ and RDF.xml)")
        add("--crawls", type=Path, default=Path("crawls"), metavar="FOLDER", help="holds a folder for each task")
        add("--at-once", type=int, default=4, metavar="N", help="most tasks running together (default: 4)")
        add("--out", metavar="URL", help="keep the crawls in this PostgreSQL database, each as URL#ID")
        add("--cluster", action="store_true", help="run the tasks on the scrapyd nodes of scrapy.cfg")
        add("--node", action="append", metavar="URL", help="run the tasks on this scrapyd node (may be repeated)")
        add("--status", action="store_true", help="print each task's next start and latest runs, and exit")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.timetable.files import open_files

        _log_to(opts.logfile, "CRITICAL" if opts.nolog else opts.loglevel or "INFO")
        files = open_files(opts.places, opts.crawls)
        if opts.status:
            _print_status(files, opts.crawls)
        else:
            _serve(files, opts, self.settings.getlist("TOPIC_ALLOW_NETWORKS"))


def _serve(files: "TaskFiles", opts: argparse.Namespace, networks: list[str]) -> None:
    from topicspider.engine.cluster.nodes import find_nodes
    from topicspider.store import is_shared
    from topicspider.timetable import claim, run_now
    from topicspider.timetable.deliveries import DeliveryLoop
    from topicspider.timetable.service import Timetable

    nodes = opts.node or ([] if opts.cluster else None)
    if opts.at_once < 1:
        raise UserError("--at-once must be 1 or more")
    if (opts.out or nodes is not None) and (not is_shared(opts.out or "") or "#" in opts.out):
        raise UserError("give --out postgresql://host/database, without a #: each task's id is put there")
    if nodes is not None:
        find_nodes(nodes)
    settings = dict(setting.split("=", 1) for setting in opts.set)
    start = partial(run_now, crawls=opts.crawls, out=opts.out, nodes=nodes, settings=settings)
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    lock = claim(opts.crawls)
    logger.info("Looking after the schedules and subscriptions of the crawls in %s. Ctrl-C stops.", opts.crawls)
    DeliveryLoop(opts.crawls, opts.out, networks).start(stopping)
    Timetable(files, opts.crawls, start, opts.at_once).serve(stopping)
    lock.release()
    logger.info("Stopped. Runs under way go on to their end.")


def _print_status(files: "TaskFiles", crawls: Path) -> None:
    from topicspider.timetable import is_serving, next_start, past_runs
    from topicspider.timetable.service import when
    from topicspider.timetable.watches import Watch

    now = datetime.now().astimezone()
    print("The timetable is running." if is_serving(crawls) else "The timetable is not running.")
    for task in files.tasks().values():
        pace = task.every if isinstance(task, Watch) else task.autotime
        print(f"\n{task.id} ({pace}): next start {when(next_start(task, crawls, now), now)}")
        for run in past_runs(task.id, crawls, 5):
            print(f"  {run.started[:19].replace('T', ' ')}  {run.outcome:8}  {plain(run.message, 200)}")


def _log_to(file: str | None, level: str) -> None:
    logging.basicConfig(filename=file, format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("topicspider").setLevel(level.upper())
