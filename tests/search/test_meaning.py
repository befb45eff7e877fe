import json
import signal
import subprocess

import numpy as np
import pytest

from tests.console.visitor import Visitor
from tests.filling import edit, put
from tests.pipelines.test_pipelines import Line, asyncio_reactor  # noqa: F401
from tests.support import environment, mark, page, prose, scrapy, scrapy_command, wait_until
from topicspider.analysis.embeddings import models
from topicspider.analysis.extraction import extract
from topicspider.search import search
from topicspider.search.indexing import Indexer, is_language_in_doubt, model_for
from topicspider.search.meaning import Nearness
from topicspider.search.ranking import Ranking
from topicspider.search.words import WordMatches
from topicspider.store import open_store
from topicspider.store.copying import copy_crawl
from topicspider.store.review.edits import PageEdits

TEXTS = {
    "car": "An automobile needs fresh oil and new tyres every few years, or its engine will fail on the motorway.",
    "bread": "Knead the flour with water and yeast, let the dough rise overnight, and bake the loaf in a hot oven.",
    "comet": "Sunlight turns a comet's ice into gas and dust, which the solar wind blows away as a long tail.",
    "tooth": "A dentist fills cavities, and advises patients to brush and floss twice a day.",
}
MANUAL = (
    f'<article><h1>Boat manual</h1><h2 id="history">History</h2>{prose(1)}<h2 id="anchoring">Anchoring</h2>'
    '<h3 id="sand">On sand</h3><p>Let out <b>five times</b> the depth in chain, until the flukes dig in.</p>'
    '<h2 id="food">The galley</h2><p>Meals are cooked on a gas stove, which swings to keep the soup in the pot.</p>'
)
sqlite_only = pytest.mark.parametrize("out", ["sqlite"], indirect=True)


@pytest.fixture(scope="module")
def encoders():
    missing = [name for name in (models.ENGLISH, models.MULTILINGUAL) if not models.is_at_hand(name)]
    return pytest.skip(f"run python -m tests.download_models for {missing[0]}") if missing else {}


@pytest.fixture(autouse=True)
def loaded_once(encoders, monkeypatch):
    load = models.load_model
    monkeypatch.setattr(
        models, "load_model", lambda name, *_: encoders.get(name) or encoders.setdefault(name, load(name))
    )


def index(store, setting="auto"):
    return list(Indexer(store, model_for(store, setting), threads=2).index())


def found(store, typed, **options):
    return [hit.url.rpartition("/")[2] for hit in search(store, typed, **options).hits]


@pytest.fixture
def ids(store):
    ids = {name: put(store, name, text, title=None, language="en") for name, text in TEXTS.items()}
    index(store)
    return ids


def test_meaning_finds_what_words_cannot_and_nothing_else(store, ids):
    assert found(store, "vehicle maintenance", by_meaning=False) == []
    assert found(store, "vehicle maintenance") == ["car"]
    assert found(store, "vehicle maintenance", among=[ids["bread"]]) == []
    for unanswered in ("who won the presidential election", "xqzvb", "a long sonata for piano and violin"):
        assert search(store, unanswered).total == 0, unanswered


@sqlite_only
def test_little_words_answer_no_question_in_any_language(store):
    texts = {
        "pan": "Amasa la harina con el agua y la levadura, y cuece el pan de la casa en un horno que es muy caliente.",
        "coche": "Un coche necesita aceite nuevo cada año, o el motor de la máquina falla en la autopista.",
        "diente": "El dentista empasta las caries de la boca, que es lo que duele.",
    }
    for name, text in texts.items():
        put(store, name, text, title=None, language="es")
    index(store)
    for unanswered in ("¿Qué es la órbita de un planeta?", "el rey de la selva", "who won the election?"):
        assert search(store, unanswered).total == 0, unanswered
    for answered in ("¿Qué es la levadura de un pan?", "how do I bake a loaf?"):
        assert found(store, answered) == ["pan"] and not search(store, answered).is_doubtful, answered


@sqlite_only
@pytest.mark.parametrize(
    ("cosines", "expected", "is_doubtful"),
    [((0.36, 0.35), [], False), ((0.38, 0.31), [1, 2], True), ((0.38, 0.29), [1], True), ((0.48, 0.2), [1], False)],
)
def test_one_page_must_reach_the_floor_and_just_above_it_is_doubtful(store, cosines, expected, is_doubtful):
    assert [put(store, name) for name in "ab"] == [1, 2]
    nearness = Nearness(np.zeros(1), np.array([np.nan, *cosines]), 2, floor=0.37)
    ranking = Ranking(store, WordMatches(store, store.index.parse("comet"), None), nearness)
    assert ([url_id for url_id, _ in ranking.best(5)], ranking.is_doubtful) == (expected, is_doubtful)


