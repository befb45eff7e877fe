"""A keyword crawl keeps the pages that have few keywords but are like its clear pages."""

import pytest

from tests.bench import call
from tests.subjects import WORDS, text_on
from tests.support import read_json_lines
from topicspider.pipelines.relevance import RelevancePipeline
from topicspider.results.why import explain
from topicspider.store import open_store
from topicspider.topics.rescore import rescore

KEYWORDS = "astronomy, star, sun, light, space, night, sky, earth"
CLEAR = "Astronomy is the study of a star, the sun and space. " * 2
ASIDE = " And that, as they said at the time, was astronomy."
OTHERS = [subject for subject in WORDS if subject != "sky"]


def html(text):
    return f"<html lang=en><title>Notes</title><article><p>{text}</p></article></html>"


def pages(clear_subjects=("sky",) * 8):
    return {
        "/like": html(text_on("sky", 50) + ASIDE),
        "/unlike": html(text_on("law", 50) + ASIDE),
        "/silent": html(text_on("sky", 51)),
        **{f"/clear/{n}": html(text_on(subject, 100 + n, CLEAR)) for n, subject in enumerate(clear_subjects)},
        **{f"/other/{n}": html(text_on(OTHERS[n % 4], n)) for n in range(40)},
    }


def judge(run, served, overruled=()):
    pipeline = run.build(RelevancePipeline)
    pipeline.open_spider()
    for path, body in served.items():
        item = pipeline.process_item(run.read(path, body))
        run.run.commit(item.decide("irrelevant", "too old") if path in overruled else item)
    return pipeline


def kept(run):
    return [path for path in ("/like", "/unlike", "/silent") if run.record(path)["verdict"] == "kept"]


def test_a_near_miss_is_kept_and_sent_on_explained_and_kept_by_a_rescore(site, out):
    site.pages.update(pages())
    seeds = ",".join(map(site.url, pages()))
    result = site.crawl(keywords=KEYWORDS, threshold=None, seeds=seeds, out=out, options=["-O", "feed.jsonl"])
    wanted = sorted(site.url(path) for path in pages() if path.startswith(("/like", "/clear")))
    assert sorted(record["url"] for record in result.kept()) == wanted
    assert sorted(record["url"] for record in read_json_lines(site.folder / "feed.jsonl")) == wanted
    with open_store(result.out) as store:
        assert "likeness to the best pages" in " ".join(explain(store, site.url("/like")).reasons)
        again = rescore(store)
        assert (again.gained, again.lost) == (0, 0)
        assert rescore(store, threshold=1.2).lost == 1


@pytest.mark.parametrize(
    ("served", "overruled"),
    [(pages(["sky"] * 4), ()), (pages([*OTHERS, *OTHERS]), ()), (pages(), ["/like"])],
    ids=["too few clear pages", "clear pages that are like any other", "dropped by a user's pipeline"],
)
def test_nothing_is_regained(bench, served, overruled):
    run = bench(keywords=KEYWORDS, threshold=None)
    call(judge(run, served, overruled).settle)
    assert kept(run) == []


def test_a_negative_keyword_keeps_a_page_out(bench, tmp_path):
    (tmp_path / "words.txt").write_text(KEYWORDS.replace(", ", "\n") + "\nhoroscope,-0.1\n")
    run = bench(keywords=str(tmp_path / "words.txt"), threshold=None)
    call(judge(run, pages() | {"/unlike": html(text_on("sky", 52) + ASIDE + " A horoscope.")}).settle)
    assert kept(run) == ["/like"]


def test_a_later_run_looks_at_what_a_killed_one_left_and_a_revisit_drops_only_what_lost_its_keywords(bench):
    killed = bench(keywords=KEYWORDS, threshold=None)
    judge(killed, pages())
    assert kept(killed) == []
    killed.run.end()
    run = bench(keywords=KEYWORDS, threshold=None)
    call(judge(run, {}).settle)
    assert kept(run) == ["/like"]
    judge(run, {"/like": html(text_on("sky", 53) + ASIDE)})
    assert kept(run) == ["/like"]
    judge(run, {"/like": html(text_on("sky", 54))})
    assert kept(run) == []
