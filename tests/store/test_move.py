import random

from tests.store.test_format_1 import restore
from tests.support import page, scrapy
from topicspider.store import open_store
from topicspider.store.copying import copy_crawl
from topicspider.store.review.history import PAGE, Subject


def test_a_moved_crawl_is_whole_searchable_and_continues(site, postgresql_url):
    site.pages = {"/": page("home", "/a", "/b", title="Lighthouses"), "/a": page("a", "/b"), "/b": page("b")}
    before = site.crawl(max_pages=2)
    moved = scrapy("move", before.out, postgresql_url)
    assert moved.returncode == 0, moved.stderr
    assert site.records(postgresql_url) == before.pages
    assert site.url() in scrapy("search", postgresql_url, "lighthouse").stdout
    assert "already holds a crawl" in scrapy("move", before.out, postgresql_url).stderr
    assert site.crawl(out=postgresql_url, seeds=None, keywords=None).has("home", "a", "b")
    assert sorted(site.paths()) == ["/", "/a", "/b"]


def test_very_long_addresses_of_an_old_crawl_are_moved_whole(tmp_path, postgresql_url):
    noise = random.Random(0).randbytes(2000).hex()  # an index would compress a regular one
    origins = ["http://a.test", f"http://{noise}.test"]
    urls = ["http://a.test/", f"http://a.test/{noise}/1", f"http://a.test/{noise}/2", f"{origins[1]}/"]
    times = dict.fromkeys(("found_at", "fetched_at", "changed_at"), 1.0)
    associate = dict.fromkeys(("crawl", "subject", "title"), "") | {"kind": PAGE, "url": urls[2]}
    tables = {
        "sites": [{"id": 1, "site": f"{noise}.test"}],
        "hosts": [{"id": number, "origin": origin} for number, origin in enumerate(origins, 1)],
        "urls": [
            {"id": n, "url": url, "host_id": 1 + n // 4, "state": 2, "depth": 0, "parent_id": n - 1 or None}
            for n, url in enumerate(urls, 1)
        ],
        "pages": [{"url_id": number, "verdict": "redirect", "same_as_id": 2} | times for number in range(1, 5)],
        "edges": [{"source_id": 1, "target_id": 2}, {"source_id": 2, "target_id": 3}],
        "edit_history": [{"id": 1, "kind": PAGE, "subject": urls[1], "action": "label", "made_at": 1, "earlier": "{}"}],
        "associations": [{"id": 1, "owner_kind": PAGE, "owner": urls[1]} | associate],
    }
    restore(str(tmp_path / "old"), tables)
    with open_store(tmp_path / "old") as old, open_store(postgresql_url, create=True) as moved:
        copy_crawl(old, moved)
        for store in (old, moved):
            shown = [(one["url"], one["parent"], one["same_as"]) for one in store.pages.records(kept_only=False)]
            assert shown == [(url, parent, urls[1]) for url, parent in zip(urls, [None, *urls], strict=False)]
            assert list(store.links.url_pairs()) == [(urls[0], urls[1]), (urls[1], urls[2])]
            assert [store.frontier.queue(url) for url in urls] == [1, 2, 3, 4]
            assert store.associations(Subject(PAGE, urls[1])).urls() == [urls[2]]
            assert [entry.action for entry in store.edits(2).history.entries()] == ["label"]
