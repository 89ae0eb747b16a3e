"""A recorded case is one line of JSON: stages, input tables, and what Spark answered.

A table maps each name to a Spark ``type`` and either ``values`` or a seeded ``draw``.
"""

import datetime as dt
import decimal
import importlib
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

CASES = Path(__file__).parent / "cases"

_ARROW_TYPES = {
    "string": pa.string(),
    "double": pa.float64(),
    "float": pa.float32(),
    "tinyint": pa.int8(),
    "smallint": pa.int16(),
    "int": pa.int32(),
    "bigint": pa.int64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
}


def read_cases(*paths):
    files = paths or sorted(CASES.glob("*.jsonl"))
    lines = (line for file in files for line in Path(file).read_text("utf-8").split("\n"))
    return [json.loads(line) for line in lines if line]


def arrow_type(kind):
    if item := re.fullmatch(r"array<(.*)>", kind):
        return pa.list_(arrow_type(item[1]))
    if digits := re.fullmatch(r"decimal\((\d+),\s*(\d+)\)", kind):
        return pa.decimal128(*map(int, digits.groups()))
    return _ARROW_TYPES[kind]


def make_vector(value, package="skspark"):
    vectors = importlib.import_module(f"{package}.ml.linalg").Vectors
    if isinstance(value, dict):
        return vectors.sparse(value["size"], value["indices"], value["values"])
    return vectors.dense(value)


def column_values(column, package="skspark"):
    if draw := column.get("draw"):
        sample = getattr(np.random.RandomState(draw["seed"]), draw["from"])
        values = sample(*draw.get("args", []), size=draw["rows"])
        values = np.round(values, draw["round"]) if "round" in draw else values
        values = np.sort(values)[:: draw["sort"]] if "sort" in draw else values
        return list(map({"double": float, "string": str}.get(column["type"], int), values.tolist()))
    parse = {
        "vector": lambda value: make_vector(value, package),
        "date": dt.date.fromisoformat,
        "timestamp": dt.datetime.fromisoformat,
        "decimal": decimal.Decimal,
        "double": float,
        "float": float,
    }.get(column["type"].split("(")[0], lambda value: value)
    return [None if value is None else parse(value) for value in column["values"]]


def pandas_frame(table, backend="arrow"):
    """The table with Arrow-backed columns, which tell null from NaN, or with NumPy's."""

    def series(column):
        values, kind = column_values(column), column["type"]
        if kind == "vector" or (backend == "numpy" and kind.startswith(("array", "decimal"))):
            return pd.Series(np.fromiter(values, object, len(values)))
        array = pa.array(values, arrow_type(kind))
        return array.to_pandas() if backend == "numpy" else pd.arrays.ArrowExtensionArray(array)

    return pd.DataFrame({name: series(column) for name, column in table.items()})


def spark_frame(spark, table):
    from pyspark.ml.linalg import VectorUDT
    from pyspark.sql.types import DataType, StructField, StructType

    def spark_type(kind):
        return VectorUDT() if kind == "vector" else DataType.fromDDL(kind)

    schema = StructType([StructField(name, spark_type(c["type"])) for name, c in table.items()])
    rows = zip(*(column_values(column, "pyspark") for column in table.values()))
    return spark.createDataFrame(list(rows), schema)


def build_pipeline(case, package="skspark"):
    """The case's pipeline, built with the same calls on ``pyspark`` and on ``skspark``."""
    topics = ("feature", "classification", "regression", "clustering")
    modules = [importlib.import_module(f"{package}.ml.{topic}") for topic in topics]
    stages = []
    for spec in case["stages"]:
        params = dict(spec.get("params", {}))
        if "scalingVec" in params:
            params["scalingVec"] = make_vector(params["scalingVec"], package)
        module = next(module for module in modules if hasattr(module, spec["stage"]))
        stages.append(getattr(module, spec["stage"])(**params))
        for name, value in spec.get("set", {}).items():
            getattr(stages[-1], f"set{name[0].upper()}{name[1:]}")(value)
    return importlib.import_module(f"{package}.ml").Pipeline(stages=stages)
