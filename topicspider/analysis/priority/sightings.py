"""Adds a page's links to the evidence on their targets."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from topicspider.analysis.html.links import Link
from topicspider.analysis.priority import cues
from topicspider.analysis.priority.cues import Cue
from topicspider.analysis.relevance.keywords import Keyword, Matcher
from topicspider.analysis.text.matching import searchable

_MENU_WEIGHT = 0.3
_MOST_CONTEXT_HITS = 3
_BETTER_BY = 0.3  # a new text must be read again, so a link must be clearly better to replace the last


@dataclass(frozen=True, slots=True)
class Parent:
    """A fetched page, as a witness for its links."""

    url: str
    cues: Mapping[str, Cue]
    relevance: float  # from 0 to 1
    theme: float  # how near the topic it is in meaning; 0 if unknown
    distance: int  # irrelevant pages in a row, this one included


class Sightings:
    def __init__(self, keywords: Sequence[Keyword]) -> None:
        self._matcher = Matcher(keywords)
        self._signs = [np.sign(keyword.weight) for keyword in keywords]

    def add(self, parent: Parent, links: Sequence[Link], records: np.ndarray) -> None:
        """Updates `records`, which hold one record for each of `links`."""
        sighted = [parent.cues.get(link.url) or cues.bare_cue(link) for link in links]
        looks = np.array([cue.look for cue in sighted], np.uint16)
        is_repeat = records["look"] == looks
        records["repeats"] += is_repeat
        records["look"] = looks
        rows = np.flatnonzero(~is_repeat)
        if len(rows):
            news = records[rows]
            self._add_news(parent, [sighted[row] for row in rows.tolist()], news)
            records[rows] = news

    def _add_news(self, parent: Parent, sighted: list[Cue], records: np.ndarray) -> None:
        links = [cue.link for cue in sighted]
        is_first = records["parents"] == 0
        in_body = np.array([not link.in_menu for link in links])
        weight = np.where(in_body, 1.0, _MENU_WEIGHT)
        records["parents"] += weight
        records["relevant"] += weight * parent.relevance
        records["share"] += weight * parent.relevance / max(len(parent.cues), len(links))
        records["theme"] += weight * parent.theme
        records["in_body"] |= in_body
        distance = min(parent.distance, 255)
        records["distance"] = np.where(is_first, distance, np.minimum(records["distance"], distance))

        is_telling, labels = [cue.is_telling for cue in sighted], [cue.label for cue in sighted]
        paths = [cues.path_of(link.url) for link in links]
        in_anchor = np.sign(self._hits(labels))
        records["in_anchor"] = np.where(in_anchor != 0, in_anchor, records["in_anchor"])
        records["in_url"] = np.sign(self._hits(paths))
        around = self._hits([link.context for link in links])
        records["context"] += weight * around.clip(-_MOST_CONTEXT_HITS, _MOST_CONTEXT_HITS)

        quality = 2.0 * np.array(is_telling) + np.array([bool(label) for label in labels]) + 0.5 * in_body
        rows = np.flatnonzero(is_first | (quality > records["quality"] + _BETTER_BY)).tolist()
        if not rows:
            return
        texts = np.array([cues.text_of(labels[row], paths[row]) for row in rows])
        records["is_read"][rows] &= records["text"][rows] == texts
        records["text"][rows] = texts
        records["quality"][rows] = quality[rows]
        records["tokens"][rows] = [cues.tokens_of(labels[row], paths[row], links[row].context) for row in rows]
        source = cues.digest(parent.url)
        records["groups"][rows] = [cues.groups_of(links[row].url, source) for row in rows]

    def _hits(self, texts: list[str]) -> np.ndarray:
        """The keywords in each text, less the negative ones, found in one pass over them all."""
        joined = searchable("\n".join([text.replace("\n", " ") for text in texts]))
        hits = np.zeros(len(texts))
        found = list(self._matcher.occurrences(joined))
        if found:
            ends = list(accumulate([len(line) + 1 for line in joined.split("\n")]))
            for index, offset in found:
                hits[bisect_right(ends, offset)] += self._signs[index]
        return hits
