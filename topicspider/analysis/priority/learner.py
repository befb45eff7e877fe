"""Learns where the prior weights go wrong on this crawl's sites."""

from collections.abc import Collection

import numpy as np

from topicspider.analysis.priority.evidence import TOKENS
from topicspider.analysis.priority.experience import TrainingSample
from topicspider.analysis.priority.features import PRIOR, chance_of, prior_odds

_PENALTY = 3.0
_FEATURE_SCALE = 0.5  # the prior already knows the features, so they move less than the words
_LEAST_CURVATURE = 0.1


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
        from sklearn.linear_model import Ridge

        features = np.array([sample.features for sample in samples])
        relevance = np.array([sample.relevance for sample in samples])
        tokens = np.array([sample.tokens for sample in samples]).ravel()
        vocabulary, columns = np.unique(tokens, return_inverse=True)
        rows = np.arange(len(tokens)) // TOKENS
        words = sparse.csr_matrix(((tokens > 0).astype(float), (rows, columns)))
        table = sparse.hstack([sparse.csr_matrix(_FEATURE_SCALE * features), words], format="csr")

        expected = chance_of(prior_odds(features))
        curvature = np.maximum(expected * (1 - expected), _LEAST_CURVATURE)
        model = Ridge(_PENALTY, solver="lsqr", tol=1e-3).fit(table, (relevance - expected) / curvature, curvature)
        self._features[:] = _FEATURE_SCALE * model.coef_[: len(PRIOR)]
        self._tokens[:] = 0
        self._tokens[vocabulary] = model.coef_[len(PRIOR) :]
