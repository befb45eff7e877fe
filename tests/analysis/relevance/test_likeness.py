import json
from dataclasses import asdict

from topicspider.analysis.relevance.keywords import read_keywords
from topicspider.analysis.relevance.likeness import Classifier, train
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD, Scorer

KEYWORDS = read_keywords("jaguar, -toy")
CATS = ["The jaguar hunts its prey in the rainforest.", "A leopard stalks prey and feeds its cubs in the jungle."]
CARS = ["The Jaguar sedan has a turbo engine.", "This coupe's gearbox and engine suit the motorway."]
CAT = "A jaguar dragged its prey through the jungle to the cubs."
CAR = "A Jaguar coupe with a new engine and gearbox."


def score(classifier, text):
    return Scorer(KEYWORDS, classifier=classifier).score_parts({"body": text}).score


def test_examples_tell_two_senses_of_a_keyword_apart():
    assert min(score(None, CAT), score(None, CAR)) > DEFAULT_THRESHOLD
    classifier = train(KEYWORDS, CATS, CARS)
    assert score(classifier, CAT) > DEFAULT_THRESHOLD > score(classifier, CAR)


def test_either_kind_of_example_is_enough():
    assert score(train(KEYWORDS, CATS, []), "The leopard's cubs wait for prey in the jungle.") > DEFAULT_THRESHOLD
    assert score(train(KEYWORDS, [], CARS), CAR) < score(None, CAR) / 2


def test_an_unrelated_page_and_an_excluded_one_stay_at_zero():
    classifier = train(KEYWORDS, CATS, CARS)
    assert score(classifier, "The council agreed to mend the road.") == score(classifier, CAT + " It was a toy.") == 0


def test_names_the_words_that_moved_the_score():
    assert set(train(KEYWORDS, CATS, CARS).shift(1.0, CAR)[1]) == {"coupe", "engine", "gearbox"}


def test_the_model_is_plain_data():
    classifier = train(KEYWORDS, CATS, CARS)
    assert Classifier(**json.loads(json.dumps(asdict(classifier)))) == classifier
    assert train(KEYWORDS, [], []) is None
