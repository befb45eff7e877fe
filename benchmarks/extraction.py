"""Main text beside trafilatura: cross-validated F1, and speed.

DATA holds wcxb/ and chinese/, as docs/architecture.md describes. The whole model is trained anew for each fold,
so no page is judged by anything that has seen its site.
Usage: python -m benchmarks.extraction DATA [--speed]
"""

import argparse
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import trafilatura

from topicspider import extract
from topicspider.analysis.body.main_text import find_body
from topicspider.analysis.html.document import Document
from topicspider.training.corpus import LabelledPage, fold_of, read_pages
from topicspider.training.fitting import fit_model, make_examples
from topicspider.training.labels import scoring_words

FOLDS = 4
SHINGLE = 4


def f1(found: str, truth: str, length: int = 1) -> float:
    """Over runs of `length` words."""
    ours, theirs = (Counter(runs(scoring_words(text), length)) for text in (found, truth))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total()) if theirs else float(not ours)


def runs(words: list[str], length: int) -> list[tuple[str, ...]]:
    return list(zip(*(words[start:] for start in range(length)), strict=False))


def with_trafilatura(page: LabelledPage) -> str:
    found = trafilatura.extract_with_metadata(page.html, url=page.url or None, include_comments=page.kind == "forum")
    return re.sub(r"(?s)\A---\n.*?\n---\n", "", found.text or "") if found else ""


def with_topicspider(page: LabelledPage) -> str:
    return extract(page.html, page.url or None).text


def cross_validated_texts(pages: list[LabelledPage]) -> list[str]:
    examples = make_examples(pages)
    texts = [""] * len(pages)
    for fold in range(FOLDS):
        model = fit_model([example for example in examples if fold_of(example.site, FOLDS) != fold])
        for number, page in enumerate(pages):
            if fold_of(page.site, FOLDS) == fold:
                texts[number] = find_body(Document(page.html, page.url or None), model).text
    return texts


def scores(pages: list[LabelledPage], texts: list[str]) -> dict[str, list[float]]:
    by_row = defaultdict(list)
    for page, text in zip(pages, texts, strict=True):
        score = f1(text, page.text)
        by_row[page.collection].append(score)
        if page.collection == "wcxb":
            by_row[f"wcxb {page.kind}"].append(score)
            if page.kind == "article" and "NewsArticle" in page.html:
                by_row["wcxb news, shingles"].append(f1(text, page.text, SHINGLE))
    return by_row


def report_quality(pages: list[LabelledPage]) -> None:
    ours = scores(pages, cross_validated_texts(pages))
    theirs = scores(pages, [with_trafilatura(page) for page in pages])
    print(f"{'':22}{'pages':>6}{'topicspider':>13}{'trafilatura':>13}")
    for row in sorted(ours):
        print(f"{row:22}{len(ours[row]):6}{mean(ours[row]):13.3f}{mean(theirs[row]):13.3f}")


def report_speed(pages: list[LabelledPage]) -> None:
    ours, theirs = (milliseconds(extractor, pages) for extractor in (with_topicspider, with_trafilatura))
    print(f"CPU time a page, fields included: {ours:.1f} ms against {theirs:.1f} ms, {theirs / ours:.1f} times as fast")


def milliseconds(extractor: Callable[[LabelledPage], str], pages: list[LabelledPage]) -> float:
    extractor(pages[0])  # loading stays out of the timing
    began = time.process_time()
    for page in pages:
        extractor(page)
    return 1000 * (time.process_time() - began) / len(pages)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--speed", action="store_true", help="time the shipped model instead")
    arguments = parser.parse_args()
    labelled = list(read_pages(arguments.data))
    if arguments.speed:
        report_speed([page for page in labelled if page.collection == "wcxb"])
    else:
        report_quality(labelled)
