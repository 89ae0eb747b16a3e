"""A folder as a `Saved` model. Nothing in it is imported, unpickled or run."""

import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Literal, NoReturn

import numpy as np

from skspark.base import TableStage
from skspark.exceptions import InputError, SavedModelError
from skspark.persistence.format import allowance, sklearn_state, spark2
from skspark.persistence.format.classes import EVALUATORS, find_class
from skspark.persistence.format.commits import Commit, read_committed, staging_folder
from skspark.persistence.format.folder import Folder, Location, attribute_errors_to
from skspark.persistence.format.layouts import INNER_PIPELINES, layout_of
from skspark.persistence.format.metadata import PACKAGE, parse_metadata, stage_folders, version_of
from skspark.persistence.format.params import Json, read_params
from skspark.persistence.format.saved import (
    Saved,
    SavedEvaluator,
    SavedPipeline,
    SavedStage,
    SavedTuner,
)
from skspark.persistence.format.sklearn_containers import rebuild
from skspark.persistence.format.tuners import TUNER_CLASSES, read_tuner, sub_model_folders

if TYPE_CHECKING:
    from pyarrow.fs import FileSystem

MAX_NESTING = 32

_PIPELINES = {f"{PACKAGE}Pipeline", "pyspark.ml.pipeline.Pipeline"}
_PIPELINE_MODELS = {f"{name}Model" for name in _PIPELINES}

Tuners = Literal["none", "in pipelines", "all"]
"""Which tuned models are read whole. Of the others, only the best model is."""


class UnsupportedStage(SavedModelError):
    """skspark has no stage for Spark's class `name`, which follows `n_before` other stages."""

    name: str
    n_before: int


def read(
    location: Location,
    n_stages: int | None = None,
    filesystem: "FileSystem | None" = None,
    tuners: Tuners = "none",
) -> Saved:
    """The model at `location`, or its first `n_stages`."""
    if n_stages is not None and n_stages < 1:
        raise InputError(f"n_stages is {n_stages}. Ask for at least one stage.")
    folder = Folder.at(location, filesystem)
    if not folder.exists():
        raise FileNotFoundError(f"{folder.path} does not exist. Name the folder of a saved model.")
    return read_committed(folder, partial(_read_commit, folder, str(location), n_stages, tuners))


def _read_commit(
    folder: Folder, location: str, n_stages: int | None, tuners: Tuners, commit: Commit
) -> Saved:
    if commit.staged:
        folder = staging_folder(folder, commit.save_id)
    if not (folder / "metadata").entries():
        raise SavedModelError(
            f"{folder.path}/metadata is missing or empty, so this is not a saved model. "
            "Name the folder that holds 'metadata', unpacked if it came in an archive. "
            "If its first save did not finish, save it again."
        )
    with allowance.for_one_load():
        return _Reader(location, n_stages, tuners).read(folder, 0)


