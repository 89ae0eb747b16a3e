"""A scikit-learn estimator in the place of one of Spark's predictors."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter

from skspark._sklearn import HasMethods
from skspark.base import Stage, cached, learned, param, public_method
from skspark.base.callers import refuse_comparing_with_y
from skspark.base.params import ParamType
from skspark.containers import read_sequence
from skspark.exceptions import InputError, SkSparkError
from skspark.models.classifier import two_class_scores
from skspark.models.training import indexed_classes, weights_of
from skspark.numerics import Matrix, to_dense
from skspark.table import Column, ScalarColumn, Slots, Table, VectorColumn

_ESTIMATOR = ParamType("object", [HasMethods(["fit", "predict"])])
_Call = Callable[[str], np.ndarray]
"""Gives the result of one of the estimator's methods for the batch."""


def _delegate(method: str) -> Any:
    @public_method
    def call(self: OnColumns, X: Any, *args: Any, **kwargs: Any) -> Any:
        self.require_ready()
        if self.relabelled_y:
            refuse_comparing_with_y()
        matrix = self._matrix(self._inputs(self.read_input(X)))
        return getattr(self.estimator_, method)(matrix, *args, **kwargs)

    call.__name__ = call.__qualname__ = method
    call.__doc__ = f"Call the estimator's ``{method}`` on the features."
    return available_if(lambda self: getattr(self.estimator, method))(call)


