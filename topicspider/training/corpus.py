"""Reads labelled pages, and makes training examples of them."""

import json
import lzma
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from topicspider.analysis.body.classifier.survey import BlockSurvey
from topicspider.analysis.html.document import Document
from topicspider.analysis.urls import host_of
from topicspider.errors import UserError
from topicspider.training.labels import shares_in_truth

SETS = ("wcxb", "chinese")
_BLOCKS_A_PAGE = 120  # about so many are drawn to learn from
_LEAST_CUT = 1000  # letters
_SECOND_LEVELS = frozenset({"ac", "co", "com", "edu", "gov", "net", "org"})


@dataclass(slots=True)
class LabelledPage:
    html: str
    url: str
    text: str
    kind: str
    collection: str

    @property
    def site(self) -> str:
        """The domain without its subdomains, which often share a template."""
        labels = host_of(self.url).split(".")
        return ".".join(labels[-3:] if len(labels) > 2 and labels[-2] in _SECOND_LEVELS else labels[-2:])


@dataclass(slots=True)
class Example:
    """A page to learn from. `costs` says what a mistake in each block costs.

    The linear models learn only from the `drawn` blocks, whose `weights` make up for the others.
    """

    survey: BlockSurvey
    site: str
    kind: str
    truth: np.ndarray
    importance: float
    costs: np.ndarray
    drawn: np.ndarray
    weights: np.ndarray
    is_made_up: bool = False


def read_shards(folder: Path) -> Iterator[dict[str, Any]]:
    """A data set is a folder of `*.jsonl.xz` files with one record a line."""
    shards = sorted(folder.glob("*.jsonl.xz"))
    if not shards:
        raise UserError(f"no *.jsonl.xz files in {folder}")
    for shard in shards:
        with lzma.open(shard, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def read_pages(folder: Path) -> Iterator[LabelledPage]:
    for name in SETS:
        for record in read_shards(folder / name):
            yield LabelledPage(record["html"], record["url"] or "", record["text"], record["kind"], name)


def fold_of(site: str, folds: int, salt: str = "") -> int:
    return zlib.crc32(f"{site}{salt}".encode()) // 7 % folds


def make_example(page: LabelledPage, document: Document, importance: float = 1) -> Example | None:
    """None if the page teaches nothing, because its main text is not in its HTML."""
    truth = shares_in_truth([block.text for block in document.blocks], page.text)
    if not (truth > 0.5).any():
        return None
    survey = BlockSurvey(document)
    # A block costs about its share of the main text, as in F1. Short ones count for somewhat more.
    cost = survey.size + 10
    main_size = cost @ truth
    costs = np.minimum(cost / (main_size + 0.1 * (cost.sum() - main_size)), 0.3) * ~_cut_off(survey, truth)
    likelihood = np.minimum(costs / costs.sum() * _BLOCKS_A_PAGE + 0.05, 1) * (costs > 0)
    chance = np.random.default_rng(zlib.crc32(page.url.encode()))
    drawn = np.flatnonzero(chance.random(len(truth)) < likelihood)
    weights = importance * costs[drawn] / likelihood[drawn]
    return Example(survey, page.site, page.kind, truth, importance, costs, drawn, weights)


def _cut_off(survey: BlockSurvey, truth: np.ndarray) -> np.ndarray:
    """The blocks that a label omits only because it stops early, as many do on long pages.

    Learning from them would teach the model to drop the end of a long text.
    """
    path, is_main = survey.outline.path, truth > 0.5
    is_after = np.arange(len(truth)) > np.flatnonzero(is_main)[-1]
    main_by_path = np.bincount(path, survey.size * is_main)
    goes_on = is_after & (main_by_path[path] > 0.15 * main_by_path.sum()) & ~survey.is_repeat
    if survey.size @ goes_on < max(0.15 * main_by_path.sum(), _LEAST_CUT):
        return np.zeros(len(truth), bool)
    return is_after & (np.arange(len(truth)) <= np.flatnonzero(goes_on)[-1])