def test_phrases_exclusions_and_filters_stay_exact(store, ids):
    assert found(store, 'vehicle maintenance "fresh oil" lang:en site:example.org') == ["car"]
    for rule in ('"oil fresh"', "-tyres", '-"new tyres"', "lang:de", "site:other.net", "since:2020", "vehic*"):
        assert found(store, f"vehicle maintenance {rule}") == [], rule


def test_vectors_follow_revisits_edits_and_deletions(store, ids):
    assert found(store, "vehicle maintenance") == ["car"]
    put(store, "car", "Kittens and puppies are vaccinated by the vet.", title=None)
    assert (found(store, "vehicle maintenance"), search(store, "pets").unindexed) == ([], 1)
    assert found(store, "kittens") == ["car"]
    assert index(store) == [ids["car"]] and found(store, "cats and dogs") == ["car"]
    edit(store, ids["bread"], text="Have your car serviced and repaired at a garage.")
    index(store)
    assert found(store, "vehicle maintenance") == ["bread"]
    edit(store, ids["bread"], deleted=1)
    assert found(store, "vehicle maintenance") == [] and store.passages.of_page(ids["bread"]) is None
    edit(store, ids["bread"], deleted=0)
    assert index(store) == [ids["bread"]] and search(store, "vehicle maintenance").unindexed == 0


def test_passages_follow_links_and_fragments_that_change_around_the_same_text(store):
    def revisit(html):
        return put(store, "manual", extract(MANUAL).text, html=html)

    url_id = revisit(MANUAL)
    index(store)
    moved = MANUAL.replace('"sand"', '"beach"').replace("<b>five times</b>", '<a href="/scope">five times</a>')
    revisit(moved)
    for _ in ("before the command", "after it"):
        results = search(store, "flukes")
        assert results.hits[0].link.endswith("#beach") and "/scope)" in results.hits[0].passage
        assert results.unindexed == 0
        Indexer(store, None).renew_outdated()
        assert not store.passages.is_outdated(url_id)
    revisit(moved.replace("h3", "h2"))
    Indexer(store, None).renew_outdated()
    assert index(store) == [url_id] and search(store, "flukes").hits[0].headings[-2:] == ["Boat manual", "On sand"]


def test_passages_follow_an_edit_that_changes_only_a_link(store):
    url_id = put(store, "a", "A comet.")
    edits = PageEdits(store, url_id)
    for target in ("old", "new"):
        markdown = f"A [comet](http://example.org/{target})."
        rewrite = {"basis": "A comet.", "written": markdown, "markdown": markdown}
        edits.change(edits.current().version, "edit", text="A comet.", rewrite=rewrite)
        index(store, "none")
        assert search(store, "comet").hits[0].passage == markdown


def test_a_page_that_changes_while_it_is_indexed_is_done_again(store):
    url_id = put(store, "a", TEXTS["car"])
    [waiting] = store.passages.waiting(0, 5)
    put(store, "a", TEXTS["bread"])
    store.passages.save(waiting, [])
    assert store.passages.of_page(url_id) is None and index(store) == [url_id]


@sqlite_only
def test_a_hit_has_the_best_passage_with_or_without_vectors(store):
    put(store, "manual", extract(MANUAL).text, html=MANUAL, title="Boat manual")
    for setting in (None, "none", "auto"):
        if setting:
            assert len(index(store, setting)) == 1
        [hit] = search(store, "how much chain do I need to anchor?").hits
        assert (hit.section, hit.link) == ("Anchoring › On sand", "http://example.org/manual#sand")
        assert hit.passage.startswith("Let out **five times**") and hit.snippet.text.startswith("Let out five times")
    assert search(store, "preparing dinner aboard").hits[0].link.endswith("#food")
    assert search(store, 'preparing dinner aboard "the flukes"').hits[0].link.endswith("#sand")


@sqlite_only
def test_a_question_in_one_language_finds_pages_in_another(store, ids):
    assert store.passages.space().model == models.ENGLISH
    assert (found(store, "彗星为什么有尾巴？"), found(store, "Как испечь хлеб?")) == (["comet"], ["bread"])
    put(store, "zh", "熊猫生活在四川的山区，主要以竹子为食。", title=None, language="zh")
    assert len(index(store)) == 5 and store.passages.space().model == models.MULTILINGUAL
    assert found(store, "what do pandas eat?")[0] == "zh" and found(store, "如何烤面包")[0] == "bread"


