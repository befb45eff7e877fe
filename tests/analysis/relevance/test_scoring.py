import json

import pytest

from topicspider.analysis.body.main_text import find_body
from topicspider.analysis.html.document import Document
from topicspider.analysis.relevance.keywords import Keyword, read_keywords
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD, Scorer
from topicspider.errors import UserError

FILLER = "<p>The council met on Tuesday, and after a long debate it agreed to mend the road before the winter.</p>"
SKY = "<p>The telescope showed a comet near the planet, and each night the comet came a little closer to us.</p>"


def judge(keywords, text="", title="Notes", head="", menu="", filler=10, part_weights=None):
    article = f"<article><h1>Notes</h1>{text}{FILLER * filler}</article>"
    document = Document(f"<title>{title}</title>{head}<nav>{menu}</nav>{article}", "https://example.org/")
    keywords = read_keywords(keywords) if isinstance(keywords, str) else keywords
    return Scorer(keywords, part_weights).score(document, find_body(document))


def test_parts_count_in_the_order_of_their_weights():
    scores = [
        judge("zeppelin", title="Zeppelins").score,
        judge("zeppelin", head='<meta name="Description" content="A ZEPPELIN">').score,
        judge("zeppelin", head='<meta name="subject" content="zeppelin">').score,
        judge("zeppelin", "<script>zeppelin()</script>").score,
    ]
    assert scores == [5, 4, 2, 0]
    assert 0 < judge("zeppelin", FILLER + "<p>That was the year when a zeppelin flew over the lake.</p>").score < 4


def test_part_weights_can_be_changed_and_are_checked():
    assert judge("zeppelin", title="Zeppelins", part_weights={"title": 9}).score == 9
    with pytest.raises(UserError, match="no part 'tilte'"):
        judge("zeppelin", part_weights={"tilte": 9})


def test_a_keyword_in_the_menu_and_the_site_name_earns_nothing():
    relevance = judge("comet", title="Notes | Comet Weekly", menu='<a href="/c">Comets</a>')
    assert (relevance.score, relevance.matched) == (0, [])
    assert relevance.detail["keywords"]["comet"]["counts"] == {"elsewhere": 2}


def test_meta_tags_for_browsers_earn_nothing():
    head = '<meta http-equiv="X-UA-Compatible" content="IE=edge"><meta name="twitter:card" content="large_image">'
    assert judge("edge, image", head=head).score == 0


def test_a_description_that_a_long_text_does_not_bear_out_fades():
    assert judge("comet", head='<meta name="description" content="Comets">', filler=200).score < DEFAULT_THRESHOLD


def test_length_alone_neither_keeps_nor_drops_a_page():
    short, long = (judge("comet, telescope", (SKY + FILLER) * times, filler=0).score for times in (5, 500))
    assert DEFAULT_THRESHOLD < long / 3 < short < long
    assert judge("comet, telescope", FILLER * 250 + SKY * 3, filler=250).score < DEFAULT_THRESHOLD


def test_a_thousand_rare_names_do_not_raise_the_bar():
    names = [Keyword(f"comet{number}x") for number in range(1000)]
    assert judge(names, SKY.replace("comet", "Comet7x") * 3).score > DEFAULT_THRESHOLD


def test_only_the_ratio_of_weights_matters():
    small, large = ([Keyword("comet", 2 * unit), Keyword("galaxy", unit)] for unit in (0.01, 50))
    assert judge(small, SKY).score == judge(large, SKY).score > judge("comet, galaxy", SKY).score


def test_required_excluded_and_negative_keywords():
    assert judge("+comet, telescope, -astrology", SKY).score > DEFAULT_THRESHOLD
    missing, excluded = judge("+galaxy, comet", SKY), judge("comet, -planet", SKY)
    assert (missing.score, missing.detail["missing"]) == (0, ["galaxy"])
    assert (excluded.score, excluded.detail["excluded"], excluded.matched) == (0, ["planet"], ["comet"])
    assert 0 < judge([Keyword("comet"), Keyword("planet", -0.5)], SKY).score < judge("comet", SKY).score
    assert judge([Keyword("comet"), Keyword("planet", -50)], SKY).score == 0


