"""Fits the map from the multilingual model's vectors to the English model's. It takes two minutes."""

import argparse
import html
import random
import re
import sys
from pathlib import Path

import numpy as np

from topicspider.analysis.embeddings import bridge, models
from topicspider.errors import UserError
from topicspider.training.corpus import read_shards

_PHRASES = 7000
_OPENING = 6000  # characters of a page that phrases are drawn from


def fit(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The rotation that brings the rows of `source` nearest to those of `target`: orthogonal Procrustes."""
    left, _, right = np.linalg.svd(source.T @ target)
    return left @ right


def draw_phrases(data: Path) -> list[str]:
    """Runs of 2 to 12 English words, about as long as questions."""
    pages = [record["text"] for record in read_shards(data / "wcxb") if record["text"]]
    articles = [html.unescape(re.sub("<[^>]+>", "", record["html"])) for record in read_shards(data / "wikispeedia")]
    texts = [text[:_OPENING] for text in (*pages, *pages, *articles)]
    chance, phrases = random.Random(0), list[str]()
    while len(phrases) < _PHRASES:
        words, length = chance.choice(texts).split(), chance.randint(2, 12)
        start = chance.randrange(max(1, len(words) - length))
        phrase = " ".join(words[start : start + length])
        if phrase and phrase.isascii() and len(phrase) < 120:
            phrases.append(phrase)
    return phrases


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m topicspider.training.bridge", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with wcxb/ and wikispeedia/; see docs/architecture.md")
    phrases = draw_phrases(parser.parse_args().data)
    source, target = (models.load_model(name).embed(phrases) for name in (models.MULTILINGUAL, models.ENGLISH))
    shipped = Path(bridge.__file__).with_suffix(".npz")
    np.savez_compressed(shipped, matrix=fit(source, target).astype(np.float16))
    print(f"Learned from {len(phrases):,} phrases and wrote {shipped}.")


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(f"Error: {error}")
