"""Every combination of some parameters' values."""

import itertools
import math
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from skspark.exceptions import InputTypeError, require_type
from skspark.ml.param import Param, ParamMap
from skspark.numerics import require_within

MAX_PARAM_MAPS = 100_000


class ParamGridBuilder:
    """Builds the param maps for a tuner to try.

    Examples
    --------
    >>> from skspark.ml.classification import LogisticRegression
    >>> from skspark.ml.tuning import ParamGridBuilder
    >>> model = LogisticRegression()
    >>> grid = ParamGridBuilder().addGrid(model.regParam, [0.0, 0.1]).addGrid(model.maxIter, [5, 9])
    >>> [list(params.values()) for params in grid.build()]
    [[0.0, 5], [0.0, 9], [0.1, 5], [0.1, 9]]
    """

    def __init__(self) -> None:
        self._grid: dict[Param, list[Any]] = {}

    def addGrid(self, param: Param, values: Iterable[Any]) -> Self:
        """Try each of the values for a stage's parameter, such as ``model.regParam``."""
        require_type("addGrid: param", param, Param, "a stage's parameter, such as model.regParam")
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputTypeError(f"addGrid: values is {values!r:.80}. Pass a list of values.")
        plain = (value.item() if isinstance(value, np.generic) else value for value in values)
        self._grid[param] = list(map(param._convert, plain))
        return self

    def baseOn(self, *args: ParamMap | tuple[Param, Any]) -> Self:
        """Give parameters one value in all the maps. It takes a param map, or pairs."""
        for given in args:
            for param, value in given.items() if isinstance(given, dict) else [given]:
                self.addGrid(param, [value])
        return self

    def build(self) -> list[ParamMap]:
        """Return a param map for each combination. The last parameter changes fastest."""
        count = math.prod(map(len, self._grid.values()))
        require_within(count, MAX_PARAM_MAPS, "combinations of parameters", "Try fewer values.")
        return [dict(zip(self._grid, values)) for values in itertools.product(*self._grid.values())]
