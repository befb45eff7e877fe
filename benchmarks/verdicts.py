"""F1 of the kept and irrelevant verdicts at the default threshold, on Wikispeedia's articles.

Each topic's articles are mixed with 500 others. The topics in DATA/topics.json were labelled by the
encyclopaedia's editors; the others are model-labelled from the articles' titles.
Those in held_out_topics.json are for checking a change, not for fitting constants.
Columns 1 to 50 use the topic's first so many keywords. The other columns learn from ten examples, which are then
left out of the test: a classifier (with ten counterexamples), or keywords suggested in place of the topic's own.

Usage: python -m benchmarks.verdicts DATA   (a folder with topics.json and the articles as *.jsonl.xz)
"""

import json
import random
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote

from topicspider.analysis.body.main_text import find_body
from topicspider.analysis.html.document import Document
from topicspider.analysis.relevance.keywords import read_keywords
from topicspider.analysis.relevance.likeness import train
from topicspider.analysis.relevance.parts import page_parts
from topicspider.analysis.relevance.resemblance import CLEAR_FROM, UNRELATED_BELOW, Page, learn_resemblance
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD, Scorer
from topicspider.analysis.relevance.suggestions import suggest
from topicspider.training.corpus import read_shards

Articles = dict[str, dict[str, str]]  # the parts of each article, by its name


def read_articles(folder: Path) -> Articles:
    articles = {}
    for record in read_shards(folder):
        document = Document(record["html"])
        articles[unquote(record["name"])] = page_parts(document, find_body(document))
    return articles


def scores(scorer: Scorer, articles: Articles, names: list[str]) -> dict[str, float]:
    """As they stand when a run has ended."""
    found = {name: scorer.score_parts(articles[name]) for name in names}
    pages = {name: Page(articles[name]["title"], articles[name]["body"], "en") for name in names}
    clear = [name for name in names if found[name].score >= CLEAR_FROM]
    unrelated = [name for name in names if found[name].score < UNRELATED_BELOW]
    has_examples = "examples" in found[names[0]].detail
    if not has_examples and (resemblance := learn_resemblance(scorer.keywords, clear, unrelated, pages.__getitem__)):
        for name in (name for name in names if found[name].score < DEFAULT_THRESHOLD):
            raised = resemblance.raised(found[name], pages[name])
            found[name] = raised if raised.score >= DEFAULT_THRESHOLD else found[name]
    return {name: relevance.score for name, relevance in found.items()}


def f1(scorer: Scorer, articles: Articles, wanted: list[str], others: list[str]) -> float:
    kept = {name for name, score in scores(scorer, articles, wanted + others).items() if score >= DEFAULT_THRESHOLD}
    return 2 * len(kept.intersection(wanted)) / (len(kept) + len(wanted))


def topic_files(folder: Path) -> list[Path]:
    here = Path(__file__).parent
    return [folder / "topics.json", here / "verdict_topics.json", here / "held_out_topics.json"]


def mixture(topic: dict, articles: Articles) -> tuple[list[str], list[str]]:
    wanted = sorted(articles.keys() & topic["articles"])
    return wanted, random.Random(0).sample(sorted(articles.keys() - wanted), 500)


def trials(topic: dict, articles: Articles) -> Iterator[tuple[str, float]]:
    wanted, others = mixture(topic, articles)
    keywords = read_keywords(topic["keywords"])
    for size in (1, 3, 10, 50):
        if size <= len(keywords):
            yield str(size), f1(Scorer(keywords[:size]), articles, wanted, others)
    random.Random(0).shuffle(wanted)
    examples, counterexamples = ([articles[name]["body"] for name in names[:10]] for names in (wanted, others))
    scorers = {
        "1+examples": Scorer(keywords[:1], classifier=train(keywords[:1], examples, counterexamples)),
        "10+examples": Scorer(keywords[:10], classifier=train(keywords[:10], examples, counterexamples)),
        "30 suggested": Scorer(suggest(examples, 30)),
        "1000 suggested": Scorer(suggest(examples, 1000)),
    }
    for column, scorer in scorers.items():
        yield column, f1(scorer, articles, wanted[10:], others[10:])


def main(folder: Path) -> None:
    articles = read_articles(folder)
    for file in topic_files(folder):
        columns = defaultdict(list)
        for name, topic in json.loads(file.read_text("utf-8")).items():
            row = dict(trials(topic, articles))
            print(f"{name:14}", *(f"{column}: {value:.2f}" for column, value in row.items()), sep="  ", flush=True)
            for column, value in row.items():
                columns[column].append(value)
        print(f"mean of {file.name}:", *(f"{column}: {fmean(values):.3f}" for column, values in columns.items()))
    scorer, started = Scorer(read_keywords("river, city, king, trade, war")), time.process_time()
    for parts in articles.values():
        scorer.score_parts(parts)
    print(f"{1000 * (time.process_time() - started) / len(articles):.2f} ms of CPU an article")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
