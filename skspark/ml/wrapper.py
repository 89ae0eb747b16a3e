"""PySpark's interface around one of skspark's estimators."""

import copy
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from skspark.base import Runner, Step, TableStage, is_unaltered, snake_case
from skspark.base.spark_names import default_outputs
from skspark.exceptions import InputError
from skspark.ml.base import Estimator, Model, Transformer, require_unaltered
from skspark.ml.param import Params
from skspark.ml.util import CLASSES
from skspark.persistence.format.saved import SavedStage

APPLYING, FITTING = ("transform", "_transform"), ("fit", "_fit")
"""The methods that a user's subclass may override, and that then have to be called."""


class Wrapped(Params):
    """Holds the parameters under Spark's names, and an estimator that follows them."""

    _stage_class: ClassVar[type[TableStage]]

    def __init__(self) -> None:
        super().__init__()
        self._stage = self._stage_class()

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "_stage_class" in vars(cls):
            CLASSES[cls._stage_class, issubclass(cls, Transformer)] = cls  # type: ignore[assignment]

    def _defaults(self) -> dict[str, Any]:
        declared = self._stage_class.param_specs
        defaults = {p.name: declared[snake_case(p.name)].spark_default for p in self.params}
        if defaults.get("outputCol", "") is None:
            defaults["outputCol"] = f"{self.uid}__output"
        return {name: value for name, value in defaults.items() if value is not None}

    def _set(self, **values: Any) -> Self:
        super()._set(**values)
        given = self._defaults() | self._values
        settings = {snake_case(param.name): given.get(param.name) for param in self.params}
        if self.hasParam("outputCols") and "outputCol" not in self._values:
            settings |= default_outputs(self._stage_class.in_spark, settings)
        self._stage = copy.copy(self._stage)  # a copy of this object shares the old one
        for name, value in settings.items():
            setattr(self._stage, name, value)
        return self

    def to_sklearn(self) -> Any:
        """Return the scikit-learn estimator inside. Changing it does not change this object."""
        require_unaltered(self)
        return copy.copy(self._stage)

    @property
    def _estimator(self) -> Any:
        """The estimator, for reading what only its own class declares."""
        return self._stage

    def _named_stage(self) -> TableStage:
        """The estimator, which here may not fall back on all of X or on a result alone."""
        stage = self._stage
        inputs, outputs = ["inputCol", "inputCols"], ["outputCols"]
        for names, options in (stage.input_names, inputs), (stage.output_names, outputs):
            if names is None and (unset := list(filter(self.hasParam, options))):
                raise InputError(
                    f"{type(self).__name__}: no column is named. Set {' or '.join(unset)}."
                )
        return stage

    @classmethod
    def _around(cls, stage: TableStage, like: Params | None = None) -> Self:
        """This class around ``stage``, with the uid and the set parameters of ``like``."""
        wrapped = cls.__new__(cls)
        Params.__init__(wrapped)
        wrapped._stage = stage = copy.copy(stage)
        if like is not None:
            wrapped.uid = like.uid
        defaults = wrapped._defaults()
        for name in (param.name for param in wrapped.params):
            value = getattr(stage, snake_case(name))
            is_default = np.isscalar(value) and str(value) == str(defaults.get(name))
            if value is not None and (not is_default or (like and name in like._values)):
                wrapped._values[name] = value
        return wrapped

    @classmethod
    def from_saved(cls, saved: SavedStage) -> Self:
        like = Params()
        like.uid = saved.uid
        return cls._around(saved.named, like)


class WrappedTransformer(Wrapped, Transformer):
    def _transform(self, dataset: Any) -> Any:
        return Runner(dataset).run([self._named_stage()]).to_container()

    def _steps(self) -> list[Step]:
        return [self._named_stage() if is_unaltered(type(self), APPLYING) else self]

    def _training(self) -> tuple[list[Step], Callable[[], Self]]:
        if self._stage_class.learns or not is_unaltered(type(self), APPLYING):
            return super()._training()
        fitted = self.copy()  # it learns nothing but the types of its inputs
        return [fitted._named_stage()], lambda: fitted


class WrappedModel(WrappedTransformer, Model):
    pass


class WrappedEstimator[Fitted: Transformer](Wrapped, Estimator[Fitted]):
    def _fit(self, dataset: Any) -> Fitted:
        steps, make_model = self._stage_training()
        Runner(dataset).fit(steps)
        return make_model()

    def _training(self) -> tuple[list[Step], Callable[[], Fitted]]:
        return self._stage_training() if is_unaltered(type(self), FITTING) else super()._training()

    def _stage_training(self) -> tuple[list[Step], Callable[[], Fitted]]:
        stage = copy.copy(self._named_stage())
        return [stage], lambda: wrap_stage(stage, self)


def wrap_stage(stage: TableStage, like: Params | None = None) -> Any:
    """The stage under PySpark's spelling: as a model if it is fitted."""
    stage = stage.as_spark_model() if stage.can_transform else stage
    cls = CLASSES[type(stage), stage.can_transform]
    assert issubclass(cls, Wrapped)
    return cls._around(stage, like)
