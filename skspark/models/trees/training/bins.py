"""The bins of each feature: ranges between thresholds, or its categories."""

import numpy as np

from skspark.exceptions import InputError
from skspark.jvm.xorshift import XorShiftRandom, sampled_rows
from skspark.models.trees.training.thresholds import find_thresholds
from skspark.numerics import Matrix, row_pointers
from skspark.table import NOMINAL, VectorColumn

_MIN_SAMPLE = 10_000


class Bins:
    """The bins of the features that can be split. Constant ones are left out.

    Here, and all through training, a *feature* is a position among those that are kept, and a
    *slot* a position in the vector. A *cell* numbers the bins of all features end to end.

    Attributes
    ----------
    slots, feature_of : ndarray of int
        The slot of each feature, and the feature in each slot, or -1.
    arity : ndarray of int
        The number of categories of each feature, or 0 if it is continuous.
    is_unordered : ndarray of bool
        Whether every subset of a feature's categories is tried.
    sizes, first_cell : ndarray of int
        The number of bins of each feature, and the cell of its first.
    zero_bin : ndarray of int
        The bin of each feature that holds the value 0.
    edges : ndarray
        The largest value of each cell.
    slot_sizes : ndarray of int
        The number of bins that Spark sets aside for each slot.
    """

    def __init__(
        self,
        vector: VectorColumn,
        matrix: Matrix,
        weights: np.ndarray,
        n_classes: int,
        max_bins: int,
        seed: int,
    ) -> None:
        n_bins = min(int(max_bins), len(weights))
        arity = declared_arity(vector)
        _require_enough_bins(vector, arity, max_bins)
        # With more than two classes no order of the categories is sure to hold the best split.
        most_unordered = (n_bins // 2 + 1).bit_length() if n_classes > 2 else 0
        is_unordered = (arity > 1) & (arity <= most_unordered)
        self.slot_sizes = np.where(arity > 1, arity, n_bins)
        self.slot_sizes[is_unordered] = 2 ** (arity[is_unordered] - 1) - 1

        fraction = _sample_fraction(int(self.slot_sizes.max()), len(weights))
        rows = sampled_rows(len(weights), fraction, XorShiftRandom(seed).next_int())
        (continuous,) = np.nonzero(arity == 0)
        sample = matrix[rows][:, continuous] if arity.any() else matrix[rows]
        total = weights.cumsum()[-1]
        owners, thresholds = find_thresholds(sample, weights[rows], fraction * total, n_bins)
        self.slot_sizes[continuous] = np.bincount(owners, minlength=len(continuous)) + 1

        (self.slots,) = np.nonzero((self.slot_sizes > 1) | is_unordered)
        self.feature_of = np.full(len(arity), -1, np.int32)
        self.feature_of[self.slots] = np.arange(len(self.slots))
        self.arity, self.is_unordered = arity[self.slots], is_unordered[self.slots]
        self.sizes = np.where(self.arity, self.arity, self.slot_sizes[self.slots])
        pointers = row_pointers(self.sizes)
        self.first_cell, self._last_cell = pointers[:-1], pointers[1:] - 1
        self.edges = self._edges(thresholds)
        features = np.arange(len(self.slots))
        self.zero_bin = self.bins_of(np.zeros(len(features)), features).astype(np.intp)

    def _edges(self, thresholds: np.ndarray) -> np.ndarray:
        # A category's bin reaches up to the next one: Spark cuts a fraction off.
        bins = np.arange(self.sizes.sum()) - self.first_cell.repeat(self.sizes)
        edges = np.nextafter(bins + 1.0, 0)
        is_threshold = (self.arity == 0).repeat(self.sizes)
        is_threshold[self._last_cell] = False
        edges[is_threshold], edges[self._last_cell] = thresholds, np.inf
        return edges

    def bins_of(self, values: np.ndarray, features: np.ndarray) -> np.ndarray:
        """The bin of each value. The features are broadcast against them."""
        # A binary search that takes each step for all values, several times quicker than NumPy's.
        first, last = self.first_cell.take(features), (self.sizes.take(features) - 1)
        n_steps = int(last.max(initial=0)).bit_length()
        dtype = np.min_scalar_type((1 << n_steps) - 1).type
        bins, last = np.zeros(values.shape, dtype), last.astype(dtype)
        for power in reversed(range(n_steps)):
            probes = np.minimum(bins + dtype((1 << power) - 1), last)
            bins += (self.edges.take(first + probes) < values).view(np.uint8) * dtype(1 << power)
        return bins


def declared_arity(vector: VectorColumn) -> np.ndarray:
    """The number of categories that each slot's attribute declares, or 0."""
    if not vector.slots.described:
        return np.zeros(vector.width, np.intp)
    attributes = vector.slots.attributes
    for slot, attribute in enumerate(attributes):
        if attribute.kind == NOMINAL and attribute.count is None:
            raise InputError(
                f"{vector.title} has the categorical feature {vector.feature_names()[slot]!r}, but "
                "does not say how many categories it has. Index it with StringIndexer."
            )
    return np.array([attribute.count or 0 for attribute in attributes], np.intp)


def require_known_categories(vector: VectorColumn) -> None:
    """Refuse a value of a categorical feature that is none of its categories."""
    if not (arity := declared_arity(vector)).any():
        return
    lowest, above = np.where(arity, 0, -np.inf), np.where(arity, arity, np.inf)
    if vector.is_sparse:
        lowest, above = lowest.take(vector.csr.indices), above.take(vector.csr.indices)
    vector.refuse_values(
        (vector.entries < lowest) | (vector.entries >= above),
        "which is none of that feature's categories",
        "Index it again, with StringIndexer or VectorIndexer.",
    )


def _require_enough_bins(vector: VectorColumn, arity: np.ndarray, max_bins: int) -> None:
    if (most := int(arity.max())) > max_bins:
        remedy = f"max_bins={max_bins}. Set max_bins={most} or more"
    elif most > len(vector):
        remedy = f"the {len(vector)} training rows. Train on more rows"
    else:
        return
    raise InputError(
        f"{vector.title} has {most} categories in {vector.feature_names()[arity.argmax()]!r}, "
        f"which is more than {remedy}, or encode that feature with OneHotEncoder."
    )


def _sample_fraction(n_bins: int, n_rows: int) -> float:
    square = int(np.int64(n_bins * n_bins).astype(np.int32))  # it overflows in Spark
    return min(max(square, _MIN_SAMPLE) / n_rows, 1.0)
