import numpy as np
import pytest

from tests.download_models import UNQUANTISED
from topicspider.analysis.about.profiles import profile_of
from topicspider.analysis.embeddings import models
from topicspider.analysis.html.document import Document, Link
from topicspider.analysis.priority.cues import read_cues
from topicspider.analysis.priority.evidence import unpack
from topicspider.analysis.priority.ranker import Ranker, ScoredPage
from topicspider.analysis.priority.related import RelatedWords, sharpened
from topicspider.analysis.priority.similarity import Similarity
from topicspider.analysis.relevance.keywords import read_keywords
from topicspider.errors import UserError


def load(model, keywords=()):
    """Only the small English model is downloaded for tests."""
    if not models.is_at_hand(model):
        if model != models.ENGLISH:
            pytest.skip(f"{model} is not in the hub's cache: run python -m tests.download_models")
        try:
            models.load_model(model)
        except UserError:
            pytest.skip(f"{model} cannot be downloaded")
    return models.load_model(model, keywords)


def rank(ranker, anchors):
    html = "".join(f'<p><a href="/{number}">{anchor}</a></p>' for number, anchor in enumerate(anchors))
    page = ScoredPage("http://site.example/", None, 1.0, read_cues(Document(html, "http://site.example/")))
    ranked = ranker.rank(page, [cue.link for cue in page.cues.values()], [None] * len(anchors))
    evidence = [one for _, one in ranked]
    assert not unpack(evidence)["is_read"].any()  # the model never runs inside a commit
    return ranker.rank_again(evidence)


def ranker_with(model, keywords):
    ranker = Ranker(read_keywords(keywords), 0.6)
    ranker.use(load(model, [keywords]), "en")
    return ranker


@pytest.mark.parametrize(
    ("model", "keywords", "near", "far"),
    [
        (models.ENGLISH, "astronomy, planet, orbit", ["Saturn", "Black holes"], ["Tax law", "Apple pie", "Football"]),
        (models.MULTILINGUAL, "天文, 行星, 轨道", ["土星的卫星", "银河系"], ["税法", "红烧肉的做法", "足球比赛"]),
    ],
)
def test_links_near_in_meaning_come_first_without_any_keyword(model, keywords, near, far):
    priorities = [priority for priority, _ in rank(ranker_with(model, keywords), near + far)]
    assert min(priorities[: len(near)]) > max(priorities[len(near) :])


@pytest.mark.parametrize(
    ("language", "common", "rare"), [("en", "Africa", "Dunnock"), ("de", "Deutschland", "Heckenbraunelle")]
)
def test_a_link_is_rare_by_the_language_of_the_pages(language, common, rare):
    ranker = Ranker(read_keywords("bird"), 0.6)
    ranker.use(load(models.ENGLISH), language)
    low, high, with_both = unpack([one for _, one in rank(ranker, [common, rare, f"{common} {rare}"])])["rarity"]
    assert low < 0 < high == with_both


@pytest.mark.parametrize(("anchor", "pages", "counts"), [("Use", 3, True), ("Use", 4, False), ("Saturn", 4, True)])
def test_a_text_that_leads_to_many_pages_says_nothing_against_them(anchor, pages, counts):
    ranker = ranker_with(models.ENGLISH, "astronomy, planet")
    rank(ranker, ["Taxes", "Football", "Cheese", "Violin", "Plumbing", "Divorce", "Knitting", "Banking", "Shoes"])
    for number in range(pages):
        link = Link(f"http://site.example/a/{number}", anchor)
        [(_, evidence)] = ranker.rank(ScoredPage("http://site.example/", None, 1.0), [link], [None])
        for _ in range(3):  # ranking a link again does not make it another link
            [(_, evidence)] = ranker.rank_again([evidence])
    assert unpack([evidence])["is_read"] == counts


