"""The rule that Bucketizer and a fitted QuantileDiscretizer share."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from skspark.jvm.spelling import spell
from skspark.stages.params import one_of, param
from skspark.stages.shapes import ColumnwiseStage
from skspark.table import NOMINAL, Attribute, Column, Scalar, either, text_array, with_nulls
from skspark.table.blocks import over_rows, spread

# Up to here, comparing a block with each split in turn beats a binary search for each value.
_FEW_SPLITS = 200
_FEW_ROWS = 1024


class Buckets:
    """The buckets between some splits: closed on the left, and the last on both sides."""

    def __init__(self, splits: Any) -> None:
        self.splits = np.array(splits, np.float64)
        if self.splits.ndim != 1 or len(self.splits) < 3 or not (np.diff(self.splits) > 0).all():
            raise ValueError(
                f"the splits are {splits!r:.200}. Give three or more, in strictly ascending order."
            )
        edges = spell(pa.array(self.splits)).to_pylist()
        labels = text_array([f"{low}, {high}" for low, high in pairwise(edges)])
        self.attribute = Attribute(NOMINAL, values=labels, ordinal=True)
        # Java's order has -0.0 below 0.0, and so in the bucket below a split there.
        zero = np.flatnonzero((self.splits[:-1] == 0) & ~np.signbit(self.splits[:-1]))
        self._below_zero = zero[0] - 1 if len(zero) else None

    def __len__(self) -> int:
        return len(self.splits) - 1

    def find(self, values: np.ndarray) -> tuple[np.ndarray, bool]:
        """Each value's bucket, and whether all have one. NaN gets ``len(self)``, others -1."""
        buckets = np.empty(len(values))
        done = over_rows(lambda rows: self._fill(values[rows], buckets[rows]), len(values))
        return buckets, all(done)

    def _fill(self, values: np.ndarray, buckets: np.ndarray) -> bool:
        low, inner, high = self.splits[0], self.splits[1:-1], self.splits[-1]
        if len(inner) > _FEW_SPLITS or len(values) < _FEW_ROWS:
            buckets[:] = inner.searchsorted(values, "right")
        else:
            counts, above = np.zeros(len(values), np.uint8), np.empty(len(values), bool)
            for split in inner:
                counts += np.greater_equal(values, split, out=above).view(np.uint8)
            buckets[:] = counts
        if self._below_zero is not None:
            buckets[(values == 0) & np.signbit(values)] = self._below_zero
        if not len(values) or (values.min() >= low and values.max() <= high):
            return self._below_zero != -1
        buckets[(values < low) | (values > high)] = -1
        buckets[np.isnan(values)] = len(self)
        return False


class BucketingStage(ColumnwiseStage):
    """Replaces each number with the index of its bucket."""

    handle_invalid: str = param("error", one_of("error", "skip", "keep"))

    def _buckets(self, count: int) -> Sequence[Buckets]:
        """The buckets of each of ``count`` inputs."""
        raise NotImplementedError

    def _transform(self, inputs: list[Column]) -> Sequence[Column]:
        scalars = [column.as_scalar() for column in inputs]
        # A skipped row is not looked at, whichever column it is skipped for.
        drop = either(*(column.missing() for column in scalars)) if self._drops_rows else None
        pairs = list(zip(scalars, self._buckets(len(inputs))))
        return spread(lambda pair: self._bucket(*pair, drop), pairs, sum(map(len, inputs)))

    def _bucket(self, column: Scalar, buckets: Buckets, drop: np.ndarray | None) -> Scalar:
        indices, complete = buckets.find(column.numbers())
        null = column.null
        if not complete:
            column.refuse(
                indices < 0 if drop is None else (indices < 0) & ~drop,
                f"which is outside the splits, from {buckets.splits[0]} to {buckets.splits[-1]}",
                "Widen the splits, to -inf and inf if need be.",
            )
            if self.handle_invalid == "error":
                is_nan = indices == len(buckets)
                column.refuse(
                    is_nan if null is None else is_nan & ~null,
                    "which has no bucket",
                    "Set handle_invalid to 'keep' or 'skip', or fill it first.",
                )
        return Scalar(column.name, with_nulls(indices, null), buckets.attribute, drop=drop)

    @property
    def _refuses_nan(self) -> bool:
        return self.handle_invalid == "error"
