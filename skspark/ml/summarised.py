"""How a model comes by its ``summary``, and what its ``evaluate`` returns."""

from collections.abc import Callable
from typing import Any, Self

from skspark import models
from skspark.base import Runner, Step, TableStage, is_unaltered
from skspark.exceptions import InputError
from skspark.ml.base import Transformer
from skspark.ml.summaries import classification as kinds
from skspark.ml.summaries.base import Summary, WithLabel
from skspark.ml.summaries.clustering import KMeansSummary
from skspark.ml.summaries.regression import LinearRegressionSummary, LinearRegressionTrainingSummary
from skspark.ml.wrapper import FITTING, Wrapped, WrappedEstimator
from skspark.table import Table


class SummarisingEstimator[Fitted: Transformer](WrappedEstimator[Fitted]):
    """Gives its model a summary of the rows that reached it."""

    def _fit(self, dataset: Any) -> Fitted:
        steps, make_model = self._stage_training()
        runner = Runner(dataset).fit(steps)
        return _with_summary(make_model(), runner.data)

    def _training(self) -> tuple[list[Step], Callable[[], Fitted]]:
        steps, make_model = super()._training()
        if not is_unaltered(type(self), FITTING):
            return steps, make_model
        before = _RowKeeper()
        return [before, *steps], lambda: _with_summary(make_model(), before.table)


class _RowKeeper(TableStage):
    """A step that passes its table on, and keeps the one that it was fitted on."""

    def fit_table(self, table: Table, y: Any = None) -> None:
        self.table = table

    def transform_table(self, table: Table) -> Table:
        return table


def _with_summary(model: Any, rows: Table) -> Any:
    model._summary = model._training_summary_class()(model._estimator, rows)
    return model


class WithSummary[OfTraining: Summary](Wrapped):
    """The summary stays out of the estimator inside, so that nothing saves the training rows."""

    _summary: OfTraining | None = None

    def _training_summary_class(self) -> type[OfTraining]:
        raise NotImplementedError

    @property
    def hasSummary(self) -> bool:
        """Whether it has a `summary`. A model that was loaded or unpickled has none."""
        return self._summary is not None

    @property
    def summary(self) -> OfTraining:
        """How the model did on its training rows, under the parameters that it had then."""
        if self._summary is None:
            raise InputError(
                f"{type(self).__name__} has no training summary, since that is neither saved nor "
                "pickled. Check hasSummary, and read it from the model that fit returned."
            )
        return self._summary

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_summary"}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


class WithEvaluation[OfTraining: Summary, OfOtherRows: WithLabel](WithSummary[OfTraining]):
    def _summary_class(self) -> type[OfOtherRows]:
        raise NotImplementedError

    def evaluate(self, dataset: Any) -> OfOtherRows:
        """Return a summary of how the model does on ``dataset``, which has the label column."""
        return self._summary_class().of_other_rows(self._estimator, dataset)


class LogisticSummaries(
    WithEvaluation[kinds.LogisticRegressionTrainingSummary, kinds.LogisticRegressionSummary]
):
    def _training_summary_class(self) -> type[kinds.LogisticRegressionTrainingSummary]:
        if self._estimator.num_classes_ <= 2:
            return kinds.BinaryLogisticRegressionTrainingSummary
        return kinds.LogisticRegressionTrainingSummary

    def _summary_class(self) -> type[kinds.LogisticRegressionSummary]:
        if self._estimator.num_classes_ <= 2:
            return kinds.BinaryLogisticRegressionSummary
        return kinds.LogisticRegressionSummary


class ForestSummaries(
    WithEvaluation[
        kinds.RandomForestClassificationTrainingSummary, kinds.RandomForestClassificationSummary
    ]
):
    def _training_summary_class(self) -> type[kinds.RandomForestClassificationTrainingSummary]:
        if self._estimator.num_classes_ <= 2:
            return kinds.BinaryRandomForestClassificationTrainingSummary
        return kinds.RandomForestClassificationTrainingSummary

    def _summary_class(self) -> type[kinds.RandomForestClassificationSummary]:
        if self._estimator.num_classes_ <= 2:
            return kinds.BinaryRandomForestClassificationSummary
        return kinds.RandomForestClassificationSummary


class LinearSVCSummaries(WithEvaluation[kinds.LinearSVCTrainingSummary, kinds.LinearSVCSummary]):
    def _training_summary_class(self) -> type[kinds.LinearSVCTrainingSummary]:
        return kinds.LinearSVCTrainingSummary

    def _summary_class(self) -> type[kinds.LinearSVCSummary]:
        return kinds.LinearSVCSummary


class RegressionSummaries(WithEvaluation[LinearRegressionTrainingSummary, LinearRegressionSummary]):
    def _training_summary_class(self) -> type[LinearRegressionTrainingSummary]:
        return LinearRegressionTrainingSummary

    def _summary_class(self) -> type[LinearRegressionSummary]:
        return LinearRegressionSummary


class KMeansSummaries(WithSummary[KMeansSummary]):
    def _training_summary_class(self) -> type[KMeansSummary]:
        return KMeansSummary


SUMMARIES: dict[type, type] = {
    models.LogisticRegression: LogisticSummaries,
    models.RandomForestClassifier: ForestSummaries,
    models.LinearSVC: LinearSVCSummaries,
    models.LinearRegression: RegressionSummaries,
    models.KMeans: KMeansSummaries,
}
"""For each predictor that has a summary in Spark, what its model gains."""
