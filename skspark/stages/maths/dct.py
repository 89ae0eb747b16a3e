"""DCT."""

from typing import Any

from scipy import fft

from skspark.stages.base import guarded
from skspark.stages.params import param
from skspark.stages.shapes import VectorStage
from skspark.table import Slots, Vector
from skspark.table.blocks import thread_count


class DCT(VectorStage):
    """Apply the orthonormal discrete cosine transform (type II) to each row.

    Parameters
    ----------
    input_col : str, default=None
        The vector column. By default, X is the vector.
    output_col : str, default=None
        The vector column to append. By default the matrix is returned alone.
    inverse : bool, default=False
        Whether to apply its inverse instead.

    Examples
    --------
    >>> from skspark import DCT
    >>> DCT().transform([[1.0, 1.0, 1.0, 1.0]])
    array([[2., 0., 0., 0.]])
    """

    inverse: bool = param(False, "boolean")

    def _transform_vector(self, vector: Vector) -> Vector:
        return _cosine_transform(vector, self.inverse)

    @guarded
    def inverse_transform(self, X: Any) -> Any:
        """Recover the input from X, which is what `transform` returned."""
        return self._invert(X, lambda vector: _cosine_transform(vector, not self.inverse))


def _cosine_transform(vector: Vector, inverse: bool) -> Vector:
    data = vector.dense()
    if len(vector):
        data = (fft.idct if inverse else fft.dct)(data, norm="ortho", workers=thread_count())
    return Vector("dct", data, Slots(vector.width, declared=vector.slots.declared))
