import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.filling import edit, put
from tests.support import mark, page, scrapy
from topicspider.analysis.text.terms import indexed, located_terms
from topicspider.errors import UserError
from topicspider.search import search


def found(store, typed, **options):
    return [hit.url.rpartition("/")[2] for hit in search(store, typed, **options).hits]


def marked(text):
    return [piece for piece, is_marked in text.pieces() if is_marked]


@pytest.fixture
def library(store):
    put(store, "a", "Halley's comet returns every 76 years. Telescopes were running all night at the café.")
    put(store, "b", "The tail of a comet points away from the Sun. A night telescope shows it.", language="en-GB")
    put(store, "c", "Write C++ with --force and run_in_executor.", published="2023-05-17T10:00:00")
    put(store, "http://docs.other.net/d", "使用apt命令安装软件包。防火墙保护网络。", language="zh", published="2024-01")
    put(store, "e", "A comet that is off the topic.", verdict="irrelevant")
    return store


def test_queries_find_exactly_their_pages(library):
    expected = {
        "COMETS": "ab",
        "ｃｏｍｅｔ tail": "b",
        "runs telescope": "a",
        "cafe halley": "a",
        "what is the tail of a comet?": "b",
        '"night telescope"': "b",
        "“night telescope": "b",
        '"telescope night"': "",
        "comet -sun": "a",
        'comet -"night telescope"': "a",
        "-comet": "cd",
        "sun OR halley": "ab",
        "comet NOT sun": "a",
        "it OR halley": "ab",
        "安装软件 OR halley": "ad",
        "apt命令": "d",
        "teles*": "ab",
        "c++": "c",
        "--force": "c",
        "run_in_executor": "c",
        "the": "ab",
        "软件": "d",
        "如何安装软件包": "d",
        "墙": "d",
        "包": "d",
        '"apt命令安装"': "d",
        '"软件安装"': "",
        "软件 -防火墙": "",
        "site:other.net": "d",
        "site:ther.net": "",
        "comet lang:en": "b",
        "comet -lang:en": "a",
        "-site:other.net": "abc",
        "apt OR sun NOT site:example.org": "d",
        "site:other.net OR site:example.org -comet": "cd",
        "lang:en, lang:zh": "bd",
        'site:"other.net"': "d",
        "since:2023-06": "d",
        "until:2023": "c",
        "since:2023-5-17 until:2023/05/17": "c",
        "": "",
        "?!": "",
    }
    results = {typed: search(library, typed) for typed in expected}
    assert {typed: "".join(sorted(hit.url[-1] for hit in results[typed].hits)) for typed in expected} == expected
    assert all(result.total == len(result.hits) and not result.is_loose for result in results.values())


def test_a_phrase_ends_with_its_sentence_cell_item_or_paragraph(store):
    parted = ["solar. Wind", "solar!” Wind", "(solar?) Wind", "solar | wind", "solar\n\nwind", "solar\r\n \r\nwind"]
    parted += ["- solar\n- wind", "a | solar\nwind | b", "solar。wind"]
    whole = ["solar wind.", "solar, wind", "solar-wind", "solar\nwind", "solar.wind", "solar (wind)", "solar|wind"]
    for number, text in enumerate(parted + whole):
        put(store, f"p{number}", f"{text} n{number}")
    names = [f"p{number}" for number in range(len(parted + whole))]
    assert set(found(store, '"solar wind."', limit=20)) == set(names[len(parted) :])
    assert set(found(store, 'solar -"solar wind"', limit=20)) == set(names[: len(parted)])
    assert set(found(store, '"solar. wind"', limit=20)) == set(names)


def test_a_full_stop_that_ends_no_sentence_parts_no_phrase(store):
    put(
        store,
        "a",
        "Dr. Lee of St. Louis met John F. Kennedy, the U.S. Army and Fig. 3 on 3. Mai. It isn't. Go first. Then",
    )
    put(store, "b", "请安装软件包。防火墙保护网络。", language="zh")
    for phrase in (
        "Dr Lee",
        "st. louis",
        "John F Kennedy",
        "U.S. Army",
        "fig 3",
        "3 Mai",
        "first. then",
        "软件包。防火墙",
    ):
        [hit] = search(store, f'"{phrase}"').hits
        assert len(marked(hit.snippet)) == 1, phrase
    for phrase in ("Mai it", "isn't go", "first then", "软件包 防火墙"):
        assert found(store, f'"{phrase}"') == [], phrase


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("It is the wind.\n\nThe sun shines.", ["wind. The sun", "wind.\nThe sun", "the wind. the sun shines."]),
        ("Its max. speed is low. Then stop.", ["max speed", "max. speed is low. Then"]),
        ("On Mar. 5, Rep. Smith read Yahoo! Finance", ["Mar 5", "Rep Smith", "Yahoo Finance", "Yahoo! Finance"]),
        ("Part II. The SQL of 3.11.2. It costs 0.5", ["Part II The SQL", "3.11.2. It costs 0.5"]),
        ("Это 5 тыс. рублей", ["5 тыс рублей"]),
        ("Wait... what is C#? It is", ["wait what", "C#? It is"]),
        ("Er rief „Halt.“ Dann ging er", ["Halt. Dann ging"]),
        ("完成了！！请看", ["完成了！请看", "完成了!请看"]),
        ("完成了!请看", ["完成了！请看", "完成了!请看"]),
        ("left |  | right", ["left | right"]),
    ],
)
def test_a_phrase_is_found_as_a_reader_types_or_pastes_it(store, text, phrases):
    put(store, "a", text)
    for phrase in phrases:
        [hit] = search(store, f'"{phrase}"').hits
        assert len(marked(hit.snippet)) == 1, phrase