def test_an_excluded_keyword_in_the_menu_is_harmless():
    assert judge("comet, -astrology", SKY, menu='<a href="/a">Astrology</a>').score > DEFAULT_THRESHOLD


def test_chinese_is_matched_as_the_user_spelled_it():
    relevance = judge(
        "望远镜，彗星，ＮＡＳＡ，火星", "<p>天文台昨夜用望远镜观测到一颗新的彗星，这颗彗星由NASA命名。</p>", filler=0
    )
    assert relevance.score > DEFAULT_THRESHOLD
    assert relevance.matched[0] == "彗星" and set(relevance.matched) == {"望远镜", "彗星", "ＮＡＳＡ"}
    assert json.loads(json.dumps(relevance.detail)) == relevance.detail


@pytest.mark.parametrize(
    ("language", "keywords", "translations", "text"),
    [
        ("en", "lighthouse", "Leuchtturm, phare, faro, farol, vuurtoren, маяк, 灯塔, 灯台", "The lighthouse is red."),
        ("en", "star, sun, sea", "Sonne, étoile, soleil, mer, estrella, sol, звезда", "A star, the sea."),
        ("en", "bird", "Vogel, oiseau, ave, uccello, pássaro, птица, 鸟, 鳥", "A bird, and yet another bird."),
        ("en", "dog", "Hund, chien, perro, cane, pies, hond, собака, 狗", "A dog, and yet another dog."),
        ("en", "star, planet", "Stern, étoile, estrella, stella, ster, gwiazda, звезда, 恒星", "A star, a planet."),
        ("en", "failover", "basculement, Ausfallsicherung, 故障转移", "It tests failover."),
        ("de", "Wasser, Fluss", "water, river, eau, fleuve, вода", "Das Wasser der Flüsse."),
        ("zh", "灯塔, 港口", "lighthouse, harbour, маяк, порт", "港口的灯塔开放了。"),
    ],
)
def test_translations_do_not_lower_a_score(language, keywords, translations, text):
    alone, among = (
        Scorer(read_keywords(typed)).score_parts({"body": text}, language).score
        for typed in (keywords, f"{keywords}, {translations}")
    )
    assert among >= alone > DEFAULT_THRESHOLD


@pytest.mark.parametrize("others", ["", ", Leuchtturm, 灯塔, beacon, harbour, coast, ship, lamp, keeper, rock"])
def test_a_word_of_two_languages_is_no_translation_in_a_list_that_has_few(others):
    without, among = (
        Scorer(read_keywords(typed + others)).score_parts({"title": "hull"}, "en").score
        for typed in ("hull", "hull, stern")
    )
    assert among < without


def test_synonyms_joined_by_or_do_not_lower_a_score_but_further_everyday_words_do():
    assert judge("comet OR star OR light", SKY).score == judge("comet", SKY).score
    assert judge("comet, star, light", SKY).score < judge("comet", SKY).score


def test_uncommon_synonyms_do_not_lower_a_score():
    text = SKY.replace("comet", "lighthouse")
    assert judge("lighthouse, pharos, light tower, seamark", text).score == judge("lighthouse", text).score


def test_english_keywords_are_no_cheaper_on_a_page_in_another_language():
    scorer = Scorer(read_keywords("kernel, module, driver, memory, device"))
    english, russian = (scorer.score_parts({"title": "kernel"}, language).score for language in ("en", "ru"))
    assert russian == pytest.approx(english, rel=0.2)


def test_a_word_repeated_in_one_sentence_counts_for_less_than_one_that_runs_through_the_text():
    aside = "<p>A comet role is a role that can name a comet, drop a comet and count each comet again.</p>"
    throughout = ("<p>That night the comet came a little closer to us than before.</p>" + FILLER * 4) * 4
    assert 2 * judge("comet", aside, filler=16).score < judge("comet", throughout, filler=0).score
