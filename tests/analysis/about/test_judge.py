from functools import cache

import numpy as np
import pytest

from tests.analysis.embeddings.test_models import load
from tests.subjects import WORDS, text_on
from topicspider.analysis.about import sample
from topicspider.analysis.about.description import Description, terms_of
from topicspider.analysis.about.judge import Judge
from topicspider.analysis.about.mixture import chances_of_high
from topicspider.analysis.about.passages import fitting_passage
from topicspider.analysis.about.profiles import Profile, profile_of
from topicspider.analysis.embeddings import models
from topicspider.analysis.relevance.keywords import Keyword, read_keywords
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD

OTHERS = [subject for subject in WORDS if subject != "sky"]


@cache
def english():
    return load(models.ENGLISH)


@cache
def profile(subject, number, mention="", has_model=True):
    return profile_of(None, text_on(subject, number, mention), "en", english() if has_model else None)


def collection(on_topic, others, **options):
    """Those on the topic have the ids from 0."""
    sky = [profile("sky", number, **options) for number in range(on_topic)]
    return dict(enumerate(sky + [profile(OTHERS[n % 4], n, **options) for n in range(others)]))


def kept(judge, profiles):
    return {page for page, judgement in judge.judge(profiles).items() if judgement.score >= DEFAULT_THRESHOLD}


@pytest.mark.parametrize(
    ("on_topic", "others"), [(12, 12), (1, 49), (3, 49), (0, 49), (12, 1), (12, 0), (1, 0), (0, 1), (1, 1), (0, 5)]
)
def test_no_threshold_is_needed_whatever_share_is_on_the_topic(on_topic, others):
    profiles = collection(on_topic, others)
    assert kept(Judge(Description("astronomy", [], english()), profiles), profiles) == set(range(on_topic))


@pytest.mark.parametrize(("unrelated", "are_neighbours_kept"), [(370, False), (70, True)])
def test_a_rare_topic_does_not_take_in_its_neighbours(unrelated, are_neighbours_kept):
    """8 pages on the topic, and 16 that are like them but further from the description."""
    chance = np.random.default_rng(0)
    topic, field = np.eye(384, dtype=np.float32)[:2]

    def made_up(nearness, likeness):
        vector = nearness * topic + likeness * field + chance.normal(0, 0.03, 384)
        return Profile("en", [f"word{chance.integers(10**6)}"], np.ones(1), vector)

    description = Description("birds")
    description.vector = topic
    kinds = [(0.4, 0.7)] * 8 + [(0.17, 0.7)] * 16 + [(0, 0)] * unrelated
    profiles = dict(enumerate(made_up(*kind) for kind in kinds))
    found = kept(Judge(description, profiles), profiles)
    assert set(range(8)) <= found <= set(range(24))
    assert (len(found) > 16) == are_neighbours_kept


def test_a_sentence_serves_and_later_pages_are_judged_like_the_first():
    judge = Judge(Description("I am writing a book about astronomy", [], english()), collection(12, 40))
    assert kept(judge, {100: profile("sky", 20), 101: profile("law", 70)}) == {100}
    assert {word.text for word in judge.learned_words[:10]} <= set(WORDS["sky"].split())


def test_words_alone_find_the_pages_that_are_like_those_which_name_the_topic():
    profiles = collection(6, 40, has_model=False)
    profiles |= {100 + n: profile("sky", 100 + n, "This is astronomy.", has_model=False) for n in range(6)}
    assert kept(Judge(Description("astronomers"), profiles), profiles) == {*range(6), *range(100, 106)}
    assert not kept(Judge(Description("knitting"), profiles), profiles)


def test_keywords_add_to_the_description_and_negative_ones_take_away():
    words = Description("comets", [*read_keywords("nebula, -cake"), Keyword("horoscope", -1)]).words_in("en")
    assert words["horoscope"] < 0 < min(words["comets"], words["nebula"])
    assert "cake" not in words


def test_pages_without_words_or_all_alike_are_judged():
    profiles = {n: profile_of("", text, None, None) for n, text in enumerate(["1 2 3", "of the", "comet", "comet"])}
    assert kept(Judge(Description("comet"), profiles), profiles) == {2, 3}
    assert not kept(Judge(Description("the"), profiles), profiles)


@pytest.mark.parametrize(
    ("text", "terms"),
    [("la politique", {"politique"}), ("the history of railways", {"history", "railways"}), ("it", {"it"})],
)
def test_little_words_are_no_terms(text, terms):
    assert {term.text for term in terms_of(text)} == terms


def test_a_profile_is_stored_whole():
    before = profile_of("彗星", "彗星绕着太阳运行。\nHalley's comet", None, english())
    after = Profile.from_bytes(before.to_bytes())
    assert (after.language, after.words) == ("zh", before.words)
    assert np.allclose(after.vector, before.vector, atol=1e-3)


@pytest.mark.parametrize("high", [5, 100, 380])
def test_the_mixture_finds_groups_of_any_size(high):
    values = np.random.default_rng(0).normal(0, 0.1, 400) + (np.arange(400) < high)
    assert (chances_of_high(values, values > 0.2, 0.5) > 0.5).tolist() == (np.arange(400) < high).tolist()


def test_the_sample_is_bounded_and_keeps_a_rare_topic(monkeypatch):
    monkeypatch.setattr(sample, "_NEAREST", 3)
    monkeypatch.setattr(sample, "_AT_RANDOM", 7)
    pages = collection(0, 80, has_model=False) | {500: profile("sky", 1, "Astronomy.", has_model=False)}
    pool = sample.Sample(Description("astronomy"))
    for page in reversed(pages):
        pool.add(page, pages[page])
    assert 500 in pool.profiles()
    assert len(pool.profiles()) <= 10
    assert len(pool.profiles().keys() - pool.picked) == 7


def test_the_fitting_passage_is_no_bare_heading():
    first, best = (
        text_on("law", 1)[:200].strip(),
        "The comet has a tail that points away from the sun, whatever its orbit.",
    )
    assert fitting_passage(f"Comet\n{first}\n{best}", read_keywords("comet, orbit"), "en") == best
    assert fitting_passage(f"Notes\n{first}\n{best}", read_keywords("cake"), "en") == first
