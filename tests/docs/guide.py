"""Follows a guide as a reader would, but against the local test site, at full speed and by default without a model."""

import re
import shlex
import subprocess
import sys
from contextlib import contextmanager

from tests.support import FULL_SPEED, ROOT, environment
from topicspider import launch


class Guide:
    def __init__(self, name, site, replaced=None, has_model=False):
        settings = {key: value for key, value in FULL_SPEED.items() if not (has_model and key == "TOPIC_MODEL")}
        self._settings = launch.options("-s", settings)
        text = (ROOT / f"docs/guides/{name}.md").read_text("utf-8")
        hosts = {"https://docs.python.org": site.url(""), "https://example.org": site.url("")}
        for written, local in (hosts | (replaced or {})).items():
            text = text.replace(written, local)
        self._text, self._folder = text, site.folder
        self.commands_left = [line for block in self.blocks("sh") for line in block.splitlines()]

    def blocks(self, language):
        return re.findall(rf"^```{language}\n(.*?)^```", self._text, re.DOTALL | re.MULTILINE)

    def run(self, name):
        """Runs the guide's next command, which must be `name` and succeed, and returns its standard output."""
        options = self._next(name)
        done = subprocess.run(**options, capture_output=True, encoding="utf-8", timeout=200)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def running(self, name, *further):
        """The same for a command that goes on until it is stopped. Gives the file that has its output."""
        log = self._folder / f"{name}.log"
        with (
            log.open("wb") as output,
            subprocess.Popen(**self._next(name, *further), stdout=output, stderr=output) as p,
        ):
            try:
                yield log
            finally:
                p.terminate()

    def _next(self, name, *further):
        start, _, line = self.commands_left.pop(0).partition("topicspider ")
        words = shlex.split(line)
        assert words[0] == name
        env = environment({"PYTHONUNBUFFERED": "1"})
        del env["SCRAPY_SETTINGS_MODULE"]
        # -P keeps the working folder off the import path, as the installed command does.
        options = {"": ["-P", "-m"], "python -m ": ["-m"]}[start]
        command = [sys.executable, *options, "topicspider", *words, *further, *self._settings]
        return {"args": command, "cwd": self._folder, "env": env, "stdin": subprocess.DEVNULL}
