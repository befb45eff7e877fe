"""Makes what search by meaning lacks: each kept page's passages, and a vector for each passage."""

import os
import random
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from topicspider.analysis.embeddings import models
from topicspider.analysis.embeddings.encoders import PASSAGE_TOKENS, Encoder
from topicspider.analysis.passages import Passage, plain_text
from topicspider.search.meaning import model_named
from topicspider.search.scan import as_bytes
from topicspider.store import Store
from topicspider.store.index.passages import Waiting
from topicspider.store.pages.formatting import page_passages

_BATCH = 200
_STRAY_PAGES = 2
_WINDOWS = {models.ENGLISH: 256}  # tokens that a model was trained to read at once


def model_for(store: Store, setting: str) -> models.Model | None:
    """With `auto`, a crawl keeps its model, unless it has outgrown the English one."""
    space = store.passages.space()
    if setting.strip().lower() == "auto" and space and space.model != models.ENGLISH:
        return model_named(space.model)
    model = models.choose_model(setting, languages=store.index.language_counts())
    return model.resolve() if isinstance(model, Path) else model


def is_language_in_doubt(store: Store) -> bool:
    """A stray page among a crawl's first must not tie it to the multilingual model, which is five times slower."""
    counts = store.index.language_counts()
    foreign = sum(count for language, count in counts.items() if language not in (None, "en"))
    is_stray = foreign <= min(_STRAY_PAGES, counts.get("en", 0))
    return is_stray and models.choose_model("auto", languages=counts) != models.ENGLISH


def threads_to_use() -> int:
    return min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


class Indexer:
    """Without a model it makes the passages alone. Each page is stored on its own, so it may be stopped at any time."""

    def __init__(self, store: Store, model: models.Model | None, threads: int = 1) -> None:
        """Downloads the model unless it is at hand, and raises UserError if it cannot be had."""
        self._store, self._threads, self.model = store, threads, model
        self._encoder = None if model is None else models.load_model(model)
        self._revision = 0
        if self._encoder:
            store.passages.adopt(self._encoder.name)

    def waiting_count(self) -> int:
        return self._store.passages.waiting_count(needs_vectors=self._encoder is not None)

    def renew_outdated(self) -> None:
        """Cuts pages again whose HTML has changed around the same text. Those that now read otherwise wait again."""
        index = self._store.passages
        for url_id, source in index.outdated():
            passages, stored = page_passages(self._store, url_id, source), index.of_page(url_id)
            if stored and list(map(_reading, stored[0])) == list(map(_reading, passages)):
                index.renew(url_id, passages, source["version"])
            else:
                index.drop(url_id)

    def index(self) -> Iterator[int]:
        """Yields the id of each page that is done, until none waits."""
        pool = ThreadPoolExecutor(self._threads)
        begun: deque[tuple[Waiting, int, list[Passage], list[Future[np.ndarray]]]] = deque()
        try:
            for page, version, passages in self._cut_pages():
                encoder = self._encoder
                vectors = [pool.submit(_vector, encoder, one) for one in passages] if encoder else []
                begun.append((page, version, passages, vectors))
                if len(begun) >= 2 * self._threads - 1:
                    yield self._save(*begun.popleft())
            while begun:
                yield self._save(*begun.popleft())
        finally:
            pool.shutdown(cancel_futures=True)

    def _cut_pages(self) -> Iterator[tuple[Waiting, int, list[Passage]]]:
        index, needs_vectors = self._store.passages, self._encoder is not None
        while pages := index.waiting(self._revision, _BATCH, needs_vectors):
            for page in random.sample(pages, len(pages)):  # so that workers seldom take the same one
                if source := index.source(page, needs_vectors):
                    yield page, source["version"], page_passages(self._store, page.url_id, source)
            self._revision = pages[-1].revision

    def _save(self, page: Waiting, version: int, passages: list[Passage], vectors: list[Future[np.ndarray]]) -> int:
        packed = b"".join(as_bytes(vector.result()) for vector in vectors)
        self._store.passages.save(page, passages, self._encoder.name if self._encoder else None, packed, version)
        return page.url_id


def _vector(encoder: Encoder, passage: Passage) -> np.ndarray:
    return encoder.embed_whole(_reading(passage), _WINDOWS.get(encoder.name, PASSAGE_TOKENS))


def _reading(passage: Passage) -> str:
    """A passage is read under its headings, since it seldom repeats their subject."""
    return "\n".join([*passage.headings, plain_text(passage.text)])