@dataclass
class _Reader:
    location: str
    n_stages: int | None
    tuners: Tuners = "none"
    in_pipeline: bool = False
    remedy: str | None = None
    """For a class that skspark lacks, where loading fewer stages would not help."""
    n_read: int = 0
    folders_read: set[str] = field(default_factory=set)

    def read(self, folder: Folder, depth: int) -> Saved:
        # With links, a few folders could stand for billions of stages.
        is_local = folder.filesystem.type_name == "local"
        real_path = os.path.realpath(folder.path) if is_local else folder.path
        if real_path in self.folders_read:
            raise SavedModelError(
                f"{folder.path}: it is a link to another stage. Put a copy in the link's place."
            )
        saved = self._model(folder, depth)
        self.folders_read.add(real_path)
        return saved

    def _model(self, folder: Folder, depth: int) -> Saved:
        path, line = (folder / "metadata").read_line()
        with attribute_errors_to(path):
            if depth > MAX_NESTING:
                raise InputError(f"pipelines are nested more than {MAX_NESTING} deep.")
            metadata = parse_metadata(line)
            if metadata["class"] in TUNER_CLASSES:
                return self._tuner(folder, path, metadata, depth)
            if cls := EVALUATORS.get(metadata["class"]):
                evaluator = cls(**read_params(cls, metadata))
                evaluator.validate_params()
                return SavedEvaluator(evaluator, metadata["uid"])
            if metadata["class"] in _PIPELINES | _PIPELINE_MODELS:
                return self._pipeline(folder, metadata, depth)
            return self._stage(folder, path, metadata, depth)

    def _part(self, folder: Folder, name: str, depth: int, fitted: bool) -> Saved:
        """A model inside another, which must be able to transform if that is `fitted`."""
        part = self.read(folder / name, depth + 1)
        if isinstance(part, SavedEvaluator):
            raise InputError(f"its {name} is an evaluator.")
        if fitted and not part.fitted:
            raise InputError(f"it is fitted, but its {name} is not.")
        return part

    def _tuner(self, folder: Folder, path: str, metadata: Json, depth: int) -> Saved:
        _, fitted = TUNER_CLASSES[metadata["class"]]
        if not fitted:
            if self.tuners == "none":
                self._unsupported(path, metadata["class"], "Load it with skspark.ml.")
            return self._whole_tuner(folder, metadata, depth, None)
        is_wanted = self.tuners == "all" and not self.in_pipeline
        is_welcome = self.tuners != "none" and self.in_pipeline
        best = self._part(folder, "bestModel", depth, fitted=True)
        if is_wanted:
            return self._whole_tuner(folder, metadata, depth, best)
        if is_welcome:
            # A pipeline needs only the best model, so nothing beside that keeps it from loading.
            with suppress(SavedModelError), attribute_errors_to(path):
                return self._whole_tuner(folder, metadata, depth, best)
        return best

    def _whole_tuner(
        self, folder: Folder, metadata: Json, depth: int, best: Saved | None
    ) -> SavedTuner:
        remedy = "skspark.load gives the best model alone." if best else "Run that one in Spark."
        inner = replace(self, remedy=remedy)
        evaluator = inner.read(folder / "evaluator", depth + 1)
        if not isinstance(evaluator, SavedEvaluator):
            raise InputError("its evaluator is a stage.")
        tuner = read_tuner(metadata, inner._part(folder, "estimator", depth, False), evaluator)
        tuner.best = best
        if best and metadata.get("persistSubModels"):
            names = sub_model_folders(len(tuner.param_maps), tuner.params.get("numFolds"))
            read_each = np.frompyfunc(lambda name: inner._part(folder, name, depth, True), 1, 1)
            tuner.sub_models = read_each(names).tolist()
        return tuner

    def _pipeline(self, folder: Folder, metadata: Json, depth: int) -> SavedPipeline:
        if unknown := sorted(metadata["paramMap"].keys() - {"stageUids", "language"}):
            raise InputError(f"a pipeline has no parameter {unknown[0]!r:.80}.")
        state = sklearn_state.read_state(metadata)
        self.in_pipeline = True  # so is all that is read from now on
        names = stage_folders(metadata["paramMap"]["stageUids"])
        pipeline = SavedPipeline([], metadata["class"] in _PIPELINE_MODELS, metadata["uid"])
        for name in names:
            if self.n_read == self.n_stages:
                return pipeline
            pipeline.stages.append(self._part(folder, name, depth, pipeline.fitted))
        if state is not None and "structure" in state:
            pipeline.original = rebuild(state["structure"], [s.original for s in pipeline.leaves()])
        return pipeline

    def _stage(self, folder: Folder, path: str, metadata: Json, depth: int) -> SavedStage:
        name, major = metadata["class"], version_of(metadata)[0]
        cls, can_transform = find_class(name, major) or self._unsupported(path, name)
        state = sklearn_state.read_state(metadata)
        stage = cls(**read_params(cls, metadata))
        stage.validate_params()
        if can_transform:
            self._read_data(stage, folder, metadata, depth)
        spark2.upgrade_stage(stage, major)
        stage.is_loaded = True
        original = stage if state is None else sklearn_state.restore_stage(stage, state)
        if state is not None and state.get("inputs"):
            path, table = (folder / sklearn_state.KEY).read_table()
            with attribute_errors_to(path):
                sklearn_state.restore_inputs(original, stage, state, table)
        self.n_read += 1
        return SavedStage(stage, original, metadata["uid"])

    def _read_data(self, stage: TableStage, folder: Folder, metadata: Json, depth: int) -> None:
        if (layout := layout_of(stage)) is None:
            return
        path = layout.load(stage, folder, metadata)
        if attribute := INNER_PIPELINES.get(type(stage)):
            reader = _Reader(self.location, None, folders_read=self.folders_read)
            inner = reader.read(folder / "pipelineModel", depth + 1)
            setattr(stage, attribute, [saved.named for saved in inner.leaves()])
        with attribute_errors_to(path):
            stage.check_fitted()

    def _unsupported(self, path: str, name: str, remedy: str | None = None) -> NoReturn:
        remedy = remedy or self.remedy
        if remedy is None and self.n_read:
            call = f"skspark.load({self.location!r}, n_stages={self.n_read})"
            remedy = f"To load the stages before it, call {call}."
        remedy = remedy or "Run that one in Spark."
        error = UnsupportedStage(f"{path}: skspark has no stage for {name!r:.200}. {remedy}")
        error.name, error.n_before = name, self.n_read
        raise error
