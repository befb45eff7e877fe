import argparse

from topicspider.command import PlainCommand
from topicspider.errors import UserError
from topicspider.wording.terminal import command, plain


class Command(PlainCommand):
    usage = "CRAWL [FILE|URL] [--held | --record N ... | --drop N ...] [--again] [--remove]"
    summary = "Send a crawl's waiting records or kept pages to a task's database"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("crawl", help="a crawl's folder or PostgreSQL URL")
        parser.add_argument("file", nargs="?", help="a task file or a database URL (default: the file that was run)")
        parser.add_argument("--id", help="only this task")
        chosen = parser.add_mutually_exclusive_group()
        chosen.add_argument("--held", action="store_true", help="also the records that are held for review")
        chosen.add_argument("--record", type=int, nargs="+", metavar="N", help="only these records, held or not")
        chosen.add_argument("--drop", type=int, nargs="+", metavar="N", help="never publish these records")
        parser.add_argument("--again", action="store_true", help="even those that were published before")
        parser.add_argument("--remove", action="store_true", help="remove the rows of deleted records and pages")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.store import open_store
        from topicspider.store.tasks.records import REMOVABLE
        from topicspider.tasks.publishing.outbox import publish_records, publish_waiting
        from topicspider.tasks.publishing.report import report_lines
        from topicspider.tasks.publishing.sources import tasks_to_publish
        from topicspider.tasks.review import edit_record, get_record

        failures = []
        with open_store(opts.crawl) as crawl:
            store = crawl.tasks
            records = [get_record(store, number) for number in opts.record or opts.drop or []]
            for task in tasks_to_publish(store, opts.file, opts.id):
                chosen = [record for record in records if record.task == task.id]
                if opts.drop:
                    for record in chosen:
                        edit_record(store, task, record.id, record.changes, record.version, deleted=True)
                        print(f"Dropped record {record.id}")
                    if REMOVABLE in store.records.counts(task.id):
                        print(f"To remove published rows too: {command('publish', crawl.name, '--remove')}")
                    continue
                if opts.record:
                    outcome = publish_records(store, task, [record.id for record in chosen], opts.again)
                    failures += [f"record {number}: {cause}" for number, cause in outcome.problems.items()]
                else:
                    outcome = publish_waiting(store, task, opts.held, opts.again, opts.remove)
                    failures += [f"task {task.id} cannot publish: {outcome.failure}"] if outcome.failure else []
                for line in report_lines(store, task, outcome, crawl.name):
                    print(plain(line))
        if failures:
            raise UserError("; ".join(failures[:5]))
