import pytest

from tests.support import page
from topicspider.errors import UserError
from topicspider.store import open_store
from topicspider.topics.examples import list_sources, read_sources
from topicspider.topics.rescore import rescore

CAT = "The jaguar stalks its prey through the rainforest, and the leopard hides its cubs in the jungle."
CAR = "The Jaguar coupe has a turbo engine, and the gearbox of the sedan is made for the motorway."


def about(text, name):
    return f"<title>{name}</title><article><h1>{name}</h1><p>{text}</p><p>So said {name * 9} today.</p></article>"


@pytest.fixture
def jaguars(site):
    site.pages = {
        "/": page("home", "/cat", "/car", "/other-car"),
        "/cat": about("A jaguar dragged its prey through the jungle to the cubs. The jaguar then slept.", "Ann"),
        "/car": about("A Jaguar coupe with a new engine and gearbox. The Jaguar is a fine sedan too.", "Bob"),
        "/other-car": about(
            "On the motorway this Jaguar sedan shows its engine. No coupe has a better gearbox than a Jaguar.", "Cy"
        ),
        "/example": about(CAT, "Di"),
    }
    return site


def kept(site, out):
    return sorted(one["url"].removeprefix(site.url("")) for one in site.records(out) if one["verdict"] == "kept")


def test_examples_shift_verdicts_and_are_read_once(jaguars, out):
    (jaguars.folder / "cars").mkdir()
    (jaguars.folder / "cars" / "review.txt").write_text(CAR)
    topic = {"out": out, "keywords": "jaguar", "examples": jaguars.url("/example"), "counterexamples": "cars"}
    jaguars.crawl(max_pages=1, **topic)
    jaguars.crawl(max_pages=1, **topic)
    jaguars.crawl(out=out, keywords="jaguar")
    assert kept(jaguars, out) == ["/cat"]
    assert jaguars.paths().count("/example") == 1
    assert "other examples" in jaguars.crawl(fails=True, **topic | {"examples": jaguars.url("/car")}).last_line
    with open_store(out) as store:
        assert not rescore(store, examples="", counterexamples="").has_classifier


def test_a_label_teaches_about_doubtful_pages_like_it(jaguars, out):
    jaguars.crawl(out=out, keywords="jaguar", threshold=5.5)  # all three score between 6 and 7
    assert kept(jaguars, out) == ["/car", "/cat", "/other-car"]
    with open_store(out) as store:
        for path, label in (("/car", "irrelevant"), ("/cat", "kept")):
            store.db.upsert("edits", "url_id", {"url_id": store.frontier.find(jaguars.url(path)).id, "label": label})
        assert rescore(store).queued == 0
    assert kept(jaguars, out) == ["/cat"]


def test_a_bad_example_refuses_the_crawl_before_it_starts(jaguars):
    result = jaguars.crawl(keywords="jaguar", examples="missing.html", fails=True)
    assert "examples: 'missing.html' is neither" in result.last_line
    assert not jaguars.paths() and not result.out.exists()


def test_sources_of_every_kind(jaguars, tmp_path):
    (tmp_path / "list.txt").write_text(f"url\n# the good ones\n{jaguars.url('/example')}\n")
    (tmp_path / "prose.txt").write_text(f"{CAR}\nSee https://example.org/ for more of what the makers have to say.")
    (tmp_path / "saved.html").write_bytes('<meta charset="gbk"><p>美洲豹生活在雨林里，以鹿和鱼为食。</p>'.encode("gbk"))
    argument = f"{tmp_path / 'list.txt'}, {tmp_path / 'prose.txt'},{tmp_path / 'saved.html'}, {jaguars.url('/car')}"
    texts = [text for _, text in read_sources(list_sources(argument))]
    assert all(part in text for part, text in zip([CAT, CAR, "美洲豹", "fine sedan"], texts, strict=True))
    (tmp_path / "empty").mkdir()
    with pytest.raises(UserError, match="no text in"):
        read_sources(list_sources(str(tmp_path / "empty")))
