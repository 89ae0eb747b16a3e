"""A `Saved` model as the files of Spark's folder."""

import json

import numpy as np
import pyarrow as pa

from skspark.base import new_uid
from skspark.exceptions import InputError
from skspark.persistence.format import sklearn_state, spark2
from skspark.persistence.format.cell_types import with_spark_schema
from skspark.persistence.format.classes import evaluator_class, spark_class
from skspark.persistence.format.folder import Folder
from skspark.persistence.format.layouts import INNER_PIPELINES, layout_of
from skspark.persistence.format.metadata import PACKAGE, new_metadata, stage_folders
from skspark.persistence.format.params import Json, read_params, write_params
from skspark.persistence.format.publish import Files, publish
from skspark.persistence.format.saved import (
    Saved,
    SavedEvaluator,
    SavedPipeline,
    SavedStage,
    SavedTuner,
)
from skspark.persistence.format.sklearn_containers import describe
from skspark.persistence.format.tuners import sub_model_folders, tuner_class, write_tuner


def write(saved: Saved, folder: Folder, overwrite: bool) -> None:
    """Save the model. Every table is made, and so every refusal raised, before any writing."""
    publish(_files(saved), folder, overwrite)


def _files(saved: Saved) -> Files:
    if isinstance(saved, SavedEvaluator):
        saved.named.validate_params()
        metadata = new_metadata(evaluator_class(saved.named), saved.uid)
        return _folder_files(metadata | write_params(saved.named), {})
    if isinstance(saved, SavedTuner):
        return _tuner_files(saved)
    return _pipeline_files(saved) if isinstance(saved, SavedPipeline) else _stage_files(saved)


def _tuner_files(tuner: SavedTuner) -> Files:
    files = _folder_files(new_metadata(tuner_class(tuner), tuner.uid) | write_tuner(tuner), {})
    inside = {"estimator": tuner.estimator, "evaluator": tuner.evaluator, "bestModel": tuner.best}
    if tuner.sub_models is not None:
        folders = sub_model_folders(len(tuner.param_maps), tuner.params.get("numFolds"))
        models = np.array(tuner.sub_models, object)
        if folders.shape != models.shape:
            raise InputError(
                f"subModels has the shape {models.shape}, and the folds and param maps ask for "
                f"{folders.shape}. Save it with option('persistSubModels', False)."
            )
        inside |= zip(folders.flat, models.flat)
    for folder, model in inside.items():
        if model is not None:
            files |= _in_subfolder(folder, _files(model))
    return files


def _pipeline_files(pipeline: SavedPipeline) -> Files:
    leaves = list(pipeline.leaves())
    spark2.upgrade_encoders(leaves)
    uids = [stage.uid for stage in pipeline.stages]
    name = PACKAGE + ("PipelineModel" if pipeline.fitted else "Pipeline")
    metadata = new_metadata(name, pipeline.uid)
    metadata["paramMap"]["stageUids"] = uids
    metadata[sklearn_state.KEY] = {"format": sklearn_state.FORMAT}
    if pipeline.original is not None:
        positions = {id(stage.original): position for position, stage in enumerate(leaves)}
        metadata[sklearn_state.KEY]["structure"] = describe(pipeline.original, positions)
    files = _folder_files(metadata, {})
    for folder, stage in zip(stage_folders(uids), pipeline.stages):
        files |= _in_subfolder(folder, _files(stage))
    return files


def _stage_files(saved: SavedStage) -> Files:
    stage, original = saved.stage, saved.original
    metadata = new_metadata(spark_class(stage), saved.uid)
    original.validate_params()
    metadata |= write_params(stage)
    if spark2.needs_spark2_version(stage):
        metadata["sparkVersion"] = spark2.VERSION
    state = sklearn_state.stage_state(original, stage, read_params(type(stage), metadata))
    metadata[sklearn_state.KEY] = {"format": sklearn_state.FORMAT} | state
    layout = layout_of(stage) if saved.fitted else None
    tables = {} if layout is None else layout.save(stage, metadata)
    tables = {name: with_spark_schema(table) for name, table in tables.items()}
    if original.fitted_inputs is not None:
        tables[sklearn_state.KEY] = sklearn_state.write_inputs(original.fitted_inputs)
        metadata[sklearn_state.KEY]["inputs"] = True
    files = _folder_files(metadata, tables)
    if saved.fitted and (attribute := INNER_PIPELINES.get(type(stage))):
        stages = getattr(stage, attribute)
        inner: list[Saved] = [SavedStage(s, s, new_uid(type(s).__name__)) for s in stages]
        files |= _in_subfolder("pipelineModel", _files(SavedPipeline(inner, True, saved.uid)))
    return files


def _folder_files(metadata: Json, tables: dict[str, pa.Table]) -> Files:
    return {**tables, "metadata": f"{json.dumps(metadata)}\n".encode()}


def _in_subfolder(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}
