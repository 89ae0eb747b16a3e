"""Scorers for pipelines that skip rows, and for Spark's evaluators."""

from dataclasses import dataclass
from typing import Any, Self

from sklearn.metrics import get_scorer
from sklearn.utils.metadata_routing import MetadataRequest

from skspark._sklearn import safe_indexing
from skspark.base import Runner, Step, TableStage
from skspark.base.steps import flattened
from skspark.containers.rows import take_target
from skspark.pipeline.pipeline import Pipeline, transformers_before_predictor
from skspark.pipeline.predictions import Metric, Predictions, as_frames


@dataclass
class _KeptRowsScorer:
    scorer: Any
    weight_request: bool | str | None = False

    def __call__(self, estimator: Any, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        steps = [(str(position), step) for position, step in enumerate(_best_steps(estimator))]
        return _Scored(steps).score_with(self.scorer, X, y, sample_weight)

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether scikit-learn's metadata routing is to pass it the weights."""
        self.weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> MetadataRequest:
        request = MetadataRequest(owner="skspark.scorer")
        if self.weight_request is not False:
            request.score.add_request(param="sample_weight", alias=self.weight_request)
        return request

    def _accept_sample_weight(self) -> bool:
        """A search with several scorers asks each of them this, when it is given weights."""
        return True


def _best_steps(estimator: Step) -> list[Step]:
    """The steps inside pipelines and, at the end, inside a search."""
    *steps, final = flattened(estimator)
    best = getattr(final, "best_estimator_", None)
    return [*steps, final] if best is None else steps + _best_steps(best)


class _Scored(Pipeline):
    """A pipeline, so that its last step can tell a label that the others make from X's own."""

    def score_with(self, scorer: Any, X: Any, y: Any, sample_weight: Any) -> float:
        *steps, final = (step for _, step in self.steps)
        # If `final` is a pipeline, it is a subclass, and has to do its own predicting. Its steps
        # are run here only if they may decide the rows, the label or the evaluated features.
        inner = transformers_before_predictor(final)
        predictor = flattened(final, subclasses=True)[-1]
        needs_label = isinstance(predictor, TableStage) and predictor.needs_label
        names_label = needs_label and predictor.label_name is not None
        may_skip = any(getattr(step, "drops_rows", False) for step in inner)
        is_metric = isinstance(scorer, Metric)
        if not (may_skip or names_label or (is_metric and scorer.label_name is None)):
            inner = []
        runner = Runner(X, y).transform(steps + inner)
        y, weights = runner.y, take_target(sample_weight, runner.rows, runner.n_rows)
        if names_label and not (is_metric and y is None):  # an evaluator names its own column
            y = predictor.true_labels(predictor.read_input(runner.data), y)
        if inner:
            model, data = self, X if runner.rows is None else safe_indexing(X, runner.rows)
        else:
            model, data = final, runner.input_for(final if is_metric else None)
        if not is_metric:
            weighting = {} if weights is None else {"sample_weight": weights}
            return float(scorer(model, data, y, **weighting))
        frames = as_frames(runner.data) + as_frames(X, runner.rows)
        predictions = Predictions(predictor, model, data, runner.data, frames)
        value = float(scorer.evaluate(predictions.table_for(scorer, y), weights))
        return value if scorer.is_larger_better else -value


def scorer(scoring: Any) -> Any:
    """Make a scorer of a metric or an evaluator, which leaves out the rows that a pipeline skips.

    It scores against ``y``. Where there is none, or where the pipeline makes the last step's
    ``label_col``, it scores against that column, as Spark's evaluators do.

    Parameters
    ----------
    scoring : str, callable or evaluator
        The name of one of scikit-learn's metrics, a scorer, or an evaluator from
        ``skspark.evaluation`` or ``skspark.ml.evaluation``. An evaluator's metric is negated where
        smaller is better, and it knows a class that is no number by its index in ``classes_``.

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
    >>> from skspark.evaluation import MulticlassClassificationEvaluator
    >>> wrong_share = MulticlassClassificationEvaluator(metric_name="hammingLoss")
    >>> scorer(wrong_share)(model, [["a"], ["z"], ["b"]], [0, 0, 0])
    -0.5
    """
    is_evaluator = hasattr(scoring, "to_metric")
    return _KeptRowsScorer(scoring.to_metric() if is_evaluator else get_scorer(scoring))
