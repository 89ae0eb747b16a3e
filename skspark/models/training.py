"""The features, labels and weights that a predictor is trained on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from skspark.containers import read_sequence
from skspark.containers.matrices import to_array
from skspark.exceptions import InputError, InputTypeError, as_refusal
from skspark.numerics import require_within
from skspark.table import ScalarColumn, Table, VectorColumn

MAX_CLASSES = 10_000


class TrainingRows(NamedTuple):
    """At least one row, checked. The arrays may be the caller's, and are never written to."""

    features: VectorColumn
    """Finite, and of one width."""
    labels: np.ndarray
    """Class indices, or finite doubles for a regressor. Empty where there are no labels."""
    n_classes: int
    """0 unless it is for a classifier."""
    weights: np.ndarray
    """Finite and not negative, and not all 0."""
    table: Table
    """All of X, for a predictor that reads a further column."""


def require_finite(features: VectorColumn) -> VectorColumn:
    values = features.entries
    if not np.isfinite(values.sum()):
        remedy = "Fill NaN and infinity first, as with Imputer, or drop such rows."
        features.refuse_values(~np.isfinite(values), "which is not finite", remedy)
    return features


def finite_labels(label: ScalarColumn) -> np.ndarray:
    """The labels of a regression."""
    values = label.numbers()
    label.refuse(~np.isfinite(values), "which is no label", "Fill or drop such rows first.")
    return values


def indexed_classes(label: ScalarColumn) -> tuple[np.ndarray, int]:
    """Each row's class and the number of classes, from a column that holds Spark's indices."""
    values = label.numbers()
    label.require_present("label")
    remedy = "Index the labels with StringIndexer."
    whole = (values >= 0) & (values == np.floor(values)) & np.isfinite(values)
    label.refuse(~whole, "which is not one of the class indices 0, 1, 2, ...", remedy)
    declared = label.attribute.count if label.attribute is not None else None
    if declared is not None:
        label.refuse(values >= declared, f"but its metadata declares {declared} classes", remedy)
    count = declared or int(values.max()) + 1
    require_within(count, MAX_CLASSES, f"classes in {label.title}", remedy)
    return values.astype(np.intp), count


def as_signs(classes: np.ndarray) -> np.ndarray:
    """The classes 0 and 1 as -1.0 and 1.0, the side on which a margin should lie."""
    return 2.0 * classes - 1


def distinct_classes(y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class and the sorted classes, from labels of any type."""
    is_list = isinstance(y, list | tuple)
    with as_refusal():
        labels = column_or_1d(to_array(y) if is_list else y, warn=True)
    column = read_sequence(labels, "y").as_scalar()
    column.require_present("label")
    if labels.dtype == object and column.is_numeric:
        labels = np.array(labels.tolist())
    with as_refusal():
        check_classification_targets(labels)
    classes, indices = np.unique(labels, return_inverse=True)
    if len(classes) == 1:
        raise InputError(f"y holds only one class, {classes[0]}. Pass rows of at least two.")
    require_within(len(classes), MAX_CLASSES, "classes in y", "Merge the rare ones.")
    return indices, np.array(classes.tolist()) if is_list and labels.dtype == object else classes


def weights_of(table: Table, weight_col: str | None, sample_weight: ArrayLike | None) -> np.ndarray:
    """Each row's weight: from Spark's ``weight_col``, scikit-learn's ``sample_weight``, or 1."""
    if weight_col and sample_weight is not None:
        raise InputError("weight_col and sample_weight are both given. Use one of them.")
    if weight_col:
        column = table[weight_col].as_scalar()
    elif sample_weight is not None:
        column = _as_column(sample_weight, table.n_rows)
    else:
        return np.ones(table.n_rows)
    weights = column.numbers()
    usable = (weights >= 0) & (weights < np.inf)
    column.refuse(~usable, "which is no weight", "Use finite numbers that are not negative.")
    if not weights.any():
        raise InputError(f"every weight in {column.title} is zero. Make at least one positive.")
    return weights


def _as_column(sample_weight: ArrayLike, n_rows: int) -> ScalarColumn:
    with as_refusal(InputTypeError):
        weights = np.asarray(sample_weight, np.float64)
    if weights.shape not in ((), (n_rows,)):
        raise InputError(f"sample_weight has the shape {weights.shape}. Give it ({n_rows},).")
    return ScalarColumn("sample_weight", np.broadcast_to(weights, n_rows))
