"""Tuning by cross-validation."""

from collections.abc import Sequence
from typing import Any, Self

from skspark.evaluation.folds import SparkKFold
from skspark.ml.base import Estimator, Transformer
from skspark.ml.evaluator import Evaluator
from skspark.ml.param import Param, ParamMap, whole_to_int
from skspark.ml.tuning.params import TunerParams
from skspark.ml.tuning.tuned_model import TunedModel
from skspark.ml.tuning.tuner import Outcome, Tuner
from skspark.ml.util import CLASSES


class _CrossValidatorParams(TunerParams):
    numFolds = Param("undefined", "numFolds", "The number of folds.", whole_to_int)
    foldCol = Param("undefined", "foldCol", "The column that holds each row's fold, if any does.")

    _tuner_name = "CrossValidator"

    def getNumFolds(self) -> int:
        """Get ``numFolds``."""
        return self.getOrDefault("numFolds")

    def getFoldCol(self) -> str:
        """Get ``foldCol``."""
        return self.getOrDefault("foldCol")

    def _defaults(self) -> dict[str, Any]:
        return super()._defaults() | {"numFolds": 3, "foldCol": "", "seed": SparkKFold.default_seed}

    def _splitter(self) -> SparkKFold:
        return SparkKFold(self.getNumFolds(), seed=self.getSeed(), fold_col=self.getFoldCol())


class CrossValidatorModel(_CrossValidatorParams, TunedModel):
    """What :class:`CrossValidator` found. It transforms as its best model does.

    Attributes
    ----------
    bestModel : Model
        The model of the best param map, fitted on all the rows.
    avgMetrics, stdMetrics : list of float
        For each param map, the mean and the standard deviation of its metric over the folds.
    subModels : list of list of Model, or None
        With ``collectSubModels``, for each fold the model of each param map.
    """

    def __init__(
        self,
        bestModel: Transformer,
        avgMetrics: list[float] | None = None,
        subModels: list[list[Transformer]] | None = None,
        stdMetrics: list[float] | None = None,
    ) -> None:
        super().__init__(bestModel, subModels)
        self.avgMetrics, self.stdMetrics = avgMetrics or [], stdMetrics or []


class CrossValidator(_CrossValidatorParams, Tuner[CrossValidatorModel]):
    """Choose the param map that does best on average over Spark's folds, and fit it on all rows.

    Parameters
    ----------
    estimator : Estimator
        The stage or pipeline to tune. The stages that come before the first one that a param map
        changes are fitted once for all maps in a fold.
    estimatorParamMaps : list of dict
        The settings to try, as from :class:`ParamGridBuilder`.
    evaluator : Evaluator
        What judges each model on the rows that were held out.
    numFolds : int, default=3
        The number of folds, at least 2. Each is held out once.
    foldCol : str, default=""
        A column that holds each row's fold, from 0, in place of drawing it at random.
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
    >>> from skspark.ml.tuning import CrossValidator, ParamGridBuilder
    >>> frame = pd.DataFrame({"features": [[0.0], [1.0], [2.0]] * 20, "label": [0, 0, 1] * 20})
    >>> model = LogisticRegression()
    >>> tuned = CrossValidator(
    ...     estimator=model,
    ...     estimatorParamMaps=ParamGridBuilder().addGrid(model.regParam, [100.0, 0.01]).build(),
    ...     evaluator=MulticlassClassificationEvaluator(metricName="accuracy"),
    ...     seed=1,
    ... ).fit(frame)
    >>> tuned.bestModel.getRegParam(), tuned.avgMetrics[1]
    (0.01, 1.0)
    """

    def __init__(
        self,
        *,
        estimator: Estimator[Any] | None = None,
        estimatorParamMaps: Sequence[ParamMap] | None = None,
        evaluator: Evaluator | None = None,
        numFolds: int | None = None,
        foldCol: str | None = None,
        seed: int | None = None,
        parallelism: int | None = None,
        collectSubModels: bool | None = None,
    ) -> None:
        super().__init__()
        self._set(
            estimator=estimator,
            estimatorParamMaps=estimatorParamMaps,
            evaluator=evaluator,
            numFolds=numFolds,
            foldCol=foldCol,
            seed=seed,
            parallelism=parallelism,
            collectSubModels=collectSubModels,
        )

    def setNumFolds(self, value: int) -> Self:
        """Set ``numFolds``."""
        return self._set(numFolds=value)

    def setFoldCol(self, value: str) -> Self:
        """Set ``foldCol``."""
        return self._set(foldCol=value)

    def _model(self, outcome: Outcome) -> CrossValidatorModel:
        means, deviations = outcome.metrics.mean(axis=0), outcome.metrics.std(axis=0)
        return CrossValidatorModel(
            outcome.best, means.tolist(), outcome.sub_models, deviations.tolist()
        )


CLASSES["CrossValidator", False] = CrossValidator
CLASSES["CrossValidator", True] = CrossValidatorModel
