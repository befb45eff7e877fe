"""Learns from the latest fetches: how each link looked beforehand, and how relevant its page was."""

from collections import defaultdict, deque
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from topicspider.analysis.priority.evidence import GROUPS, TOKENS
from topicspider.analysis.priority.features import PRIOR, chance_of, prior_odds

WINDOW = 3000

_FIXED = np.dtype(
    [("relevance", "<f4"), ("features", "<f4", len(PRIOR)), ("groups", "<u2", len(GROUPS)), ("tokens", "<u2", TOKENS)]
)
_KINDS = np.arange(len(GROUPS))
_BENEFIT_OF_DOUBT = 3.0  # pages that a new group is assumed to have, as good as the group around it
_CONTRAST = 4  # so that many pages near the threshold do not draw the topic towards them
_PENALTY = 3.0
_FEATURE_SCALE = 0.5  # the prior already knows the features, so they move less than the words
_LEAST_CURVATURE = 0.1


@dataclass(frozen=True, slots=True)
class TrainingSample:
    relevance: float
    features: np.ndarray
    groups: np.ndarray
    tokens: np.ndarray
    vector: np.ndarray  # of the link's text; empty if the language model has not read it

    def to_bytes(self) -> bytes:
        fixed = np.array((self.relevance, self.features, self.groups, self.tokens), _FIXED)
        return fixed.tobytes() + self.vector.astype("<f2").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "TrainingSample":
        fixed = np.frombuffer(data, _FIXED, 1)[0]
        vector = np.frombuffer(data, "<f2", offset=_FIXED.itemsize)
        return cls(float(fixed["relevance"]), fixed["features"], fixed["groups"], fixed["tokens"], vector)


class Experience:
    """The last WINDOW samples, with running sums over them."""

    def __init__(self) -> None:
        self.samples: deque[TrainingSample] = deque()
        # By the length of the vectors, in case another model has taken the place of the first.
        self._vector_sums: dict[int, np.ndarray] = {}
        self._vector_weights: defaultdict[int, float] = defaultdict(float)
        self._relevance = 0.0
        self._fetched = np.zeros((len(GROUPS), 1 << 16), np.float32)
        self._relevant = np.zeros((len(GROUPS), 1 << 16), np.float32)

    def add(self, sample: TrainingSample) -> None:
        self.samples.append(sample)
        self._count(sample, 1)
        if len(self.samples) > WINDOW:
            self._count(self.samples.popleft(), -1)

    def relevant_links(self, size: int) -> tuple[np.ndarray, float]:
        """The sum of the links' vectors, each weighted by its page's relevance, and the sum of those weights."""
        return self._vector_sums.get(size, np.zeros(size, np.float32)), self._vector_weights[size]

    def yields(self, groups: np.ndarray) -> np.ndarray:
        """For each row of groups: by how many log-odds each group has done better than the one around it."""
        fetched, relevant = self._fetched[_KINDS, groups], self._relevant[_KINDS, groups]

        def rate(kind: int, around: np.ndarray) -> np.ndarray:
            found = (relevant[:, kind] + _BENEFIT_OF_DOUBT * around) / (fetched[:, kind] + _BENEFIT_OF_DOUBT)
            return found.clip(0.005, 0.995)

        crawl = np.full(len(groups), (self._relevance + 1) / (len(self.samples) + 3)).clip(0.005, 0.995)
        host = rate(0, crawl)
        folder = rate(1, host)
        rates = np.array([crawl, host, folder, rate(2, folder), rate(3, crawl)])
        odds = np.log(rates / (1 - rates))
        return (odds[1:] - odds[[0, 1, 2, 0]]).T

    def _count(self, sample: TrainingSample, sign: int) -> None:
        weight = sign * sample.relevance
        self._relevance += weight
        self._fetched[_KINDS, sample.groups] += sign
        self._relevant[_KINDS, sample.groups] += weight
        size, weight = len(sample.vector), sign * sample.relevance**_CONTRAST
        self._vector_sums[size] = self.relevant_links(size)[0] + weight * sample.vector.astype(np.float32)
        self._vector_weights[size] += weight


class Learner:
    """A correction to the prior log-odds, linear in the features and in the link's words.

    A crawl fetches only what looked best, so a model trained on its fetches alone would unlearn what
    made them look so. This one takes a single regularised Newton step away from the prior instead.
    """

    def __init__(self) -> None:
        self._features = np.zeros(len(PRIOR), np.float32)
        self._tokens = np.zeros(1 << 16, np.float32)

    def correction(self, features: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        return features @ self._features + self._tokens[tokens].sum(axis=1)

    def fit(self, samples: Collection[TrainingSample]) -> None:
        from scipy import sparse

        features = np.array([sample.features for sample in samples])
        relevance = np.array([sample.relevance for sample in samples])
        tokens = np.array([sample.tokens for sample in samples]).ravel()
        vocabulary, columns = np.unique(tokens, return_inverse=True)
        rows = np.arange(len(tokens)) // TOKENS
        words = sparse.csr_matrix(((tokens > 0).astype(float), (rows, columns)))
        table = sparse.hstack([sparse.csr_matrix(_FEATURE_SCALE * features), words], format="csr")

        expected = chance_of(prior_odds(features))
        curvature = np.maximum(expected * (1 - expected), _LEAST_CURVATURE)
        weights = _ridge(table, (relevance - expected) / curvature, curvature)
        self._features[:] = _FEATURE_SCALE * weights[: len(PRIOR)]
        self._tokens[:] = 0
        self._tokens[vocabulary] = weights[len(PRIOR) :]


def _ridge(table: Any, targets: np.ndarray, importance: np.ndarray) -> np.ndarray:
    """Weighted ridge regression with a free intercept. scikit-learn has it too, but takes a second to import."""
    from scipy.sparse.linalg import LinearOperator, lsqr

    shares, scale, transposed = importance / importance.sum(), np.sqrt(importance), table.T
    means = transposed @ shares
    centred = LinearOperator(
        table.shape,
        matvec=lambda weights: scale * (table @ weights - means @ weights),
        rmatvec=lambda rows: transposed @ (scale * rows) - means * (scale @ rows),
    )
    return lsqr(centred, scale * (targets - shares @ targets), damp=_PENALTY**0.5, atol=1e-3, btol=1e-3)[0]
