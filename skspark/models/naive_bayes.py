from functools import partial

import numpy as np
from scipy.special import logsumexp
from sklearn.utils import Tags

from skspark.base import cached, learned, one_of, param, real
from skspark.exceptions import InputError
from skspark.models.base import require_shape
from skspark.models.classifier import ProbabilisticClassifier, softmax
from skspark.models.training import TrainingRows, indexed_classes
from skspark.numerics import MAX_CELLS, map_row_blocks, minimum, require_within, to_dense
from skspark.numerics.group_sums import group_sums
from skspark.table import ScalarColumn, VectorColumn

# Every variance is raised by this share of the largest, so that a constant feature has a density.
_VARIANCE_FLOOR = 1e-9


class NaiveBayes(ProbabilisticClassifier):
    """Classify by Bayes' rule, taking the features to be independent within each class.

    Parameters
    ----------
    features_col, label_col : str, default=None
        The vector column, by default all of X, and the column of class indices that stands in for
        ``y``. As in Spark, an index that no row has gets no class, and the later ones move down:
        the labels 1 and 4 are predicted as 0 and 1. Labels that are passed as ``y`` stay as they
        are.
    weight_col : str, default=None
        The column of the rows' weights. Each class needs some weight.
    raw_prediction_col, probability_col, prediction_col : str, default=None
        The columns to append, by default under Spark's names. An empty name omits one.
    thresholds : list of float, default=None
        One for each class: the largest probability / threshold wins.
    model_type : {"multinomial", "bernoulli", "complement", "gaussian"}, default="multinomial"
        How the features are distributed. "multinomial" is for counts. So is "complement", which
        learns each class from the rows of all the others, and suits classes of unequal size.
        "bernoulli" takes only 0 and 1, and only "gaussian" takes negative values.
    smoothing : float, default=1.0
        What is added to every count, so that a feature that a class never had does not rule the
        class out. "gaussian" ignores it.

    Attributes
    ----------
    pi_ : ndarray of shape (n_classes,)
        The logarithm of each class's prior.
    theta_, coef_ : ndarray of shape (n_classes, n_features)
        The logarithm of each feature's probability in each class, or its mean if Gaussian.
    sigma_ : ndarray of shape (n_classes, n_features) or (0, 0)
        The variance of each feature in each class, if Gaussian.
    classes_ : ndarray
        The labels of ``y``, or else Spark's class indices.
    num_classes_, num_features_ : int
        The number of classes, and the width of the vector.

    Examples
    --------
    >>> from skspark.models import NaiveBayes
    >>> model = NaiveBayes().fit([[3, 0], [0, 3]], ["ham", "spam"])
    >>> model.predict_proba([[1, 0]])
    array([[0.8, 0.2]])
    >>> model.predict([[1, 2]])
    array(['spam'], dtype='<U4')
    """

    model_type: str = param(
        "multinomial", one_of("multinomial", "bernoulli", "complement", "gaussian")
    )
    smoothing: float = param(1.0, real(0))

    pi_: np.ndarray = learned()
    theta_: np.ndarray = learned()
    sigma_: np.ndarray = learned()

    @property
    def coef_(self) -> np.ndarray:
        return self.theta_

    @property
    def num_classes_(self) -> int:
        return len(self.pi_)

    @property
    def num_features_(self) -> int:
        return self.theta_.shape[1]

    def check_fitted(self) -> None:
        require_shape("pi_", self.pi_, None)
        require_shape("theta_", self.theta_, len(self.pi_), None)
        if self.model_type == "gaussian":
            require_shape("sigma_", self.sigma_, *self.theta_.shape)
        super().check_fitted()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = tags.classifier_tags.poor_score = (
            self.model_type != "gaussian"
        )
        return tags

    def _read_labels(self, label: ScalarColumn) -> tuple[np.ndarray, int]:
        indices, _ = indexed_classes(label)
        occurs = np.bincount(indices) > 0
        self._check_thresholds(len(occurs))
        self._check_thresholds(n_classes := int(occurs.sum()))
        return indices if occurs.all() else (occurs.cumsum() - 1)[indices], n_classes

    def _train(self, rows: TrainingRows) -> None:
        self._refuse_values(rows.features)
        what = "values for the classes' features"
        require_within(
            rows.n_classes * rows.features.width, MAX_CELLS, what, "Use fewer of either."
        )
        weights = np.bincount(rows.labels, rows.weights, rows.n_classes)
        if not weights.all():
            raise InputError(
                f"the rows of class {weights.argmin()}, counting from 0, all have the weight zero. "
                "Drop them, or give one some weight."
            )
        add_up = partial(
            group_sums, rows.features.matrix, rows.labels, rows.n_classes, rows.weights
        )
        if self.model_type == "gaussian":
            fitted = _from_moments(weights, add_up(), add_up(squared=True))
        else:
            fitted = _from_counts(weights, add_up(), self.model_type, self.smoothing)
        self.pi_, self.theta_, self.sigma_ = fitted

    def _refuse_values(self, features: VectorColumn) -> None:
        """Refuse what the model's distribution cannot give."""
        values = features.entries
        if self.model_type != "gaussian" and not minimum(values) >= 0:
            remedy = 'Negative values in data need model_type="gaussian", or MinMaxScaler first.'
            features.refuse_values(np.isnan(values), "which is no count", "Fill it first.")
            features.refuse_values(values < 0, "which is no count", remedy)
        if self.model_type == "bernoulli":
            remedy = "Apply Binarizer first."
            features.refuse_values((values != 0) & (values != 1), "which is not 0 or 1", remedy)

    def _probability(self, raw: np.ndarray) -> np.ndarray:
        return softmax(raw)

    def _raw(self, features: VectorColumn) -> np.ndarray:
        self._refuse_not_finite(features)
        self._refuse_values(features)
        if self.model_type == "gaussian":
            return self._gaussian_raw(features)
        slopes, offsets, finite = self._linear_form
        # Without smoothing a slope can be infinite, and then a zero counts only if it is stored.
        raw = (features.matrix if finite else features.stored()) @ slopes
        if self.model_type == "complement":
            return raw - logsumexp(raw, axis=1, keepdims=True) if len(raw) else raw
        return raw + offsets

    @cached
    def _linear_form(self) -> tuple[np.ndarray, np.ndarray, bool]:
        slopes, offsets = self.theta_, self.pi_
        if self.model_type == "bernoulli":
            absent = np.log1p(-np.exp(slopes))
            slopes, offsets = slopes - absent, offsets + absent.sum(axis=1)
        return np.ascontiguousarray(slopes.T), offsets, bool(np.isfinite(slopes).all())

    def _gaussian_raw(self, features: VectorColumn) -> np.ndarray:
        matrix, distances = features.matrix, np.empty((len(features), self.num_classes_))

        def measure(rows: slice) -> None:
            block = to_dense(matrix[rows])
            for position, (mean, variance) in enumerate(zip(self.theta_, self.sigma_)):
                distances[rows, position] = ((block - mean) ** 2 / variance).sum(axis=1)

        map_row_blocks(measure, *matrix.shape)
        return self.pi_ - (distances + self._log_determinants) / 2

    @cached
    def _log_determinants(self) -> np.ndarray:
        return np.log(self.sigma_).sum(axis=1)


