"""A stage's parameters from and to Spark's JSON."""

import math
from typing import Any

import numpy as np

from skspark.base import TableStage, camel_case, snake_case
from skspark.base.params import Parameter, Parameterised
from skspark.base.spark_names import default_outputs
from skspark.exceptions import InputError
from skspark.persistence.format.cell_types import declared_size
from skspark.table.linalg import DenseVector, SparseVector, Vector, as_array

Json = dict[str, Any]

_NOT_FINITE = {"NaN": math.nan, "Inf": math.inf, "-Inf": -math.inf}
_LINEAR_ALGEBRA = ("vector", "matrix")


def spark_defaults(cls: type[Parameterised]) -> dict[str, Any]:
    """The value that each parameter has in Spark while it is not set."""
    declared = cls.param_specs.items()
    return {name: p.default if p.spark_default == [] else p.spark_default for name, p in declared}


def write_params(stage: Parameterised) -> Json:
    """The `paramMap` and the `defaultParamMap`. Spark's checks ask which parameters are set."""
    fitted = isinstance(stage, TableStage) and bool(stage.learns) and stage.can_transform
    maps: Json = {"paramMap": {}, "defaultParamMap": {}}
    for name, default in spark_defaults(type(stage)).items():
        value, parameter = getattr(stage, name), stage.param_specs[name]
        # PySpark prefers its own default to a saved default, so those are written as set.
        is_set = parameter.saved in ("always", "until fitted") or to_json(value) != to_json(default)
        left_out = {
            "never": True,
            "in data": True,
            "until fitted": fitted,  # Spark's model has no such parameter
            "since 4": fitted or not is_set,  # Spark 3.5 refuses it, and only a fit needs it
        }
        if value is not None and not left_out.get(parameter.saved):
            written = param_json(parameter, value)
            maps["paramMap" if is_set else "defaultParamMap"][camel_case(name)] = written
    return maps


def param_json(parameter: Parameter, value: Any) -> Any:
    """A parameter's value as Spark writes it."""
    if parameter.type.spark in _LINEAR_ALGEBRA:
        return _linear_algebra_json(as_array(value).astype(np.float64))
    return to_json(value, _holds_doubles(parameter))


def declaration_of(cls: type[Parameterised], key: str) -> Parameter:
    """The parameter that Spark calls `key`."""
    name = snake_case(key)
    if (
        name not in cls.param_specs
        or cls.param_specs[name].saved == "never"
        or camel_case(name) != key
    ):
        raise InputError(
            f"{cls.__name__} has no parameter {key!r:.80}. It may be a newer Spark's: "
            "upgrade skspark."
        )
    return cls.param_specs[name]


def read_params(cls: type[Parameterised], metadata: Json) -> dict[str, Any]:
    """The value of each parameter. The writer's defaults override ours."""
    params = spark_defaults(cls)
    for key, value in (metadata.get("defaultParamMap", {}) | metadata["paramMap"]).items():
        params[snake_case(key)] = from_json(declaration_of(cls, key), value)
    if issubclass(cls, TableStage) and "outputCol" not in metadata["paramMap"]:
        params |= default_outputs(cls.in_spark, params)
    return params


def differing_params(stage: TableStage, known: dict[str, Any]) -> Json:
    """The stage's parameters that are not as `known` has them."""
    names = [name for name in stage.get_params() if stage.param_specs[name].saved != "in data"]
    own = {name: to_json(getattr(stage, name)) for name in names}
    return {n: value for n, value in own.items() if n not in known or value != to_json(known[n])}


def to_json(value: Any, doubles: bool = False) -> Any:
    """A value as JSON, with integers as `doubles` where Spark insists."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | dict):
        return value
    if isinstance(value, int) and not doubles:
        return value
    if hasattr(value, "toArray"):
        return _linear_algebra_json(value.toArray())
    if not hasattr(value, "__len__"):
        number = float(value)
        return number if math.isfinite(number) else str(number).title().replace("Nan", "NaN")
    return [to_json(item, doubles) for item in (sorted(value) if isinstance(value, set) else value)]


def from_json(parameter: Parameter, value: Any) -> Any:
    """A parameter's value from its JSON."""
    if parameter.type.spark in _LINEAR_ALGEBRA and isinstance(value, dict):
        return _parse_linear_algebra(value)
    if value == [] and parameter.default == ():
        return ()
    return _parse_doubles(value) if _holds_doubles(parameter) else value


def _holds_doubles(parameter: Parameter) -> bool:
    return "double" in parameter.type.spark or parameter.type.spark in _LINEAR_ALGEBRA


def _parse_doubles(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_parse_doubles, value))
    return _NOT_FINITE.get(value, value) if isinstance(value, str) else value


def _linear_algebra_json(array: np.ndarray) -> Json:
    fields = {"type": 1, "values": to_json(array.ravel(), doubles=True)}
    if array.ndim == 1:
        return fields
    n_rows, width = array.shape
    return {"class": "matrix", "numRows": n_rows, "numCols": width, "isTransposed": True} | fields


def _parse_linear_algebra(fields: Json) -> Vector | list[list[float]]:
    values = _parse_doubles(fields["values"])
    if "numRows" in fields:
        shape = fields["numRows"], fields["numCols"]
        return np.reshape(values, shape, order="C" if fields["isTransposed"] else "F").tolist()
    if fields["type"] == 1:
        return DenseVector(values)
    size = declared_size(fields["size"], "entries of a vector")
    return SparseVector(size, fields["indices"], values)
