from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from skspark._sklearn import Interval
from skspark.base import param
from skspark.base.params import ParamType
from skspark.exceptions import InputError
from skspark.models.classifier import BinaryClassifier, two_class_scores
from skspark.models.linear.base import SingleMargin, descend
from skspark.models.linear.losses import hinge_loss
from skspark.models.linear.penalty import Penalty, penalised_sizes
from skspark.models.linear.scaled_rows import Sample, ScaledRows
from skspark.models.training import TrainingRows, as_signs
from skspark.numerics.optimisers import OWLQN
from skspark.table import VectorColumn

_ANY_NUMBER = ParamType("double", [Interval(Real, None, None, closed="both")])  # but not NaN


class LinearSVC(SingleMargin, BinaryClassifier):
    """A linear support vector classifier of two classes, with Spark's objective and parameters.

    It minimises the weighted mean hinge loss plus ``reg_param / 2 * b**2``. The optimiser takes
    Spark's steps, so a fit that ``max_iter`` cuts short is Spark's too.

    Parameters
    ----------
    features_col : str, default=None
        The vector column. By default, all of X.
    label_col : str, default=None
        The column of class indices 0 and 1, in place of ``y``, which may hold any two labels.
    weight_col : str, default=None
        The column of row weights, in place of ``sample_weight``.
    raw_prediction_col, prediction_col : str, default=None
        The columns that `transform` appends, by default under Spark's names. An empty name omits
        one. If neither they nor the features are named, they are returned alone.
    reg_param : float, default=0.0
        The strength of the penalty.
    standardization : bool, default=True
        Whether ``b`` is a coefficient times its feature's standard deviation, or the coefficient.
    fit_intercept : bool, default=True
        Whether to fit an intercept, which is never penalised.
    threshold : float, default=0.0
        The margin above which a row is of the second class.
    max_iter : int, default=100
        The most iterations to make.
    tol : float, default=1e-6
        Stop when the gradient is this small beside the objective, or when 20 iterations have
        gained only this share of the objective's first value.
    aggregation_depth, max_block_size_in_mb : int and float
        How Spark spreads the work. Kept for saving; they have no effect here.

    Attributes
    ----------
    coefficients_ : ndarray of shape (n_features,)
        The weight of each feature. A constant feature has 0.
    coef_ : ndarray of shape (1, n_features)
        The same in scikit-learn's shape.
    intercept_ : float
        The margin of a vector of zeros.
    classes_ : ndarray
        The two labels in ``y``, or else 0.0 and 1.0.
    num_classes_, num_features_ : int
        2, and the width of the vector.
    objective_history_ : ndarray of shape (n_iterations + 1,)
        The objective at the start and after each iteration. A model that Spark saved has none.
    n_iter_ : int
        The iterations that `fit` made, with any that found no step.

    Examples
    --------
    >>> from skspark.models import LinearSVC
    >>> model = LinearSVC(reg_param=0.1).fit([[0], [1], [2], [3]], list("nnyy"))
    >>> model.predict([[0.5], [4]])
    array(['n', 'y'], dtype='<U1')
    """

    threshold: float = param(0.0, _ANY_NUMBER)

    @property
    def coef_(self) -> np.ndarray:
        return self.coefficients_[np.newaxis]

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the margin of each row of X in favour of the second class."""
        return self.predict_raw(X)[:, 1]

    def _raw(self, features: VectorColumn) -> np.ndarray:
        return two_class_scores(self._margins(features)[:, np.newaxis])

    def _choose(self, raw: np.ndarray) -> np.ndarray:
        return (raw[:, 1] > self.threshold).astype(np.intp)

    def _train(self, rows: TrainingRows) -> None:
        if rows.n_classes == 1:
            raise InputError("every label is 0, so there is only one class. Pass rows of both.")
        if rows.n_classes > 2:
            raise InputError(
                f"the labels have or declare {rows.n_classes} classes. Only binary classification "
                "is supported. Use LogisticRegression, or scikit-learn's OneVsRestClassifier."
            )
        sample = Sample.of(rows._replace(labels=as_signs(rows.labels)))
        scaled = ScaledRows(sample, has_intercept=self.fit_intercept, is_centred=self.fit_intercept)
        sizes = np.append(penalised_sizes(scaled.deviation, self.standardization), 0.0)
        penalty = Penalty.of(self.reg_param, 0.0, sizes)
        objective = penalty.with_l2(partial(scaled.mean_loss, hinge_loss))
        # Spark takes OWL-QN even without an L1 penalty: its line search copes with the hinge.
        optimiser = OWLQN(objective, l1=np.zeros(len(sizes)))
        x, history = descend(self, optimiser, np.zeros(len(sizes)))
        self._keep_solution(scaled.unscaled(x)[0])
        self._keep_history(history)
