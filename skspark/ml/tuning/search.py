"""Fitting an estimator under many param maps in each fold, with the shared work done once.

Each map makes a *variant* of the estimator, which is taken apart into stages. In a fold, variants
that begin with equal stages share the fits of those, and the rows that come out of them.
"""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from skspark.base import Runner, Step, is_unaltered
from skspark.base.assumed_types import fit_as_spark_does
from skspark.base.steps import Frozen
from skspark.containers import read_table, write_table
from skspark.evaluation.folds import Folds
from skspark.ml.base import Estimator, FittingRunner, Transformer
from skspark.ml.param import ParamMap
from skspark.ml.tuning.shared_work import (
    AnyStage,
    Once,
    put_together,
    settings_of,
    shareable,
    take_apart,
)
from skspark.table import Table


class Trial(NamedTuple):
    """One variant in one fold."""

    fold: int
    variant: int
    run: Callable[[], tuple[Transformer, Table]]
    """Gives the model, and what that makes of the validation rows."""


class _Fold(NamedTuple):
    """A fold's rows after some of the stages, and the models of those."""

    training: Table
    validation: Table
    models: tuple[Transformer, ...] = ()
    unapplied: tuple[Step, ...] = ()
    """Steps that `training` has not been through, since no later stage learns from its rows."""


class Search:
    """The trials of an estimator under each of some param maps."""

    def __init__(self, estimator: Estimator[Any], param_maps: Sequence[ParamMap]) -> None:
        self._estimator, self._param_maps = estimator, param_maps
        self._variants = [estimator.copy(params) for params in param_maps]
        self._stages = [list(take_apart(variant)) for variant in self._variants]
        # Each distinct run of leading stages gets a number. A variant's path lists those it has.
        self._paths: list[list[int]] = []
        self._learned_from: set[int] = set()
        numbers: dict[Hashable, int] = {}
        for stages in self._stages:
            path = [-1]
            for stage in stages:
                if isinstance(stage, Estimator):
                    self._learned_from.update(path)
                path.append(numbers.setdefault((path[-1], settings_of(stage)), len(numbers)))
            self._paths.append(path[1:])

    def trials(self, table: Table, folds: Folds, n_folds: int) -> Iterator[Trial]:
        """All the trials. Rows are freed with the last one that shares them, so keep none."""
        is_ours = is_unaltered(type(self._estimator), ("fitMultiple",))
        trials_of = self._sharing_stages if is_ours else self._by_fit_multiple
        for fold in range(n_folds):
            yield from trials_of(fold, Once(partial(_split, table, folds, fold)))

    def refit(self, variant: int, table: Table) -> Transformer:
        """The variant's model of all the rows."""
        steps, model = self._variants[variant]._training()
        fit_as_spark_does(steps, FittingRunner(table))
        return model()

    def _sharing_stages(self, fold: int, split: Once) -> Iterator[Trial]:
        """Variants that share stages follow one another, so that few results wait at a time."""
        shared: dict[int, Once] = {}
        for variant in sorted(range(len(self._paths)), key=self._paths.__getitem__):
            path = self._paths[variant]
            shared = {number: shared[number] for number in path if number in shared}
            for number, stage in zip(path, self._stages[variant]):
                how = stage, self._param_maps[variant], number in self._learned_from
                shared.setdefault(number, Once(partial(_advance, *how)))
            work = deque([split, *shared.values()])
            yield Trial(fold, variant, partial(self._run, variant, work))

    def _run(self, variant: int, work: deque[Once]) -> tuple[Transformer, Table]:
        fold = work.popleft()()
        while work:
            fold = work.popleft()(fold)
        return put_together(self._variants[variant], iter(fold.models)), fold.validation

    def _by_fit_multiple(self, fold: int, split: Once) -> Iterator[Trial]:
        """For an estimator of the user's that has its own way to fit many variants."""
        fit_multiple, lock = self._estimator.fitMultiple, threading.Lock()
        models = Once(lambda: iter(fit_multiple(write_table(split().training), self._param_maps)))
        waiting: dict[int, Transformer] = {}

        def run(variant: int) -> tuple[Transformer, Table]:
            with lock:
                while variant not in waiting:  # they may come in any order
                    waiting.update([next(models())])
            model = waiting.pop(variant)
            return model, _apply(model.copy(self._param_maps[variant])._steps(), split().validation)

        return (Trial(fold, n, partial(run, n)) for n in range(len(self._variants)))


def _split(table: Table, folds: Folds, fold: int) -> _Fold:
    # A table converts a column before it takes rows, so a fold has the types of the whole frame.
    training, validation = (shareable(table.take(rows)) for rows in folds.rows(fold))
    return _Fold(training, validation)


def _advance(stage: AnyStage, params: ParamMap, is_learned_from: bool, fold: _Fold) -> _Fold:
    """Fit one more stage, and apply it: to the training rows only if a later one needs them."""
    training, validation, models, unapplied = fold
    (steps, make_model), runner = stage._training(), FittingRunner(training)
    if is_learned_from:
        for step in steps:
            runner.fit_step(step, "fit_transform", {})
        training = shareable(read_table(runner.data))
    else:
        fit_as_spark_does([*unapplied, *steps], runner)
    model = make_model()
    fitted_steps = model.copy(params)._steps()
    if not is_learned_from:
        unapplied = *unapplied, *map(Frozen, fitted_steps)
    return _Fold(training, _apply(fitted_steps, validation), (*models, model), unapplied)


def _apply(steps: list[Step], table: Table) -> Table:
    return shareable(read_table(Runner(table).transform(steps).data))
