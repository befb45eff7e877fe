import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicspider.analysis.relevance.keywords import Keyword, Matcher, format_keywords, parse_keyword_file, read_keywords
from topicspider.analysis.text.words import words
from topicspider.errors import UserError

SKY = [Keyword("telescope", 2), Keyword("solar system"), Keyword("planet", 0.5)]


def count(keyword, text):
    return Matcher([Keyword(keyword)]).find(text).get(0, 0)


@pytest.mark.parametrize(
    ("keyword", "text"),
    [
        ("comet", "A ＣＯＭＥＴ's tail"),
        ("galaxy", "two galaxies"),
        ("galaxies", "one galaxy"),
        ("orbit", "it was orbiting"),
        ("breeding", "they breed"),
        ("larva", "the larvae"),
        ("mice", "a mouse"),
        ("shelf", "ice shelves"),
        ("analysis", "both analyses"),
        ("solar system", "/wiki/Solar_Systems"),
        ("solar system", "solar-system bodies"),
        ("solar system", "the solar\xa0system"),
        ("bird of prey", "birds of prey"),
        ("e-mail", "two emails"),
        ("café", "a cafe"),
        ("C++", "in c++17"),
        ("彗星", "发现新彗星了"),
        ("望远镜", "用望遠鏡看"),
        ("望遠鏡", "用望远镜看"),
        ("GPU", "这个GPU很快"),
        ("Linux内核", "编译 Linux 内核"),
        ("カメラ", "このｶﾒﾗは"),
        ("комета", "КОМЕТА!"),
    ],
)
def test_finds_once(keyword, text):
    assert count(keyword, text) == 1


@pytest.mark.parametrize(
    ("keyword", "text"),
    [
        ("zeppelin", "antizeppelinism"),
        ("star", "start staring"),
        ("fin", "fines"),
        ("news", "new"),
        ("universe", "university"),
        ("business", "busy"),
        ("it", "its"),
        ("caf", "café"),
        ("solar system", "solar\nsystem"),
    ],
)
def test_leaves_other_words(keyword, text):
    assert count(keyword, text) == 0


def test_overlapping_keywords_all_count():
    matcher = Matcher(read_keywords("solar system, system, planet"))
    assert matcher.find("A solar system is a system.") == {0: 1, 1: 2}


def test_words_are_folded_and_chinese_is_segmented():
    assert words("ＧＰＵ望远镜发现彗星, Twice") == ["gpu", "望远镜", "发现", "彗星", "twice"]


def test_typed_list():
    keywords = read_keywords(' +comet, "solar  system"，彗星、TCP/IP, -astrology, +COMET,')
    assert [str(keyword) for keyword in keywords] == ["+comet", "solar system", "彗星", "TCP/IP", "-astrology"]
    assert [Keyword(**json.loads(json.dumps(asdict(keyword)))) for keyword in keywords] == keywords


@pytest.mark.parametrize(
    "text",
    [
        "telescope,2\nsolar system\nplanet,0.5\n",
        "\ufeffKeyword;Weight\r\n telescope ;2\r\n\r\n# bodies\r\nsolar system;\r\nplanet;0,5\r\n;\r\n",
        'My keywords,\n,\n"term","weight"\n"telescope","2"\nsolar system,\nplanet,"0,5"',
        "telescope\t2 # the main one\nsolar system\nplanet\t.5",
        "telescope，２\nsolar system\nplanet,0,5",
        "sep=;\nnote;weight;keyword\nmain;2;telescope\n;;solar system\n;0,5;planet",
        "关键词,权重\ntelescope,2\nsolar system\nplanet,0.5",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    file = tmp_path / "keywords"
    file.write_bytes(text.encode())
    assert read_keywords(str(file)) == SKY


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("comet,high\nplanet,2", "line 1: the weight 'high' is not a number"),
        ("comet\nplanet,nan", "line 2: the weight 'nan' is not a number"),
        ("comet,inf", "larger than"),
        ("keyword,weight\n# none yet", "no keywords"),
        ("comet,1\nComet,2", "twice"),
        ("comet\n,2", "line 2: the keyword '' has no letter"),
    ],
)
def test_bad_files_name_the_cause(text, cause):
    with pytest.raises(UserError, match=cause):
        parse_keyword_file(text)


@pytest.mark.parametrize("name", ["keywords.txt", "./keywords", "/no/such/folder/keywords"])
def test_a_missing_file_is_not_taken_for_a_keyword(name):
    with pytest.raises(UserError, match="cannot read"):
        read_keywords(name)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text('ab 1,;"\t\n#+-|.星', max_size=30))
def test_whatever_is_read_can_be_written_and_read_again(text):
    try:
        keywords = parse_keyword_file(text)
    except UserError:
        return
    assert read_keywords(format_keywords(keywords)) == keywords


@pytest.mark.parametrize(
    ("language", "keyword", "text", "times"),
    [
        (None, "маяк", "ремонт маяка, дорога к маяку, МАЯК", 3),
        ("ru", "солнечная система", "край Солнечной системы", 1),
        ("ru", "солнечная система", "солнечная\nсистема", 0),
        ("ru", "маяк", "маятник", 0),
        ("de", "Leuchtturm", "Leuchttürme und der Leuchtturm", 2),
        ("de", ".NET", "ein net", 0),
        ("es", "embarcacion", "dos embarcaciones", 1),
        ("fr", "eleve", "les élèves", 1),
        ("fr", "organisation", "les organisations", 1),
        ("en", "organisation", "an organ", 0),
        ("en", "cafe", "a CAFÉ, a cafe\u0301", 2),
        ("pl", "Łódź", "Lodz", 1),
        ("tr", "İstanbul", "ISTANBUL, istanbul'da", 2),
        ("fi", "talo", "talossa", 1),
        ("hi", "किताब", "किताबों में", 1),
        ("hi", "कल", "कलाकार", 0),
        ("ar", "كتاب", "الكِتَاب", 1),
        ("ko", "등대는", "등대가 있다", 1),
        ("ko", "고양이", "고양 시청", 0),
        ("en", "lighthouse OR beacon", "Beacons, or a lighthouse", 2),
    ],
)
def test_words_inflect_by_the_language_of_the_page(language, keyword, text, times):
    assert Matcher([Keyword(keyword)]).find(text, language).get(0, 0) == times


@pytest.mark.parametrize(
    "text",
    [
        "keyword,weight\ntelescope,2\nsolar system,\nplanet,0.5\nTotal,2.5\n",
        "telescope;2\nsolar system;\nplanet;0,5\nSumme;2,5\n",
        "关键词,权重\ntelescope,2\nsolar system,\nplanet,0.5\n汇总,2.5\n",
        ";关键词;权重\n;telescope;2\n;solar system;1\n;planet;0,5\n合计;;3,5",
        "My list,,\n,telescope,2\n,# bodies\n,solar system\n,planet,0.5",
        "My list\n,keyword,weight\n,telescope,2\n,solar system\n,planet,0.5\n,TOTAL:,2.5",
    ],
)
def test_a_tables_total_and_its_empty_first_column_are_no_keywords(text):
    assert parse_keyword_file(text) == SKY


def test_total_is_a_keyword_where_it_sums_nothing():
    for text in ("Shell,1\nBP,2\nTotal,2", "Shell\nBP\nTotal", "Total,2\nShell,1\nBP,1"):
        assert "Total" in [keyword.text for keyword in parse_keyword_file(text)]
    companies = [Keyword("Shell"), Keyword("BP"), Keyword("Total", 2)]
    assert read_keywords(format_keywords(companies)) == companies
