import re
import threading

import pytest

from tests.support import Reply, page, prose
from topicspider.analysis.embeddings import models

WARNING = "without the language model"
ONE_AT_A_TIME = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}


def index(anchors):
    return page("index", body="".join(f'<p><a href="{path}">{anchor}</a></p>' for path, anchor in anchors.items()))


def serve_two_folders(site, size):
    """Nothing but experience tells that /b/ has the comets."""
    paths = [f"/a/{number}" for number in range(size)]
    for number in range(size):
        paths.insert(2 * number + 1 if number < 10 else len(paths), f"/b/{number}")
    site.pages["/"] = index(dict.fromkeys(paths, "more"))
    site.pages["*"] = lambda hit: page(
        hit.path, title="Comet" if "/b/" in hit.path else "Cake", body=prose(hit.path * 2)
    )


def offline(site, hub):
    """An empty cache, and a hub of the test's own."""
    return {"HF_HUB_CACHE": str(site.folder / "hub"), "HF_HOME": str(site.folder / "home"), "HF_ENDPOINT": hub}


@pytest.mark.parametrize("threshold", [None, 0])
def test_a_long_queue_is_reordered_by_what_the_first_pages_teach(site, threshold):
    serve_two_folders(site, 300)
    site.crawl(keywords="comet", max_pages=60, threshold=threshold)
    assert all(path.startswith("/b/") for path in site.paths()[30:])


def test_what_was_learned_survives_a_restart(site, out):
    serve_two_folders(site, 10)
    site.crawl(keywords="comet", out=out)
    site.hits.clear()
    site.pages["/new"] = index(dict.fromkeys(["/a/101", "/a/102", "/b/101", "/b/102"], "more"))
    site.crawl(ONE_AT_A_TIME, seeds=site.url("/new"), keywords="comet", out=out, max_pages=3)
    assert site.paths() == ["/new", "/b/101", "/b/102"]


def test_workers_read_each_others_samples_and_only_the_last_are_kept(store):
    for topic, sample in ((1, b"one"), (2, b"other"), (1, b"two")):
        store.samples.add(topic, sample, 50)
    assert store.samples.after(0, 1) == [(1, b"one"), (3, b"two")]
    assert store.samples.after(3, 1) == []
    with store.db.transaction():
        for _ in range(197):
            store.samples.add(1, b"more", 50)
    assert len(store.samples.after(0, 1)) == 50


def test_a_sweep_reaches_every_ranked_link_and_starts_again(store):
    ids = [store.frontier.queue(f"http://site.example/{number}", 0.5) for number in range(9)]
    store.frontier.add_seeds(["http://site.example/seed"])
    swept, place = [], 0
    for _ in range(6):
        rows, place = store.frontier.sweep(place, 4)
        swept += [row.id for row in rows]
    assert sorted(swept) == sorted(ids * 2)


def test_a_model_in_a_folder_finds_links_without_keywords_and_asks_no_hub(site):
    if not models.is_at_hand(models.ENGLISH):
        pytest.skip(f"{models.ENGLISH} is not in the hub's cache")
    folder = models.download_of(models.ENGLISH).cached_folder()
    others = "Taxes Football Cheese Violin Plumbing Divorce Knitting Banking Paris Dentist Shoes Poker".split()  # noqa: SIM905
    site.pages["/"] = index({f"/{number}": anchor for number, anchor in enumerate([*others, "Saturn"])})
    site.pages["*"] = lambda hit: page(hit.path)
    env = offline(site, site.url("", host=1))
    result = site.crawl({"TOPIC_MODEL": folder}, keywords="astronomy, planet", max_pages=2, env=env)
    assert site.paths() == ["/", "/12"]
    assert WARNING not in result.log
    assert site.paths(host=1) == []


@pytest.mark.parametrize("hub", ["refusing", "silent"])
def test_without_the_model_the_crawl_runs_and_says_so_once(site, hub):
    serve_two_folders(site, 20)
    crawl_is_over = threading.Event()

    def reply(hit):
        if hub == "silent":
            crawl_is_over.wait()
        return Reply("", 503)

    site.pages[1, f"/{models.ENGLISH}/resolve/{models.REVISIONS[models.ENGLISH]}/config.json"] = reply
    result = site.crawl({"TOPIC_MODEL": "auto"}, keywords="comet", max_pages=20, env=offline(site, site.url("", 1)))
    crawl_is_over.set()
    assert len(site.paths()) == 20
    assert result.log.count(WARNING) == 1
    assert "HF_ENDPOINT" in result.log
    assert "Traceback" not in result.log


def test_a_site_that_the_budget_covers_needs_no_model(site):
    serve_two_folders(site, 20)
    result = site.crawl({"TOPIC_MODEL": "auto"}, keywords="comet", env=offline(site, site.url("", host=1)))
    assert site.paths(host=1) == []
    assert WARNING not in result.log


def test_a_wrong_model_setting_is_refused(site):
    result = site.crawl({"TOPIC_MODEL": "/no/such/folder"}, fails=True)
    assert "TOPIC_MODEL" in result.last_line


def test_an_automatic_budget_ends_when_the_topic_is_exhausted(site, out):
    anchors = {f"/a/{n}": f"cake {n}" for n in range(300)} | {f"/b/{n}": f"comet {n}" for n in range(20)}
    serve_two_folders(site, 0)
    site.pages["/"] = index(anchors)
    result = site.crawl(keywords="comet", max_pages="auto", out=out)
    assert sum(path.startswith("/b/") for path in site.paths()) == 20
    assert len(site.paths()) < 110
    assert int(re.search(r"By estimate, (\d+) of the queued", result.log)[1]) < 5
