from tests.pipelines.test_pipelines import Line, asyncio_reactor  # noqa: F401
from tests.support import mark, page
from topicspider.analysis.relevance.keywords import read_keywords
from topicspider.search import search
from topicspider.spiders.site import SiteSpider
from topicspider.store import open_store
from topicspider.topics.rereading import reread
from topicspider.topics.rescore import rescore
from topicspider.wording.reasons import Reason


def test_rereading_mends_what_an_earlier_extraction_got_wrong(bench, out):
    line = Line(bench, out=out)
    kept, skipped = (line.send(path, page(path, body="<p>A zeppelin.")).visit.receipt.url_id for path in ("/a", "/b"))
    before = line.bench.record("/a")
    line.bench.run.end()
    with open_store(out) as store:
        store.db.execute("UPDATE contents SET text = 'Menu'")
        store.pages.amend(kept, title="Wrong")
        store.db.execute("DELETE FROM contents WHERE url_id = ?", [skipped])
        store.pages.amend(skipped, verdict="skipped", reason=Reason("no_text"))
        assert (reread(store), reread(store)) == (2, 0)
        assert store.pages.record(kept) == before
        assert rescore(store).kept == 2 and search(store, "zeppelin").total == 2
        assert mark("/b") in store.pages.record(skipped)["text"]


def test_a_site_spiders_own_text_is_what_is_scored_and_is_not_read_over(bench, out):
    spider = type("Own", (SiteSpider,), {"name": "own", "fields": {"text": "footer", "title": "footer b"}})
    line = Line(bench, spider=spider, out=out, keywords="comet", threshold=0.1)
    item = line.send("/a", page("a") + "<footer><b>Sky</b> The comet came, and the comet went.</footer>")
    before = line.bench.record("/a")
    line.bench.run.end()
    with open_store(out) as store:
        reread(store)
        rescore(store, read_keywords("comet"))
        assert item.score > 1 and store.pages.record(before["id"]) == before
