import os
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from tests.support import FULL_SPEED, ROOT, free_port, page, scrapy, wait_until
from tests.timetable.news_site import publish_stories, write_task
from tests.timetable.test_command import timetable
from topicspider import launch
from topicspider.engine.cluster.nodes import Node
from topicspider.errors import UserError
from topicspider.store import open_store
from topicspider.timetable import past_runs

LOGIN = {"SCRAPYD_USERNAME": "ada", "SCRAPYD_PASSWORD": "hush-node"}
SETTINGS = launch.options("-s", FULL_SPEED)


def answers(url):
    try:
        Node(url).jobs()
    except UserError as error:
        return "wants a password" in str(error)


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    """A folder with two scrapyd nodes, `a` and `b`, that run this project from an egg."""
    pytest.importorskip("scrapyd")
    pytest.importorskip("scrapyd_client")
    folder = tmp_path_factory.mktemp("farm")
    checkout = shutil.copytree(ROOT, folder / "checkout", ignore=shutil.ignore_patterns(".*", "crawls", "build"))
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "SCRAPY"))}
    ports, processes = {name: free_port() for name in "ab"}, []
    with (checkout / "scrapy.cfg").open("a") as config:
        for name, port in ports.items():
            config.write(f"\n[deploy:{name}]\nurl = http://127.0.0.1:{port}\n")
            config.write("username = $SCRAPYD_USERNAME\npassword = $SCRAPYD_PASSWORD\n")
    try:
        for name, port in ports.items():
            (folder / name).mkdir()
            (folder / name / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.2\n")
            with (folder / name / "scrapyd.log").open("wb") as log:
                options = {"cwd": folder / name, "env": clean | LOGIN, "stdout": log, "stderr": log}
                processes.append(subprocess.Popen([sys.executable, "-m", "scrapyd"], **options))
        for name, port in ports.items():
            wait_until(lambda port=port: answers(f"http://127.0.0.1:{port}"))
            deploy = [sys.executable, "-c", "from scrapyd_client.deploy import main; main()", name]
            subprocess.run(deploy, cwd=checkout, env=clean | LOGIN, check=True)
        yield folder
    finally:
        for process in processes:
            process.terminate()
            process.wait()


@pytest.fixture
def cluster(farm, site):
    shutil.copy(farm / "checkout/scrapy.cfg", site.folder)
    return lambda *words, env=LOGIN: scrapy("cluster", *words, cwd=site.folder, env=env)


def endless(hit):
    return page(hit.path, f"{hit.path}a", f"{hit.path}b")


def test_nodes_share_one_crawl_until_it_is_cancelled(cluster, farm, site, postgresql_url):
    site.pages["*"] = endless
    (site.folder / "seeds.txt").write_text(f"{site.url('/a,1.html')}\n{site.url('/b')}\n")
    (site.folder / "words.txt").write_text("notes,3\nharbour,0.5\n")
    out = postgresql_url.replace("tester@", "tester:hush-db@")
    arguments = launch.options("-a", {"out": out, "seeds": "seeds.txt", "keywords": "words.txt", "max_pages": 0})
    started = cluster("start", "topic", *arguments, *SETTINGS, "-s", "DOWNLOAD_DELAY=0.1")
    assert started.stdout.count("started") == 2, started.stderr
    with open_store(postgresql_url) as store:
        try:
            wait_until(lambda: store.runs.live_count() == 2 and len(site.paths()) > 20)
            assert cluster("list", out).stdout.count("running") == 2
            assert "No jobs" in cluster("list", f"{out}#other").stdout
            assert "already working" in cluster("start", "topic", *arguments).stderr
        finally:
            assert "Cancelled 2" in cluster("cancel", postgresql_url).stdout
        wait_until(lambda: all(run.outcome == "stopped" for run in store.runs.latest()))
        assert [keyword["weight"] for keyword in store.state.get("topic")["keywords"]] == [3, 0.5]
    assert "/a,1.html" in site.paths() and max(Counter(site.paths()).values()) == 1
    logs = "".join(path.read_text() for path in farm.glob("[ab]/**/*.log"))
    assert "hush" not in logs + started.stdout


def test_a_node_that_is_down_is_left_out_and_a_failure_is_told(cluster, site, postgresql_url):
    arguments = launch.options("-a", {"out": postgresql_url, "seeds": site.url(), "keywords": "notes"})
    down = f"http://127.0.0.1:{free_port()}"
    done = cluster("start", "topic", *arguments, *SETTINGS, "--node", "a", "--node", down, "--wait")
    assert f"left out: cannot reach {down}" in done.stderr
    assert done.returncode == 1 and "no seed could be read" in done.stderr.splitlines()[-1]


def test_a_worker_that_cannot_begin_is_told(cluster, site, postgresql_url):
    arguments = launch.options("-a", {"out": postgresql_url, "seeds": site.url(), "keywords": "notes", "dept": 1})
    done = cluster("start", "topic", *arguments, "--node", "a", "--wait")
    assert done.returncode == 1 and "did you mean depth" in done.stderr


def test_the_timetable_runs_a_task_on_the_nodes(cluster, site, postgresql_url, monkeypatch):
    import psycopg

    for name, value in LOGIN.items():
        monkeypatch.setenv(name, value)
    publish_stories(site, 12)
    insert = "<sqls><sql>INSERT INTO stories VALUES (${story.title})</sql></sqls>"
    write_task(
        site.folder / "RDF.xml", site, "600", database=f"<database><url>{postgresql_url}</url>{insert}</database>"
    )
    with psycopg.connect(postgresql_url, autocommit=True) as database:
        database.execute("CREATE TABLE stories (title TEXT)")
        with timetable(site.folder, "--cluster", "--out", postgresql_url):
            wait_until(lambda: past_runs("news", site.folder / "crawls"))
        [run] = past_runs("news", site.folder / "crawls")
        assert (run.outcome, run.message[:9]) == ("finished", "2 workers"), run.message
        assert database.execute("SELECT count(*), count(DISTINCT title) FROM stories").fetchone() == (12, 12)


def test_stopping_a_waiting_run_cancels_its_workers(cluster, site, postgresql_url):
    site.pages["*"] = endless
    arguments = launch.options("-a", {"out": postgresql_url, "seeds": site.url(), "keywords": "notes", "max_pages": 0})
    folder = site.folder / "run"
    launch.start_command(["cluster", "start", "topic", "--wait", "--node=a", *arguments], folder, LOGIN, site.folder)
    wait_until(site.paths)
    launch.stop(folder)
    wait_until(lambda: not launch.is_running(folder))
    assert launch.runs(folder)[0].outcome == "stopped"
    assert cluster("list", postgresql_url).stdout.split()[1] == "finished"


def test_refusals_name_the_cause(cluster, site):
    out = "out=postgresql://127.0.0.1:1/unused"
    statements = "<sqls><sql>SELECT ${story.title}</sql></sqls>"
    secret = f"<database><url>postgresql://ada:hush@db.example/x</url>{statements}</database>"
    write_task(site.folder / "RDF.xml", site, "-1", database=secret)
    assert "refuses the password" in cluster("list", env=LOGIN | {"SCRAPYD_PASSWORD": "wrong"}).stderr
    assert "through PostgreSQL" in cluster("start", "topic", "-a", "out=crawls/sky").stderr
    refused = cluster("start", "task", "-a", out, "-a", "file=RDF.xml").stderr
    assert "holds a password" in refused and "hush" not in refused
