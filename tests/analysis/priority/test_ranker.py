import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicspider.analysis.about.profiles import profile_of
from topicspider.analysis.html.document import Document, Link
from topicspider.analysis.priority import cues, experience, pace
from topicspider.analysis.priority.evidence import RECORD, unpack
from topicspider.analysis.priority.experience import WINDOW, Experience, TrainingSample
from topicspider.analysis.priority.ranker import Ranker, ScoredPage
from topicspider.analysis.relevance.keywords import read_keywords

SITE = "http://site.example"
RELEVANT, IRRELEVANT = 6.0, 0.0


class Crawl:
    """Keeps the evidence between pages, as the frontier does."""

    def __init__(self, keywords="comet, telescope", threshold=0.6):
        self.ranker = Ranker(read_keywords(keywords), threshold)
        self.evidence, self.priority = {}, {}

    def fetch(self, path, html="", score=IRRELEVANT):
        url = path if "://" in path else SITE + path
        page = ScoredPage(url, self.evidence.get(path), score, cues.read_cues(Document(html, url)))
        links = list({link.url: link for link in [cue.link for cue in page.cues.values()]}.values())
        paths = [link.url.removeprefix(SITE) for link in links]
        ranked = self.ranker.rank(page, links, [self.evidence.get(path) for path in paths])
        for target, (priority, evidence) in zip(paths, ranked, strict=True):
            self.priority[target], self.evidence[target] = priority, evidence
        if sample := self.ranker.sample_from(page):
            self.ranker.learn([TrainingSample.from_bytes(sample.to_bytes())])
            self.ranker.train()

    def now(self, path):
        return self.ranker.rank_again([self.evidence[path]])[0][0]


def links(*paths):
    return "".join(f'<p><a href="{path}">link {number}</a></p>' for number, path in enumerate(paths))


@pytest.mark.parametrize(
    "better",
    [
        '<p><a href="/b">Comets</a></p>',
        '<p><a href="/b/telescope-guide">Guide</a></p>',
        '<p>It was seen through a telescope in <a href="/b">Lisbon</a></p>',
        '<p>Comets of the year <a href="/b">more</a></p>',
        '<h3>Comets of the year</h3><p>All of them.</p><p><a href="/b">Read more »</a></p>',
    ],
)
def test_a_keyword_in_or_near_a_link_raises_it(better):
    crawl = Crawl()
    crawl.fetch("/", '<p><a href="/a">Cakes</a></p>' + better, RELEVANT)
    plain, raised = crawl.priority.values()
    assert raised > plain


def test_a_negative_keyword_lowers_a_link():
    crawl = Crawl("comet, -airliner")
    crawl.fetch("/", '<p><a href="/a">Cakes</a></p><p><a href="/b">Airliner</a></p>', RELEVANT)
    assert crawl.priority["/b"] < crawl.priority["/a"]


def test_chinese_keywords_count_in_anchors_and_in_escaped_addresses():
    crawl = Crawl("彗星")
    crawl.fetch("/", '<p><a href="/a">蛋糕</a></p><p><a href="/b">哈雷彗星回归</a></p><p><a href="/彗星">看看</a></p>')
    plain, *raised = crawl.priority.values()
    assert min(raised) > plain


@pytest.mark.parametrize("threshold", [0.6, 0])
def test_relevant_parents_raise_a_link_and_irrelevant_ones_lower_it(threshold):
    crawl = Crawl(threshold=threshold)
    crawl.fetch("/1", links("/once", "/twice", "/mixed"), RELEVANT)
    crawl.fetch("/2", links("/twice"), RELEVANT)
    crawl.fetch("/3", links("/mixed", "/never"), IRRELEVANT)
    assert sorted(crawl.priority, key=crawl.now) == ["/never", "/mixed", "/once", "/twice"]


@pytest.mark.parametrize("tag", ["nav", "div"])
def test_a_menu_gains_nothing_from_being_on_every_relevant_page(tag):
    crawl = Crawl()
    for number in range(20):
        crawl.fetch(f"/{number}", f"<{tag}>{links('/imprint')}</{tag}>{links(f'/story{number}')}", RELEVANT)
    assert crawl.now("/imprint") < crawl.now("/story19")


def test_patience_fades_along_irrelevant_pages_and_returns_with_a_relevant_one():
    crawl = Crawl()
    paths = [f"http://{name}.example/" for name in "abcdef"]
    for here, there, score in zip(paths, paths[1:], [RELEVANT, 0, 0, 0, RELEVANT], strict=False):
        crawl.fetch(here, links(there), score)
    first, second, third, fourth, fifth = (crawl.priority[path] for path in paths[1:])
    assert first > second > third > fourth > 0
    assert fifth > second


@pytest.mark.parametrize(
    ("good", "bad"),
    [("http://a.example/{}", "http://b.example/{}"), ("/x/{}", "/y/{}"), ("/show?a={}", "/show?b={}")],
)
def test_hosts_folders_and_patterns_that_yield_are_preferred(good, bad):
    crawl = Crawl()
    crawl.fetch("/", links(*(form.format(number) for form in (good, bad) for number in range(6))))
    for number in range(5):
        crawl.fetch(good.format(number), score=RELEVANT)
        crawl.fetch(bad.format(number), score=IRRELEVANT)
    assert crawl.now(good.format(5)) > 3 * crawl.now(bad.format(5))


