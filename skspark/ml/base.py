"""PySpark's three kinds of stage."""

from collections.abc import Iterator, Sequence
from typing import Any

from skspark.ml.param import ParamMap, Params
from skspark.ml.util import MLReadable, MLWritable


class Transformer(Params, MLReadable, MLWritable):
    """Turns a frame into another. A subclass of your own defines ``_transform(dataset)``."""

    def transform(self, dataset: Any, params: ParamMap | None = None) -> Any:
        """Return ``dataset`` with the new columns, under the ``params`` for this call."""
        return (self.copy(params) if params else self)._transform(dataset)

    def _transform(self, dataset: Any) -> Any:
        raise NotImplementedError


class Model(Transformer):
    """What an `Estimator` learned."""


class Estimator(Params, MLReadable, MLWritable):
    """Learns a `Model` from a frame. A subclass of your own defines ``_fit(dataset)``."""

    def fit(self, dataset: Any, params: ParamMap | Sequence[ParamMap] | None = None) -> Any:
        """Return a new model, or a list of them for a list of param maps."""
        if isinstance(params, list | tuple):
            return [model for _, model in self.fitMultiple(dataset, params)]
        return self.copy(params)._fit(dataset)  # type: ignore[arg-type]

    def fitMultiple(self, dataset: Any, paramMaps: Sequence[ParamMap]) -> Iterator[tuple[int, Any]]:
        """Yield the position and the model of each param map."""
        return enumerate(self.fit(dataset, params) for params in paramMaps)

    def _fit(self, dataset: Any) -> Any:
        raise NotImplementedError