@sqlite_only
def test_the_console_shows_passages_and_gives_an_edited_page_its_vectors(store, ids, out, tmp_path):
    store.pages.amend(put(store, "manual", extract(MANUAL).text, html=MANUAL, title="Boat manual"), change="gone")
    visitor = Visitor.at(out, tmp_path / "home")
    screen = visitor.get("", q=mark(1))
    assert screen.texts(".section") == ["History"] and len(screen.texts(".results details p")) == 3
    assert (
        screen.texts(".origin .danger") == ["Gone from its site"] and "topicspider index" in screen.texts(".found")[1]
    )
    form = visitor.get(f"pages/{ids['car']}/edit").fields("form.card")
    visitor.post(f"pages/{ids['car']}/edit", form | {"field.text": "Kittens and puppies are vaccinated by the vet."})
    wait_until(lambda: not store.passages.waiting_count())
    assert found(store, "cats and dogs") == ["car"]


@sqlite_only
def test_without_its_model_a_crawl_is_searched_by_words(store, ids, tmp_path):
    store.state.put("vectors", store.passages.space()._replace(model=str(tmp_path / "elsewhere")))
    results = search(store, "comet tail")
    assert (results.total, results.missing_model) == (1, str(tmp_path / "elsewhere"))


@sqlite_only
def test_vectors_move_with_a_crawl(store, ids, postgresql_url):
    with open_store(postgresql_url, create=True) as moved:
        copy_crawl(store, moved)
        assert found(moved, "vehicle maintenance") == ["car"] and index(moved) == []


@sqlite_only
@pytest.mark.parametrize(
    ("english", "german", "is_in_doubt"), [(1, 1, True), (5, 2, True), (5, 3, False), (9, 1, False), (0, 1, False)]
)
def test_stray_pages_among_the_first_do_not_choose_the_model(store, english, german, is_in_doubt):
    for number, language in enumerate(["en"] * english + ["de"] * german):
        put(store, f"p{number}", language=language)
    assert is_language_in_doubt(store) == is_in_doubt


def test_a_fast_crawl_leaves_vectors_to_the_command_and_a_polite_one_makes_them(site):
    site.pages = {"/": page("home", "/boat"), "/boat": MANUAL}
    fast = site.crawl({"TOPIC_MODEL": "auto"}, out="fast")
    assert "still lacks 2 of the kept pages: `scrapy index" in fast.log
    assert "Indexed 2 pages" in scrapy("index", fast.out).stdout
    hit = json.loads(scrapy("search", fast.out, "preparing dinner aboard", "--json").stdout)["hits"][0]
    assert (hit["link"], hit["headings"][-1]) == (site.url("/boat#food"), "The galley")

    def once_the_first_is_indexed(hit):
        with open_store(site.folder / "polite") as store:
            wait_until(lambda: (space := store.passages.space()) and space.serial)
        return MANUAL

    site.pages["/boat"] = once_the_first_is_indexed
    settings = {"TOPIC_MODEL": "auto", "DOWNLOAD_DELAY": 1, "DOWNLOAD_TIMEOUT": 120}
    polite = site.crawl(settings, out="polite")
    with open_store(polite.out) as store:
        assert len(polite.kept()) == 2 and store.passages.waiting_count() == 0 and "still lacks" not in polite.log

    def once_all_are_indexed(hit):
        with open_store(polite.out) as store:
            wait_until(lambda: not store.passages.waiting_count())
        return MANUAL

    with open_store(polite.out) as store:
        store.passages.drop(store.frontier.find(site.url("/boat")).id)
    site.pages["/copy"] = once_all_are_indexed  # so a run that keeps no page does what an earlier one left
    later = site.crawl(settings, out="polite", seeds=site.url("/copy"))
    assert later.at("/copy")["verdict"] == "duplicate" and "still lacks" not in later.log


@sqlite_only
def test_indexing_can_be_stopped_and_continues(store, out):
    count = 300  # so that it is still at work when a busy machine gets round to the signal
    for number in range(count):
        put(store, f"p{number}", extract(prose(number)).text)
    with subprocess.Popen(
        scrapy_command("index", out),
        env=environment(),
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: store.passages.waiting_count() < count)
        process.send_signal(signal.SIGINT)
        assert "the same command continues" in process.communicate()[1] and process.returncode == 130
    assert 0 < store.passages.waiting_count() == len(index(store)) < count


def test_passages_follow_a_change_around_the_same_text_in_a_later_page_of_an_article(bench, out):
    line, pager = Line(bench, out=out), '<div class="pager"><a rel="next" href="/story_2.html">Next page</a></div>'
    later = f"<title>Boat manual</title>{MANUAL}"
    line.send("/story.html", page("first", title="Boat manual", body=pager))
    line.send("/story_2.html", later)
    line.send("/other", page("other"))
    store = line.bench.store
    index(store, "none")
    line.send("/story_2.html", later)
    assert not list(store.passages.outdated())
    line.send("/story_2.html", later.replace("<b>five times</b>", '<a href="/scope">five times</a>'))
    for _ in ("before the command", "after it"):
        [hit] = search(store, "flukes").hits
        assert hit.url.endswith("/story.html") and "/scope)" in hit.passage
        Indexer(store, None).renew_outdated()
        assert not list(store.passages.outdated())
