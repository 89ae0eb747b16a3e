"""``pyspark.ml.Pipeline`` and ``PipelineModel``."""

import copy
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

from skspark import pipeline
from skspark.base.assumed_types import fit_as_spark_does
from skspark.base.runner import Runner
from skspark.base.steps import Step, is_unaltered
from skspark.containers import read_table
from skspark.exceptions import InputTypeError, require_type
from skspark.ml import scikit_learn
from skspark.ml.base import Estimator, FittingRunner, Model, Transformer, require_unaltered
from skspark.ml.derive import derive
from skspark.ml.param import Param, ParamMap, Params
from skspark.ml.util import CLASSES, from_saved
from skspark.ml.wrapper import APPLYING, FITTING
from skspark.persistence.format.saved import Saved, SavedPipeline
from skspark.persistence.format.spark2 import Spark2OneHotEncoder as _Spark2OneHotEncoder

(Spark2OneHotEncoder,) = derive([_Spark2OneHotEncoder], __name__).values()
SklearnModel = scikit_learn.SklearnModel  # older pickles look for it here


class Pipeline(Estimator["PipelineModel"]):
    """Stages to fit one after another. Any scikit-learn estimator may be the last.

    Such an estimator reads ``features`` and ``label``. For other columns, for weights, and to
    evaluate or tune it, wrap it in :class:`SklearnEstimator`.

    Examples
    --------
    >>> import pandas as pd
    >>> from skspark.ml.feature import StringIndexer
    >>> frame = pd.DataFrame({"city": ["Rome", "Oslo", "Rome"]})
    >>> Pipeline(stages=[StringIndexer(inputCol="city", outputCol="i")]).fit(frame).transform(frame)
       city    i
    0  Rome  0.0
    1  Oslo  1.0
    2  Rome  0.0
    """

    stages = Param("undefined", "stages", "The stages, in order.")

    def __init__(self, *, stages: Sequence[Any] | None = None) -> None:
        super().__init__()
        self._set(stages=stages)

    def getStages(self) -> Sequence[Any]:
        """Get the stages."""
        return self.getOrDefault("stages")

    def setStages(self, value: Sequence[Any]) -> Self:
        """Set the stages."""
        return self._set(stages=value)

    def copy(self, extra: ParamMap | None = None) -> Self:
        """A copy with the same uid, in which each stage has its own of the ``extra`` values."""
        twin = super().copy(extra)
        stages = twin._values.get("stages", [])
        require_type("Pipeline: stages", stages, Iterable, "a list of stages")
        return twin.setStages([s.copy(extra) if isinstance(s, Params) else s for s in stages])

    def to_sklearn(self) -> pipeline.Pipeline:
        """Return a :class:`skspark.Pipeline` of the estimators inside."""
        return _to_sklearn(self, self._spark_stages())

    def to_saved(self) -> Saved:
        return SavedPipeline([stage.to_saved() for stage in self._spark_stages()], False, self.uid)

    @classmethod
    def from_saved(cls, saved: SavedPipeline) -> Self:
        loaded = cls(stages=list(map(from_saved, saved.stages)))
        loaded.uid = saved.uid
        return loaded

    def _inner_stages(self) -> Sequence[Any]:
        return self._values.get("stages", ())

    def _spark_stages(self) -> list[Transformer | Estimator[Any]]:
        stages = list(self.getStages())
        if stages and not isinstance(stages[-1], Params) and hasattr(stages[-1], "predict"):
            stages[-1] = scikit_learn.SklearnEstimator._of_unwrapped(stages[-1])
        for stage in stages:
            if not isinstance(stage, Estimator | Transformer):
                raise InputTypeError(
                    f"Pipeline: {stage!r:.80} is not a stage. Import stages from skspark.ml; "
                    "only the last may be a scikit-learn predictor."
                )
        return stages

    def _fit(self, dataset: Any) -> PipelineModel:
        steps, model = self._stage_training()
        fit_as_spark_does(steps, FittingRunner(read_table(dataset)))
        return model()

    def _training(self) -> tuple[list[Step], Callable[[], PipelineModel]]:
        return self._stage_training() if is_unaltered(type(self), FITTING) else super()._training()

    def _stage_training(self) -> tuple[list[Step], Callable[[], PipelineModel]]:
        parts = [stage._training() for stage in self._spark_stages()]
        steps = [step for own, _ in parts for step in own]
        return steps, lambda: self._model_of([make() for _, make in parts])

    def _model_of(self, fitted: Sequence[Transformer]) -> PipelineModel:
        model = PipelineModel(fitted)
        model.uid = self.uid.replace("Pipeline", "PipelineModel")
        return model


class PipelineModel(Model):
    """Fitted stages to apply one after another."""

    def __init__(self, stages: Sequence[Transformer]) -> None:
        super().__init__()
        self.stages: list[Any] = list(stages)  # as in PySpark, users know each one's class

    def copy(self, extra: ParamMap | None = None) -> Self:
        """A copy with the same uid, in which each stage has its own of the ``extra`` values."""
        twin = copy.copy(self)
        twin.stages = [stage.copy(extra) for stage in self.stages]
        return twin

    def to_sklearn(self) -> pipeline.Pipeline:
        """Return a fitted :class:`skspark.Pipeline` of the estimators inside."""
        return _to_sklearn(self, self.stages)

    def to_saved(self) -> Saved:
        return SavedPipeline([stage.to_saved() for stage in self.stages], True, self.uid)

    @classmethod
    def from_saved(cls, saved: SavedPipeline) -> Self:
        model = cls(list(map(from_saved, saved.stages)))
        model.uid = saved.uid
        return model

    def _inner_stages(self) -> Sequence[Any]:
        return self.stages

    def _transform(self, dataset: Any) -> Any:
        # From a table, a user's stage gets a frame that is not the caller's.
        return Runner(read_table(dataset)).transform(self._stage_steps()).to_container()

    def _steps(self) -> list[Step]:
        return self._stage_steps() if is_unaltered(type(self), APPLYING) else [self]

    def _stage_steps(self) -> list[Step]:
        return [step for stage in self.stages for step in stage._steps()]


CLASSES[SavedPipeline, False], CLASSES[SavedPipeline, True] = Pipeline, PipelineModel


def _to_sklearn(outer: Params, stages: Sequence[Any]) -> pipeline.Pipeline:
    require_unaltered(outer)
    for stage in stages:
        if not hasattr(stage, "to_sklearn"):
            raise InputTypeError(f"Pipeline: {stage} has no scikit-learn form. Add to_sklearn().")
    return pipeline.make_pipeline(*(stage.to_sklearn() for stage in stages))