def _from_counts(
    weights: np.ndarray, counts: np.ndarray, model_type: str, smoothing: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """``pi_``, ``theta_`` and ``sigma_``, from each class's weight and the sums of its rows."""
    priors = np.log(weights + smoothing) - np.log(weights.sum() + len(weights) * smoothing)
    if model_type == "complement":
        counts = counts.sum(axis=0) - counts
    if model_type == "bernoulli":
        totals = weights + 2 * smoothing
    else:
        totals = counts.sum(axis=1) + counts.shape[1] * smoothing
    theta = np.log(counts + smoothing) - np.log(totals)[:, np.newaxis]
    return priors, -theta if model_type == "complement" else theta, np.empty((0, 0))


def _from_moments(
    weights: np.ndarray, sums: np.ndarray, squares: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The same for the Gaussian model, which also needs the sums of the squares."""
    total, by_class = weights.sum(), weights[:, np.newaxis]
    means, squares = sums / by_class, np.sqrt(squares) ** 2  # Spark keeps their roots
    overall = squares.sum(axis=0) / total - sums.sum(axis=0) ** 2 / total / total
    floor = _VARIANCE_FLOOR * max(overall.max(), 0)
    variances = floor + squares / by_class - means * means
    # Rounding can take a large constant's variance below zero, where Spark then predicts NaN.
    return np.log(weights) - np.log(total), means, np.where(variances > 0, variances, floor)
