from tests.support import page, scrapy
from topicspider.analysis.relevance.keywords import Keyword, parse_keyword_file, read_keywords

COMET = "<p>The comet is in the nebula, and the nebula is all that a telescope will show of the comet.</p>" * 9


def test_proposes_from_a_crawl_what_its_topic_lacks(site, out):
    site.pages = {"/": page("home", body=COMET)}
    site.crawl(out=out, keywords="comets, -astrology")
    done = scrapy("keywords", out, "--count", "1")
    assert [str(one) for one in parse_keyword_file(done.stdout)] == ["comets", "-astrology", "nebula"]


def test_adds_to_the_users_file_and_keeps_what_it_has(site, tmp_path):
    site.pages = {"/": page("home", body=COMET)}
    file = tmp_path / "mine.csv"
    file.write_bytes("Keyword;Weight\r\n# mine\r\n彗星;2\r\nComet;2".encode("utf-16"))
    done = scrapy("keywords", site.url(), "--count", "1", "--keywords", "comet, tail", "-O", file)
    assert "your 3 keywords and 1 new" in done.stdout, done.stderr
    assert "# mine" in file.read_text("utf-8")
    assert read_keywords(str(file)) == [
        Keyword("彗星", 2),
        Keyword("Comet", 2),
        Keyword("tail"),
        Keyword("nebula", 1.7),
    ]


def test_a_file_that_is_no_keyword_file_is_left_alone(site, tmp_path):
    site.pages = {"/": page("home", body=COMET)}
    file = tmp_path / "letter.txt"
    file.write_text("Dear Ann, how are you?")
    done = scrapy("keywords", site.url(), "-O", file)
    assert done.returncode == 1 and "line 1" in done.stderr
    assert file.read_text() == "Dear Ann, how are you?"
