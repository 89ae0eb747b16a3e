"""What is summed over the rows of a node, and the impurity and the gain that follow from it.

The sums are the weight of each class, or else those of the weights, the labels and their squares.
Where rows have weights, their number follows as a last sum. Every operation is in Spark's order:
small nodes have many splits of equal worth, and rounding chooses among them.
"""

import math
from functools import cached_property

import numpy as np

from skspark.numerics.blocks import take_rows

_SMALLEST = np.finfo(np.float64).smallest_subnormal


class Criterion:
    """Judges splits by "gini", "entropy" or "variance". It takes sums along the first axis."""

    def __init__(self, name: str, labels: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        self.name, self.n_classes = name, n_classes
        self.labels = labels.astype(np.min_scalar_type(n_classes)) if n_classes else labels
        self._weights = None if (weights == 1).all() else weights
        self.total_weight = len(weights) if self._weights is None else weights.cumsum()[-1]
        self.is_weighted = self._weights is not None
        self.n_stats = n_classes or 3
        self.n_sums = self.n_stats + self.is_weighted
        self._terms_of_all: dict[bool, np.ndarray] = {}

    @cached_property
    def largest_label(self) -> float:
        return max(self.labels.max(), -self.labels.min())

    def terms(
        self, rows: np.ndarray | slice, counts: np.ndarray | None, squares: bool
    ) -> np.ndarray:
        """What each row adds to the sums, if it counts so many times, or else once.

        A classifier's first term goes to the sum of the row's class. The sum of the labels'
        `squares` cancels out of every gain, so an estimate can do without it.
        """
        if counts is not None:
            return self._terms(rows, counts, squares)
        if squares not in self._terms_of_all:
            self._terms_of_all[squares] = self._terms(slice(None), 1.0, squares)
        return take_rows(self._terms_of_all[squares], rows)

    def _terms(
        self, rows: np.ndarray | slice, counts: np.ndarray | float, squares: bool
    ) -> np.ndarray:
        labels, n_terms = take_rows(self.labels, rows), 1 if self.n_classes else 2 + squares
        terms = np.empty((len(labels), n_terms + self.is_weighted))
        terms[:, 0] = counts if self._weights is None else counts * take_rows(self._weights, rows)
        for power in range(1, n_terms):
            np.multiply(terms[:, power - 1], labels, out=terms[:, power])
        if self.is_weighted:
            terms[:, -1] = counts
        return terms

    def weight(self, sums: np.ndarray) -> np.ndarray:
        if not self.n_classes:
            return sums[0]
        return -np.subtract.reduce(sums[: self.n_classes], initial=0.0)  # `sum` adds out of order

    def count(self, sums: np.ndarray) -> np.ndarray:
        return sums[-1] if self.is_weighted else self.weight(sums)

    def impurity(self, sums: np.ndarray, weight: np.ndarray) -> np.ndarray:
        if self.name == "variance":
            impurity = (sums[2] - sums[1] * sums[1] / weight) / weight
        elif self.name == "gini":
            impurity = np.subtract.reduce(np.square(sums[: self.n_classes] / weight), initial=1.0)
        else:
            shares = sums[: self.n_classes] / weight
            bits = np.log(np.maximum(shares, _SMALLEST)) / math.log(2)
            impurity = np.subtract.reduce(shares * bits, initial=0.0)
        if self.is_weighted or not weight.all():
            impurity[weight == 0] = 0.0
        return impurity

    def prediction(self, sums: np.ndarray) -> np.ndarray:
        if self.n_classes:
            return sums[: self.n_classes].argmax(axis=0).astype(np.float64)
        return np.where(sums[0] == 0, 0.0, sums[1] / sums[0])

    def category_keys(self, sums: np.ndarray) -> np.ndarray:
        """What categories are sorted by, with those that have no weight last."""
        weight = self.weight(sums)
        if not self.n_classes:
            keys = sums[1] / weight
        elif self.n_classes > 2:
            keys = self.impurity(sums, weight)
        else:
            keys = sums[self.n_classes - 1]  # Spark takes the class's weight, not its share
        return np.where(weight == 0, np.inf, keys)

    def gains(
        self, left: np.ndarray, right: np.ndarray, impurity: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """How far each split lowers the `impurity`, and its smaller side's weight and count."""
        weights = self.weight(left), self.weight(right)
        total = weights[0] + weights[1]
        gains = impurity - weights[0] / total * self.impurity(left, weights[0])
        gains -= weights[1] / total * self.impurity(right, weights[1])
        lighter = np.minimum(*weights)
        return gains, lighter, np.minimum(left[-1], right[-1]) if self.is_weighted else lighter
