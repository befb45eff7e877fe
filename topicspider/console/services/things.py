"""Pages, task records and sub-tasks under one form, for associating and publishing them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from flask import abort, url_for

from topicspider.console.context import crawl, store, workspace
from topicspider.console.services.destinations import UNPUBLISHED, Copy, copy_of
from topicspider.console.services.workspace import Crawl
from topicspider.errors import UserError
from topicspider.items import KEPT
from topicspider.store.review.associations import SUBTASK, Associate
from topicspider.store.review.history import PAGE, RECORD, Subject
from topicspider.store.tasks import records as states
from topicspider.store.tasks.inputs import DONE
from topicspider.store.tasks.records import Record
from topicspider.tasks.review import Subtask, view_of
from topicspider.tasks.run.identity import page_record
from topicspider.tasks.spec import model

SOUND = (states.PUBLISHED, states.CHANGED, "done")
_TITLE_LENGTH = 120


@dataclass(frozen=True)
class Thing:
    crawl: str
    subject: Subject
    id: int = field(compare=False)
    title: str = field(compare=False)
    url: str = field(compare=False)
    standing: str = field(compare=False)  # as a copy's, or unpublished, deleted or missing; done for a sub-task
    copies: tuple[Copy, ...] = field(default=(), compare=False)
    database: str = field(default="", compare=False)  # that it is about to go to

    def seen_from(self, database: str, task: str | None = None) -> "Thing":
        """As it stands in that one database or, if given, at that one task's destination."""
        copies = [one for one in self.copies if (one.task == task if task else one.database == database)]
        is_sound = self.standing not in ("deleted", "missing", "done")
        return replace(self, database=database, standing=_standing(copies) if is_sound else self.standing)

    @property
    def href(self) -> str | None:
        """Where the console shows it."""
        if not self.id:
            return None
        if self.subject.kind == PAGE:
            return url_for("pages.show", crawl=self.crawl, url_id=self.id)
        return url_for("records.show", crawl=self.crawl, record_id=self.id)

    def as_associate(self) -> Associate:
        return Associate("" if self.crawl == crawl().name else self.crawl, *self.subject, self.title, self.url)


def thing_at(kind: str, number: int, home: Crawl | None = None) -> Thing:
    if kind == PAGE:
        return page_thing(store(home).pages.record(number) or abort(404), home)
    return record_thing(store(home).tasks.records.get(number) or abort(404), home)


def page_thing(page: dict[str, Any], home: Crawl | None = None) -> Thing:
    tasks = store(home).tasks
    records = (tasks.records.find(page_record(task, page["url"]).digest) for task in tasks.files())
    copies = tuple(copy for record in records if record and (copy := copy_of(record, home)))
    standing = _standing(copies)
    if page["verdict"] != KEPT:
        standing = "deleted" if page["crawl_verdict"] == KEPT else "missing"
    subject = Subject(PAGE, page["url"])
    return Thing(
        (home or crawl()).name, subject, page["id"], page["title"] or page["url"], page["url"], standing, copies
    )


def record_thing(record: Record, home: Crawl | None = None) -> Thing:
    if record.filter == model.KEPT and (row := store(home).frontier.find(record.url)):
        return thing_at(PAGE, row.id, home)
    view = view_of(store(home).tasks, record)
    latest = store(home).tasks.records.latest(record.identity) or record
    copies = tuple(filter(None, [copy_of(latest, home)]))
    standing = "deleted" if view.is_deleted else _standing(copies)
    title = title_of(view.values, record.filter) or record.url
    url = view.values.get(f"{record.filter}.url") or record.url
    return Thing((home or crawl()).name, Subject(RECORD, record.slot), record.id, title, url, standing, copies)


def _standing(copies: Sequence[Copy]) -> str:
    """What needs attention shows first."""
    standings = {copy.standing for copy in copies}
    return next((one for one in (states.CHANGED, states.LOST, states.PUBLISHED) if one in standings), UNPUBLISHED)


def title_of(values: dict[str, str | None], filter_id: str) -> str:
    """A key called title or name, its own before its ancestors'; else the first value that is no address."""
    names = sorted(values, key=lambda name: (not name.endswith((".title", ".name")), not name.startswith(filter_id)))
    texts = (values[name] or "" for name in names)
    return next((text[:_TITLE_LENGTH] for text in texts if text and not text.startswith(("http:", "https:"))), "")


def subtasks_of(owner: Thing) -> list[Thing]:
    """What was fetched on a record's behalf: files and pages, and the records that were read from them."""
    if owner.subject.kind != RECORD:
        return []
    view = view_of(store().tasks, store().tasks.records.get(owner.id) or abort(404))
    return [*map(_subtask_thing, view.subtasks), *(thing_at(RECORD, child) for child in view.child_ids[:100])]


def associates_of(owner: Thing) -> dict[int, Thing]:
    """By the association's id, each as it stands now."""
    stored = store().associations(owner.subject).all()
    return {number: _current(associate, owner) for number, associate in stored.items()}


def troubles(chosen: Sequence[Thing]) -> Iterator[tuple[Thing, Thing]]:
    """Each associate that is missing, deleted or not in its owner's database. Those that go out together will do."""
    together = set(chosen)
    for owner in chosen:
        for associate in (one.seen_from(owner.database) for one in associates_of(owner).values()):
            goes_along = associate.standing in (UNPUBLISHED, states.LOST) and associate in together
            if associate.standing not in SOUND and not goes_along:
                yield owner, associate


def _current(associate: Associate, owner: Thing) -> Thing:
    home = _readable(associate.crawl) if associate.crawl else crawl()
    subject, found = Subject(associate.kind, associate.key), None
    if associate.kind == SUBTASK:
        found = next((one for one in subtasks_of(owner) if one.subject == subject), None)
    elif home and associate.kind == PAGE:
        row = store(home).frontier.find(associate.key)
        page = store(home).pages.record(row.id) if row else None
        found = page_thing(page, home) if page else None
    elif home and (ids := store(home).tasks.records.ids_in_slot(associate.key)):
        found = thing_at(RECORD, ids[-1], home)
    return found or Thing(associate.crawl or crawl().name, subject, 0, associate.title, associate.url, "missing")


def _readable(name: str) -> Crawl | None:
    try:
        home = workspace().crawls()[name]
        store(home)
    except (KeyError, UserError):
        return None
    return home


def _subtask_thing(subtask: Subtask) -> Thing:
    title = subtask.result.get("title") or subtask.url.rpartition("/")[2] or subtask.url
    standing = "done" if subtask.state == DONE else "missing"
    return Thing(crawl().name, Subject(SUBTASK, subtask.url), 0, title, subtask.url, standing)
