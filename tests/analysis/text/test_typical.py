import pytest

from topicspider.analysis.text.typical import column_of, content_words, typical_words


@pytest.mark.parametrize(
    ("language", "typed", "text"),
    [
        ("hi", "किताब", "यह किताबों की दुकान है।"),
        ("ta", "பள்ளி", "அவன் பள்ளி சென்றான்."),
        ("ar", "كتاب", "هذا كِتَاب جديد"),
        ("ko", "등대", "우리는 등대에서 바다를 보았다."),
        ("ja", "コンピュータについて", "あたらしいコンピュータを買いました。"),
        ("zh", "望远镜", "用望遠鏡看彗星"),
        ("ru", "маяк", "Свет маяка"),
    ],
)
def test_a_typed_word_is_one_word_and_meets_its_form_in_a_text(language, typed, text):
    [word] = content_words(typed)
    assert column_of(word, language) in {column_of(one, language) for one in typical_words("", text, language)}


def test_rare_words_and_the_title_weigh_most_and_little_words_nothing():
    found = typical_words("Harbour", "The water and the zeppelin in 1910.", "en")
    assert list(found) == ["harbour", "zeppelin", "water"]
