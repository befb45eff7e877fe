from topicspider.analysis.relevance.keywords import Keyword, format_keywords, parse_keyword_file
from topicspider.analysis.relevance.suggestions import suggest

TEXTS = [
    f"A black hole is in all of the galaxies. A galaxy has a black hole, as the telescope will show. {aside}"
    for aside in ("Marmalade, marmalade!", "It is so.", "We were there.", "They said so.")
]


def test_proposes_shared_words_and_phrases_once_each():
    proposed = suggest(TEXTS, 10)
    texts = [keyword.text for keyword in proposed]
    assert set(texts[:2]) == {"black hole", "galaxy"} and "telescope" in texts
    assert not {"galaxies", "black", "hole", "the", "marmalade"} & set(texts)
    assert [keyword.weight for keyword in proposed] == sorted((keyword.weight for keyword in proposed), reverse=True)
    assert parse_keyword_file(format_keywords(proposed)) == proposed


def test_no_proposed_word_outweighs_the_others_by_far():
    proposed = suggest([text + " A quasar, a quasar!" * 30 for text in TEXTS], 4)
    assert proposed[0] == Keyword("quasar", 1)
    assert proposed[-1].weight > 0.5


def test_leaves_out_the_users_keywords_and_follows_their_weights():
    proposed = suggest(TEXTS, 1, known=[Keyword("Galaxies", 10), Keyword("black holes", -1, excluded=True)])
    assert proposed == [Keyword("telescope", 10)]


def test_what_other_texts_use_as_much_sinks():
    assert suggest(TEXTS, 1, others=["A galaxy of galaxies is by the telescope."])[0].text == "black hole"
    assert suggest(TEXTS, 1, others=["A black hole is a black hole, as the telescope will show."])[0].text == "galaxy"


def test_proposes_chinese_nouns():
    text = "天文台昨夜用望远镜观测到一颗新的彗星。研究人员说，这颗彗星将在明年春天接近地球，用望远镜就可以看到。"
    assert {keyword.text for keyword in suggest([text], 2)} == {"彗星", "望远镜"}


def test_no_text_gives_no_keywords():
    assert suggest(["", "the 12"], 5) == []
