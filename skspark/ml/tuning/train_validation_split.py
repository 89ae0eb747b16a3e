"""Tuning on one split of the rows."""

from collections.abc import Sequence
from typing import Any, Self

from skspark.evaluation.folds import SparkTrainValidationSplit
from skspark.ml.base import Estimator, Transformer
from skspark.ml.evaluator import Evaluator
from skspark.ml.param import Param, ParamMap
from skspark.ml.tuning.params import TunerParams
from skspark.ml.tuning.tuned_model import TunedModel
from skspark.ml.tuning.tuner import Outcome, Tuner
from skspark.ml.util import CLASSES


class _TrainValidationSplitParams(TunerParams):
    trainRatio = Param("undefined", "trainRatio", "Each row's chance of being trained on.")

    _tuner_name = "TrainValidationSplit"

    def getTrainRatio(self) -> float:
        """Get ``trainRatio``."""
        return self.getOrDefault("trainRatio")

    def _defaults(self) -> dict[str, Any]:
        own = {"trainRatio": 0.75, "seed": SparkTrainValidationSplit.default_seed}
        return super()._defaults() | own

    def _splitter(self) -> SparkTrainValidationSplit:
        return SparkTrainValidationSplit(self.getTrainRatio(), seed=self.getSeed())


class TrainValidationSplitModel(_TrainValidationSplitParams, TunedModel):
    """What :class:`TrainValidationSplit` found. It transforms as its best model does.

    Attributes
    ----------
    bestModel : Model
        The model of the best param map, fitted on all the rows.
    validationMetrics : list of float
        The metric of each param map.
    subModels : list of Model, or None
        With ``collectSubModels``, the model of each param map.
    """

    def __init__(
        self,
        bestModel: Transformer,
        validationMetrics: list[float] | None = None,
        subModels: list[Transformer] | None = None,
    ) -> None:
        super().__init__(bestModel, subModels)
        self.validationMetrics = validationMetrics or []


class TrainValidationSplit(_TrainValidationSplitParams, Tuner[TrainValidationSplitModel]):
    """Choose the param map that does best on one part of the rows, and fit it on all of them.

    Parameters
    ----------
    estimator : Estimator
        The stage or pipeline to tune. The stages that come before the first one that a param map
        changes are fitted once for all maps.
    estimatorParamMaps : list of dict
        The settings to try, as from :class:`ParamGridBuilder`.
    evaluator : Evaluator
        What judges each model on the rows that were held out.
    trainRatio : float, default=0.75
        Each row's chance of being trained on, between 0 and 1. The other rows are held out.
    seed : int, default=None
        Spark's seed, which decides the rows that are held out. Without one, they are still the
        same each time.
    parallelism : int, default=1
        How many models to fit at a time, on threads. The result does not depend on it.
    collectSubModels : bool, default=False
        Whether to keep every model that was tried, in ``subModels``.

    Examples
    --------
    >>> import pandas as pd
    >>> from skspark.ml.classification import LogisticRegression
    >>> from skspark.ml.evaluation import MulticlassClassificationEvaluator
    >>> from skspark.ml.tuning import TrainValidationSplit, ParamGridBuilder
    >>> frame = pd.DataFrame({"features": [[0.0], [1.0], [2.0]] * 20, "label": [0, 0, 1] * 20})
    >>> model = LogisticRegression()
    >>> tuned = TrainValidationSplit(
    ...     estimator=model,
    ...     estimatorParamMaps=ParamGridBuilder().addGrid(model.regParam, [100.0, 0.01]).build(),
    ...     evaluator=MulticlassClassificationEvaluator(metricName="accuracy"),
    ...     seed=1,
    ... ).fit(frame)
    >>> tuned.bestModel.getRegParam(), tuned.validationMetrics[1]
    (0.01, 1.0)
    """

    def __init__(
        self,
        *,
        estimator: Estimator[Any] | None = None,
        estimatorParamMaps: Sequence[ParamMap] | None = None,
        evaluator: Evaluator | None = None,
        trainRatio: float | None = None,
        seed: int | None = None,
        parallelism: int | None = None,
        collectSubModels: bool | None = None,
    ) -> None:
        super().__init__()
        self._set(
            estimator=estimator,
            estimatorParamMaps=estimatorParamMaps,
            evaluator=evaluator,
            trainRatio=trainRatio,
            seed=seed,
            parallelism=parallelism,
            collectSubModels=collectSubModels,
        )

    def setTrainRatio(self, value: float) -> Self:
        """Set ``trainRatio``."""
        return self._set(trainRatio=value)

    def _model(self, outcome: Outcome) -> TrainValidationSplitModel:
        sub_models = outcome.sub_models[0] if outcome.sub_models else None
        return TrainValidationSplitModel(outcome.best, outcome.metrics[0].tolist(), sub_models)


CLASSES["TrainValidationSplit", False] = TrainValidationSplit
CLASSES["TrainValidationSplit", True] = TrainValidationSplitModel
