import os
import signal
import subprocess
import sys
import threading

import pytest

from tests.support import FULL_SPEED, environment, page, wait_until
from topicspider import launch
from topicspider.store import open_store


def start(site, **arguments):
    arguments = {"seeds": site.url(), "keywords": "notes", "threshold": 0} | arguments
    return launch.start_crawl("topic", arguments, site.folder / "crawl", FULL_SPEED, cwd=site.folder)


def ended(site):
    wait_until(lambda: not launch.is_running(site.folder / "crawl"))
    return launch.runs(site.folder / "crawl")


def test_a_run_outlives_its_starter_and_records_its_end(site):
    may_answer = threading.Event()
    site.pages = {"/": lambda hit: may_answer.wait(60) and page(0)}
    arguments = {"seeds": site.url(), "keywords": "notes; $(touch made) 'x", "threshold": 0}
    code = f"import pathlib, topicspider.launch as l; l.start_crawl('topic', {arguments}, pathlib.Path('crawl'))"
    subprocess.run([sys.executable, "-c", code], cwd=site.folder, env=environment(), check=True, capture_output=True)
    assert [run.outcome for run in launch.runs(site.folder / "crawl")] == ["running"]
    may_answer.set()
    [run] = ended(site)
    assert run.outcome == "finished" and "1 kept" in run.message
    assert run.message in (site.folder / "crawl" / run.log).read_text("utf-8")
    assert not (site.folder / "made").exists()


def test_a_second_run_is_refused_and_the_first_stops_cleanly(site, monkeypatch):
    # As on Windows, the run keeps its pipe to the starter open. The site is endless, so a start must not wait.
    (site.folder / "sitecustomize.py").write_text("import os; os.dup(1)")
    monkeypatch.syspath_prepend(site.folder)
    site.pages = {"*": lambda hit: page(hit.path, f"/{len(site.hits)}a", f"/{len(site.hits)}b")}
    start(site, max_pages=0)
    with pytest.raises(launch.AlreadyRunning):
        start(site)
    wait_until(lambda: len(site.paths()) > 3)
    assert launch.stop(site.folder / "crawl")
    [run] = ended(site)
    assert run.outcome == "stopped" and "still queued" in run.message
    assert not launch.stop(site.folder / "crawl")


def test_a_failed_run_names_its_cause(site):
    start(site, depth="deep")
    [run] = ended(site)
    assert run.outcome == "failed" and "'deep'" in run.message


def test_a_failure_before_the_crawl_begins_goes_into_its_record(site, out):
    open_store(out, create=True).close()
    run = start(site, depth="deep", out=out)
    ended(site)
    with open_store(out) as store:
        [record] = store.runs.history()
        assert (record.kind, record.log, record.outcome) == ("attempt", run.log, "failed")
        assert "'deep'" in record.message and not store.runs.latest()


@pytest.mark.posix
def test_a_killed_run_is_remembered(site):
    site.pages = {"/": page(0)}
    pid_file = site.folder / "pid"
    command = ["crawl", "topic", "--pidfile", str(pid_file), "-a", f"seeds={site.url()}", "-a", "keywords=notes"]
    launch.start_command(command, site.folder / "crawl", cwd=site.folder)
    os.kill(int(wait_until(lambda: pid_file.exists() and pid_file.read_text())), signal.SIGKILL)
    assert [run.outcome for run in ended(site)] == ["died"]
    start(site)
    assert [run.outcome for run in ended(site)] == ["finished", "died"]
