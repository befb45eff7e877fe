"""Harvest rate on Wikispeedia: the share of on-topic articles among the first N fetched, N being how many there are.

Each topic is crawled from an on-topic article and from an unrelated one. The topics in DATA/topics.json were
labelled by the encyclopaedia's editors. Those in harvest_topics.json are model-labelled from the articles' titles,
and the prior weights were fitted on them. Each is crawled by its ten keywords, and the editors' also by a phrase.

Usage: python -m benchmarks.harvest DATA [PLOT.svg]   (DATA has topics.json and the articles as *.jsonl.xz)
"""

import json
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote

from benchmarks.harvest_simulation import Trial, breadth_first, focused
from topicspider.analysis.html.document import Document
from topicspider.analysis.urls import normalise
from topicspider.training.corpus import read_shards

WIKI = "http://wiki.example/wiki/"
UNRELATED_START = "London"
OWN_TOPICS = Path(__file__).with_name("harvest_topics.json")
PLOTTED_PAGES = 200
ORDERS = {
    "breadth-first": breadth_first,
    "no model": lambda trial, pages: focused(trial, pages, "none"),
    "default": focused,
}


def read_wiki(folder: Path) -> dict[str, str]:
    """The HTML of each article that can be reached from the unrelated start, by its URL."""
    articles = {unquote(record["name"]): record["html"] for record in read_shards(folder)}
    order = [WIKI + UNRELATED_START]
    reached = {order[0]: articles[UNRELATED_START]}
    for url in order:
        for link in Document(reached[url], url).links:
            if link.url not in reached:
                reached[link.url] = articles[name_of(link.url)]
                order.append(link.url)
    return reached


def name_of(url: str) -> str:
    return unquote(url.removeprefix(WIKI))


def trials_of(topics: Path, wiki: dict[str, str], by_phrase: bool = False) -> list[Trial]:
    urls = {name_of(url): url for url in wiki}
    trials = []
    for name, topic in json.loads(topics.read_text("utf-8")).items():
        wanted = frozenset(urls[article] for article in topic["articles"] if article in urls)
        for start in (topic["start"], UNRELATED_START):
            url = normalise(WIKI + start)
            trial = Trial(f"{name} from {start}", wiki.__getitem__, topic["keywords"], url, wanted, len(wanted))
            trials.append(replace(trial, about=topic["about"]) if by_phrase else trial)
    return trials


def report(trials: list[Trial], least_pages: int = 0) -> dict[str, list[list[str]]]:
    """Prints a table, and returns the orders of fetching."""
    orders: dict[str, list[list[str]]] = {name: [] for name in ORDERS}
    print(f"{'':36}{'pages':>6}" + "".join(f"{name:>15}" for name in ORDERS))
    for trial in trials:
        for name, crawl in ORDERS.items():
            orders[name].append(crawl(trial, max(trial.budget, least_pages)))
        figures = "".join(f"{trial.found(found[-1]):15.2f}" for found in orders.values())
        print(f"{trial.name:36}{trial.budget:6}{figures}", flush=True)
    means = (fmean(map(Trial.found, trials, found)) for found in orders.values())
    print(f"{'mean':42}" + "".join(f"{mean:15.3f}" for mean in means) + "\n")
    return orders


def plot(trials: list[Trial], orders: dict[str, list[list[str]]], file: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "harvest"})
    figure, panels = pyplot.subplots(1, 2, figsize=(9, 3.4), sharey=True, layout="constrained")
    pages = range(5, PLOTTED_PAGES + 1, 5)
    for first, (panel, title) in enumerate(
        zip(panels, ("From an on-topic seed", "From an unrelated seed"), strict=True)
    ):
        for name, found in reversed(orders.items()):
            pairs = list(zip(trials, found, strict=True))[first::2]
            rates = [fmean(len(trial.wanted.intersection(order[:n])) / n for trial, order in pairs) for n in pages]
            panel.plot(pages, rates, label=name)
        panel.set(title=title, xlabel="Pages fetched", ylim=(0, 1), xlim=(0, PLOTTED_PAGES))
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("Share of them on topic")
    panels[1].legend()
    figure.savefig(file, metadata={"Date": None})


def main(folder: Path, plot_file: Path | None = None) -> None:
    wiki = read_wiki(folder)
    trials = trials_of(folder / "topics.json", wiki)
    orders = report(trials, PLOTTED_PAGES if plot_file else 0)
    if plot_file:
        plot(trials, orders, plot_file)
    report(trials_of(folder / "topics.json", wiki, by_phrase=True))
    report(trials_of(OWN_TOPICS, wiki))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:])) if sys.argv[1:] else sys.exit(__doc__)
