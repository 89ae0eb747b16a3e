"""What all predictors share: their columns, and scikit-learn's methods around Spark's rule."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.metrics import r2_score

from skspark._sklearn import RegressorMixin
from skspark.base import Runner, Stage, cached, is_unaltered, param, public_method
from skspark.base.callers import refuse_comparing_with_y
from skspark.base.rollback import undone_on_failure
from skspark.exceptions import InputError, ParameterError, as_refusal
from skspark.jvm.strings import hash_code
from skspark.models.training import TrainingRows, finite_labels, require_finite, weights_of
from skspark.table import BLANK, Column, ScalarColumn, Table, VectorColumn

# Spark appends a model's columns in this order. Each model declares some of these parameters.
_OUTPUTS = ("raw_prediction_col", "probability_col", "prediction_col", "variance_col", "leaf_col")


class Predictor(Stage):
    """Base class of the models that read one vector and append Spark's prediction columns.

    Setting the `learned` attributes on a new instance makes it usable. `check_fitted` checks
    them on first use.
    """

    features_col: str | None = param(None, str, spark_default="features", names="input")
    prediction_col: str | None = param(None, str, spark_default="prediction", names="output")
    weight_col: str | None = param(None, str)

    reads = "vector"
    _input_tags = {"allow_nan": False}

    if TYPE_CHECKING:

        @property
        def num_features_(self) -> int: ...

    # The rule

    def _train(self, rows: TrainingRows) -> None:
        """Set the `learned` attributes."""
        raise NotImplementedError

    def _read_labels(self, label: Any) -> tuple[np.ndarray, int]:
        """The `labels` and `n_classes` of `TrainingRows`."""
        return np.empty(0), 0

    def _predictions(self, features: VectorColumn) -> dict[str, Column]:
        """The output columns, by the parameter that names each. Unused ones are dropped later."""
        return {"prediction_col": ScalarColumn("", self._predict(features))}

    def _predict(self, features: VectorColumn) -> np.ndarray:
        """One value for each row."""
        raise NotImplementedError

    @property
    def _columns_beside_inputs(self) -> list[str | None]:
        return [self.label_name, self.weight_col]

    def _seed_or_default(self, seed: int | None) -> int:
        """The seed, or else Scala's default: PySpark's changes with the process."""
        own = next(cls for cls in type(self).__mro__ if cls.__module__.startswith("skspark."))
        name = f"org.apache.spark.ml.{self.spark_package}.{own.__name__}"
        return hash_code(name) if seed is None else int(seed)

    def _refuse_not_finite(self, features: VectorColumn) -> None:
        """Spark scores NaN in a named column, but would not have assembled it from all of X."""
        if self.features_col is None and hasattr(self, "n_features_in_"):
            require_finite(features)

    # Training

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn from X.

        Parameters
        ----------
        X : frame, array, sparse matrix or list of dicts
            The training rows.
        y : array-like of shape (n_rows,), default=None
            The labels, for a model that needs them. By default, those in ``label_col``.
        sample_weight : array-like of shape (n_rows,), default=None
            The weight of each row, unless ``weight_col`` names them.

        Returns
        -------
        self
        """
        with undone_on_failure(self):
            Runner(X).run([self], "fit_table", y, sample_weight=sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """Learn from X, and apply the model to it. See `fit` and `transform`."""
        weighting = {} if sample_weight is None else {"sample_weight": sample_weight}
        with undone_on_failure(self):  # a subclass's fit may take no weights
            return self.fit(X, y, **weighting).transform(X)

    def fit_table(self, table: Table, y: Any = None, sample_weight: Any = None) -> None:
        def fit(inputs: list[Column], label: ScalarColumn | None) -> None:
            features = require_finite(inputs[0].as_vector().require_complete())
            if 0 in features.data.shape:
                what = "features" if len(features) else "rows"
                raise InputError(
                    f"{features.title} has no {what} to learn from. Pass at least one."
                )
            labels, n_classes = self._read_labels(label)
            weights = weights_of(table, self.weight_col, sample_weight)
            self._train(TrainingRows(features, labels, n_classes, weights, table))

        self._learn(table, y, fit)

    # scikit-learn's methods, and the output columns

    @public_method
    def predict(self, X: Any) -> np.ndarray:
        """Return the prediction for each row of X.

        Parameters
        ----------
        X : frame, array, sparse matrix or list of dicts
            The rows. An array or sparse matrix is taken for the features themselves.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        return self._predict(self._features(X))

    def _features(self, X: Any) -> VectorColumn:
        self.require_ready()
        if self.relabelled_y:
            refuse_comparing_with_y()
        table = self.read_input(X)
        if self.input_names is not None and table.matrix is not None and not table.named:
            return self._checked_vector(table.matrix)
        return self._checked_vector(self._inputs(self._matched_to_fit(table))[0])

    def _checked_vector(self, column: Column) -> VectorColumn:
        return column.as_vector().require_complete().require_width(self.num_features_)

    def _default_inputs(self, table: Table) -> list[Column]:
        return [table.as_vector()]

    def _transform(self, inputs: list[Column]) -> list[Column]:
        columns = self._predictions(self._checked_vector(inputs[0]))
        return [columns[output].replace(name=name) for output, name in self.output_params.items()]

    @cached
    def output_params(self) -> dict[str, str]:
        """The name of each output that is not switched off, by its parameter."""
        names = {output: getattr(self, output) for output in _OUTPUTS if output in self.param_specs}
        names |= {key: self.param_specs[key].spark_default for key in names if names[key] is None}
        return {output: name for output, name in names.items() if name}

    @cached
    def output_names(self) -> list[str] | None:
        if self.features_col is None and not any(getattr(self, name, None) for name in _OUTPUTS):
            return None
        return list(self.output_params.values())


class SupervisedPredictor(Predictor):
    """A predictor that was trained on labels."""

    label_col: str | None = param(None, str, spark_default="label", names="label")

    def _score(self, metric: Callable[..., float], X: Any, y: Any, sample_weight: Any) -> float:
        table = self.read_input(X)
        target = self.true_labels(table, y)
        predictions = self.predict(table if is_unaltered(type(self)) else X)  # a subclass's takes X
        with as_refusal():
            return metric(target, predictions, sample_weight=sample_weight)


class Regressor(RegressorMixin, SupervisedPredictor):
    """A predictor of one number."""

    spark_package = "regression"

    def _read_labels(self, label: ScalarColumn) -> tuple[np.ndarray, int]:
        return finite_labels(label), 0

    def _transform(self, inputs: list[Column]) -> list[Column]:
        """Spark declares each column of amounts, such as the prediction, to be numeric."""
        return [
            c.replace(attribute=c.attribute or BLANK) if isinstance(c, ScalarColumn) else c
            for c in super()._transform(inputs)
        ]

    @public_method
    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the coefficient of determination against ``y``, or else the label column."""
        return self._score(r2_score, X, y, sample_weight)


def require_option(name: str, value: str, options: Collection[str]) -> None:
    """Refuse a value that is none of the options. Spark takes them in upper or lower case."""
    if value.lower() not in options:
        raise ParameterError(f"{name} is {value!r:.80}. Use {' or '.join(map(repr, options))}.")


def require_shape(name: str, values: np.ndarray, *shape: int | None) -> None:
    """Refuse a fitted array of another shape. None stands for any length but 0."""
    found = np.shape(values)
    matches = (length > 0 if n is None else length == n for length, n in zip(found, shape))
    if len(found) != len(shape) or not all(matches):
        wanted = " x ".join("n" if length is None else str(length) for length in shape)
        raise InputError(f"{name} has the shape {found}, not {wanted}. Save the model again.")
