"""Write the ``.pyi`` files of ``skspark.ml``, whose classes are made at import.

Run ``python -m tests.ml.stubs`` after changing a stage's parameters, attributes or methods.
"""

import inspect
import re
import subprocess
import sys
from pathlib import Path

from skspark import ml
from skspark.base import snake_case
from skspark.ml.param import Param
from skspark.ml.util import CLASSES
from skspark.ml.wrapper import WrappedEstimator

MODULES = [ml.feature, ml.classification, ml.regression, ml.clustering, ml.evaluation]

HEADER = """\
# Written by `python -m tests.ml.stubs`. Do not edit.
# Params.setParams takes any name, and here it takes only the stage's own:
# mypy: disable-error-code="override"

from collections.abc import Sequence
from typing import Any, Self

import numpy
import numpy.typing
import pandas

import skspark.base.stage
from skspark.ml import evaluator, predictor, summarised, wrapper
from skspark.ml.linalg import DenseMatrix, DenseVector, Vector
from skspark.ml.param import Param
"""
SCALARS = {"boolean": "bool", "double": "float", "int": "int", "long": "int", "string": "str"}
SCALARS |= {"map<string,string>": "dict[str, str]"}
SCALARS |= {"vector": "Vector | numpy.typing.ArrayLike"}
SCALARS |= {"matrix": "DenseMatrix | numpy.typing.ArrayLike"}


def python_type(spark, container):
    if spark.startswith("array<"):
        return f"{container}[{python_type(spark[len('array<') : -1], container)}]"
    return SCALARS[spark]


def accepted_type(stage, name):
    spark = stage.param_specs[snake_case(name)].type.spark
    # A str is a Sequence[str] too, and inputCols="a" is the mistake to catch.
    return (
        "list[str] | tuple[str, ...]"
        if spark == "array<string>"
        else python_type(spark, "Sequence")
    )


def spelled(annotation):
    """Under the public names, which pandas 2 does not give."""
    return re.sub(r"collections\.abc\.|core\.frame\.", "", inspect.formatannotation(annotation))


def fitted_type(stage, name):
    """As `spark_value` converts it. The docstring gives an array's shape and type."""
    declared = {n: a for c in stage.__mro__[::-1] for n, a in inspect.get_annotations(c).items()}
    if name not in declared:
        member = inspect.getattr_static(stage, name)
        getter = getattr(member, "fget", None) or getattr(member, "func", None) or member._compute
        declared[name] = inspect.signature(getter).return_annotation
    if spelled(declared[name]) != "numpy.ndarray":
        return spelled(declared[name])
    described = re.search(rf"^(?:\w+, )*{name}(?:, \w+)* : (.*)", inspect.getdoc(stage), re.M)[1]
    is_matrix = re.search(r"shape \([^)]*, ", described)
    if "of int" in described:
        return "list[list[int]]" if is_matrix else "list[int]"
    return "DenseMatrix" if is_matrix else "DenseVector"


def argument(stage, parameter):
    if parameter.name in ("self", "cls"):
        return parameter.name
    if parameter.annotation is not parameter.empty:
        kind = spelled(parameter.annotation)
    elif snake_case(parameter.name) in stage.param_specs:
        kind = accepted_type(stage, parameter.name)
        kind += " | None" * (parameter.default is not parameter.empty)
    else:  # what a factory is given in place of learning it
        kind = "Sequence[Sequence[str]]" if parameter.name.startswith("array") else "Sequence[str]"
    return f"{parameter.name}: {kind}" + " = ..." * (parameter.default is not parameter.empty)


def method(stage, name, function):
    signature = inspect.signature(function)
    arguments = [argument(stage, parameter) for parameter in signature.parameters.values()]
    if name in ("__init__", "setParams"):
        arguments.insert(1, "*")
    result = signature.return_annotation
    result = (
        "None" if name == "__init__" else "Self" if result is signature.empty else spelled(result)
    )
    return f"def {name}({', '.join(arguments)}) -> {result}: ..."


def members(cls):
    stage = cls._stage_class
    for name, member in sorted(vars(cls).items()):
        parameter = name[3:4].lower() + name[4:]
        is_accessor = isinstance(getattr(cls, parameter, None), Param)
        if isinstance(member, Param):
            yield f"{name}: Param"
        elif isinstance(member, property):
            attribute = re.search(r"``(\w+)``", member.__doc__)[1]
            yield "@property"
            yield f"def {name}(self) -> {fitted_type(stage, attribute)}: ..."
        elif isinstance(member, staticmethod | classmethod):
            yield f"@{type(member).__name__}"
            yield method(stage, name, member.__func__)
        elif is_accessor and name.startswith("get"):
            kind = python_type(stage.param_specs[snake_case(parameter)].type.spark, "list")
            yield f"def {name}(self) -> {kind}: ..."
        elif is_accessor and name.startswith("set"):
            yield f"def {name}(self, value: {accepted_type(stage, parameter)}) -> Self: ..."
        elif inspect.isfunction(member):
            yield method(stage, name, member)


def base_name(cls, base):
    name = f"{base.__module__.rpartition('.')[2]}.{base.__name__}"
    if not issubclass(base, WrappedEstimator):
        return name
    stage = cls._stage_class
    if (stage, True) not in CLASSES:
        stage = inspect.signature(stage.as_spark_model).return_annotation
    return f"{name}[{CLASSES[stage, True].__name__}]"


def stub(module):
    lines = [HEADER]
    for name in module.__all__:
        cls = getattr(module, name)
        if cls.__module__ != module.__name__:
            lines.insert(1, f"from {cls.__module__} import {name}")
            continue
        if cls.__name__ != name:
            lines.append(f"{name} = {cls.__name__}")
            continue
        lines.append(f"class {name}({', '.join(base_name(cls, b) for b in cls.__bases__)}):")
        lines += (f"    {line}" for line in members(cls))
    if any(line.startswith("from ") for line in lines):  # a stub's imports are otherwise private
        lines.append(f"__all__ = {module.__all__}")
    return "\n".join(lines) + "\n"


def path(module):
    return Path(module.__file__).with_suffix(".pyi")


if __name__ == "__main__":
    for module in MODULES:
        path(module).write_text(stub(module))
    for command in (["format"], ["check", "--fix"], ["format"]):
        subprocess.run([sys.executable, "-m", "ruff", *command, "-q", *map(path, MODULES)])
