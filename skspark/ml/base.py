"""PySpark's three kinds of stage."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self, overload

from skspark.base.runner import Runner
from skspark.base.steps import Frozen, Params as StepParams, Step, is_unaltered
from skspark.containers import read_table
from skspark.exceptions import InputTypeError, require_type
from skspark.ml.param import Param, ParamMap, Params
from skspark.ml.util import MLReadable, MLWritable
from skspark.table import Table


class Transformer(Params, MLReadable, MLWritable):
    """Turns a frame into another. A subclass of your own defines ``_transform(dataset)``."""

    def transform(self, dataset: Any, params: ParamMap | None = None) -> Any:
        """Return ``dataset`` with the new columns, under the ``params`` for this call."""
        return (self.copy(params) if params else self)._transform(dataset)

    def copy(self, extra: ParamMap | None = None) -> Self:
        """A copy with the same uid, and with those of the ``extra`` values that are its own."""
        # A model has its estimator's uid, but may lack the parameters that only a fit needs.
        items = (extra or {}).items()
        return super().copy(
            {k: v for k, v in items if not isinstance(k, Param) or self.hasParam(k.name)}
        )

    def _transform(self, dataset: Any) -> Any:
        raise NotImplementedError

    def _steps(self) -> list[Step]:
        """What the runner applies in its place. For a class of the user's, that is itself."""
        return [self]

    def _training(self) -> tuple[list[Step], Callable[[], Self]]:
        """As an `Estimator` has it. There is nothing to learn."""
        return list(map(Frozen, self._steps())), lambda: self


class Model(Transformer):
    """What an `Estimator` learned."""


class Estimator[Fitted: Transformer](Params, MLReadable, MLWritable):
    """Learns a `Model` from a frame. A subclass of your own defines ``_fit(dataset)``."""

    @overload
    def fit(self, dataset: Any, params: ParamMap | None = None) -> Fitted: ...
    @overload
    def fit(self, dataset: Any, params: Sequence[ParamMap]) -> list[Fitted]: ...
    def fit(self, dataset: Any, params: Any = None) -> Fitted | list[Fitted]:
        """Return a new model, or a list of them for a list of param maps."""
        if isinstance(params, list | tuple):
            models = dict(self.fitMultiple(dataset, params))  # which may come in any order
            return [models[position] for position in range(len(params))]
        require_type("fit: params", params, dict | None, "a param map. The label goes in the frame")
        return self.copy(params)._fit(dataset)

    def fitMultiple(
        self, dataset: Any, paramMaps: Sequence[ParamMap]
    ) -> Iterator[tuple[int, Fitted]]:
        """Yield the position and the model of each param map. Threads may share the iterator."""
        estimator = self.copy()

        def fit(position: int) -> tuple[int, Fitted]:
            return position, estimator.fit(dataset, paramMaps[position])

        return map(fit, range(len(paramMaps)))

    def _fit(self, dataset: Any) -> Fitted:
        raise NotImplementedError

    def _training(self) -> tuple[list[Step], Callable[[], Fitted]]:
        """What the runner fits in its place, and a function that then gives the model."""
        step = _UsersEstimator(self)
        return [step], lambda: step.model


def require_unaltered(stage: Params) -> None:
    """Refuse ``to_sklearn`` for a subclass whose own way to fit or transform it would drop."""
    own = [
        m for m in ("fit", "_fit", "transform", "_transform") if not is_unaltered(type(stage), (m,))
    ]
    if own and is_unaltered(type(stage), ("to_sklearn",)):
        raise InputTypeError(
            f"{type(stage).__name__}: its own {own[0]} would not run in the scikit-learn form. "
            "Give the class a to_sklearn() that returns an estimator which does the same."
        )


class TableFit:
    """An estimator of ours that is no single stage, and yet can be fitted on a table."""

    def __init__(self, fit: Callable[[Table], Transformer]) -> None:
        self.fit = fit
        self.model: Any = None


class FittingRunner(Runner):
    """Hands a `TableFit` the table itself: a list of dicts would lose the attributes."""

    def fit_step(self, step: Step, method: str, params: StepParams) -> None:
        if not isinstance(step, TableFit):
            super().fit_step(step, method, params)
            return
        step.model = step.fit(read_table(self.data))
        if method != "fit":
            self.transform(step.model._steps())


class _UsersEstimator:
    """A class of the user's, with the methods that the runner calls on any estimator."""

    def __init__(self, estimator: Estimator[Any]) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: None) -> Self:
        self.model = self.estimator.fit(X)
        return self

    def transform(self, X: Any) -> Any:
        return self.model.transform(X)
