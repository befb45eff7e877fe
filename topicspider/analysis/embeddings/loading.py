"""Loads the language model in the background, so that a silent hub or a long download cannot hang a crawl."""

import logging
import threading
import time
from collections.abc import Sequence

from topicspider.analysis.embeddings import hub, models
from topicspider.analysis.embeddings.encoders import Encoder

logger = logging.getLogger("topicspider")

_HUB_PATIENCE = hub.ANSWER_PATIENCE + 2  # seconds; looking up the hub's name has no timeout of its own
_SHORT_WAIT = 15.0
_TO_KNOW_THE_SPEED = 3.0


class Loading(threading.Thread):
    """`encoder` is set when the model is ready. If it is late or never will be, the log says so once."""

    def __init__(self, model: models.Model, texts: Sequence[str], loss: str) -> None:
        """`loss` tells the user what happens without the model."""
        super().__init__(daemon=True)
        self.model = model
        self.encoder: Encoder | None = None
        self._texts, self._loss = texts, loss
        self._download = models.download_of(model)
        self._asked_at: float | None = None
        self._has_warned = False

    @property
    def is_at_hand(self) -> bool:
        return self._asked_at is None

    def is_worth_waiting_for(self, is_needed: bool = False) -> bool:
        """A model that `is_needed` is awaited while its bytes arrive, and any other only if it is about to come."""
        if not self.is_alive() or self._has_warned:
            return False
        if self._asked_at is not None:
            waited = time.monotonic() - self._asked_at
            if self._download.heard_at is None and waited > _HUB_PATIENCE:
                self._warn(hub.unreachable("no answer"))
            elif not is_needed and waited > _TO_KNOW_THE_SPEED and waited + self._download.seconds_left > _SHORT_WAIT:
                self._warn("it is slow to arrive. It is used once it has, and the next run continues the download")
        return not self._has_warned

    def run(self) -> None:
        try:
            if not models.is_at_hand(self.model):
                self._asked_at = time.monotonic()
            encoder = models.load_model(self.model, self._texts, self._download)
            encoder.encode([encoder.tokenize("a trial run")])
            self.encoder = encoder
        except Exception as error:  # the runtimes each raise their own kinds
            self._warn(str(error.__cause__ or error).strip().partition("\n")[0][:300] or type(error).__name__)

    def _warn(self, cause: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            logger.warning(
                "Going on without the language model %s, so %s: %s. TOPIC_MODEL can name a folder with the model.",
                self.model,
                self._loss,
                cause.rstrip("."),
            )
