"""The project as a wheel, and as an egg in a real scrapyd."""

import shutil
import subprocess
import sys
import zipfile

import pytest
import requests

from tests.support import FULL_SPEED, ROOT, environment, free_port, page, read_json_lines, wait_until

TASK = """<task><id>titles</id><filters><filter><id>f</id><in>{}</in>
<keys><key><id>title</id><css>title</css></key></keys></filter></filters></task>"""
SUBCLASS = """from topicspider.spiders.topic import TopicSpider

class Harbour(TopicSpider):
    name = "harbour"
    keywords = ["notes"]
    threshold = 0
"""


def outside_the_checkout():
    return {
        name: value for name, value in environment().items() if name not in ("PYTHONPATH", "SCRAPY_SETTINGS_MODULE")
    }


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy, as building leaves files behind."""
    copy = tmp_path_factory.mktemp("checkout")
    for name in ("topicspider", "data"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("LICENSE", "README.md", "pyproject.toml", "requirements.txt", "scrapy.cfg", "setup.py"):
        shutil.copy(ROOT / name, copy)
    (copy / "topicspider/spiders/harbour.py").write_text(SUBCLASS)
    return copy


def test_the_wheel_holds_every_file_and_crawls_the_sample(checkout, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, checkout]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        files = {path.relative_to(checkout).as_posix() for path in checkout.glob("topicspider/**/*") if path.is_file()}
        assert {name for name in files if "__pycache__" not in name} <= set(wheel.namelist())
        wheel.extractall(tmp_path / "installed")
    env = outside_the_checkout() | {"PYTHONPATH": str(tmp_path / "installed")}
    crawl = [sys.executable, "-m", "topicspider", "crawl", "topic", "-O", "pages.jsonl"]
    done = subprocess.run(crawl, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "topicspider export" in done.stderr
    assert all("/installed/topicspider/data/" in one["url"] for one in read_json_lines(tmp_path / "pages.jsonl"))
    assert read_json_lines(tmp_path / "pages.jsonl")


class Daemon:
    def __init__(self, folder, port):
        self.folder, self.url = folder, f"http://127.0.0.1:{port}"

    def call(self, name, **values):
        method, place = ("GET", "params") if name.startswith("list") else ("POST", "data")
        answer = requests.request(
            method, f"{self.url}/{name}.json", **{place: {"project": "topicspider"} | values}
        ).json()
        assert answer["status"] == "ok", answer
        return answer

    def is_up(self):
        try:
            return requests.get(self.url).ok
        except requests.ConnectionError:
            return False

    def schedule(self, spider, settings=None, **arguments):
        options = [f"{name}={value}" for name, value in (FULL_SPEED | (settings or {})).items()]
        return self.call("schedule", spider=spider, setting=options, **arguments)["jobid"]

    def log_of_finished(self, job):
        wait_until(lambda: job in [one["id"] for one in self.call("listjobs")["finished"]], 300)
        return next(self.folder.glob(f"logs/*/*/{job}.log")).read_text()


@pytest.fixture(scope="module")
def daemon(checkout, tmp_path_factory):
    pytest.importorskip("scrapyd_client")
    daemon = Daemon(tmp_path_factory.mktemp("scrapyd"), port := free_port())
    shipped = (ROOT / "deploy" / "scrapyd.conf").read_text()
    (daemon.folder / "scrapyd.conf").write_text(f"{shipped}http_port = {port}\npoll_interval = 0.2\n")
    config = checkout / "scrapy.cfg"
    config.write_text(config.read_text().replace("http://localhost:6800", daemon.url))
    options = {"env": outside_the_checkout(), "stdout": subprocess.DEVNULL}
    shutil.copy(ROOT / "deploy" / "waiting_launcher.py", daemon.folder)
    process = daemon.process = subprocess.Popen([sys.executable, "-m", "scrapyd"], cwd=daemon.folder, **options)
    try:
        wait_until(daemon.is_up)
        deploy = [sys.executable, "-c", "from scrapyd_client.deploy import main; main()"]
        subprocess.run(deploy, cwd=checkout, check=True, **options)
        yield daemon
    finally:
        process.terminate()
        process.wait()


@pytest.mark.posix
def test_scrapyd_runs_topics_tasks_and_subclasses_side_by_side(daemon, site):
    site.pages = {"/": page("home"), (1, "/"): page("other")}
    (task := site.folder / "RDF.xml").write_text(TASK.format(site.url()))
    jobs = [
        daemon.schedule("topic", seeds=site.url(), keywords="notes", threshold=0),
        daemon.schedule("topic", seeds=site.url(), keywords="notes", threshold=0),
        daemon.schedule("harbour", {"TOPIC_READERS": 1, "LOG_LEVEL": "INFO"}, seeds=site.url("/", 1)),
        daemon.schedule("task", file=task),
    ]
    for log in map(daemon.log_of_finished, jobs):
        assert "Finished: 1 fetched" in log or "1 record read" in log, log
    assert "'topic/read_elsewhere': 1" in daemon.log_of_finished(jobs[2])
    assert [len(site.records(crawl)) for crawl in daemon.folder.glob("crawls/*")] == [1] * 4


@pytest.mark.posix
def test_a_cancelled_job_continues(daemon, site):
    site.pages = {"/": page("home", *(f"/{n}" for n in range(40))), "*": lambda hit: page(hit.path)}
    arguments = {"seeds": site.url(), "keywords": "notes", "threshold": 0, "out": site.folder / "crawl"}
    job = daemon.schedule("topic", {"DOWNLOAD_DELAY": 1}, **arguments)
    wait_until(lambda: len(site.paths()) >= 2)
    daemon.call("cancel", job=job)
    assert "Stopped" in daemon.log_of_finished(job)
    daemon.log_of_finished(daemon.schedule("topic", **arguments))
    assert len(site.records()) == len(site.paths()) == 41


def test_the_job_of_a_crawl_that_cannot_start_names_the_cause_in_its_log(daemon):
    assert "did you mean keywords" in daemon.log_of_finished(daemon.schedule("topic", keyword="comet"))


@pytest.mark.posix
def test_a_stopped_daemon_waits_for_its_jobs(daemon, site):
    """This ends the module's daemon, so it comes last."""
    site.pages = {"/": page("home", *(f"/{n}" for n in range(400))), "*": lambda hit: page(hit.path)}
    job = daemon.schedule("topic", {"DOWNLOAD_DELAY": 1}, seeds=site.url(), keywords="notes", threshold=0)
    wait_until(lambda: len(site.paths()) >= 2)
    daemon.process.terminate()
    daemon.process.wait(120)
    assert "Stopped" in next(daemon.folder.glob(f"logs/*/*/{job}.log")).read_text()
