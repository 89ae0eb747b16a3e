"""A scikit-learn or XGBoost estimator as a stage, with Spark's column parameters."""

from typing import Any, Self

from sklearn import clone

from skspark.exceptions import InputTypeError, as_refusal
from skspark.ml.param import Param
from skspark.ml.wrapper import Wrapped, WrappedEstimator, WrappedModel
from skspark.models.on_columns import OnColumns


class _Columns(Wrapped):
    featuresCol = Param("undefined", "featuresCol", "The vector column.")
    labelCol = Param("undefined", "labelCol", "The labels, for an estimator that needs them.")
    weightCol = Param("undefined", "weightCol", "The weight of each row.")
    predictionCol = Param("undefined", "predictionCol", "The column for the prediction.")
    probabilityCol = Param("undefined", "probabilityCol", "The column for the probabilities.")
    rawPredictionCol = Param("undefined", "rawPredictionCol", "The column for the class scores.")

    def getFeaturesCol(self) -> str:
        """Get ``featuresCol``."""
        return self.getOrDefault("featuresCol")

    def setFeaturesCol(self, value: str) -> Self:
        """Set ``featuresCol``."""
        return self._set(featuresCol=value)

    def getLabelCol(self) -> str:
        """Get ``labelCol``."""
        return self.getOrDefault("labelCol")

    def setLabelCol(self, value: str) -> Self:
        """Set ``labelCol``."""
        return self._set(labelCol=value)

    def getWeightCol(self) -> str:
        """Get ``weightCol``."""
        return self.getOrDefault("weightCol")

    def setWeightCol(self, value: str) -> Self:
        """Set ``weightCol``."""
        return self._set(weightCol=value)

    def getPredictionCol(self) -> str:
        """Get ``predictionCol``."""
        return self.getOrDefault("predictionCol")

    def setPredictionCol(self, value: str) -> Self:
        """Set ``predictionCol``."""
        return self._set(predictionCol=value)

    def getProbabilityCol(self) -> str:
        """Get ``probabilityCol``."""
        return self.getOrDefault("probabilityCol")

    def setProbabilityCol(self, value: str) -> Self:
        """Set ``probabilityCol``."""
        return self._set(probabilityCol=value)

    def getRawPredictionCol(self) -> str:
        """Get ``rawPredictionCol``."""
        return self.getOrDefault("rawPredictionCol")

    def setRawPredictionCol(self, value: str) -> Self:
        """Set ``rawPredictionCol``."""
        return self._set(rawPredictionCol=value)


class SklearnModel(_Columns, WrappedModel):
    """What :class:`SklearnEstimator` learned. Pickle it: Spark's format has no place for it."""

    _stage_class = OnColumns

    @property
    def estimator_(self) -> Any:
        """The fitted scikit-learn estimator."""
        return self._estimator.estimator_

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if not self._estimator.raw_prediction_col:  # older pickles lack this parameter
            self._values = self._values | {"rawPredictionCol": ""}


class SklearnEstimator(_Columns, WrappedEstimator[SklearnModel]):
    """Any scikit-learn or XGBoost estimator in the place of one of Spark's predictors.

    Every evaluator works on its output. Each parameter of the estimator inside is a parameter of
    the stage too, so a grid can vary ``stage.max_depth`` or ``stage.getParam("svc__C")``.

    Parameters
    ----------
    estimator : estimator
        Anything with scikit-learn's ``fit`` and ``predict``. It is cloned. Sparse vectors are made
        dense only if its tags say that it takes no sparse matrix.
    featuresCol : str, default="features"
        The vector column.
    labelCol : str, default="label"
        The labels, for an estimator that needs them.
    weightCol : str, default=None
        The weight of each row, which the estimator gets as ``sample_weight``.
    predictionCol : str, default="prediction"
        The column for the result of ``predict``. An empty name leaves an output out.
    probabilityCol : str, default="probability"
        The column for the result of ``predict_proba``, if the estimator has that. Where the labels
        are 0, 1, 2, ..., each has its own slot, also one that no training row had.
    rawPredictionCol : str, default="rawPrediction"
        The column for a classifier's score for each class: from ``decision_function``, or else the
        probability, or else 1 for the predicted class and 0 for the others.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from skspark.ml import SklearnEstimator
    >>> frame = pd.DataFrame({"features": [[1.0], [2.0], [7.0]], "late": [0, 0, 1]})
    >>> tree = SklearnEstimator(DecisionTreeClassifier(), labelCol="late")
    >>> model = tree.fit(frame, {tree.max_depth: 1})
    >>> model.transform(frame)["prediction"].tolist()
    [0.0, 0.0, 1.0]
    >>> model.estimator_
    DecisionTreeClassifier(max_depth=1)
    """

    _stage_class = OnColumns

    estimator = Param("undefined", "estimator", "The scikit-learn estimator.")

    def __init__(
        self,
        estimator: Any,
        *,
        featuresCol: str | None = None,
        labelCol: str | None = None,
        weightCol: str | None = None,
        predictionCol: str | None = None,
        probabilityCol: str | None = None,
        rawPredictionCol: str | None = None,
    ) -> None:
        super().__init__()
        self._estimator.like_spark = True
        self._set(
            estimator=estimator,
            featuresCol=featuresCol,
            labelCol=labelCol,
            weightCol=weightCol,
            predictionCol=predictionCol,
            probabilityCol=probabilityCol,
            rawPredictionCol=rawPredictionCol,
        )

    @classmethod
    def _of_unwrapped(cls, estimator: Any) -> Self:
        """For an estimator that ends a pipeline by itself. It appends only its own results."""
        return cls._around(OnColumns(estimator=clone(estimator)))

    def getEstimator(self) -> Any:
        """Get a clone of the estimator, with the parameters that were set on this stage."""
        return clone(self._estimator.estimator)

    def setEstimator(self, value: Any) -> Self:
        """Set the estimator."""
        return self._set(estimator=value)

    def hasParam(self, paramName: str) -> bool:
        """Whether this stage or the estimator inside has a parameter of that name."""
        return super().hasParam(paramName) or paramName in self._inner_params()

    def __getattr__(self, name: str) -> Param:
        if name.startswith("_") or name not in self._inner_params():
            raise AttributeError(f"{type(self).__name__} has no attribute or parameter {name!r}")
        return Param(self.uid, name, f"See {type(self._estimator.estimator).__name__}.")

    def _inner_params(self) -> dict[str, Any]:
        inner = self._estimator.estimator
        return {} if inner is None else inner.get_params()

    def _defaults(self) -> dict[str, Any]:
        return self._inner_params() | super()._defaults()

    def _set(self, **values: Any) -> Self:
        own = {name: value for name, value in values.items() if Wrapped.hasParam(self, name)}
        inner = own.get("estimator", self._estimator.estimator)
        if isinstance(inner, type) or not (
            hasattr(inner, "predict") and hasattr(inner, "get_params")
        ):
            raise InputTypeError(
                f"SklearnEstimator: estimator is {inner!r:.80}. Pass an instance of a scikit-learn "
                "predictor."
            )
        with as_refusal():
            inner = clone(inner).set_params(**{n: v for n, v in values.items() if n not in own})
        return super()._set(**own | {"estimator": inner})