class OnColumns(Stage):
    """Give any scikit-learn estimator a vector column as X and another column as y.

    `transform` appends the raw prediction, the probabilities if the estimator has any, and the
    prediction. An empty name leaves a column out.

    Parameters
    ----------
    estimator : estimator
        It is cloned, and the clone is fitted.
    features_col : str, default="features"
        The vector column.
    label_col : str or None, default="label"
        The labels, for an estimator that needs them and is given no ``y``.
    weight_col : str, default=None
        The weight of each row, which the estimator gets as ``sample_weight``.
    prediction_col : str, default="prediction"
        The column for the result of ``predict``.
    probability_col : str, default="probability"
        The column for the result of ``predict_proba``, if the estimator has that.
    raw_prediction_col : str, default=""
        The column for a classifier's score for each class: from ``decision_function``, or else the
        probability, or else 1 for the predicted class and 0 for the others.
    like_spark : bool, default=False
        Whether to behave as Spark's predictors do. Predictions are then doubles. Where the labels
        are 0, 1, 2, ..., each has its own slot in the scores, also one that no training row had.
        Sparse vectors are made dense for an estimator that takes no others.

    Attributes
    ----------
    estimator_ : estimator
        The fitted clone.
    was_sparse_ : bool
        Whether it was fitted on a sparse matrix. It gets every later batch in the same form.
    n_class_slots_ : int
        With ``like_spark``, the width of the scores if the labels are 0, 1, 2, ...; otherwise 0.
    """

    estimator: Any = param(None, _ESTIMATOR, required=True)
    features_col: str = param("features", str, names="input")
    label_col: str | None = param("label", ParamType("string", [str, None]), names="label")
    weight_col: str | None = param(None, str)
    prediction_col: str = param("prediction", str, names="output")
    probability_col: str = param("probability", str, names="output")
    raw_prediction_col: str = param("", str, spark_default="rawPrediction", names="output")
    like_spark: bool = param(False, bool, saved="never")

    estimator_: Any = learned()
    was_sparse_: bool = learned(required=False, in_spark=False)
    n_class_slots_: int = learned(required=False, in_spark=False)

    reads = "vector"

    predict = _delegate("predict")
    predict_proba = _delegate("predict_proba")
    decision_function = _delegate("decision_function")

    @available_if(lambda self: self.estimator.score)
    @public_method
    def score(self, X: Any, y: Any = None, **params: Any) -> float:
        """Call the estimator's ``score`` on the features, and on ``y`` or else the label column."""
        table = self.read_input(X)
        truth = self.true_labels(table, y) if self.needs_label else None
        return self.estimator_.score(self._matrix(self._inputs(table)), truth, **params)

    @property
    def classes_(self) -> np.ndarray:
        return self.estimator_.classes_

    @property
    def needs_label(self) -> bool:
        self._require_valid_params()
        tags = get_tags(self.estimator)  # a Pipeline passes on only its last step's type
        return tags.target_tags.required or tags.estimator_type in ("classifier", "regressor")

    def _check_params(self) -> None:
        if self.weight_col and not has_fit_parameter(self.estimator, "sample_weight"):
            raise InputError(
                f"{type(self.estimator).__name__} takes no sample_weight, so it cannot use column "
                f"{self.weight_col!r}. Name no weight column, or use another estimator."
            )

    def fit_table(self, table: Table, y: Any = None) -> None:
        def fit(inputs: list[Column], label: ScalarColumn | None) -> None:
            target, weighting = None, {}
            if label is not None:
                label.require_present("label")
                target = label.numbers() if label.is_numeric else np.array(label.to_list())
            if self.weight_col:
                weighting["sample_weight"] = weights_of(table, self.weight_col, None)
            may_be_sparse = not self.like_spark or get_tags(self.estimator).input_tags.sparse
            self.was_sparse_ = may_be_sparse and inputs[0].as_vector().is_sparse
            self.estimator_ = clone(self.estimator).fit(self._matrix(inputs), target, **weighting)
            is_indexed = self.like_spark and is_classifier(self)
            self.n_class_slots_ = _class_slots(label) if label is not None and is_indexed else 0

        self._learn(table, y, fit)

    def _matrix(self, inputs: list[Column]) -> Matrix:
        """The features as they were in ``fit``: to XGBoost, an entry not stored is not a zero."""
        vector = inputs[0].as_vector().require_complete()
        if not getattr(self, "was_sparse_", vector.is_sparse):
            return to_dense(vector.matrix)
        # A copy, also because some of scikit-learn's estimators refuse a read-only one.
        matrix = sparse.csr_matrix(vector.matrix, copy=True)
        matrix.eliminate_zeros()
        return matrix

    @cached
    def _outputs(self) -> dict[str, str]:
        """The name of each output, by the method that computes it."""
        names = {
            "_raw_prediction": is_classifier(self) and self.raw_prediction_col,
            "_probability": hasattr(self, "predict_proba") and self.probability_col,
            "_prediction": self.prediction_col,
        }
        return {method: name for method, name in names.items() if name}

    @cached
    def output_names(self) -> list[str]:
        return list(self._outputs.values())

    def _transform(self, inputs: list[Column]) -> list[Column]:
        matrix = self._matrix(inputs)

        @cache
        def call(method: str) -> np.ndarray:
            if matrix.shape[0]:  # scikit-learn refuses to predict for no rows
                return getattr(self.estimator_, method)(matrix)
            width = len(self.classes_) if is_classifier(self) else 0
            return np.empty(0 if method == "predict" else (0, width))

        return [getattr(self, output)(call) for output in self._outputs]

    def _prediction(self, call: _Call) -> Column:
        values = call("predict")
        is_number = self.like_spark and self.needs_label and values.dtype.kind in "biuf"
        return read_sequence(values.astype(np.float64) if is_number else values, "")

    def _probability(self, call: _Call) -> Column:
        return self._by_class(call("predict_proba"), absent=0.0)

    def _raw_prediction(self, call: _Call) -> Column:
        if hasattr(self.estimator_, "decision_function"):
            scores = call("decision_function")
            scores = two_class_scores(scores[:, np.newaxis]) if scores.ndim == 1 else scores
            return self._by_class(scores, absent=-np.inf)
        if hasattr(self, "predict_proba"):
            return self._by_class(call("predict_proba").copy(), absent=0.0)
        return self._by_class(1.0 * (call("predict")[:, np.newaxis] == self.classes_), absent=0.0)

    def _by_class(self, scores: np.ndarray, absent: float) -> Column:
        """The scores as vectors, with ``absent`` in the slots of classes that `fit` did not see."""
        width = getattr(self, "n_class_slots_", 0)
        if width > scores.shape[1] and scores.shape[1] == len(self.classes_):
            seen, scores = scores, np.full((len(scores), width), absent)
            scores[:, self.classes_.astype(np.intp)] = seen
        return VectorColumn("", scores, Slots(scores.shape[1]))

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.estimator_type = inner.estimator_type
        tags.classifier_tags, tags.regressor_tags = inner.classifier_tags, inner.regressor_tags
        return tags


def _class_slots(label: ScalarColumn) -> int:
    """The number of classes that Spark would count, or 0 if the labels are no class indices."""
    try:
        return indexed_classes(label)[1]
    except SkSparkError:
        return 0
