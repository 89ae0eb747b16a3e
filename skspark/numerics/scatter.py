"""Adding rows into chosen cells. It is the only use of one of SciPy's private names."""

from functools import cache

import numpy as np
from scipy.sparse._sparsetools import csc_matvec, csc_matvecs

_N_SHARED_ONES = 1 << 19


def add_to_cells(sums: np.ndarray, terms: np.ndarray, cells: np.ndarray, ends: np.ndarray) -> None:
    """Add row i of ``terms`` to the rows ``cells[ends[i]:ends[i + 1]]`` of ``sums``, in turn.

    This is the loop behind SciPy's product of a sparse and a dense matrix. It takes half the time
    of ``np.add.at``, and other threads run meanwhile. It does not check the cells.
    """
    ones = _shared_ones() if len(cells) <= _N_SHARED_ONES else np.ones(len(cells))
    if terms.shape[1] == 1:
        csc_matvec(len(sums), len(terms), ends, cells, ones, terms, sums)
    else:
        csc_matvecs(len(sums), *terms.shape, ends, cells, ones, terms, sums)


@cache
def _shared_ones() -> np.ndarray:
    return np.ones(_N_SHARED_ONES)
