import pytest

from tests.support import free_port, page, scrapy
from topicspider.engine.arguments import check_names, parse_arguments
from topicspider.errors import UserError


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_pages", "ten"),
        ("max_pages", "-1"),
        ("depth", "1.5"),
        ("threshold", "nan"),
        ("scope", "world"),
        ("revisit", "7"),
        ("revisit", "2 months"),
        ("revisit", "2mths"),
        ("revisit", "1 decade"),
        ("deny", "(unclosed"),
        ("seeds", "missing.txt"),
        ("keywords", ""),
    ],
)
def test_a_bad_value_names_its_argument(name, value):
    with pytest.raises(UserError, match=f"^{name}: "):
        parse_arguments({name: value})


def test_values_as_people_type_them():
    given = parse_arguments({"max_pages": "10,000", "threshold": "2,5", "scope": " Web", "revisit": "1.5 Hours"})
    assert (given.max_pages, given.threshold, given.scope, given.revisit) == (10_000, 2.5, "web", 5400)


@pytest.mark.parametrize(("age", "seconds"), [("500ms", 0.5), ("500m", 30_000), ("2 mins", 120), ("0", 0)])
def test_an_age_is_read_by_its_whole_unit(age, seconds):
    assert parse_arguments({"revisit": age}).revisit == seconds


@pytest.mark.parametrize("age", ["1M", "1mo", "1,440m", "1h30m"])
def test_an_age_that_could_be_misread_is_refused(age):
    with pytest.raises(UserError, match="is not an age such as"):
        parse_arguments({"revisit": age})


def test_a_misspelt_name_gets_a_hint():
    with pytest.raises(UserError, match="did you mean keywords"):
        check_names(["_job", "keyword"], ["seeds", "keywords"])


@pytest.mark.parametrize("arguments", [{"max_page": 3}, {"keywords": None}, {"settings": {"DOWNLOAD_DELAY": "1s"}}])
def test_a_refusal_is_one_line_and_leaves_nothing_behind(site, arguments):
    result = site.crawl(fails=True, **arguments)
    assert len(result.log.splitlines()) == 1
    assert not site.hits
    assert not result.out.exists()


def test_other_keywords_do_not_mix_with_earlier_verdicts(site):
    site.pages = {"/": page("home", "/a"), "/a": page("a")}
    site.crawl(keywords="comet, telescope", max_pages=1)
    [message] = site.crawl(keywords="ferry", fails=True).log.splitlines()
    assert "rescore" in message
    assert site.paths() == ["/"]
    site.crawl(keywords="Telescope,comet")


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["topic", "-a", "keywords=comet,", "telescope"], "unexpected 'telescope'"),
        (["topic", "--seeds", "pages"], "-a NAME=VALUE"),
        (["http://127.0.0.1/"], "crawl topic -a seeds=http://127.0.0.1/"),
    ],
)
def test_a_mistyped_command_is_shown_the_right_form(tmp_path, words, advice):
    done = scrapy("crawl", *words, cwd=tmp_path)
    assert done.returncode
    assert advice in done.stderr


def test_keywords_that_were_not_typed_are_named_if_they_keep_nothing(site):
    site.pages = {"/": page("home")}
    (site.folder / "data").mkdir()
    (site.folder / "data" / "keywords.txt").write_text("zeppelin\n")
    assert "The keywords were: zeppelin" in site.crawl(keywords=None).log


def test_no_reachable_seed_fails_the_crawl_until_one_is(site):
    port = free_port()
    seed = f"http://127.0.0.1:{port}/"
    assert "connection refused" in site.crawl(seeds=seed, fails=True).last_line
    site.serve(0, port=port)
    site.pages = {"/": page("home")}
    assert site.crawl(seeds=seed).has("home")
