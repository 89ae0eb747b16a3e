"""A saved model in memory: Spark's stages, each beside the estimator that it stands for."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import pyarrow as pa

from skspark._sklearn import BaseEstimator
from skspark.base import TableStage
from skspark.base.assumed_types import assume_schema
from skspark.evaluation.base import Evaluator


class _Saved:
    @property
    def kind(self) -> type | str:
        """What tells its class in ``skspark.ml`` from the others, beside whether it is fitted."""
        return type(self)

    def leaves(self) -> Iterator[SavedStage]:
        raise NotImplementedError

    def versions(self) -> list[list[SavedStage]]:
        """The `leaves`, and the same with each of a tuner's sub-models in place of its best."""
        return [list(self.leaves())]

    def with_schema(self, schema: str | pa.Schema | None) -> Self:
        """The model, with the types of ``schema`` in each stage that has none of its own."""
        if schema is not None:
            for leaves in self.versions():
                assume_schema([leaf.named for leaf in leaves], schema)
        return self


@dataclass
class SavedStage(_Saved):
    """One stage, in Spark's form and in the user's."""

    stage: TableStage
    """As Spark has it: in Spark's class, with every column named."""
    original: TableStage
    """As the user has it."""
    uid: str

    @property
    def fitted(self) -> bool:
        return self.stage.can_transform

    @property
    def kind(self) -> type:
        return type(self.named)

    @property
    def named(self) -> TableStage:
        """The stage on Spark's columns: the original, with its extra state, if it names them."""
        if type(self.original) is not type(self.stage):
            return self.stage
        names = [name for name, p in self.stage.param_specs.items() if p.names is not None]
        same = all(str(getattr(self.original, n)) == str(getattr(self.stage, n)) for n in names)
        return self.original if same else self.stage

    def leaves(self) -> Iterator[SavedStage]:
        yield self


@dataclass
class SavedPipeline(_Saved):
    """Spark's Pipeline or, if `fitted`, its PipelineModel."""

    stages: list[Saved]
    fitted: bool
    uid: str
    original: BaseEstimator | None = None
    """What the user has, if that is more than the stages one after another."""

    def leaves(self) -> Iterator[SavedStage]:
        """The stages, with those of nested pipelines in their place."""
        for stage in self.stages:
            yield from stage.leaves()

    def versions(self) -> list[list[SavedStage]]:
        best: list[SavedStage] = []
        others = []
        for stage in self.stages:
            first, *rest = stage.versions()
            others += [best + leaves for leaves in rest]
            best += first
        return [best, *others]


@dataclass
class SavedEvaluator(_Saved):
    """An evaluator, which has the same form in Spark."""

    named: Evaluator
    uid: str
    fitted = False
    original = None

    @property
    def kind(self) -> type:
        return type(self.named)

    def leaves(self) -> Iterator[SavedStage]:
        return iter(())


class Setting(NamedTuple):
    """An entry of a param map, under Spark's name for the parameter."""

    parent: str
    """The uid of the stage that has the parameter."""
    name: str
    value: Any


@dataclass
class SavedTuner(_Saved):
    """Spark's CrossValidator or TrainValidationSplit or, with a `best` model, what it found."""

    name: str
    """That of the tuner's class, also for its model."""
    uid: str
    params: dict[str, Any]
    """All but the next three, under Spark's names."""
    estimator: Saved
    evaluator: Saved
    param_maps: list[list[Setting]]
    best: Saved | None = None
    metrics: dict[str, list[float]] = field(default_factory=dict)
    sub_models: list[Any] | None = None
    """One for each param map. A CrossValidator has such a list for each fold."""
    original = None

    @property
    def kind(self) -> str:
        return self.name

    @property
    def fitted(self) -> bool:
        return self.best is not None

    def leaves(self) -> Iterator[SavedStage]:
        return (self.best or self.estimator).leaves()

    def versions(self) -> list[list[SavedStage]]:
        models = [self.best or self.estimator]
        for item in self.sub_models or ():
            models += item if isinstance(item, list) else [item]
        return [leaves for model in models for leaves in model.versions()]


Saved = SavedStage | SavedPipeline | SavedEvaluator | SavedTuner


class HasSparkForm:
    """Something that is in Spark's form already, as the classes of ``skspark.ml`` are."""

    def to_saved(self) -> Saved:
        raise NotImplementedError
