"""Compares a question with every vector of a crawl. They stay in memory between questions, a byte for a dimension."""

import threading
from functools import lru_cache
from typing import NamedTuple

import numkong
import numpy as np

from topicspider.store import Store
from topicspider.store.db.database import Row
from topicspider.store.index.passages import VectorSpace

_SCALE = 250  # the models seldom put more than a half into one dimension
_SMALL_BLOCK = 5000  # vectors; new ones are added to a block that has fewer


def as_bytes(vectors: np.ndarray) -> bytes:
    return np.clip(np.rint(vectors * _SCALE), -127, 127).astype(np.int8).tobytes()


def cosines_of(vectors: np.ndarray, question: np.ndarray) -> np.ndarray:
    """NumPy has no fast product of bytes, and would take five times as long."""
    if not len(vectors):
        return np.zeros(0, np.float32)
    products = numkong.cdist(np.frombuffer(as_bytes(question), np.int8)[None], vectors, "dot")
    return np.asarray(products, np.float32).ravel() / _SCALE**2


class _Block(NamedTuple):
    vectors: np.ndarray
    serials: np.ndarray
    url_ids: np.ndarray


class Scan:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._blocks: list[_Block] = []
        self._serial = self._page_count = 0

    def nearest(self, store: Store, space: VectorSpace, question: np.ndarray, size: int) -> tuple[np.ndarray, int]:
        """The highest cosine for each page's id below `size`, and how many pages have vectors."""
        with self._lock:
            self._catch_up(store, space, len(question))
            blocks, page_count = list(self._blocks), self._page_count
        highest = np.full(size + 1, -np.inf, np.float32)
        for block in blocks:
            np.maximum.at(highest, np.minimum(block.url_ids, size), cosines_of(block.vectors, question))
        return np.where(np.isinf(highest), np.nan, highest)[:size], page_count

    def _catch_up(self, store: Store, space: VectorSpace, width: int) -> None:
        if space.serial < self._serial:  # the crawl was put back from a copy
            self._blocks, self._serial, self._page_count = [], 0, 0
        for rows in store.passages.vectors(self._serial, space.serial):
            self._add(rows, width)
            self._serial, self._page_count = rows[-1][0], self._page_count + len(rows)
        if store.passages.serial_count(self._serial) != self._page_count:
            self._keep_only(store.passages.serials(self._serial))

    def _add(self, rows: list[Row], width: int) -> None:
        serials, url_ids, blobs = zip(*rows, strict=True)
        counts = [len(blob) // width for blob in blobs]
        vectors = np.frombuffer(b"".join(blobs), np.int8).reshape(-1, width)
        block = _Block(vectors, np.repeat(serials, counts), np.repeat(url_ids, counts))
        if self._blocks and len(self._blocks[-1].vectors) < _SMALL_BLOCK:
            block = _Block(*map(np.concatenate, zip(self._blocks.pop(), block, strict=True)))
        self._blocks.append(block)

    def _keep_only(self, serials: np.ndarray) -> None:
        is_current = np.zeros(self._serial + 1, bool)
        is_current[serials] = True
        for place, block in enumerate(self._blocks):
            if not (kept := is_current[block.serials]).all():
                self._blocks[place] = _Block(*(column[kept] for column in block))
        self._page_count = len(serials)


def scan_of(store: Store, space: VectorSpace) -> Scan:
    """The same for every connection to a crawl, since the console opens one for each request."""
    return _scan(str(store.folder.resolve()) if store.folder else store.name, space.token)


@lru_cache(maxsize=2)
def _scan(crawl: str, token: str) -> Scan:
    return Scan()
