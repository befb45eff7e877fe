import re
import subprocess
from dataclasses import dataclass

import pytest

from tests.console.visitor import Visitor
from tests.support import FULL_SPEED, environment, scrapy_command
from topicspider import launch


@dataclass
class Console:
    process: subprocess.Popen
    printed: str  # with the token

    def url(self, path):
        return self.printed.partition("/?")[0].rstrip("/") + path

    def close(self):
        self.process.terminate()
        self.process.communicate()


@pytest.fixture(autouse=True)
def stop_runs(tmp_path):
    """Crawls outlive a console, and must not outlive a test."""
    yield
    for record in tmp_path.rglob("run.json"):
        launch.stop(record.parent)


@pytest.fixture
def home(tmp_path):
    """An empty folder to serve."""
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def serve(tmp_path, home):
    """Starts `scrapy serve`."""
    started = []

    def start(place=home, env=None):
        command = scrapy_command("serve", place, "--port", 0, *launch.options("-s", FULL_SPEED))
        process = subprocess.Popen(command, cwd=tmp_path, env=environment(env), stdout=subprocess.PIPE, text=True)
        address = next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line)))
        started.append(Console(process, address))
        return started[-1]

    yield start
    for console in started:
        if console.process.poll() is None:
            console.close()


@pytest.fixture
def tab(chromium):
    """A browser tab. A script error or a breach of the content policy fails the test."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    errors = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_context(locale="en-GB").new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", errors.append)
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        yield page
    assert not errors


@pytest.fixture
def visitor(home):
    """Signed in to a console on a folder that is empty at first."""
    return Visitor.at(home)


@pytest.fixture
def reviewer(store, out, tmp_path):
    """Signed in to a console on `store`. Its relative addresses start at that crawl."""
    return Visitor.at(out, tmp_path / "home")
