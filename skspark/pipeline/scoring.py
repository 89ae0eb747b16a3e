"""Scorers for pipelines that skip rows."""

from dataclasses import dataclass
from typing import Any

from sklearn.metrics import get_scorer

from skspark.pipeline.flow import Flow, is_plain_pipeline, is_stage
from skspark.pipeline.rows import take_target


@dataclass
class _KeptRowsScorer:
    scorer: Any

    def __call__(self, estimator: Any, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        flow, estimator = Flow(X), getattr(estimator, "best_estimator_", estimator)
        while is_plain_pipeline(estimator):
            flow.through(estimator.steps[:-1])
            estimator = estimator.steps[-1][1]
        y, weights = (take_target(item, flow.rows, flow.n_rows) for item in (y, sample_weight))
        if is_stage(estimator) and estimator._supervised:
            y = estimator._truth(estimator._read(flow.input_for(estimator)), y)
        weighting = {} if weights is None else {"sample_weight": weights}
        return float(self.scorer(estimator, flow.container(), y, **weighting))


def scorer(scoring: Any) -> Any:
    """Make a scorer that leaves out the rows that a pipeline skips.

    If the last step has a ``label_col``, it scores against that column, as Spark's evaluators do.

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