def test_words_that_led_to_relevant_pages_are_learned():
    crawl = Crawl()
    anchors = (f'<p><a href="/{n}">{"Bulletin" if n % 2 else "Recipe"} {n}</a></p>' for n in range(62))
    crawl.fetch("/", "".join(anchors))
    assert crawl.now("/61") == pytest.approx(crawl.now("/60"))
    for number in range(60):
        crawl.fetch(f"/{number}", score=RELEVANT if number % 2 else IRRELEVANT)
    assert crawl.now("/61") > 3 * crawl.now("/60")


@pytest.mark.parametrize(
    ("language", "word", "near", "far"),
    [
        ("en", "comet", "Comets have tails of dust and gas.", "Foxes have tails of red and white fur."),
        ("hi", "धूमकेतु", "धूमकेतु की पूंछ धूल और गैस से बनती है।", "लोमड़ी की पूंछ लाल और सफ़ेद होती है।"),
        ("ja", "ハレー彗星", "ハレー彗星の尾は塵とガスでできています。", "キツネの尾は赤と白の毛皮でできています。"),
        ("ko", "혜성은", "혜성의 꼬리는 먼지와 가스로 되어 있다.", "여우의 꼬리는 붉은 털로 되어 있다."),
    ],
)
def test_without_a_model_a_described_topic_is_learned_from_its_own_words(language, word, near, far):
    crawl = Crawl(word)
    crawl.fetch("/", links("/a"))

    def relevance(text):
        page = ScoredPage(SITE + "/a", crawl.evidence["/a"], 0.7, None, profile_of("", text, language, None))
        return crawl.ranker.sample_from(page).relevance

    assert relevance(near) > 0.5 > relevance(far)


def test_evidence_for_other_keywords_is_forgotten():
    before, after = Crawl("comet"), Crawl("cake")
    before.fetch("/", '<p><a href="/a">Comet</a></p><p><a href="/b">Other</a></p>', RELEVANT)
    after.evidence = before.evidence
    assert after.now("/a") == after.now("/b")


def test_only_the_latest_lessons_count():
    crawl, experience = Crawl(), Experience()
    crawl.fetch("/", links("http://a.example/", "http://b.example/"))
    old = crawl.ranker.sample_from(ScoredPage("", crawl.evidence["http://a.example/"], RELEVANT))
    new = crawl.ranker.sample_from(ScoredPage("", crawl.evidence["http://b.example/"], IRRELEVANT))
    for sample in [old] * 10 + [new] * WINDOW:
        experience.add(sample)
    assert len(experience.samples) == WINDOW
    assert experience.yields(old.groups[None])[0, 0] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(
    ("label", "path", "text"),
    [
        ("Animalia", "/wiki/Animal", "Animalia"),
        ("the red planet", "/wiki/Mars_(planet)", "the red planet Mars"),
        ("", "/2020/05/how-comets-form.html?page=2", "how comets form"),
        ("", "/comets/index.php", "comets"),
        ("Notes", "/p/3fa9c01b", "Notes"),
    ],
)
def test_the_text_of_a_link(label, path, text):
    assert cues.text_of(label, path).decode() == text


def test_each_more_link_gets_the_words_before_it():
    document = Document('<p>First. Comets <a href="/a">more</a>, and cakes <a href="/b">more</a> too</p>', SITE)
    page = cues.PageLinks(document)
    assert [page.label(link).strip(", ") for link in document.links] == ["Comets", "and cakes"]


@given(st.lists(st.tuples(st.text(), st.text(), st.text()), max_size=5), st.floats(0, 1e30))
def test_any_link_gets_a_priority_and_bounded_evidence(parts, score):
    ranker = Ranker(read_keywords("comet, 彗星"), 0.6)
    found = [Link(f"{SITE}/{number}{path}", anchor, context) for number, (path, anchor, context) in enumerate(parts)]
    ranked = ranker.rank(ScoredPage(SITE, None, score), found, [None] * len(found))
    assert len(ranked) == len(found)
    for priority, evidence in ranked:
        assert 0 < priority < 1
        assert len(evidence) <= RECORD.itemsize
        assert unpack([evidence])["parents"] == 1


@pytest.mark.parametrize(
    ("queued", "pages_left", "matters"),
    [(50, 1000, False), (200, 1000, True), (20, 100, True), (5, 3, False), (99, 0, False), (500, float("inf"), True)],
)
def test_order_matters_only_where_the_budget_may_not_cover_the_site(queued, pages_left, matters):
    assert pace.order_matters(queued, pages_left) == matters


@pytest.mark.parametrize(("delay", "hosts", "pause"), [(0, 1, 0), (1, 1, 0.97), (1, 10, 0.07), (1, 50, 0)])
def test_only_polite_delays_give_the_model_more_time(delay, hosts, pause):
    assert pace.pause_per_page(delay, hosts) == pytest.approx(pause)


def test_the_regression_is_scikit_learns():
    from scipy import sparse
    from sklearn.linear_model import Ridge

    chance = np.random.default_rng(0)
    table = sparse.random(200, 300, 0.03, format="csr", random_state=0)
    targets, importance = chance.normal(1, 1, 200), chance.uniform(0.1, 0.25, 200)
    expected = Ridge(experience._PENALTY).fit(table.toarray(), targets, importance).coef_
    assert experience._ridge(table, targets, importance) == pytest.approx(expected, abs=0.005)
