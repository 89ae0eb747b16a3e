"""Random training rows for both engines, and recordings of what Spark made of them.

A family of cases is a function from a seed to a case. It draws from ``RandomState``, whose
streams NumPy keeps fixed, so a recording needs only the seed and Spark's answer.
"""

import importlib
import json
import os
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from skspark.containers import read_table, write_table
from skspark.persistence.format.cell_types import SPARK_VECTOR
from skspark.table import BLANK, NOMINAL, Attribute, Slots, VectorColumn
from tests.live_spark import start_spark

RECORDINGS = Path(__file__).parent / "recorded"


class Rows(NamedTuple):
    X: np.ndarray
    columns: dict
    """The other columns, such as the label and the weight, as arrays."""
    is_sparse: bool = False
    categories: dict = {}
    """The number of categories of each feature that is declared nominal."""

    def vector(self):
        counts = map(self.categories.get, range(self.X.shape[1]))
        attributes = [Attribute(NOMINAL, num_values=n) if n else BLANK for n in counts]
        data = sparse.csr_matrix(self.X) if self.is_sparse else self.X
        return VectorColumn("features", data, Slots.of(attributes))

    def our_frame(self):
        frame = pd.DataFrame(self.columns, index=range(len(self.X)))
        return write_table(read_table(frame).append([self.vector()]))

    def spark_frame(self, spark):
        """In one partition, and by way of Parquet, so that no job needs a Python worker."""
        from pyspark.ml.linalg import VectorUDT
        from pyspark.sql.pandas.types import from_arrow_schema

        vector, table = self.vector(), pa.table(self.columns)
        schema = from_arrow_schema(table.schema)
        schema.add("features", VectorUDT(), True, vector.slots.to_metadata())
        columns = self.columns | {"features": pa.array(map(_cell, vector.to_list()), SPARK_VECTOR)}
        with tempfile.TemporaryDirectory() as folder:
            pq.write_table(pa.table(columns), f"{folder}/rows.parquet")
            return spark.read.schema(schema).parquet(folder).coalesce(1).localCheckpoint()


def _cell(vector):
    if hasattr(vector, "indices"):
        return {"type": 0, "size": vector.size, "indices": vector.indices, "values": vector.values}
    return {"type": 1, "values": vector.values}


def find(package, name):
    """A class of ``pyspark.ml`` or of ``skspark.ml``."""
    for topic in ("classification", "regression", "clustering", "evaluation", "tuning"):
        if hasattr(module := importlib.import_module(f"{package}.ml.{topic}"), name):
            return getattr(module, name)
    raise KeyError(name)


def live_seeds(default_runs):
    """The seeds to try against live Spark. SKSPARK_FUZZ_SEED and SKSPARK_FUZZ_RUNS choose them."""
    first = int(os.environ.get("SKSPARK_FUZZ_SEED", 0))
    return range(first, first + int(os.environ.get("SKSPARK_FUZZ_RUNS", default_runs)))


def recorded(family):
    """Spark's answer for each recorded seed."""
    lines = (RECORDINGS / f"{family}.jsonl").read_text("utf-8").splitlines()
    return {line["seed"]: line["expect"] for line in map(json.loads, lines)}


def record(family, seeds, spark_answer):
    """Write ``spark_answer(spark, seed)`` for each seed."""
    spark = start_spark()
    lines = [{"seed": s, "spark": spark.version, "expect": spark_answer(spark, s)} for s in seeds]
    RECORDINGS.mkdir(exist_ok=True)
    (RECORDINGS / f"{family}.jsonl").write_text("".join(json.dumps(x) + "\n" for x in lines))
