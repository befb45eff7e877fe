"""Crawls that the timetable revisits without a task file. Each has a small file in its folder."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from topicspider.engine.arguments import DEFAULT_MAX_PAGES, parse_age, parse_arguments
from topicspider.errors import UserError
from topicspider.results.exports.files import replacing
from topicspider.store import Store
from topicspider.tasks.spec.model import Task
from topicspider.tasks.spec.schedule import trigger_for
from topicspider.wording.messages import Message

WATCH_FILE = "watch.json"
USUAL_PACE = "1d"


@dataclass(frozen=True)
class Watch(Task):
    """Its id is its folder's name."""

    every: str = USUAL_PACE  # as it was typed
    spider: str = "topic"
    arguments: dict[str, str] = field(default_factory=dict)


def start_watching(
    store: Store, folder: Path, every: str | None = None, revisit: str | None = None, max_pages: str | None = None
) -> Watch:
    """What is not given stays as it was. The crawl goes on with the spider and the options of its latest run."""
    run, earlier = store.state.get("run"), watch_in(folder)
    if not run:
        raise UserError(Message("{crawl} has not been crawled yet", crawl=store.name))
    if run["spider"] == "task":
        raise UserError(Message("{crawl} belongs to a task: give that task a schedule", crawl=store.name))
    if run.get("withheld"):
        names = ", ".join(run["withheld"])
        raise UserError(Message("its last run used {names}, which are not stored: repeat it from cron", names=names))
    before = earlier.arguments if earlier else {}
    arguments = {
        "revisit": revisit or before.get("revisit", "0s"),
        "max_pages": max_pages or before.get("max_pages", str(DEFAULT_MAX_PAGES)),
    }
    parse_arguments(arguments)
    every = every or (earlier.every if earlier else USUAL_PACE)
    _autotime(every)
    arguments |= run["options"] | ({} if store.folder else {"out": store.name})  # a name has no password
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / WATCH_FILE) as file:
        file.write(json.dumps({"every": every, "spider": run["spider"], "arguments": arguments}, indent=2).encode())
    return load_watch(folder / WATCH_FILE)


def stop_watching(folder: Path) -> bool:
    was_watched = (folder / WATCH_FILE).exists()
    (folder / WATCH_FILE).unlink(missing_ok=True)
    return was_watched


def watch_in(folder: Path) -> Watch | None:
    """None also if its file is faulty, so that it can be written anew."""
    try:
        return load_watch(folder / WATCH_FILE)
    except UserError:
        return None


def load_watch(path: Path) -> Watch:
    try:
        saved = json.loads(path.read_bytes())
        every, spider, arguments = str(saved["every"]), str(saved["spider"]), dict(saved["arguments"])
        autotime = _autotime(every)
    except (OSError, ValueError, KeyError, TypeError, UserError) as error:
        raise UserError(
            Message("{path} cannot be read ({cause}): watch the crawl again", path=path, cause=error)
        ) from None
    name = path.resolve().parent.name
    return Watch(name, autotime=autotime, path=path, every=every, spider=spider, arguments=arguments)


def _autotime(every: str) -> str:
    """A bare number has no unit, and is refused."""
    try:
        autotime = f"{(parse_age(every) or 0) / 60:.6f}"
    except UserError:
        autotime = every if any(sign in every.strip() for sign in ":：@ ") else "0"
    try:
        trigger_for(autotime)
    except ValueError:
        raise UserError(
            Message("{value!r} is not an interval such as 12h, a time such as 07:15 or a cron line", value=every)
        ) from None
    return autotime
