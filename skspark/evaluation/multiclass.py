"""The metrics of predicted classes, and the log-loss of their probabilities.

scikit-learn's would refuse what Spark takes: any number for a class, as a regressor predicts.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from skspark.base import one_of, param, real
from skspark.evaluation.base import Evaluator, Weights, divide, f_measure, read_numbers
from skspark.exceptions import InputError
from skspark.table import Column, ScalarColumn, Table


class ClassTotals:
    """The margins and the diagonal of the weighted confusion matrix.

    Every rate follows from these, so the rows are counted once, and no matrix is built.

    Attributes
    ----------
    labels : ndarray
        The classes that occur as labels, ascending. Each rate has an entry for each.
    """

    def __init__(self, label: Column, prediction: Column, weights: Weights) -> None:
        labels, predictions = read_numbers(label, "label"), read_numbers(prediction, "prediction")
        codes, self.labels = pd.factorize(labels, sort=True)
        n_classes = len(self.labels)
        (wrong,) = (labels != predictions).nonzero()
        # A prediction that is no row's label gets the code -1, and counts against no class.
        mistaken_for = pd.Index(self.labels).get_indexer(pd.Index(predictions[wrong]))
        wrong_weights = None if weights is None else weights[wrong]
        self._false_positives = np.bincount(mistaken_for + 1, wrong_weights, n_classes + 1)[1:]
        codes[wrong] += n_classes
        right_then_wrong = np.bincount(codes, weights, 2 * n_classes).reshape(2, n_classes)
        self._true_positives, self._support = right_then_wrong[0], right_then_wrong.sum(axis=0)

    def precision(self) -> np.ndarray:
        return divide(self._true_positives, self._true_positives + self._false_positives, 0.0)

    def recall(self) -> np.ndarray:
        return divide(self._true_positives, self._support, np.nan)

    def false_positive_rate(self) -> np.ndarray:
        return divide(self._false_positives, self._support.sum() - self._support, np.nan)

    def f_measure(self, beta: float) -> np.ndarray:
        return f_measure(self.precision(), self.recall(), beta)

    def weighted(self, rates: np.ndarray) -> float:
        """The mean of the classes' ``rates``, each weighing as much as its rows."""
        return float(rates @ self._support / self._support.sum())


_RATES: dict[str, Callable[[ClassTotals, float], np.ndarray]] = {
    "precision": lambda totals, beta: totals.precision(),
    "recall": lambda totals, beta: totals.recall(),
    "truePositiveRate": lambda totals, beta: totals.recall(),
    "falsePositiveRate": lambda totals, beta: totals.false_positive_rate(),
    "fMeasure": ClassTotals.f_measure,
}
_BY_LABEL = {f"{name}ByLabel": rate for name, rate in _RATES.items()}
_WEIGHTED = {f"weighted{name[0].upper()}{name[1:]}": rate for name, rate in _RATES.items()}
_METRICS = ("f1", "accuracy", "hammingLoss", "logLoss", *_WEIGHTED, *_BY_LABEL)


class MulticlassClassificationEvaluator(Evaluator):
    """Accuracy, precision, recall and their kin, for two or more classes.

    Parameters
    ----------
    metric_name : str, default="f1"
        "accuracy", "hammingLoss" (the share of wrong rows), "logLoss", or a rate. For the class
        ``metric_label``: "precisionByLabel", "recallByLabel", "truePositiveRateByLabel",
        "falsePositiveRateByLabel" or "fMeasureByLabel". As a mean over the classes, weighted by
        their rows: "weightedPrecision", "weightedRecall", "weightedTruePositiveRate",
        "weightedFalsePositiveRate", "weightedFMeasure", or "f1", which ignores ``beta``.
    prediction_col, label_col : str, default="prediction" and "label"
        The predicted and the true classes, as numbers.
    probability_col : str, default="probability"
        The vectors of probabilities, which "logLoss" reads in place of the predictions.
    weight_col : str, default=None
        The column of row weights.
    metric_label : float, default=0.0
        The class of the metrics that end in "ByLabel". It has to occur among the labels.
    beta : float, default=1.0
        How many times as much as precision recall counts in the F-measure.
    eps : float, default=1e-15
        "logLoss" keeps probabilities this far from 0 and 1.

    Examples
    --------
    >>> import pandas as pd
    >>> from skspark.evaluation import MulticlassClassificationEvaluator
    >>> frame = pd.DataFrame({"prediction": [0, 2, 2, 1], "label": [0, 1, 2, 1]})
    >>> MulticlassClassificationEvaluator(metric_name="weightedPrecision").evaluate(frame)
    0.875
    """

    metric_name: str = param("f1", one_of(*_METRICS))
    prediction_col: str = param("prediction", str)
    label_col: str = param("label", str)
    probability_col: str = param("probability", str)
    metric_label: float = param(0.0, real(0))
    beta: float = param(1.0, real(0, closed="right"))
    eps: float = param(1e-15, real(0, 0.5, closed="neither"))

    _losses = ("hammingLoss", "logLoss", "weightedFalsePositiveRate", "falsePositiveRateByLabel")

    @property
    def _needs_class_indices(self) -> bool:
        return self.metric_name == "logLoss"

    def _input_names(self) -> list[str]:
        return [self.probability_col if self.metric_name == "logLoss" else self.prediction_col]

    def _evaluate(self, table: Table, weights: Weights) -> float:
        name, label = self.metric_name, table[self.label_col]
        if name == "logLoss":
            return _log_loss(label, table[self.probability_col], weights, self.eps)
        prediction = table[self.prediction_col]
        if name in ("accuracy", "hammingLoss"):
            return share_of_rows(label, prediction, weights, right=name == "accuracy")
        totals = ClassTotals(label, prediction, weights)
        if name in _BY_LABEL:
            return _BY_LABEL[name](totals, self.beta)[self._position_among(totals.labels, label)]
        if name in _WEIGHTED:
            return totals.weighted(_WEIGHTED[name](totals, self.beta))
        return totals.weighted(totals.f_measure(1.0))

    def _position_among(self, classes: np.ndarray, label: Column) -> int:
        if self.metric_label not in classes:
            raise InputError(
                f"metric_label is {self.metric_label}, which no row of {label.title} holds. "
                f"Use one of {classes[:20].tolist()}."
            )
        return int(classes.searchsorted(self.metric_label))


def share_of_rows(label: Column, prediction: Column, weights: Weights, right: bool) -> float:
    """The share that is predicted ``right``, or else wrong. Any number may stand for a class."""
    agree = read_numbers(label, "label") == read_numbers(prediction, "prediction")
    return float(np.average(agree if right else ~agree, weights=weights))


def _log_loss(label: Column, probability: Column, weights: Weights, eps: float) -> float:
    """Unlike scikit-learn's, it clips at ``eps``, and takes rows that do not add up to 1."""
    labels, vector = read_numbers(label, "label"), probability.as_vector().require_complete()
    classes = labels.astype(np.intp)
    label.refuse(
        (classes != labels) | (classes < 0) | (classes >= vector.width),
        f"which is no position among the {vector.width} entries of {vector.title}",
        "Index the labels as they were for training.",
    )
    of_label = np.asarray(vector.matrix[np.arange(len(classes)), classes]).ravel()
    ScalarColumn(vector.name, of_label).require_present("probability")
    losses = -np.log(np.maximum(of_label, eps))
    losses[of_label > 1 - eps] = -np.log1p(-eps)  # 1 - eps itself has lost most of eps's digits
    return float(np.average(losses, weights=weights))
