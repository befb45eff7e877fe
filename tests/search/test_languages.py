import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.filling import edit, put
from tests.search.test_words import found, marked
from topicspider.analysis.text.terms import indexed, located_terms
from topicspider.search import search

# A language, a query, the word that it finds, and a page's text with that word.
FINDS = [
    ("ru", "маяк", "маяка", "ремонт старого {}"),
    (None, "маяками", "маяку", "дорога к {}"),
    ("ru", '"солнечная система"', "Солнечной системы", "край {}"),
    ("ru", "ёлка", "елки", "две {}"),
    ("de", "Leuchtturm", "Leuchttürme", "die alten {}"),
    ("de-AT", "HÄUSERN", "Haus", "ein {}"),
    ("es", "embarcacion", "embarcaciones", "las nuevas {}"),
    ("fr", "eleve", "élevées", "des tours {}"),
    ("fr", "université", "universite", "une {}"),
    ("pt", "informacao", "informações", "mais {}"),
    ("pl", "lodz", "Łódź", "miasto {}"),
    ("cs", "hrad", "hradů", "mnoho {}"),
    ("fi", "talo", "talossa", "asun {}"),
    ("tr", "kitap", "KİTAPLAR", "eski {}"),
    ("nb", "hest", "hestene", "alle {}"),
    ("el", "φαρος", "φάρου", "το φως του {}"),
    ("ar", "كتاب", "الكِتَاب", "قرأت {}"),
    ("hi", "किताब", "किताबों", "पुरानी {} में"),
    ("zh-TW", "灯塔", "燈塔", "港口的舊{}今天開放"),
    ("zh", "望遠鏡", "望远镜", "用{}看"),
    ("ko", "등대에서는", "등대", "오래된 {}가 있다"),
    ("ko", "고양이", "고양이", "작은 {}를 보았다"),
    ("ja", "灯台について", "灯台", "古い{}が見える"),
    ("ja", "りんごのこと", "りんご", "赤い{}を食べた"),
    ("ja", "カメラとは", "カメラ", "新しい{}を買う"),
]


def test_words_are_found_and_marked_in_the_forms_of_their_language(store):
    for number, (language, _, word, text) in enumerate(FINDS):
        put(store, f"p{number}", text.format(word), language=language)
    for number, (_, typed, word, _) in enumerate(FINDS):
        results = search(store, typed)
        shown = {hit.url.rpartition("/")[2]: marked(hit.snippet) for hit in results.hits}
        assert shown.get(f"p{number}") == [word] and len(shown) <= 2 and not results.is_loose, typed


@pytest.mark.parametrize(
    ("language", "typed", "text"),
    [("ko", "고양이", "고양 시청"), ("hi", "किताब", "कुतुब मीनार"), ("ru", "мой", "мода"), ("ja", "灯台の歴史", "の")],
)
def test_other_words_are_not_found(store, language, typed, text):
    put(store, "a", text, language=language)
    assert found(store, typed) == []


def test_one_languages_stems_do_not_count_on_the_pages_of_another(store):
    put(store, "english", "a new organ", language="en")
    put(store, "news", "the news of a new day")
    put(store, "french", "les organisations", language="fr")
    assert (found(store, "news"), found(store, "organisation")) == (["news"], ["french"])
    assert found(store, "new -news") == ["english"]
    assert marked(search(store, "news").hits[0].snippet) == ["news"]


def test_correcting_the_language_stems_the_page_again(store):
    url_id = put(store, "a", "mit den Kindern", language="en")
    revision = store.index.latest_revision()
    assert found(store, "Kind") == []
    edit(store, url_id, language="de")
    assert found(store, "Kind") == ["a"] and store.index.latest_revision() == revision


@given(st.text("aéİßмяйё軟件ि क́'ـ", max_size=12), st.sampled_from(["de", "tr", "sr", "fa", "xx", None]))
def test_highlighting_sees_the_terms_of_the_index(text, language):
    assert [term for term, _, _ in located_terms(text, language)] == indexed(text, language).split()
