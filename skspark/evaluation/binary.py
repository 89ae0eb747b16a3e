"""The ROC and precision-recall curves of two classes, and the areas under them."""

import numpy as np
from sklearn.metrics import auc

from skspark.base import integer, one_of, param
from skspark.evaluation.base import Evaluator, Weights, divide, f_measure, read_numbers
from skspark.exceptions import InputError
from skspark.table import Column, ScalarColumn, Table

DEFAULT_BINS = 1000


class BinaryClassificationEvaluator(Evaluator):
    """The area under the ROC curve or the precision-recall curve.

    Both areas are sums of trapezoids, so ``"areaUnderPR"`` is not average precision.

    Parameters
    ----------
    metric_name : {"areaUnderROC", "areaUnderPR"}, default="areaUnderROC"
        The curve. Both areas are 0 without a positive row, and 1 without a negative one.
    raw_prediction_col : str, default="rawPrediction"
        The scores: numbers, or vectors whose second entry is the score of the positive class.
    label_col : str, default="label"
        The labels. One above 0.5 is positive.
    weight_col : str, default=None
        The column of row weights.
    num_bins : int, default=1000
        From twice as many distinct scores on, neighbours are merged so that about this many
        points are left on the curve. 0 keeps them all.

    Examples
    --------
    >>> import pandas as pd
    >>> from skspark.evaluation import BinaryClassificationEvaluator
    >>> frame = pd.DataFrame({"score": [0.1, 0.4, 0.35, 0.8], "label": [0, 0, 1, 1]})
    >>> BinaryClassificationEvaluator(raw_prediction_col="score").evaluate(frame)
    0.75
    """

    metric_name: str = param("areaUnderROC", one_of("areaUnderROC", "areaUnderPR"))
    raw_prediction_col: str = param("rawPrediction", str)
    label_col: str = param("label", str)
    num_bins: int = param(DEFAULT_BINS, integer(0))

    @property
    def _needs_class_indices(self) -> bool:
        return True

    def _input_names(self) -> list[str]:
        return [self.raw_prediction_col]

    def _evaluate(self, table: Table, weights: Weights) -> float:
        name = self.raw_prediction_col
        if table.find(name) is None and table.find("probability") is not None:
            # The usual hint would be "prediction", whose areas are those of hard labels.
            raise InputError(f"there is no column {name!r}. Take the scores from 'probability'.")
        scores, labels = table[name], table[self.label_col]
        curves = Curves(labels, scores, weights, self.num_bins)
        return auc(*(curves.roc() if self.metric_name == "areaUnderROC" else curves.pr()))


class Curves:
    """What becomes of the rows as the threshold falls from the highest score to the lowest.

    Attributes
    ----------
    thresholds : ndarray
        Descending. A row is predicted positive if its score is at least the threshold.
    """

    def __init__(self, label: Column, score: Column, weights: Weights, num_bins: int) -> None:
        scores = _positive_scores(score)
        order = np.argsort(scores)[::-1]
        scores, is_positive = scores[order], (read_numbers(label, "label") > 0.5)[order]
        ends = _bin_ends(scores, num_bins)
        self.thresholds = scores[ends]
        if weights is None:
            self._true_positives = np.cumsum(is_positive)[ends]
            self._false_positives = ends + 1 - self._true_positives
        else:
            weights = weights[order]
            self._true_positives = np.cumsum(weights * is_positive)[ends]
            self._false_positives = np.cumsum(weights * ~is_positive)[ends]

    def precision(self) -> np.ndarray:
        return divide(self._true_positives, self._true_positives + self._false_positives, 1.0)

    def recall(self) -> np.ndarray:
        return divide(self._true_positives, self._true_positives[-1], 0.0)

    def f_measure(self) -> np.ndarray:
        return f_measure(self.precision(), self.recall())

    def roc(self) -> tuple[np.ndarray, np.ndarray]:
        """The false and the true positive rates, from (0, 0) to (1, 1)."""
        false_rate = divide(self._false_positives, self._false_positives[-1], 0.0)
        return np.concatenate([[0], false_rate, [1]]), np.concatenate([[0], self.recall(), [1]])

    def pr(self) -> tuple[np.ndarray, np.ndarray]:
        """Recall and precision, starting at recall 0 with the first threshold's precision."""
        precision = self.precision()
        return np.concatenate([[0], self.recall()]), np.concatenate([precision[:1], precision])


def _positive_scores(column: Column) -> np.ndarray:
    if not column.is_nested:
        return read_numbers(column, "score")
    vector = column.as_vector().require_complete()
    if vector.width < 2 or (vector.width > 2 and vector.slots.declared):
        raise InputError(
            f"{vector.title} holds vectors of {vector.width} entries. Give a score for each of "
            "two classes, or evaluate more classes with MulticlassClassificationEvaluator."
        )
    second = vector.select(np.array([1])).dense()[:, 0]
    return read_numbers(ScalarColumn(vector.name, second), "score")


def _bin_ends(ordered: np.ndarray, num_bins: int) -> np.ndarray:
    """The last row of each bin. All bins but the last hold equally many distinct scores."""
    (ends,) = np.append(ordered[1:] != ordered[:-1], True).nonzero()
    size = len(ends) // num_bins if num_bins else 0
    return ends if size < 2 else np.append(ends[size - 1 : -1 : size], ends[-1])
