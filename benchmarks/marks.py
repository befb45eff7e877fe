"""How the F1 of the verdicts changes with 10 or 20 true marks on the pages that review offers.

The topics are those of benchmarks.verdicts, with 3 keywords and with 10. A marked page has its verdict from its mark,
so "unmarked" gives the change among the other pages alone. "best" is the most that one of the five best pages lost.

Usage: python -m benchmarks.marks DATA   (a folder with topics.json and the articles as *.jsonl.xz)
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks.verdicts import Articles, mixture, read_articles, scores, topic_files
from topicspider.analysis.relevance.border import learn_border
from topicspider.analysis.relevance.keywords import read_keywords
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD, Scorer


def f1(kept: set[str], wanted: set[str]) -> float:
    return 2 * len(kept & wanted) / (len(kept) + len(wanted))


def changes(scores: dict[str, float], wanted: set[str], articles: Articles, count: int) -> tuple[float, float, float]:
    offered = sorted(
        scores, key=lambda name: abs(scores[name] - DEFAULT_THRESHOLD) / (scores[name] + DEFAULT_THRESHOLD)
    )
    marks = {name: name in wanted for name in offered[:count]}
    border = learn_border(scores, marks, lambda name: articles[name]["body"], DEFAULT_THRESHOLD)
    moved = {name: border.shift(score, articles[name]["body"])[0] for name, score in scores.items()}
    before, after = ({name for name in scores if one[name] >= DEFAULT_THRESHOLD} for one in (scores, moved))
    others = wanted - marks.keys()
    return (
        f1(after - marks.keys() | (wanted & marks.keys()), wanted) - f1(before, wanted),
        f1(after - marks.keys(), others) - f1(before - marks.keys(), others),
        max(1 - moved[name] / scores[name] for name in sorted(scores, key=scores.get)[-5:]),
    )


def main(folder: Path) -> None:
    articles = read_articles(folder)
    for file in topic_files(folder):
        results = defaultdict(list)
        for topic in json.loads(file.read_text("utf-8")).values():
            wanted, others = mixture(topic, articles)
            for size in (3, 10):
                scorer = Scorer(read_keywords(topic["keywords"])[:size])
                found = scores(scorer, articles, wanted + others)
                for count in (10, 20):
                    results[count].append(changes(found, set(wanted), articles, count))
        for count, rows in results.items():
            overall, unmarked, lost = zip(*rows, strict=True)
            print(
                f"{file.name:22} {count} marks: mean {fmean(overall):+.3f}, worst {min(overall):+.3f};"
                f" unmarked {fmean(unmarked):+.3f}, worst {min(unmarked):+.3f}; best {max(lost):.0%}",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
