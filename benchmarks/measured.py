"""Runs a command and measures it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from tests.support import environment, scrapy_command

# What the tests leave out, the benchmarks measure.
DEFAULT_MODEL = {"TOPIC_MODEL": "auto"}


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mb: float


def measure(words: list[str], folder: Path, env: dict[str, str] | None = None) -> Run:
    began = time.monotonic()
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(scrapy_command(*words), cwd=folder, env=environment(env), stdout=log, stderr=log)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit((folder / "log").read_text())
    return Run(time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
