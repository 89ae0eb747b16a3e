"""IDF."""

import numpy as np

from skspark.stages.params import integer, param
from skspark.stages.shapes import VectorStage
from skspark.table import Column, Scalar, Vector
from skspark.table.sparse import with_values

# NumPy widens an index array before it uses it, so long ones are taken in pieces.
_ENTRIES = 1 << 21


class IDF(VectorStage):
    """Weigh term counts by their inverse document frequency.

    A term that is in ``df`` of ``n`` rows weighs ``log((n + 1) / (df + 1))``, so one that is in
    every row weighs 0. Unlike scikit-learn's ``TfidfTransformer``, it adds nothing to that and
    does not normalise the rows.

    Parameters
    ----------
    input_col : str, default=None
        The vector column of counts. By default X is the matrix of counts.
    output_col : str, default=None
        The vector column to append. By default the matrix is returned alone.
    min_doc_freq : int, default=0
        A term in fewer rows weighs 0.

    Attributes
    ----------
    idf_ : ndarray of shape (n_terms,)
        The weight of each term.
    doc_freq_ : ndarray of shape (n_terms,)
        The number of rows in which each term is above 0; 0 if that is below `min_doc_freq`.
    num_docs_ : int
        The number of rows.

    Examples
    --------
    >>> from skspark import IDF
    >>> IDF().fit_transform([[1, 2], [3, 0], [1, 0]]).round(3)
    array([[0.   , 1.386],
           [0.   , 0.   ],
           [0.   , 0.   ]])
    """

    min_doc_freq: int = param(0, integer(0))

    _fitted = ("idf_", "doc_freq_", "num_docs_")

    def _fit_vector(self, vector: Vector, label: Scalar | None) -> None:
        counts = vector.matrix
        if vector.is_sparse:
            rows = np.zeros(vector.width, np.int64)
            for piece in _pieces(len(counts.data)):
                present = counts.indices[piece][counts.data[piece] > 0]
                rows += np.bincount(present, minlength=vector.width)
        else:
            rows = np.count_nonzero(counts > 0, axis=0)
        common = rows >= self.min_doc_freq
        self.idf_ = np.where(common, np.log((len(vector) + 1) / (rows + 1)), 0.0)
        self.doc_freq_ = np.where(common, rows, 0)
        self.num_docs_ = len(vector)

    def _transform_vector(self, vector: Vector) -> Column:
        vector = vector.of_width(len(self.idf_))
        counts = vector.matrix
        if vector.is_sparse:
            values = np.empty(len(counts.data))
            for piece in _pieces(len(values)):
                np.multiply(
                    counts.data[piece], self.idf_.take(counts.indices[piece]), values[piece]
                )
            weighted = with_values(counts, values)
        else:
            weighted = counts * self.idf_
        return Vector(vector.name, weighted, vector.slots.sized(), storage=vector.pinned_storage())


def _pieces(size: int) -> list[slice]:
    return [slice(start, start + _ENTRIES) for start in range(0, size, _ENTRIES)]
