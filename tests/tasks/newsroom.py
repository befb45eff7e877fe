"""A task's runs in this process: the real reader, store and publisher, on pages that need no server."""

from contextlib import closing
from dataclasses import replace

from topicspider.store import open_store
from topicspider.store.frontier.urls import DONE
from topicspider.tasks.publishing.courier import Courier
from topicspider.tasks.review import edit_record, list_records
from topicspider.tasks.run import rounds
from topicspider.tasks.run.files import FileStore
from topicspider.tasks.run.reading import TaskReader, TaskReply
from topicspider.tasks.spec.model import Filter, Key, Locator, Task, TaskDatabase
from topicspider.wording.reasons import Reason

HOME = "https://example.org/"
LIST = Filter(
    "list",
    (Key("url", Locator(css="a"), "address"), Key("when", Locator(css="i"), default="")),
    (HOME,),
    row=Locator(css="li"),
)
STORY = Filter("story", (Key("title", Locator(css="h1")),), source="list.url", limit=1)


class Killed(BaseException):
    """Ends a run as SIGKILL would: no handler sees it."""


class Newsroom:
    def __init__(self, folder, database, out=None, statements=(), hashcode=()):
        self.database, self.out = database, str(out or folder / "crawl")
        where = TaskDatabase(database.typed_url, statements, table="" if statements else "news")
        self.task = Task("news", (LIST, STORY), database=where, hashcode=hashcode)
        self.listed, self.titles, self.pages = {}, {}, {}  # by name: its date in the list, and its own page's title
        self._files, self.crawl = FileStore(folder / "files"), open_store(self.out, create=True)
        self.store = self.crawl.tasks

    def post(self, name, title, when="now"):
        self.listed[name], self.titles[name] = when, title

    def run(self, pages=None, task=None):
        """Returns the report. With `pages`, it is killed after that many."""
        task = self.task = task or self.task
        reader = TaskReader([task])
        with closing(Courier([task])) as courier:
            courier.open(self.out, 0)
            rounds.begin(self.crawl, task)
            while pending := self.store.inputs.pending(task.id):
                if pages == 0:
                    raise Killed
                url = min(pending, key=lambda one: not one.is_start).url
                findings = reader.read(self.crawl, self._reply(url), self._files)
                with self.crawl.db.transaction():
                    row = self.crawl.frontier.get(self.crawl.frontier.queue(url))
                    self.crawl.frontier.save([replace(row, state=DONE)])
                    rounds.write(self.crawl, findings, row.id, False)
                if pages is not None:
                    pages -= 1
                    courier.deliver()
            courier.finish()
            self.store.close_round(task.id)
            return "\n".join(courier.report)

    def records(self):
        return {one.values["list.url"].removeprefix(HOME): one for one in list_records(self.store, limit=999)}

    def edit(self, name, deleted=False, **changes):
        record = self.records()[name]
        changes = record.changes | {key.replace("_", "."): value for key, value in changes.items()}
        return edit_record(self.store, self.task, record.id, changes, record.version, deleted)

    def rows(self, columns="title"):
        return [(url.removeprefix(HOME), *rest) for url, *rest in self.database.sql(f"SELECT url, {columns} FROM news")]

    def _reply(self, url):
        name = url.removeprefix(HOME)
        rows = "".join(f'<li><a href="/{one}">Read</a> <i>{when}</i></li>' for one, when in self.listed.items())
        html = self.pages.get(name) or (self.titles.get(name) and f"<h1>{self.titles[name]}</h1>" if name else rows)
        if isinstance(html, TaskReply):
            return html
        return TaskReply(url, html.encode(), "text/html") if html else TaskReply(url, problem=Reason("timed_out"))
