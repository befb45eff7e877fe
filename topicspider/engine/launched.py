"""The process that `launch` starts: it takes the folder's lock, runs one command, and records the outcome."""

import json
import os
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from topicspider.errors import UserError
from topicspider.launch import LOG_FILES, Launch, as_died, current_run, record_end, timestamp
from topicspider.wording.messages import words_of

LOGS_KEPT = 50


def main(folder: Path) -> int:
    command, crawl = json.loads(sys.stdin.readline())
    try:
        with FileLock(folder / "run.lock", timeout=0.5):
            run = _begin(folder)
            error = _execute(command, folder / "run.stop", run.log)
            outcome = "stopped" if (folder / "run.stop").exists() else "failed" if error else "finished"
            run = replace(run, outcome=outcome, ended=timestamp(), message=_last_line(folder / run.log))
            if error:
                _note_in_crawl(crawl, run, error)
            record_end(folder, run)
            return 1 if error else 0
    except Timeout:
        print("busy")
        return 1


def _begin(folder: Path) -> Launch:
    if unended := current_run(folder):
        record_end(folder, as_died(unended))
    (folder / "run.stop").unlink(missing_ok=True)
    for old_log in sorted(folder.glob(LOG_FILES))[: 1 - LOGS_KEPT]:
        old_log.unlink()
    run = Launch(timestamp(), f"logs/{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.log")
    (folder / "run.json").write_text(json.dumps(asdict(run)), "utf-8")
    with (folder / run.log).open("ab") as log:
        print(json.dumps(asdict(run)), flush=True)
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    return run


def _execute(command: list[str], stop_file: Path, log: str) -> BaseException | None:
    """Returns what made it fail."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs inherit "ignore"
    try:
        from scrapy.cmdline import execute
        from scrapy.utils.project import inside_project

        from topicspider.store.runs import LOG_VARIABLE

        os.environ[LOG_VARIABLE] = log
        if not inside_project():
            os.environ["SCRAPY_SETTINGS_MODULE"] = "topicspider.settings"
        threading.Thread(target=_interrupt_when_asked, args=[stop_file], daemon=True).start()
        sys.argv = ["topicspider", *command]
        execute()
    except SystemExit as exit_request:
        if isinstance(exit_request.code, str):
            print(exit_request.code)
        return (exit_request.__cause__ or exit_request) if exit_request.code else None
    except KeyboardInterrupt as interrupt:
        print("stopped before it began")
        return interrupt
    except Exception as error:
        traceback.print_exc()
        return error
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return None


def _note_in_crawl(crawl: str, run: Launch, error: BaseException) -> None:
    from topicspider.store import open_store

    # An error that is not ours, such as a usage error or a bug, is known only by what it printed.
    failure = None if run.outcome == "stopped" else words_of(error) if isinstance(error, UserError) else run.message
    with suppress(UserError), open_store(crawl) as store:  # without a database, runs.jsonl alone tells of it
        store.runs.end_launch(run.log, run.outcome, failure)


def _interrupt_when_asked(stop_file: Path) -> None:
    while not stop_file.exists():
        time.sleep(0.2)
    signal.raise_signal(signal.SIGINT)


def _last_line(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 2000))
        return file.read().decode("utf-8", "replace").strip().rpartition("\n")[2]


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
