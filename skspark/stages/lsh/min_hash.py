import numpy as np
from scipy import sparse

from skspark.base import LONG, learned, param
from skspark.jvm.random import JavaRandom
from skspark.jvm.strings import row_ranges
from skspark.numerics import BLOCK_CELLS, Matrix, parallel_map
from skspark.stages.lsh.base import LSH
from skspark.table import ScalarColumn, VectorColumn

_PRIME = 2038074743


class MinHashLSH(LSH):
    """Hash sets so that they agree the more often, the lower their Jaccard distance is.

    A vector stands for the set of its non-zero slots, and must have at least one.

    Parameters
    ----------
    input_col : str, default=None
        The vector column. By default X is the matrix of vectors.
    output_col : str, default=None
        The column of hashes to append. By default they are returned alone, a column per table.
    num_hash_tables : int, default=1
        The number of hashes. With more, searches miss fewer rows and take longer.
    seed : int, default=328749633
        A seed gives the hashes that it gives in Spark. The default is Scala's.

    Attributes
    ----------
    rand_coefficients_ : ndarray of int, of shape (num_hash_tables, 2)
        The factor and the offset of each table's hash function.

    Examples
    --------
    >>> from skspark import MinHashLSH
    >>> sets = [[1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 0, 1]]
    >>> lsh = MinHashLSH(num_hash_tables=5, seed=1).fit(sets)
    >>> lsh.approx_nearest_neighbors(sets, [1, 1, 1, 0], 2)
       row   distCol
    0    0  0.000000
    1    1  0.333333
    """

    seed: int = param(328749633, LONG, saved="until fitted")

    rand_coefficients_: np.ndarray = learned()
    _fewer_collisions = "Drop very common features and repeated rows, or use fewer tables."

    @property
    def _n_tables(self) -> int:
        return len(self.rand_coefficients_)

    def _fit_vector(self, vector: VectorColumn, label: ScalarColumn | None) -> None:
        draw = JavaRandom(self.seed).next_int
        pairs = [(1 + draw(_PRIME - 1), draw(_PRIME - 1)) for _ in range(self.num_hash_tables)]
        self.rand_coefficients_ = np.array(pairs)

    def _hash(self, vector: VectorColumn) -> np.ndarray:
        sets = vector.csr
        if not (vector.is_sparse and sets.data.all()):
            sets = sparse.csr_matrix(sets != 0)
        pointers = sets.indptr
        vector.refuse(np.diff(pointers) == 0, "an empty set", "Drop rows of all zeros first.")
        factors, offsets = np.asarray(self.rand_coefficients_, np.int64).T[:, :, np.newaxis]
        hashes = np.empty((len(vector), self._n_tables))

        def hash_block(rows: tuple[int, int]) -> None:
            start, stop = rows
            values = factors * (sets.indices[pointers[start] : pointers[stop]] + 1) + offsets
            values -= values // _PRIME * _PRIME  # NumPy vectorises // and not %
            firsts = pointers[start:stop] - pointers[start]
            hashes[start:stop] = np.minimum.reduceat(values, firsts, axis=1).T

        blocks = row_ranges(pointers, max(BLOCK_CELLS // self._n_tables, 1))
        parallel_map(hash_block, blocks, sets.nnz * self._n_tables)
        return hashes

    def _distances(self, a: Matrix, b: Matrix) -> np.ndarray:
        a, b = a != 0, b != 0
        shared = _sizes(a & b if isinstance(a, np.ndarray) else a.multiply(b))
        return 1 - shared / (_sizes(a) + _sizes(b) - shared)


def _sizes(sets: Matrix) -> np.ndarray:
    return np.count_nonzero(sets, axis=1) if isinstance(sets, np.ndarray) else np.diff(sets.indptr)
