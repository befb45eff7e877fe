"""Loads the language model in the background, so that a silent hub or a long download cannot hang a crawl."""

import logging
import os
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from topicspider.analysis.embeddings import models
from topicspider.analysis.embeddings.encoders import Encoder

logger = logging.getLogger("topicspider")

_HUB_PATIENCE = 5.0  # seconds; looking up the hub's name has no timeout of its own
_DOWNLOAD_PATIENCE = 60.0


class Loading(threading.Thread):
    """`encoder` is set when the model is ready. If it never will be, the log says so once."""

    def __init__(self, model: str | Path, keywords: Sequence[str]) -> None:
        super().__init__(daemon=True)
        self.encoder: Encoder | None = None
        self._model, self._keywords = model, keywords
        self._deadline = time.monotonic() + _DOWNLOAD_PATIENCE
        self._has_warned = False

    def is_worth_waiting_for(self) -> bool:
        if self.is_alive() and time.monotonic() > self._deadline:
            self._warn("it is slow to arrive, and will be used if it does")
            return False
        return self.is_alive()

    def run(self) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        for name in ("httpx", "httpx2"):  # the hub's client logs each request
            logging.getLogger(name).setLevel(logging.WARNING)
        try:
            if not models.is_at_hand(self._model):
                self._deadline = time.monotonic() + _HUB_PATIENCE
                models.reach_hub(str(self._model))
                self._deadline = time.monotonic() + _DOWNLOAD_PATIENCE
                logger.info("Downloading the language model %s, which is needed only once.", self._model)
            encoder = models.load_model(self._model, self._keywords)
            encoder.encode([encoder.tokenize("a trial run")])
            self.encoder = encoder
        except Exception as error:  # the hub's client and the runtimes each raise their own kinds
            self._warn(str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__)

    def _warn(self, cause: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            logger.warning(
                "Ranking links without the language model %s, so fewer pages will be on topic: %s."
                " TOPIC_MODEL can name a folder with the model, or none.",
                self._model,
                cause,
            )
