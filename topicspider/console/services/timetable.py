"""Turns the timetable on and off. Like a crawl, it outlives the console."""

import time
from pathlib import Path

from topicspider import launch
from topicspider.console.context import workspace
from topicspider.timetable import is_serving

_OWN_FOLDER = ".timetable"  # in which its process is recorded
_PATIENCE_SECONDS = 15


def switch_timetable(crawls: Path, wanted: bool) -> None:
    if wanted:
        places = _task_places() if crawls == workspace().crawls_folder else [crawls / _OWN_FOLDER]  # which has no tasks
        command = ["timetable", *map(str, places), f"--crawls={crawls}", *launch.options("-s", workspace().settings)]
        launch.start_command(command, crawls / _OWN_FOLDER)
    else:
        launch.stop(crawls / _OWN_FOLDER)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while is_serving(crawls) != wanted and time.monotonic() < deadline:
        time.sleep(0.2)


def can_stop_timetable(crawls: Path) -> bool:
    return launch.is_running(crawls / _OWN_FOLDER)


def _task_places() -> list[Path]:
    folder = workspace().folder
    (folder / "tasks").mkdir(exist_ok=True)  # for those that are made later
    return [place for place in (folder / "tasks", folder / "RDF.xml") if place.exists()]
