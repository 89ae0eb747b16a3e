"""What is summed over the rows of a node, and the impurity and the gain that follow from it.

The sums are the weight of each class, or else those of the weights, the labels and their squares.
Where rows have weights, their number follows as a last sum. Every operation is in Spark's order:
small nodes have many splits of equal worth, and rounding chooses among them.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from skspark.numerics.sparse import add_to_cells

_SMALLEST = np.finfo(np.float64).smallest_subnormal


class Visits(NamedTuple):
    """The rows of some nodes. A row may be in several, and each node's are in ascending order."""

    rows: np.ndarray
    owners: np.ndarray
    """The position of each one's node."""
    terms: np.ndarray
    """A row of what each adds to the sums."""
    classes: np.ndarray | None
    """For a classifier, the sum that the first of the `terms` goes to."""

    def take(self, chosen: slice | np.ndarray) -> "Visits":
        classes = None if self.classes is None else self.classes[chosen]
        return Visits(self.rows[chosen], self.owners[chosen], self.terms[chosen], classes)


class Criterion:
    """Judges splits by "gini", "entropy" or "variance". It takes sums along the first axis."""

    def __init__(self, name: str, labels: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        self.name, self.labels, self.n_classes = name, labels, n_classes
        self.total_weight = weights.cumsum()[-1]
        self._weights = None if (weights == 1).all() else weights
        self.is_weighted = self._weights is not None
        self.n_stats = n_classes or 3
        self.n_sums = self.n_stats + self.is_weighted

    @cached_property
    def largest_label(self) -> float:
        return max(self.labels.max(), -self.labels.min())

    def visits(
        self, rows: np.ndarray, owners: np.ndarray, counts: np.ndarray | float, squares: bool
    ) -> Visits:
        """Rows that count so many times each. The labels' `squares` are needed for no gain."""
        n_terms = 1 if self.n_classes else 2 + squares
        terms, labels = np.empty((len(rows), n_terms + self.is_weighted)), self.labels.take(rows)
        terms[:, 0] = counts if self._weights is None else counts * self._weights.take(rows)
        for power in range(1, n_terms):
            np.multiply(terms[:, power - 1], labels, out=terms[:, power])
        if self.is_weighted:
            terms[:, -1] = counts
        return Visits(rows, owners, terms, labels if self.n_classes else None)

    def first_cells(self, visits: Visits, size: int, stride: int) -> np.ndarray:
        """For `add_up` into `size` cells: the first of each visit's node, if each has `stride`."""
        cells = (visits.owners * stride).astype(np.int32)
        if visits.classes is not None:
            cells += visits.classes.astype(np.int32) * np.int32(size)
        return cells

    def add_up(self, visits: Visits, cells: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
        """The sums in each of `size` cells. Visit i goes to ``cells[ends[i]:ends[i + 1]]``."""
        sums = add_to_cells(visits.terms, cells, ends, size * max(self.n_classes, 1))
        if not self.n_classes:
            return sums.T
        sums = sums.reshape(self.n_classes, size, -1)
        if not self.is_weighted:
            return sums[:, :, 0]
        return np.vstack([sums[:, :, 0], sums[:, :, 1].sum(axis=0)])

    def totals(self, visits: Visits, n_nodes: int) -> np.ndarray:
        """The sums of each node."""
        ends = np.arange(len(visits.rows) + 1, dtype=np.int32)
        return self.add_up(visits, self.first_cells(visits, n_nodes, 1), ends, n_nodes)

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
