"""Scorers for pipelines that skip rows."""

from dataclasses import dataclass
from typing import Any

from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline

from skspark.pipeline.flow import Flow
from skspark.pipeline.rows import take_target


@dataclass
class _KeptRowsScorer:
    scorer: Any

    def __call__(self, estimator: Any, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        flow, estimator = Flow(X), getattr(estimator, "best_estimator_", estimator)
        while isinstance(estimator, Pipeline):
            flow.through(estimator.steps[:-1])
            estimator = estimator.steps[-1][1]
        y, weights = (take_target(item, flow.rows, flow.n_rows) for item in (y, sample_weight))
        weighting = {} if weights is None else {"sample_weight": weights}
        return self.scorer(estimator, flow.container(), y, **weighting)


def scorer(scoring: Any) -> Any:
    """Make a scorer that leaves out the rows that a pipeline skips.

    Parameters
    ----------
    scoring : str or callable
        The name of one of scikit-learn's metrics, or a scorer.

    Returns
    -------
    callable
        For the ``scoring`` of ``GridSearchCV``, ``cross_val_score`` and the like.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from skspark import StringIndexer, make_pipeline, scorer
    >>> model = make_pipeline(StringIndexer(handle_invalid="skip"), DecisionTreeClassifier())
    >>> model = model.fit([["a"], ["b"]], [0, 1])
    >>> scorer("roc_auc")(model, [["a"], ["z"], ["b"]], [0, 0, 1])
    1.0
    """
    return _KeptRowsScorer(get_scorer(scoring))
