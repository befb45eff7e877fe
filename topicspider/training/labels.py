"""Turns a page's labelled main text into a label for each block."""

import re
from collections import defaultdict
from itertools import chain

import numpy as np

_HAN = "\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN}]|[^\W{_HAN}]+")
_SEED = 3  # words that must agree for a match to begin
_MOST_CANDIDATES = 40


def scoring_words(text: str) -> list[str]:
    """The units in which extraction is scored: words, and single Chinese characters."""
    return _WORD.findall(text.lower())


def shares_in_truth(block_texts: list[str], truth: str) -> np.ndarray:
    """The share of each block's words that the main text took. Of a repeated passage only one copy counts."""
    blocks = [scoring_words(text) for text in block_texts]
    lines = [words for words in map(scoring_words, truth.splitlines()) if words]
    lengths = np.array([len(words) for words in blocks], int)
    starts = lengths.cumsum() - lengths
    taken = np.zeros(lengths.sum(), bool)
    places = _match_runs(list(chain(*blocks)), list(chain(*lines)), taken)
    _match_short_lines(blocks, starts, lines, places, taken)
    running = np.concatenate(([0], taken.cumsum()))
    shares = (running[starts + lengths] - running[starts]) / np.maximum(lengths, 1)
    for wordless in np.flatnonzero(lengths[1:-1] == 0) + 1:
        shares[wordless] = min(shares[wordless - 1], shares[wordless + 1])
    return shares


def _match_runs(page: list[str], truth: list[str], taken: np.ndarray) -> list[int]:
    """Covers the truth with the longest runs of the page's words. Returns each word's place on the page, or -1."""
    seeds = defaultdict(list)
    for place in range(len(page) - _SEED + 1):
        seeds[tuple(page[place : place + _SEED])].append(place)
    places = [-1] * len(truth)
    position = last_place = 0
    while position < len(truth):
        candidates = sorted(seeds.get(tuple(truth[position : position + _SEED]), []), key=lambda at: at < last_place)
        best_place = best_length = 0
        for place in candidates[:_MOST_CANDIDATES]:
            length, most = 0, min(len(page) - place, len(truth) - position)
            while length < most and page[place + length] == truth[position + length] and not taken[place + length]:
                length += 1
            if length > best_length:
                best_place, best_length = place, length
        if best_length < _SEED:
            position += 1
            continue
        last_place = best_place + best_length
        taken[best_place:last_place] = True
        places[position : position + best_length] = range(best_place, last_place)
        position += best_length
    return places


def _match_short_lines(
    blocks: list[list[str]], starts: np.ndarray, lines: list[list[str]], places: list[int], taken: np.ndarray
) -> None:
    """A line too short for a run matches the equal block that is nearest to the line before."""
    equal = defaultdict(list)
    for words, start in zip(blocks, starts.tolist(), strict=True):
        equal[tuple(words)].append(start)
    position = 0
    last_place = next((place for place in places if place >= 0), 0)
    for words in lines:
        line_places = places[position : position + len(words)]
        position += len(words)
        if max(line_places) >= 0:
            last_place = max(line_places)
        elif free := [start for start in equal.get(tuple(words), []) if not taken[start]]:
            nearest = free[int(np.argmin(np.abs(np.array(free) - last_place)))]
            taken[nearest : nearest + len(words)] = True
