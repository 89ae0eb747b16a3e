"""Which stages two variants of an estimator have in common, and computing their results once."""

import pickle
import threading
from collections.abc import Callable, Hashable, Iterator
from typing import Any

import numpy as np

from skspark.base import is_unaltered
from skspark.base.read_only import is_editable
from skspark.containers.columns import as_native
from skspark.ml.base import Estimator, Transformer
from skspark.ml.param import Params
from skspark.ml.pipeline import Pipeline
from skspark.ml.wrapper import FITTING, Wrapped
from skspark.table import ScalarColumn, Table, VectorColumn

AnyStage = Transformer | Estimator[Any]


class Once:
    """A function that runs for the first thread that calls it. Later callers get that result."""

    def __init__(self, compute: Callable[..., Any]) -> None:
        self._compute, self._lock = compute, threading.Lock()

    def __call__(self, *arguments: Any) -> Any:
        with self._lock:
            if not hasattr(self, "_result"):
                self._result = self._compute(*arguments)
        return self._result


def shareable(table: Table) -> Table:
    """The table with read-only columns, which are copied for any code that may edit them."""
    entries = list(table.entries)
    for position, entry in enumerate(entries):
        if isinstance(entry, VectorColumn):
            entries[position] = entry.read_only()
        elif isinstance(entry, ScalarColumn) and _is_writeable(entry.data):
            entries[position] = entry.replace(data=as_native(entry.data))
    return table.replace(entries=entries)


def _is_writeable(data: object) -> bool:
    return isinstance(data, np.ndarray) and data.flags.writeable


def take_apart(stage: Any) -> Iterator[AnyStage]:
    """The stages inside nested pipelines, in order."""
    if not _is_plain_pipeline(stage):
        yield stage
        return
    for inner in stage._spark_stages():
        yield from take_apart(inner)


def put_together(stage: Any, models: Iterator[Transformer]) -> Transformer:
    """The model of ``stage``, from one for each stage that `take_apart` gave."""
    if not _is_plain_pipeline(stage):
        return next(models)
    return stage._model_of([put_together(inner, models) for inner in stage._inner_stages()])


def _is_plain_pipeline(stage: object) -> bool:
    return isinstance(stage, Pipeline) and is_unaltered(type(stage), FITTING)


def settings_of(value: Any) -> Hashable:
    """Equal for two stages, or values of a parameter, only if one can stand in for the other."""
    if isinstance(value, list | tuple):
        return type(value), *map(settings_of, value)
    if isinstance(value, dict):
        return dict, *((key, settings_of(item)) for key, item in value.items())
    if isinstance(value, Params):
        values = sorted((value._defaults() | value._values).items())
        given = settings_of([values, value._inner_stages()])
        return id(type(value)), value.uid, given, *map(id, _other_state(value))
    return pickle.dumps(value) if np.isscalar(value) or is_editable(value) else id(value)


def _other_state(stage: Params) -> list[object]:
    """What a stage holds beside its parameters and stages. Its copies hold the same objects."""
    state = dict(vars(stage))
    if isinstance(stage, Wrapped):
        inside = state.pop("_stage")
        state |= {name: vars(inside).get(name) for name in inside.learns}
    known = stage._values, stage._inner_stages()
    return [item for item in state.values() if not any(item is other for other in known)]
