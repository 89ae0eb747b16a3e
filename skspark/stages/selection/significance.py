"""The test statistic and the p-value of each feature against a label.

Spark takes ``1 - cdf``, so all p-values below about 1e-16 tie at 0.
"""

import numpy as np
import pandas as pd
from scipy import sparse, special

from skspark.exceptions import InputError
from skspark.numerics import csr, entry_rows, map_slots, moments, to_dense
from skspark.numerics.statistics import distinct_entries
from skspark.stages.categorical.labels import as_categories, encode
from skspark.table import ScalarColumn, VectorColumn

MAX_CATEGORIES = 10_000  # Spark's own limit

Significance = tuple[np.ndarray, np.ndarray]  # each feature's statistic, and its p-value


def chi_square(vector: VectorColumn, label: ScalarColumn) -> Significance:
    """Pearson's test on the table of each feature's distinct values against the classes."""
    values = vector.entries
    vector.refuse_values(np.isnan(values), "which is no category", "Fill it with Imputer.")
    classes, totals = _classes(label)
    _require_categorical(len(totals), label.title)
    if vector.is_sparse:
        slots, counts = _sparse_tables(vector, classes, totals)
    else:
        tables = map_slots(lambda v: _dense_table(v, classes, len(totals), vector), vector.matrix)
        slots = np.repeat(np.arange(vector.width), list(map(len, tables)))
        counts = np.concatenate([np.empty((0, len(totals))), *tables])
    expected = np.outer(counts.sum(axis=1), totals) / len(classes)
    statistics = np.bincount(slots, ((counts - expected) ** 2 / expected).sum(axis=1), vector.width)
    freedom = (np.bincount(slots, minlength=vector.width) - 1) * (len(totals) - 1)
    return statistics, np.where(freedom == 0, 1.0, 1 - special.chdtr(freedom, statistics))


def _dense_table(
    values: np.ndarray, classes: np.ndarray, width: int, vector: VectorColumn
) -> np.ndarray:
    codes, distinct = pd.factorize(values)
    _require_categorical(len(distinct), f"a feature of {vector.title}")
    table = np.bincount(codes * width + classes, minlength=len(distinct) * width)
    return table.reshape(-1, width)[distinct.argsort()]


def _sparse_tables(
    vector: VectorColumn, classes: np.ndarray, totals: np.ndarray
) -> tuple[np.ndarray, ...]:
    """A row of counts by class for each distinct value of each feature, and the feature."""
    matrix, width = vector.csr.copy(), len(totals)
    matrix.eliminate_zeros()
    slots, _, entries = distinct_entries(matrix)
    _require_categorical(int(np.bincount(slots).max(initial=0)), f"a feature of {vector.title}")
    entry_classes = classes[entry_rows(matrix)]

    def table(groups: np.ndarray, count: int) -> np.ndarray:
        cells = np.bincount(groups * width + entry_classes, minlength=count * width)
        return cells.reshape(-1, width)

    zeros = totals - table(matrix.indices.astype(np.int64), vector.width)
    (with_zeros,) = zeros.any(axis=1).nonzero()
    return np.append(with_zeros, slots), np.vstack([zeros[with_zeros], table(entries, len(slots))])


def _require_categorical(count: int, what: str) -> None:
    if count > MAX_CATEGORIES:
        raise InputError(
            f"{what} has {count:,} distinct values, past the limit of {MAX_CATEGORIES:,} "
            "categories. Bucket it, or treat it as continuous with UnivariateFeatureSelector."
        )


def anova(vector: VectorColumn, label: ScalarColumn) -> Significance:
    """The one-way analysis of variance of each feature between the classes."""
    classes, totals = _classes(label)
    n_rows, n_classes = len(classes), len(totals)
    mean, variance = moments(vector.matrix)
    members = csr(np.ones(n_rows), classes, np.arange(n_rows + 1), n_classes).T
    sums = members @ vector.matrix
    sums = to_dense(sparse.csr_matrix(sums) if vector.is_sparse else sums)
    class_means = sums / totals[:, np.newaxis]
    between = totals @ (class_means - mean) ** 2
    return _f_test(between / (variance * (n_rows - 1)), variance, n_classes - 1, n_rows - n_classes)


def correlation(vector: VectorColumn, label: ScalarColumn) -> Significance:
    """The F-test of each feature's correlation with the label."""
    label.require_present("label")
    centred = label.numbers() - label.numbers().mean()
    mean, variance = moments(vector.matrix)
    products = centred @ vector.matrix - mean * centred.sum()
    explained = products**2 / (variance * (len(centred) - 1) * (centred @ centred))
    return _f_test(explained, variance, 1, len(centred) - 2)


def _f_test(explained: np.ndarray, variance: np.ndarray, model: int, residual: int) -> Significance:
    """From the share of the variance that is ``explained``, and the degrees of freedom."""
    if min(model, residual) < 1:
        raise InputError(
            "the test needs two classes and more rows than classes, or three rows for a "
            "continuous label: 1 sample or 1 class is too few. Pass more rows."
        )
    ratios = explained / np.maximum(1 - explained, 0) * residual / model
    ratios = np.where(variance > 0, ratios, np.nan)
    return ratios, 1 - special.fdtr(model, residual, ratios)


def _classes(label: ScalarColumn) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class, from 0, and each class's number of rows."""
    label.require_present("label")
    codes = encode(as_categories(label))[0]
    totals = np.bincount(codes)
    return (np.cumsum(totals > 0) - 1)[codes], totals[totals > 0]
