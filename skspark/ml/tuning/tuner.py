"""What the two tuners share: their settings, and the search for the best param map."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np

from skspark.base import Step, is_unaltered
from skspark.containers import read_table
from skspark.evaluation.folds import Folds
from skspark.exceptions import InputError, ParameterError, SkSparkError, require_type
from skspark.ml.base import Estimator, TableFit, Transformer
from skspark.ml.evaluator import Evaluator
from skspark.ml.param import Param, ParamMap, Params, whole_to_int
from skspark.ml.tuning.params import TunerParams
from skspark.ml.tuning.search import Search, Trial
from skspark.ml.wrapper import FITTING
from skspark.numerics import require_within
from skspark.numerics.progress import progress
from skspark.numerics.workers import running_on_threads
from skspark.persistence.format.saved import SavedTuner
from skspark.table import ScalarColumn, Table

MAX_FITS = 1_000_000
_MAX_THREADS = 256


class Outcome(NamedTuple):
    """What a search found. Metrics and sub-models are listed by fold, and then by param map."""

    best: Transformer
    metrics: np.ndarray
    sub_models: list[list[Transformer]] | None


class Tuner[Fitted: Transformer](TunerParams, Estimator[Fitted]):
    """Tries each param map in each fold, and fits the best on all the rows."""

    parallelism = Param("undefined", "parallelism", "How many models to fit at once.", whole_to_int)
    collectSubModels = Param("undefined", "collectSubModels", "Whether to keep every model.")

    def _model(self, outcome: Outcome) -> Fitted:
        raise NotImplementedError

    def _defaults(self) -> dict[str, Any]:
        return super()._defaults() | {"parallelism": 1, "collectSubModels": False}

    def getParallelism(self) -> int:
        """Get ``parallelism``."""
        return self.getOrDefault("parallelism")

    def getCollectSubModels(self) -> bool:
        """Get ``collectSubModels``."""
        return self.getOrDefault("collectSubModels")

    def setEstimator(self, value: Estimator[Any]) -> Self:
        """Set ``estimator``."""
        return self._set(estimator=value)

    def setEstimatorParamMaps(self, value: Sequence[ParamMap]) -> Self:
        """Set ``estimatorParamMaps``."""
        return self._set(estimatorParamMaps=value)

    def setEvaluator(self, value: Evaluator) -> Self:
        """Set ``evaluator``."""
        return self._set(evaluator=value)

    def setSeed(self, value: int) -> Self:
        """Set ``seed``."""
        return self._set(seed=value)

    def setParallelism(self, value: int) -> Self:
        """Set ``parallelism``."""
        return self._set(parallelism=value)

    def setCollectSubModels(self, value: bool) -> Self:
        """Set ``collectSubModels``."""
        return self._set(collectSubModels=value)

    def copy(self, extra: ParamMap | None = None) -> Self:
        """A copy with the same uid. Its estimator and evaluator take their ``extra`` values too."""
        twin = super().copy(extra)
        inside = {name: twin._values.get(name) for name in ("estimator", "evaluator")}
        return twin._set(**{n: v.copy(extra) for n, v in inside.items() if isinstance(v, Params)})

    @classmethod
    def from_saved(cls, saved: SavedTuner) -> Self:
        return cls()._restored(saved)

    def _check_settings(self) -> None:
        super()._check_settings()
        name, threads = type(self).__name__, self.getParallelism()
        if not isinstance(threads, Integral) or threads < 1:
            raise ParameterError(f"{name}: parallelism is {threads!r:.80}. Pass 1 or more.")
        n_fits = len(self._values["estimatorParamMaps"]) * self._splitter().get_n_splits()
        require_within(n_fits, MAX_FITS, "fits", "Use fewer folds or param maps.")
        collects = self.getCollectSubModels()
        require_type(f"{name}: collectSubModels", collects, bool | np.bool_, "True or False")

    def _training(self) -> tuple[list[Step], Callable[[], Fitted]]:
        if not is_unaltered(type(self), FITTING):
            return super()._training()
        step = TableFit(self._fit)
        return [step], lambda: step.model

    def _fit(self, dataset: Any) -> Fitted:
        try:
            self._check_settings()
            table, splitter = read_table(dataset), self._splitter()
            folds, n_folds = splitter.folds(table), splitter.get_n_splits()
            _require_rows(folds, n_folds)
        except SkSparkError as error:
            error.name_stage(self)
            raise
        model = self._model(self._search(table, folds, n_folds))
        return model._set(**{n: v for n, v in self._values.items() if model.hasParam(n)})

    def _search(self, table: Table, folds: Folds, n_folds: int) -> Outcome:
        maps, metric = self.getEstimatorParamMaps(), self.getEvaluator().to_metric()
        search, collects = Search(self.getEstimator(), maps), self.getCollectSubModels()
        metrics = np.empty((n_folds, len(maps)))
        sub_models: list[list[Any]] = [[None] * len(maps) for _ in range(n_folds)]

        def judge(trial: Trial) -> None:
            try:
                model, predictions = trial.run()
                metrics[trial.fold, trial.variant] = float(metric.evaluate(predictions, None))
            except Exception as error:
                error.add_note(f"This was in fold {trial.fold}, with param map {trial.variant}.")
                raise
            if collects:  # a copy, since variants share the models of their leading stages
                sub_models[trial.fold][trial.variant] = model.copy()

        trials = search.trials(self._with_draws(table, folds), folds, n_folds)
        n_threads = min(self.getParallelism(), metrics.size, _MAX_THREADS)
        with progress(type(self).__name__, metrics.size + 1, "fits") as advance:
            with running_on_threads(judge, trials, n_threads) as judged:
                for _ in judged:
                    advance(1)
            # As in PySpark, the first of equal metrics wins, and NaN wins over any number.
            choose = np.argmax if metric.is_larger_better else np.argmin
            best = search.refit(int(choose(metrics.mean(axis=0))), table)
        return Outcome(best, metrics, sub_models if collects else None)

    def _with_draws(self, table: Table, folds: Folds) -> Table:
        """PySpark leaves its random numbers in the folds, and ``label ~ .`` takes them in."""
        if folds.draws is None:
            return table
        return table.append([ScalarColumn(f"{self.uid}_rand", folds.draws)], overwrite=True)


def _require_rows(folds: Folds, n_folds: int) -> None:
    n_rows = len(folds.numbers)
    for fold in range(n_folds):
        if (held_out := np.count_nonzero(folds.numbers == fold)) in (0, n_rows):
            what = "training" if held_out else "validation"
            raise InputError(
                f"none of the {n_rows} rows fell into the {what} data of fold {fold}. Pass more "
                "rows, or split them another way."
            )
