from tests.filling import put
from topicspider.analysis.relevance.keywords import read_keywords
from topicspider.topics.unmatched import unmatched_phrases


def test_only_long_phrases_that_no_page_has_are_named(store):
    put(store, "a", matched=["birds of prey"])
    put(store, "b", matched=["bird flu virus"], verdict="irrelevant")
    typed = "birds of prey, bird flu virus, barn owl, owl OR eagle, -war and peace, how owls hunt, 如何配置数据库复制"
    assert sorted(unmatched_phrases(store, read_keywords(typed))) == ["how owls hunt", "如何配置数据库复制"]


def test_the_summary_points_to_about(site):
    site.pages = {"/": "<title>Owls</title><p>An owl hunts at night, and it sleeps in the barn through the day.</p>"}
    log = site.crawl(keywords="how owls hunt").log
    assert 'No page has the phrase "how owls hunt"' in log and "-a about=" in log