def test_related_words_tell_a_topic_from_its_neighbour():
    encoder = load(models.ENGLISH)
    similarity = Similarity(encoder, read_keywords("railways"))
    related = RelatedWords(encoder, similarity.topic, similarity.keywords)
    texts = [
        "The locomotive pulls the train along the track to the station, where passengers and freight wait.",
        "A freight train left the track near the station, and its locomotive was damaged.",
        "The barge carries coal along the canal to the harbour, where the ferry and its crew wait.",
        "",
    ]
    first, near, neighbour, empty = (profile_of("", text, "en", encoder) for text in texts)
    related.add(empty)
    assert sharpened(2.0, near, related.weights) == 2.0
    related.add(first)
    assert sharpened(1.0, near, related.weights) > 1 > sharpened(1.0, neighbour, related.weights)
    assert sharpened(0.0, near, related.weights) == 0  # an excluded keyword


def test_the_model_reads_only_what_its_allowance_pays_for():
    ranker = ranker_with(models.ENGLISH, "astronomy")
    evidence = [one for _, one in rank(ranker, [f"item {number}" for number in range(2000)])]
    assert 100 < unpack(evidence)["is_read"].sum() < 1000
    ranker.allow(page_number=10_000, idle_seconds=0.2)
    later = [one for _, one in ranker.rank_again(evidence)]
    assert 10 < unpack(later)["is_read"].sum() - unpack(evidence)["is_read"].sum() < 200


def test_a_forgotten_text_does_not_take_on_the_meaning_of_another():
    similarity = Similarity(load(models.ENGLISH), read_keywords("astronomy"), memory=3)
    texts = [b"Saturn", b"cake", b"tax", b"football", b"violin"]
    first = {}
    for text in [*texts, *reversed(texts)]:
        similarity.read([text])
        assert np.allclose(similarity.vector_of(text), first.setdefault(text, similarity.vector_of(text).copy()))
    assert similarity.vector_of(b"tax") is None


def test_safetensors_and_onnx_give_the_same_vectors():
    texts = ["Saturn", "How comets form in the outer solar system"]
    encoders = load(UNQUANTISED), load(models.ENGLISH)
    exact, quantised = (encoder.encode([encoder.tokenize(text) for text in texts]) for encoder in encoders)
    assert (exact * quantised).sum(axis=1).min() > 0.97


@pytest.mark.parametrize(
    ("setting", "keywords", "model"),
    [
        ("auto", ["comet", "star"], models.ENGLISH),
        ("Auto", ["彗星", "star"], models.MULTILINGUAL),
        ("auto", ["café", "tea", "milk", "sugar", "cup", "spoon"], models.ENGLISH),
        ("auto", ["la politique"], models.MULTILINGUAL),
        ("auto", ["Gesundheit und Medizin"], models.MULTILINGUAL),
        ("auto", ["asyncio and PostgreSQL failover"], models.ENGLISH),
        ("auto", ["A book on the life and the late works of Dvořák"], models.ENGLISH),
        ("None", ["comet"], None),
        ("someone/their-model", ["comet"], "someone/their-model"),
    ],
)
def test_the_choice_of_model(setting, keywords, model):
    assert models.choose_model(setting, keywords) == model


@pytest.mark.parametrize(
    ("languages", "model"),
    [
        ({"de": 1}, models.MULTILINGUAL),
        ({"en": 80, "fr": 20}, models.MULTILINGUAL),
        ({"en": 95, "fr": 5, None: 50}, models.ENGLISH),
    ],
)
def test_the_language_of_the_pages_chooses_the_model(languages, model):
    assert models.choose_model("auto", ["Sport"], languages) == model


def test_a_long_text_in_a_script_that_the_topic_lacks_is_read_in_whole_words():
    encoder, text = load(models.MULTILINGUAL, ["plague"]), "Эпидемия чумы опустошила средневековую Европу. "
    in_pieces = len(encoder.tokenize(text, 100))
    plague, tax, page = encoder.embed(["the plague", "income tax", text * 1000])
    assert len(encoder.tokenize(text, 100)) < in_pieces
    assert page @ plague > page @ tax + 0.2


def test_a_folder_must_hold_a_model(tmp_path):
    with pytest.raises(UserError, match="not auto, none, a folder"):
        models.choose_model(str(tmp_path / "missing"), ["comet"])
    with pytest.raises(UserError, match=r"has none of .*model\.onnx"):
        models.choose_model(str(tmp_path), ["comet"])
    (tmp_path / "model.onnx").touch()
    with pytest.raises(UserError, match=r"has no tokenizer\.json"):
        models.choose_model(str(tmp_path), ["comet"])
