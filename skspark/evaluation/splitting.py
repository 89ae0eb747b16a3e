"""Spark's ``randomSplit``."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from skspark._sklearn import safe_indexing
from skspark.containers import read_table, write_table
from skspark.evaluation.row_order import sorted_rows
from skspark.exceptions import InputError, ParameterError, require_type
from skspark.jvm.xorshift import XorShiftRandom
from skspark.table import Table


def random_split(frame: Any, weights: Iterable[float], seed: int | None = None) -> list[Any]:
    """Split the rows at random, into the parts that Spark's ``randomSplit`` gives.

    As in Spark, the rows are first sorted by all columns from left to right. So the order in which
    they come does not matter, but the columns and their order do. NaN in a pandas column counts
    as null, unless the column has an Arrow type.

    Parameters
    ----------
    frame : frame, array, sparse matrix or list of dicts
        The rows. A sparse matrix counts as one column of sparse vectors, and its parts are CSR
        matrices of doubles.
    weights : list of float
        The expected size of each part, relative to the others. Each row is drawn on its own, so
        the sizes are not exact.
    seed : int, default=None
        Spark's seed. None stands for 0, where Spark would take another one each time.

    Returns
    -------
    list
        A part for each weight, with its rows sorted. It is the same kind of container as
        ``frame``, with the same types and attributes, and each row keeps its pandas index.

    Examples
    --------
    >>> import pandas as pd
    >>> from skspark import random_split
    >>> frame = pd.DataFrame({"city": ["Rome", "Oslo", "Bern", "Lima", "Kyiv"]})
    >>> train, test = random_split(frame, [0.8, 0.2], seed=42)
    >>> test
       city
    3  Lima
    """
    bounds, table = _upper_bounds(weights), read_table(frame)
    parts = bounds.searchsorted(uniform_draws(table.n_rows, 0 if seed is None else seed), "right")
    order = sorted_rows(table)
    return [_take(table, order[parts == part]) for part in range(len(bounds))]


def uniform_draws(n_rows: int, seed: int) -> np.ndarray:
    """The column that Spark's ``rand(seed)`` gives."""
    return XorShiftRandom(require_seed(seed)).next_doubles(n_rows)


def require_seed(seed: object) -> int:
    if not (isinstance(seed, Integral) and -(2**63) <= int(seed) < 2**63):
        raise ParameterError(f"seed is {seed!r:.80}. Pass an integer of at most 64 bits, or None.")
    return int(seed)


def _upper_bounds(weights: Iterable[float]) -> np.ndarray:
    """For each part, the draw at which the next begins."""
    wanted = "a list of numbers, such as [0.8, 0.2]"
    require_type("random_split: weights", weights, Iterable, wanted)
    listed = list(weights)
    for weight in listed:
        require_type("random_split: a weight", weight, Real, wanted)
    values = np.array(listed, np.float64)
    if not (values.any() and (values >= 0).all() and np.isfinite(values).all()):
        raise InputError(
            f"random_split: weights is {listed!r:.80}. Pass finite numbers, of which none is "
            "negative and at least one is positive."
        )
    return np.cumsum(values / values.cumsum()[-1])  # `sum` would add in another order than Spark


def _take(table: Table, rows: np.ndarray) -> Any:
    if table.has_labels:
        return write_table(table.take(rows))
    if table.matrix is not None and table.matrix.is_sparse:  # not every format can be indexed
        return write_table(table.take(rows).replace(return_as_matrix=True))
    return safe_indexing(table.source.container, rows)
