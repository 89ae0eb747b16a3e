"""The features that each node may split on."""

import math
import re

import numpy as np

from skspark.exceptions import InputError
from skspark.jvm.random import JavaRandom
from skspark.jvm.xorshift import doubles_for_each
from skspark.numerics import map_row_blocks

_NAMED = {
    "all": float,
    "sqrt": math.sqrt,
    "onethird": lambda width: width / 3,
    "log2": lambda width: max(1, math.log(width) / math.log(2)),
}
_MIN_DRAWS = 1 << 13


def subset_size(strategy: str, width: int, n_trees: int, classifies: bool) -> int:
    """How many of `width` features a node gets under a ``feature_subset_strategy``."""
    name = strategy.lower()
    if name == "auto":
        name = "all" if n_trees == 1 else "sqrt" if classifies else "onethird"
    if name in _NAMED:
        return math.ceil(_NAMED[name](width))
    if re.fullmatch(r"\+?0*[1-9]\d*", name):
        return min(int(name), width)
    if re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)(e-?\d+)?", name) and 0 < float(name) <= 1:
        return math.ceil(float(name) * width)
    raise InputError(
        f"feature_subset_strategy is {strategy!r}. Use 'auto', 'all', 'sqrt', 'log2', 'onethird', "
        "a number of features such as '5', or a share such as '0.5'."
    )


class Subsets:
    """The endless series of subsets of slots that a seed gives. A subset's order breaks ties."""

    def __init__(self, width: int, size: int, seed: int) -> None:
        self._width, self._size, self._generator = width, size, JavaRandom(seed)
        self._ready = np.empty((0, size), np.int32)

    def peek(self, count: int) -> np.ndarray:
        """The next `count` subsets."""
        if (missing := count - len(self._ready)) > 0:
            seeds = self._generator.next_longs(max(missing, _MIN_DRAWS // self._width))
            drawn = map_row_blocks(lambda rows: self._draw(seeds[rows]), len(seeds), self._width)
            self._ready = np.vstack([self._ready, *drawn])
        return self._ready[:count]

    def use(self, count: int) -> None:
        self._ready = self._ready[count:]

    def _draw(self, seeds: np.ndarray) -> np.ndarray:
        """Reservoir sampling: each later slot takes a random place, if that is in the subset."""
        later = np.arange(self._size, self._width, dtype=np.int32)
        places = doubles_for_each(seeds, len(later)) * (later + 1)
        owners, which = np.divmod(np.flatnonzero(places < self._size), len(later))
        subsets = np.tile(np.arange(self._size, dtype=np.int32), len(seeds))
        taken = owners * self._size + places[owners, which].astype(np.intp)
        np.maximum.at(subsets, taken, later[which])
        return subsets.reshape(len(seeds), -1)
