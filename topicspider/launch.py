"""Runs a crawl as a process of its own, which outlives whoever started it and records how it ended.

The outcome goes into the crawl's record of runs. Files in its folder let any process watch or stop it, even while
there is no database yet, or none that the watcher can reach:

    run.lock      held for as long as the run's process lives
    run.json      the run that has not ended yet
    run.stop      asks that run to stop
    runs.jsonl    the runs that have ended, oldest first
    logs/         what the latest runs printed
"""

import json
import subprocess
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from topicspider import processes
from topicspider.errors import UserError
from topicspider.wording.messages import Message

LOG_FILES = f"logs/{'[0-9]' * 8}-{'[0-9]' * 6}-{'[0-9]' * 6}.log"  # ours alone, as the folder may hold others


class AlreadyRunning(UserError):
    """The folder's previous run has not ended."""


@dataclass(frozen=True)
class Launch:
    """A run as the files in its folder tell of it."""

    started: str  # ISO 8601
    log: str  # relative to the folder
    outcome: str = "running"  # then finished, stopped, failed or died
    ended: str | None = None
    message: str = ""  # the last line that it printed
    is_owing: bool = False  # a site's bad hour has left URLs for the next run


def start_crawl(
    spider: str,
    arguments: Mapping[str, object],
    folder: Path,
    settings: Mapping[str, object] | None = None,
    environment: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> Launch:
    """Starts `scrapy crawl`. The crawl is stored in `folder` too, unless `arguments` has an `out`."""
    arguments = {"out": folder.resolve(), **arguments}
    command = ["crawl", spider, *options("-a", arguments), *options("-s", settings or {})]
    return start_command(command, folder, environment, cwd, str(arguments["out"]))


def options(flag: str, values: Mapping[str, object]) -> list[str]:
    return [word for name, value in values.items() for word in (flag, f"{name}={value}")]


def start_command(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    crawl: str | None = None,
) -> Launch:
    """Starts one of our commands, and returns once it is the folder's only run. Raises AlreadyRunning.

    `crawl` is where the crawl is stored, if not in `folder`.
    """
    try:
        (folder / "logs").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(Message("cannot write to {folder}: {cause}", folder=folder, cause=error)) from None
    process = processes.start(
        "topicspider.engine.launched", str(folder.resolve()), env=environment or {}, stderr=subprocess.STDOUT, cwd=cwd
    )
    assert process.stdin and process.stdout
    answer = ""
    with process.stdin, process.stdout:
        # The command goes through a pipe: a database URL may hold a password, and `ps` shows arguments to everyone.
        process.stdin.write(json.dumps([list(command), crawl or str(folder.resolve())]).encode() + b"\n")
        process.stdin.flush()
        for line in process.stdout:  # warnings may come first; on Windows the pipe stays open until the run ends
            answer = line.decode(errors="replace").strip() or answer
            if answer == "busy" or answer.startswith("{"):
                break
    threading.Thread(target=process.wait, daemon=True).start()
    if answer == "busy":
        raise AlreadyRunning(Message("{name} is already running", name=folder.name))
    if not answer.startswith("{"):
        raise UserError(Message("cannot start a run in {folder}: {answer}", folder=folder, answer=answer))
    return Launch(**json.loads(answer))


def stop(folder: Path) -> bool:
    """Asks the folder's run to finish its pages in hand and end. False if there is none."""
    if not is_running(folder):
        return False
    (folder / "run.stop").touch()
    return True


def is_running(folder: Path) -> bool:
    return (folder / "run.json").exists() and is_locked(folder / "run.lock")


def is_locked(lock_file: Path) -> bool:
    try:
        with FileLock(lock_file, timeout=0.05, poll_interval=0.01):  # outlasts another watcher's look
            return False
    except Timeout:
        return True


def runs(folder: Path, limit: int = 50) -> list[Launch]:
    """The latest runs, newest first, with the one under way."""
    alive = is_running(folder)
    current = current_run(folder)
    found = _ended_runs(folder, limit)
    if current and current.log not in {run.log for run in found}:
        found.append(current if alive or is_running(folder) else as_died(current))
    return found[::-1][:limit]


def current_run(folder: Path) -> Launch | None:
    try:
        return Launch(**json.loads((folder / "run.json").read_text("utf-8")))
    except (FileNotFoundError, ValueError):
        return None


def as_died(run: Launch) -> Launch:
    return replace(run, outcome="died", message=Message("the process was killed, or the machine went down"))


def record_end(folder: Path, run: Launch) -> None:
    with (folder / "runs.jsonl").open("a", encoding="utf-8") as file:
        file.write(json.dumps(asdict(run)) + "\n")
    (folder / "run.json").unlink(missing_ok=True)


def timestamp() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _ended_runs(folder: Path, limit: int) -> list[Launch]:
    try:
        with (folder / "runs.jsonl").open(encoding="utf-8") as file:
            lines = deque(file, maxlen=limit)
    except FileNotFoundError:
        return []
    found = []
    for line in lines:
        with suppress(ValueError):  # cut short by a full disk
            found.append(Launch(**json.loads(line)))
    return found
