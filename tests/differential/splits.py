"""Random tables of every type, and the rows that Spark's splits and folds take of them.

Run ``python -m tests.differential.splits`` to record Spark's answers.
"""

import datetime as dt
import random
import tempfile
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

from skspark.table.vector_rows import SPARK_VECTOR
from tests.differential.tables import DOUBLES, ODD_DOUBLES, TEXTS
from tests.differential.training import record

POOLS = {
    pa.float64(): DOUBLES[:7] + ODD_DOUBLES,
    pa.float32(): [0.0, 0.1, -2.5, *ODD_DOUBLES],
    pa.int8(): [0, 1, -128, 127],
    pa.int32(): [0, 9, 10, -1, 256],
    pa.int64(): [0, -7, 2**53, 2**53 + 1, -(2**63), 2**63 - 1],
    pa.bool_(): [True, False],
    pa.string(): ["", "a\0", "ab", *TEXTS],
    pa.binary(): [b"", b"\0", b"\x7f", b"\x80", b"\xff", b"\x7f\0"],
    pa.decimal128(6, 2): list(map(Decimal, ["0", "1.5", "-2.25", "10.1", "9"])),
    pa.decimal128(38, 0): list(map(Decimal, [10**30, 10**30 + 1, -(10**30), 2**64, -1])),
    pa.date32(): [dt.date(2020, 2, 29), dt.date(1999, 12, 31), dt.date(1960, 1, 1)],
    pa.timestamp("us", "UTC"): [
        dt.datetime(y, 1, 1, 0, 0, 0, u) for y in (1965, 2020) for u in (0, 1)
    ],
}
POSITION = pa.map_(pa.int32(), pa.int32())
"""The type of the column that says which row is which, since Spark does not sort by a map."""


def _type(draw, depth=0):
    kind = draw.choice(["plain"] * 5 + ["list", "struct", "vector", "map"] * (depth < 2))
    if kind == "list":
        return pa.list_(_type(draw, depth + 1))
    if kind == "struct":
        return pa.struct({name: _type(draw, depth + 1) for name in "zam"[: draw.randint(1, 3)]})
    return {"vector": SPARK_VECTOR, "map": POSITION}.get(kind) or draw.choice(list(POOLS))


def _vector(draw, width, sparse_share):
    size = width or draw.randint(1, 4)
    values = [draw.choice([0.0, 0.0, 1.0, draw.choice(POOLS[pa.float64()])]) for _ in range(size)]
    if draw.random() >= sparse_share:
        return {"type": 1, "values": values}
    indices = [i for i, value in enumerate(values) if value != 0 or draw.random() < 0.1]
    return {"type": 0, "size": size, "indices": indices, "values": [values[i] for i in indices]}


def _values(draw, kind, count):
    """Few distinct ones, so that later columns have ties to settle."""
    size = draw.choice([1, 2, 3, 5, 12])
    if kind == SPARK_VECTOR:
        width, sparse_share = draw.choice([1, 3, 3, None]), draw.choice([0, 0.5, 1])
        pool = [_vector(draw, width, sparse_share) for _ in range(size)]
    elif kind == POSITION:
        pool = [[(0, value)] for value in range(size)]
    elif pa.types.is_list(kind):
        items = _values(draw, kind.value_type, 4)
        pool = [draw.choices(items, k=draw.randint(0, 3)) for _ in range(size)]
    elif pa.types.is_struct(kind):
        fields = [_values(draw, field.type, size) for field in kind]
        pool = [dict(zip((field.name for field in kind), row)) for row in zip(*fields)]
    else:
        pool = draw.choices(POOLS[kind], k=size)
    return draw.choices(pool + [None] * (draw.random() < 0.4), k=count)


def case(seed):
    """An Arrow table, the weights of its parts, and Spark's seed."""
    draw = random.Random(seed)
    n_rows = draw.choice([1, 2, 7, 30, 30, 60])
    kinds = [_type(draw) for _ in range(draw.randint(1, 6))]
    columns = {f"c{i}": pa.array(_values(draw, kind, n_rows), kind) for i, kind in enumerate(kinds)}
    # With a single key Spark's sort moves nulls past each other, which only a map can show.
    columns |= dict.fromkeys(["same", "also_same"], pa.array([0] * n_rows))
    columns["position"] = pa.array([[(0, row)] for row in range(n_rows)], POSITION)
    weights = draw.choice([[0.8, 0.2], [1.0], [7.0, 0.0, 3.0], [0.1] * 5, [0.6, 0.3, 0.3]])
    return pa.table(columns), weights, draw.choice([seed, -seed, 2**40 + seed])


def _spark_type(kind):
    from pyspark.ml.linalg import VectorUDT
    from pyspark.sql import types
    from pyspark.sql.pandas.types import from_arrow_type

    if kind == SPARK_VECTOR:
        return VectorUDT()
    if pa.types.is_list(kind):
        return types.ArrayType(_spark_type(kind.value_type))
    if pa.types.is_struct(kind):
        return types.StructType([types.StructField(f.name, _spark_type(f.type)) for f in kind])
    return from_arrow_type(kind)


def spark_frame(spark, table):
    with tempfile.TemporaryDirectory() as folder:
        pq.write_table(table, f"{folder}/rows.parquet")
        reader = spark.read.schema(_spark_type(pa.struct(table.schema)))
        reader = reader.option("datetimeRebaseMode", "CORRECTED")
        return reader.parquet(folder).coalesce(1).localCheckpoint()


def spark_parts(spark, seed):
    """The position in the table of each row of each part."""
    table, weights, split_seed = case(seed)
    parts = spark_frame(spark, table).randomSplit(weights, split_seed)
    return [[row[0] for row in part.selectExpr("position[0]").collect()] for part in parts]


if __name__ == "__main__":
    record("splits", range(120), spark_parts)
