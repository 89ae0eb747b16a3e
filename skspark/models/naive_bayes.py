import numpy as np
from scipy.special import logsumexp

from skspark.base import cached, learned, one_of, param, real
from skspark.models.base import require_shape
from skspark.models.classifier import ProbabilisticClassifier, softmax
from skspark.numerics import map_row_blocks, to_dense
from skspark.table import VectorColumn


class NaiveBayes(ProbabilisticClassifier):
    """Apply a naive Bayes classifier that Spark trained.

    Parameters
    ----------
    features_col, label_col : str, default=None
        The vector column, by default all of X, and the column that `score` prefers to ``y``.
    raw_prediction_col, probability_col, prediction_col : str, default=None
        The columns to append, by default under Spark's names. An empty name omits one.
    thresholds : list of float, default=None
        One for each class: the largest probability / threshold wins.
    model_type : {"multinomial", "bernoulli", "complement", "gaussian"}, default="multinomial"
        How the features are distributed. "bernoulli" takes only 0 and 1, and only "gaussian"
        takes negative values.
    weight_col, smoothing : object
        How Spark trained it. Kept for saving; they change no prediction.

    Attributes
    ----------
    pi_ : ndarray of shape (n_classes,)
        The logarithm of each class's prior.
    theta_, coef_ : ndarray of shape (n_classes, n_features)
        The logarithm of each feature's probability in each class, or its mean if Gaussian.
    sigma_ : ndarray of shape (n_classes, n_features) or (0, 0)
        The variance of each feature in each class, if Gaussian.
    classes_ : ndarray
        Spark's class indices.
    num_classes_, num_features_ : int
        The number of classes, and the width of the vector.

    Examples
    --------
    >>> import numpy as np
    >>> from skspark.models import NaiveBayes
    >>> model = NaiveBayes()  # skspark.load sets these
    >>> model.pi_, model.theta_ = np.log([0.5, 0.5]), np.log([[0.8, 0.2], [0.2, 0.8]])
    >>> model.sigma_ = np.empty((0, 0))
    >>> model.predict_proba([[1, 0]])
    array([[0.8, 0.2]])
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

    def _probability(self, raw: np.ndarray) -> np.ndarray:
        return softmax(raw)

    def _raw(self, features: VectorColumn) -> np.ndarray:
        if self.model_type == "gaussian":
            return self._gaussian_raw(features)
        values = features.entries
        remedy = "Prepare the features as they were for training."
        if self.model_type == "bernoulli":
            features.refuse_values((values != 0) & (values != 1), "which is not 0 or 1", remedy)
        else:
            features.refuse_values(~(values >= 0), "which is no count", remedy)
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