def test_some_words_serve_when_no_page_has_all(library):
    results = search(library, "sun unicorn")
    assert (results.is_loose, results.total) == (True, 1)
    assert sorted(found(library, "comet sun", any_word=True)) == ["a", "b"]


def test_a_chance_page_with_all_the_words_hides_no_better_page_with_most(store):
    padding = " ".join(f"w{number}" for number in range(400))
    put(store, "chance", f"remove {padding} old {padding} dead {padding} rows")
    put(store, "better", "Vacuum removes dead rows. Dead rows waste space.", title="Dead rows")
    put(store, "half", "Old rows of vines")
    for number in range(5):
        put(store, f"other{number}")
    results = search(store, "remove old dead rows")
    assert [hit.title.text for hit in results.hits] == ["Dead rows", "chance"] and not results.is_loose
    assert found(store, 'remove "old dead" rows') == []


def test_a_gone_page_is_marked(store):
    store.pages.amend(put(store, "a", "comet"), change="gone")
    assert search(store, "comet").hits[0].as_json()["change"] == "gone"


def test_filters_as_arguments(library):
    assert found(library, "apt", site="https://www.Other.net/x", language="ZH", since="2024") == ["d"]
    assert found(library, "site:example.org", site="other.net") == found(library, "since:2025", since="2020") == []
    with pytest.raises(UserError, match="not a date"):
        search(library, "comet", since="01/02/2024")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.lists(st.text(max_size=6) | st.sampled_from([*"\"'-*():&|!\\%?\0\ud800 ", " OR ", "site:", "NEAR", "comet"])))
def test_nothing_typed_is_an_error(library, pieces):
    results = search(library, "".join(pieces))
    assert results.total == len(results.hits) <= 4


def test_a_very_long_query_is_answered(library):
    assert found(library, "sun " + " ".join(f"w{number}.x -n{number}" for number in range(5000))) == ["b"]
    assert found(library, "sun " + " ".join(f"w{number}.x" for number in range(5000))) == ["b"]


@given(st.text() | st.text("aé软件 's+#-_Ｃ") | st.text('stA1.!|)"-。软 \n'))
def test_highlighting_sees_the_terms_of_the_index(text):
    assert [term for term, _, _ in located_terms(text)] == indexed(text).split()


def test_snippets_show_the_match_deep_in_a_long_page(store):
    filler = " ".join(f"the word{number}" for number in range(12_000))
    put(store, "long", f"{filler} Bright comets <b>return</b> in the spring. {filler} 请安装软件包。", title="A comet")
    [hit] = search(store, 'comet "the spring"').hits
    assert marked(hit.snippet) == ["comets", "the spring"]
    assert "<b>return</b>" in hit.snippet.text and len(hit.snippet.text) < 230
    assert marked(hit.title) == ["comet"]
    assert marked(search(store, "软件 请").hits[0].snippet) == ["请", "软件"]


def test_title_rarity_relevance_and_pagerank_each_count(store):
    for number in range(6):
        put(store, f"other{number}", f"common filler number{number}")
    put(store, "in-text", "moon one two", title="Notes")
    put(store, "in-title", "three four five", title="Moon")
    put(store, "plain", "mars six", score=1)
    put(store, "relevant", "mars seven", score=50)
    low, high = put(store, "unlinked", "venus eight"), put(store, "linked", "venus nine")
    store.links.save_ranks([(low, 0.01), (high, 0.3)])
    assert found(store, "moon") == ["in-title", "in-text"]
    assert found(store, "mars") == ["relevant", "plain"]
    assert found(store, "venus") == ["linked", "unlinked"]
    assert found(store, "common OR nine")[0] == "linked"


def test_pages_of_results_hold_every_match_once(store):
    for number in range(230):
        put(store, f"p{number}", f"comet n{number} " + f"pad{number} " * (number % 7), score=number % 11)
    seen = [name for offset in range(0, 300, 60) for name in found(store, "comet", limit=60, offset=offset)]
    assert len(seen) == len(set(seen)) == search(store, "comet").total == 230


def test_the_index_follows_revisits_edits_and_deletions(store):
    url_id = put(store, "a", "first wording")
    put(store, "a", "second wording")
    assert (found(store, "first"), found(store, "second")) == ([], ["a"])
    edit(store, url_id, text="third wording")
    assert (found(store, "second"), found(store, "third")) == ([], ["a"])
    edit(store, url_id, language="fr")
    assert found(store, "third lang:fr") == ["a"]
    edit(store, url_id, label="irrelevant")
    assert found(store, "third") == found(store, "lang:fr") == []
    edit(store, url_id, label="kept")
    assert found(store, "third") == ["a"]
    edit(store, url_id, deleted=1)
    assert found(store, "third") == []


def test_the_command_searches_a_real_crawl(site, out):
    site.pages = {"/": page("home", "/a"), "/a": page("a", body="<p>The comets \x1b[2J came back in the spring.</p>")}
    site.crawl(out=out)
    shown = scrapy("search", out, "comet").stdout
    assert site.url("/a") in shown and "1 page matches" in shown and "\x1b" not in shown
    assert "1 page matches" in scrapy("search", out, "-spring notes", "-n", "5", "-sun").stdout
    assert "1 page matches" in (full := scrapy("search", out, "--spring", "--full").stdout)
    assert mark("a") in full and "spring" in full and "\x1b" not in full
    assert "unknown arguments: --jsno" in scrapy("search", out, "comet", "--jsno").stderr
    [hit] = json.loads(scrapy("search", out, "comet", "spring", "--json").stdout)["hits"]
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]] == ["comets", "spring"]
