"""A topic in the user's own words, from the first form to judging the pages again."""

from tests.console.visitor import Visitor
from tests.subjects import serve_subjects
from topicspider.store import open_store
from topicspider.topics.topic import Topic


def test_a_crawl_is_begun_explained_and_changed_without_keywords(site, tmp_path):
    sky = serve_subjects(site, 8, "This is astronomy.")
    (tmp_path / "home").mkdir()
    visitor = Visitor.at(tmp_path / "home")
    assert "what the crawl is about" in visitor.post("/crawls/new", seeds=site.url()).problem
    assert "only negative" in visitor.post("/crawls/new", keywords="-astrology", seeds=site.url()).problem
    assert not list(visitor.folder.glob("crawls/*"))
    visitor.post("/crawls/new", about="astronomy", keywords="-astrology", seeds=site.url())
    visitor.wait("astronomy")
    with open_store(visitor.folder / "crawls/astronomy") as store:
        assert {record["url"] for record in store.pages.records()} == sky
        explained = " ".join(visitor.get(f"/crawls/astronomy/pages/{store.pages.best(1)[0]['id']}").texts("aside p"))
        assert "learned words" in explained
        assert "The passage that fits best" in explained
        form = visitor.get("/crawls/astronomy/topic").fields("form.split")
        visitor.post("/crawls/astronomy/topic", form, about="dough and\r\nyeast")
        visitor.wait("astronomy")
        assert Topic.load(store).about == "dough and yeast"
        assert {record["url"] for record in store.pages.records()} == {url.replace("sky", "baking") for url in sky}
