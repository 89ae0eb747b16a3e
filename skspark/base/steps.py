"""What a step of a pipeline is, and whether it may be run other than by its public methods."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple, TypeGuard

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skspark._sklearn import PREDICTIONS
from skspark.base.table_stage import TableStage

type Step = Any
"""A stage, any scikit-learn estimator, a `Frozen` step, or "passthrough" or None for no step."""
type Arguments = Mapping[str, Any]
type Params = Mapping[str, Arguments]
"""The keyword arguments for each of a step's methods."""


class Frozen(NamedTuple):
    """A step that `Runner.fit` only applies."""

    estimator: Step


NO_STEP = (None, "passthrough")
FROZEN = (Frozen, FrozenEstimator)
_TRANSFORMER_METHODS = ("fit", "fit_transform", "transform")
_METHODS = (*_TRANSFORMER_METHODS, *PREDICTIONS, "predict_raw", "score", "get_feature_names_out")


def _is_unaltered(cls: type, methods: tuple[str, ...] = _METHODS) -> bool:
    """False for a user's subclass with one of the ``methods`` of its own, which must be called."""
    own = (vars(c) for c in cls.__mro__ if not c.__module__.startswith(("skspark.", "sklearn.")))
    return not any(name in members for members in own for name in methods)


is_unaltered: Callable[..., bool] = cache(_is_unaltered)  # mypy takes no class for hashable


runs_on_tables: Callable[..., bool] = cache(
    lambda cls: issubclass(cls, TableStage) and is_unaltered(cls, _TRANSFORMER_METHODS)
)


def is_stage(step: object) -> TypeGuard[TableStage]:
    """Whether the step can be fitted on a table, and applied to one."""
    return runs_on_tables(type(step))


def is_plain_pipeline(step: object) -> TypeGuard[Pipeline]:
    """Whether the step does no more than its own steps do in turn."""
    return isinstance(step, Pipeline) and is_unaltered(type(step))


def unfrozen(step: Step) -> Step:
    return unfrozen(step.estimator) if type(step) in FROZEN else step


def flattened(step: Step, subclasses: bool = False) -> list[Step]:
    """The steps inside nested and frozen pipelines: plain ones, or also any ``subclasses``."""
    step = unfrozen(step)
    if is_plain_pipeline(step) or (subclasses and isinstance(step, Pipeline)):
        return [leaf for _, inner in step.steps for leaf in flattened(inner, subclasses)]
    return [] if step in NO_STEP else [step]
