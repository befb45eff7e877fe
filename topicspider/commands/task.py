import argparse
import json
import sys
from pathlib import Path

from topicspider.command import PlainCommand
from topicspider.errors import UserError
from topicspider.wording.terminal import command, plain


class Command(PlainCommand):
    usage = "suggest URL | try FILE | records CRAWL"
    summary = "Write a task file from a list page, try one out, or list the records that one has read"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("action", choices=["suggest", "try", "records"])
        parser.add_argument("subject", metavar="URL|FILE|CRAWL")
        parser.add_argument("-O", dest="output", type=Path, metavar="FILE", help="suggest, records: write to this file")
        parser.add_argument("--database", metavar="URL", help="suggest: publish to this database")
        parser.add_argument("--table", default="records", help="suggest: the table to fill (default: records)")
        parser.add_argument("--id", help="try, records: only this task")
        parser.add_argument("-n", dest="count", type=int, default=5, help="try: how many records (default: 5)")
        parser.add_argument("--state", help="records: only those in this state, such as incomplete or refused")

    def work(self, opts: argparse.Namespace) -> None:
        {"suggest": self._suggest, "try": self._try, "records": self._records}[opts.action](opts)

    def _suggest(self, opts: argparse.Namespace) -> None:
        from topicspider.analysis.urls.seeds import typed_url
        from topicspider.fetch import fetch
        from topicspider.guard import Guard
        from topicspider.tasks.induce import suggest_task, with_database
        from topicspider.tasks.spec.writer import task_xml, write_new_task

        if opts.output and opts.output.exists():
            raise UserError(f"{opts.output} exists already: name another file")
        url = typed_url(opts.subject)
        guard = Guard([url], self.settings.getlist("TOPIC_ALLOW_NETWORKS"))
        task = suggest_task(url, lambda address: fetch(address, guard, self.settings))
        if opts.database:
            task = with_database(task, opts.database, opts.table)
        if not opts.output:
            sys.stdout.buffer.write(task_xml(task).encode())
            return
        write_new_task(opts.output, task)
        print(f"Wrote {opts.output}. See what it finds: {command('task', 'try', opts.output)}")

    def _try(self, opts: argparse.Namespace) -> None:
        from topicspider.spiders.task_trial import try_task

        if opts.count < 1:
            raise UserError("-n needs a number of 1 or more")
        records, troubles = try_task(Path(opts.subject), opts.id, opts.count, self.settings)
        for number, record in enumerate(records, 1):
            print(f"Record {number} of task {record.task}, filter {record.filter}: {record.url}")
            width = max(map(len, record.values))
            for name, value in record.values.items():
                print(f"  {name:{width}}  {'(missing)' if value is None else plain(value, 160)}")
            for subtask in record.subtasks:
                print(f"  + {subtask.kind}: {subtask.url} ({plain(subtask.problem or subtask.state)})")
            print()
        for trouble in troubles:
            print(plain(trouble))
        if not records:
            raise UserError(f"{opts.subject} gave no record")
        print("This was a trial: nothing was stored or published.")

    def _records(self, opts: argparse.Namespace) -> None:
        from topicspider.store import open_store
        from topicspider.tasks.review import record_rows, write_records

        with open_store(opts.subject) as crawl:
            store, task_id = crawl.tasks, opts.id and opts.id.lower()
            if opts.output:
                print(f"Wrote {write_records(store, opts.output, task_id, opts.state):,} records to {opts.output}")
                return
            for row in record_rows(store, task_id, opts.state):
                print(json.dumps(row, ensure_ascii=False))
