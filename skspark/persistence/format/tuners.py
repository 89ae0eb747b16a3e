"""What a tuner's metadata holds: its parameters, its param maps, and the metrics that it found."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from skspark.base import snake_case
from skspark.base.params import Parameter
from skspark.exceptions import InputError
from skspark.numerics import require_within
from skspark.persistence.format.metadata import PACKAGE
from skspark.persistence.format.params import Json, declaration_of, from_json, param_json, to_json
from skspark.persistence.format.saved import Saved, SavedPipeline, SavedTuner, Setting


class TunerLayout(NamedTuple):
    """What one kind of tuner saves."""

    params: tuple[str, ...]
    """Those that its model has too."""
    metrics: tuple[str, ...]
    """The lists in which its model has a number for each param map. Scala saves only the first."""


TUNERS = {
    "CrossValidator": TunerLayout(("numFolds", "foldCol", "seed"), ("avgMetrics", "stdMetrics")),
    "TrainValidationSplit": TunerLayout(("trainRatio", "seed"), ("validationMetrics",)),
}
TUNER_CLASSES = {
    f"{package}tuning.{name}{suffix}": (name, bool(suffix))
    for package in (PACKAGE, "pyspark.ml.")
    for name in TUNERS
    for suffix in ("", "Model")
}
"""For each of Spark's classes, the tuner's name and whether it is that one's model."""

MAX_SUB_MODELS = 1_000_000

_FITTING_PARAMS = ("parallelism", "collectSubModels")
_MAPS = "estimatorParamMaps"


def tuner_class(tuner: SavedTuner) -> str:
    return f"{PACKAGE}tuning.{tuner.name}{'Model' * tuner.fitted}"


def sub_model_folders(n_param_maps: int, n_folds: int | None) -> np.ndarray:
    """Where each sub-model is kept, in the shape of `SavedTuner.sub_models`."""
    count = (n_param_maps or 1) * (n_folds or 1)
    require_within(count, MAX_SUB_MODELS, "sub-models", "Save the model without them.")
    variants = range(n_param_maps)
    if n_folds is None:
        return np.array([f"subModels/{variant}" for variant in variants], object)
    return np.array([[f"subModels/fold{n}/{v}" for v in variants] for n in range(n_folds)], object)


def inner_folders(metadata: Json) -> list[str]:
    """Those of all the models inside the tuner that has this metadata."""
    _, fitted = TUNER_CLASSES[metadata["class"]]
    names = ["estimator", "evaluator"] + ["bestModel"] * fitted
    if metadata.get("persistSubModels"):
        params = _params_in(metadata)
        names += sub_model_folders(len(params[_MAPS]), params.get("numFolds")).flat
    return names


def write_tuner(tuner: SavedTuner) -> Json:
    """The entries of the metadata that only a tuner has."""
    owners = _by_uid(tuner.estimator, tuner.evaluator)
    maps = [[_write_setting(setting, owners) for setting in params] for params in tuner.param_maps]
    params = {name: _tuner_json(name, value) for name, value in tuner.params.items()}
    entries: Json = {"paramMap": params | {_MAPS: maps}}
    if tuner.fitted:
        entries |= {name: list(map(_metric_json, values)) for name, values in tuner.metrics.items()}
        entries["persistSubModels"] = tuner.sub_models is not None
    return entries


def read_tuner(metadata: Json, estimator: Saved, evaluator: Saved) -> SavedTuner:
    """The tuner, or its model without the models inside."""
    name, fitted = TUNER_CLASSES[metadata["class"]]
    layout, params = TUNERS[name], _params_in(metadata)
    listed, owners = params.pop(_MAPS), _by_uid(estimator, evaluator)
    if unknown := sorted(params.keys() - {*layout.params, *(() if fitted else _FITTING_PARAMS)}):
        raise InputError(f"{name} has no parameter {unknown[0]!r:.80}. Upgrade skspark.")
    maps = [[_read_setting(entry, owners) for entry in entries] for entries in listed]
    tuner = SavedTuner(name, metadata["uid"], params, estimator, evaluator, maps)
    if fitted:
        first, *others = layout.metrics
        saved = [first, *(key for key in others if key in metadata)]
        tuner.metrics = {key: list(map(float, metadata[key])) for key in saved}
    return tuner


def _params_in(metadata: Json) -> Json:
    return metadata.get("defaultParamMap", {}) | metadata["paramMap"]


def _write_setting(setting: Setting, owners: dict[str, Saved]) -> Json:
    parent, name, value = setting
    parameter = _declaration(parent, name, owners)
    if value is None:
        raise InputError(f"a param map unsets {name}, which Spark cannot save. Give it a value.")
    _validate(owners[parent], name, value)
    written = _tuner_json(name, value) if parameter is None else param_json(parameter, value)
    return {"parent": parent, "name": name, "value": json.dumps(written), "isJson": "true"}


def _read_setting(entry: Json, owners: dict[str, Saved]) -> Setting:
    parent, name, value = entry["parent"], entry["name"], entry["value"]
    parameter = _declaration(parent, name, owners)
    # A value is a text of JSON, except that PySpark 3's own writer left it as it was.
    takes_text = name == "foldCol" if parameter is None else parameter.type.spark == "string"
    if isinstance(value, str) and (value.startswith('"') or not takes_text):
        value = json.loads(value)
    value = value if parameter is None else from_json(parameter, value)
    _validate(owners[parent], name, value)
    return Setting(parent, name, value)


def _declaration(parent: str, name: str, owners: dict[str, Saved]) -> Parameter | None:
    """That of a parameter which a param map names. A tuner inside has none for its own."""
    if parent not in owners:
        raise InputError(
            f"a param map sets {name!r:.80} of {parent!r:.80}, which is no stage of the estimator. "
            "Build the maps from the parameters of the stages that are tuned."
        )
    owner = owners[parent]
    if isinstance(owner, SavedTuner) and name in (*TUNERS[owner.name].params, *_FITTING_PARAMS):
        return None
    if isinstance(owner, SavedTuner | SavedPipeline):
        raise InputError(
            f"a param map sets {name!r:.80} of {parent!r:.80}, and only plain values can be saved "
            "there. Use the bestModel alone."
        )
    return declaration_of(type(owner.named), name)


def _validate(owner: Saved, name: str, value: Any) -> None:
    if not isinstance(owner, SavedTuner | SavedPipeline):
        type(owner.named)(**{snake_case(name): value}).validate_params()


def _by_uid(*models: Saved) -> dict[str, Saved]:
    found = [inner for model in models for inner in _nested(model)]
    for uid, count in Counter(inner.uid for inner in found).items():
        if count > 1:
            raise InputError(
                f"{count} stages have the uid {uid!r:.80}, so a param map cannot tell them apart. "
                "Make each with its constructor, and not as a copy of another."
            )
    return {inner.uid: inner for inner in found}


def _nested(model: Saved) -> Iterator[Saved]:
    yield model
    inside = [model.estimator, model.evaluator] if isinstance(model, SavedTuner) else []
    for inner in model.stages if isinstance(model, SavedPipeline) else inside:
        yield from _nested(inner)


def _tuner_json(name: str, value: Any) -> Any:
    return to_json(value, doubles=name == "trainRatio")


def _metric_json(metric: float) -> float | str:
    """JSON has no NaN or infinity, and Spark writes their names."""
    return float(metric) if math.isfinite(metric) else json.dumps(float(metric))
