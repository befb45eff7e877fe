"""F1 of the verdicts for a topic in a few words, on Wikispeedia's articles, with the model and with words alone.

Each topic's articles are mixed with others in several shares. Where none is on the topic, the figure is the share that
was dropped. The topics were labelled by the encyclopaedia's editors, and the phrases are model-written.

Usage: python -m benchmarks.own_words DATA [none]   (a folder with topics.json and the articles as *.jsonl.xz)
"""

import json
import random
import sys
from functools import cache
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote

from topicspider.analysis.about.description import Description
from topicspider.analysis.about.judge import Judge
from topicspider.analysis.about.profiles import Profile, profile_of
from topicspider.analysis.body.main_text import find_body
from topicspider.analysis.embeddings import models
from topicspider.analysis.html.document import Document
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD
from topicspider.training.corpus import read_shards

OTHERS = 300
MIXES = {"none": (0, 250), "a fiftieth": (5, 245), "a fifth": (40, 160), "half": (40, 40), "nine tenths": (40, 4)}


def f1(description: Description, wanted: list[Profile], others: list[Profile]) -> float:
    profiles = dict(enumerate(wanted + others))
    judgements = Judge(description, profiles).judge(profiles)
    kept = [page for page in profiles if judgements[page].score >= DEFAULT_THRESHOLD]
    if not wanted:
        return 1 - len(kept) / len(others)
    return 2 * sum(page < len(wanted) for page in kept) / (len(kept) + len(wanted))


def main(folder: Path, setting: str) -> None:
    model = models.choose_model(setting)
    encoder = models.load_model(model) if model else None
    html = {unquote(record["name"]): record["html"] for record in read_shards(folder)}

    @cache
    def profile(name: str) -> Profile:
        document = Document(html[name])
        return profile_of(document.title, find_body(document).text, "en", encoder)

    chance = random.Random(0)
    background = chance.sample(sorted(html), OTHERS)
    rows: dict[bool, list[list[float]]] = {True: [], False: []}
    print(f"{'':36}" + "".join(f"{name:>12}" for name in MIXES))
    for topic in json.loads((folder / "topics.json").read_text("utf-8")).values():
        wanted = [profile(name) for name in chance.sample(sorted(html.keys() & topic["articles"]), 40)]
        others = [profile(name) for name in background if name not in topic["articles"]]
        for has_model in {bool(encoder), False}:
            description = Description(topic["about"], [], encoder if has_model else None)
            rows[has_model].append([f1(description, wanted[:some], others[:rest]) for some, rest in MIXES.values()])
        print(f"{topic['about']:36}" + "".join(f"{value:12.2f}" for value in rows[bool(encoder)][-1]), flush=True)
    for has_model, found in rows.items():
        means = "".join(f"{fmean(column):12.2f}" for column in zip(*found, strict=True))
        print(f"{'mean with the model' if has_model else 'mean with words alone':36}{means}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else "auto") if sys.argv[1:] else sys.exit(__doc__)
