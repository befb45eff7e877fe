"""Keeps unsaved rules, their earlier states and the pages that they were made on, in a folder for each draft."""

import json
import re
import secrets
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from flask import abort

from topicspider.analysis.formats.sniff import kind_of
from topicspider.analysis.html.limits import Unreadable, check_limits
from topicspider.analysis.urls import host_of
from topicspider.console.context import workspace
from topicspider.console.language import _
from topicspider.console.services.drafts import Draft
from topicspider.console.services.workspace import write_file
from topicspider.errors import UserError
from topicspider.fetch import WebPage, fetch
from topicspider.tasks.spec.loader import parse_tasks
from topicspider.tasks.spec.model import Key, Locator, Task
from topicspider.tasks.spec.steps import digest
from topicspider.tasks.spec.writer import task_xml
from topicspider.wording.messages import Message, dump_message, load_message

_MOST_DRAFTS = 20
_RETRY_SECONDS = 60
_STAND_IN = Key("no-key-yet", Locator(xpath="."))  # a task file cannot hold a filter without keys


class DraftPages:
    """Each page is fetched once, so that its elements keep their numbers."""

    def __init__(self, draft_id: str, task: Task) -> None:
        self._folder, self._task = _folder(draft_id), task
        self._starts = [url for root in task.roots for url in root.urls]

    def __call__(self, urls: Sequence[str]) -> WebPage:
        """The first of them. The others will be wanted next, and share its login."""
        if not self._is_known(urls[0]):
            for url, fetched in self._fetch([url for url in urls if not self._is_known(url)]).items():
                self._keep(url, fetched)
        stored = json.loads(self._file(urls[0]).read_text())
        if "problem" in stored:
            raise UserError(load_message(stored["problem"]))
        return WebPage(body=b"", **stored)

    def _is_known(self, url: str) -> bool:
        """A failure may pass."""
        file = self._file(url)
        if not file.exists():
            return False
        return time.time() - file.stat().st_mtime < _RETRY_SECONDS or "problem" not in json.loads(file.read_text())

    def _fetch(self, urls: list[str]) -> Mapping[str, WebPage | UserError]:
        """Only the hosts that the user named get a crawl, since a crawl trusts the hosts that it starts from."""
        named = set(map(host_of, self._starts))
        own = [url for url in urls if host_of(url) in named and not url.endswith("/robots.txt")]
        if (self._task.login or self._task.topic.render) and urls[0] in own:
            from topicspider.spiders.page_trial import fetch_for

            return fetch_for(self._task, own, workspace().settings)
        try:
            return {urls[0]: fetch(urls[0], workspace().guard(self._starts), workspace().settings)}
        except UserError as error:
            return {urls[0]: error}

    def _keep(self, url: str, fetched: WebPage | UserError) -> None:
        if isinstance(fetched, WebPage):
            fetched = _fault_of(url, fetched) or fetched
        if isinstance(fetched, UserError):
            write_file(self._file(url), json.dumps({"problem": dump_message(fetched)}), private=True)
            return
        stored = {name: getattr(fetched, name) for name in ("url", "content_type", "text", "encoding")}
        for address in {url, fetched.url}:
            write_file(self._file(address), json.dumps(stored), private=True)

    def _file(self, url: str) -> Path:
        return self._folder / f"{digest(url, self._task.topic.render)}.page"


def new_draft(task: Task, saved: Task | None = None) -> Draft:
    folders = sorted((workspace().folder / ".drafts").glob("*"), key=lambda folder: folder.stat().st_mtime)
    for oldest in folders[:-_MOST_DRAFTS]:
        shutil.rmtree(oldest, ignore_errors=True)
    draft_id, task = secrets.token_hex(6), replace(task, database=None)
    return Draft(draft_id, task, DraftPages(draft_id, task), saved and replace(saved, database=None, login=None))


def load_draft(draft_id: str) -> Draft:
    try:
        stored = json.loads((_folder(draft_id) / "draft.json").read_text())
    except FileNotFoundError:
        abort(404)
    task, saved = _from_xml(stored["task"]), stored["saved"] and _from_xml(stored["saved"])
    earlier = [_from_xml(one) for one in stored["earlier"]]
    return Draft(draft_id, task, DraftPages(draft_id, task), saved, stored["name"], earlier)


def store_draft(draft: Draft) -> None:
    stored = {"task": _as_xml(draft.task), "saved": draft.saved and _as_xml(draft.saved), "name": draft.name}
    text = json.dumps(stored | {"earlier": list(map(_as_xml, draft.earlier))})
    write_file(_folder(draft.id) / "draft.json", text, private=True)  # it may hold a password


def drop_draft(draft_id: str) -> None:
    shutil.rmtree(_folder(draft_id), ignore_errors=True)


def unsaved_drafts() -> list[Draft]:
    drafts = (load_draft(file.parent.name) for file in sorted(workspace().folder.glob(".drafts/*/draft.json")))
    return [draft for draft in drafts if draft.earlier or not draft.saved]


def _folder(draft_id: str) -> Path:
    return workspace().folder / ".drafts" / draft_id if re.fullmatch(r"[0-9a-f]{12}", draft_id) else abort(404)


def _fault_of(url: str, fetched: WebPage) -> UserError | None:
    if kind_of(fetched.body, fetched.content_type) != "html" and not url.endswith("/robots.txt"):
        return UserError(_("{url} is not a web page.", url=url))
    try:
        check_limits(fetched.text)
    except Unreadable as error:
        return UserError(Message("cannot study {url}: {cause}", url=url, cause=error))
    return None


def _as_xml(task: Task) -> str:
    return task_xml(replace(task, filters=tuple(replace(one, keys=one.keys or (_STAND_IN,)) for one in task.filters)))


def _from_xml(xml: str) -> Task:
    [task] = parse_tasks(xml, "draft.xml")
    filters = (replace(one, keys=tuple(key for key in one.keys if key.id != _STAND_IN.id)) for one in task.filters)
    return replace(task, filters=tuple(filters))
