"""Containers, missing values and refusals. tests/differential compares the rows with Spark's."""

import datetime as dt
import io
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import skspark as sk
from skspark import random_split
from skspark.exceptions import InputError, InputTypeError, ParameterError
from skspark.ml.linalg import Vectors
from tests.differential.splits import spark_frame

CSV = "city,delay,code\n" + "".join(
    f"{['Rome', '', 'Oslo'][n % 3]},{['2.5', '', '-1', '', '7'][n % 5]},{n * 7 % 40}\n"
    for n in range(40)
)
FRAME = pd.read_csv(io.StringIO(CSV))
ARROW = pa.Table.from_pandas(FRAME)  # which turns NaN into null


def codes(parts):
    return [[row["code"] for row in pa.table(part).select(["code"]).to_pylist()] for part in parts]


def sorted_index(values, **options):
    (whole,) = random_split(pd.DataFrame({"x": pd.Series(values, **options)}), [1])
    return whole.index.tolist()


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.convert_dtypes(),
        FRAME.convert_dtypes(dtype_backend="pyarrow"),
        FRAME.astype({"city": object, "delay": "float32"}),
        FRAME.astype({"city": pd.CategoricalDtype(["Rome", "Bern", "Oslo"], ordered=True)}),
        FRAME.iloc[::-1].set_axis(["same"] * 40),
        pl.from_arrow(ARROW),
        pl.from_arrow(ARROW).cast({"city": pl.Enum(["Rome", "Oslo"])}),
        pa.concat_tables([ARROW[:7], ARROW[7:]]),
    ],
)
def test_any_container_gives_the_same_rows_in_its_own_types(frame):
    parts = random_split(frame, [0.5, 0.3, 0.2], seed=4)
    assert codes(parts) == codes(random_split(ARROW, [5, 3, 2], seed=4))
    for part in parts:
        assert type(part) is type(frame)
        assert list(getattr(part, "dtypes", ())) == list(getattr(frame, "dtypes", ()))


@pytest.mark.spark
def test_a_csv_file_splits_as_it_does_in_spark(spark, tmp_path):
    (tmp_path / "rows.csv").write_text(CSV)
    theirs = spark.read.csv(str(tmp_path / "rows.csv"), header=True, inferSchema=True)
    expected = [[row.code for row in part.collect()] for part in theirs.randomSplit([0.7, 0.3], 9)]
    assert codes(random_split(FRAME, [0.7, 0.3], 9)) == expected


@pytest.mark.spark
def test_assembled_vectors_split_as_they_do_in_spark(spark):
    from pyspark.ml.feature import VectorAssembler

    X = np.random.RandomState(0).choice([0.0, 0.0, 0.0, 1.0, -2.0], (50, 6))
    names = list("abcdef")
    table = pa.table({**dict(zip(names, X.T)), "code": range(50)})
    theirs = VectorAssembler(inputCols=names, outputCol="v").transform(spark_frame(spark, table))
    parts = theirs.select("v", "code").randomSplit([0.5, 0.5], 3)
    ours = sk.VectorAssembler(input_cols=names, output_col="v").transform(table.to_pandas())
    found = [part["code"].tolist() for part in random_split(ours[["v", "code"]], [1, 1], 3)]
    assert found == [[row.code for row in part.collect()] for part in parts]


def test_dicts_and_index():
    frame = FRAME.set_axis([f"row {n}" for n in range(40)])
    parts = random_split(frame, [0.6, 0.4], seed=1)
    pd.testing.assert_frame_equal(pd.concat(parts).loc[frame.index], frame)
    for part, rows in zip(parts, random_split(FRAME.to_dict("records"), [0.6, 0.4], seed=1)):
        assert [row["code"] for row in rows] == part["code"].tolist()


def test_nan_is_null_unless_the_type_tells_them_apart():
    assert sorted_index([1.0, np.nan, -np.inf]) == [1, 2, 0]
    values = pd.arrays.ArrowExtensionArray(pa.array([np.nan, 1.0, None]))
    assert sorted_index(values) == [2, 1, 0]
    assert sorted_index([[np.nan], [1.0], None]) == [2, 1, 0]


@pytest.mark.parametrize(
    "ascending",
    [
        [None, Decimal("-1.5"), Decimal("9"), Decimal("10")],
        [None, dt.date(1960, 1, 1), dt.date(2020, 1, 1)],
        pd.to_datetime([None, "1960-01-01", "2020-01-01"], utc=True),
        pd.to_timedelta([None, "-1h", "2h"]),
        pd.period_range("2020-11", periods=3, freq="M"),
        pd.interval_range(8, 11),
        [dt.time(1), dt.time(10)],
        [uuid.UUID(int=1).bytes, uuid.UUID(int=2**127).bytes],
        np.array([1, 2**63, 2**63 + 1], np.uint64),
        [None, False, True],
        [None, [], ["a"], ["a", None], ["a", ""], ["b"]],
        [None, Vectors.sparse(2, {0: 9}), Vectors.sparse(2, {1: 1}), Vectors.dense(0, 0)],
    ],
)
def test_pandas_types(ascending):
    assert sorted_index(ascending[::-1]) == list(range(len(ascending)))[::-1]


def test_many_texts():
    texts = [f"{n * 7919 % 6000}é" for n in range(6000)]
    assert sorted_index(texts) == sorted(range(6000), key=texts.__getitem__)


@pytest.mark.parametrize("convert", [lambda frame: frame, pl.from_pandas, pa.table])
def test_attributes_are_kept(convert):
    indexer = sk.StringIndexer(input_col="city", output_col="i", handle_invalid="keep")
    encoder = sk.OneHotEncoder(input_col="i", output_col="v")
    frame = sk.make_pipeline(indexer, encoder).fit_transform(convert(FRAME))
    for part in random_split(frame, [1, 1]):
        for name in ("i", "v"):
            assert sk.column_metadata(part, name) == sk.column_metadata(frame, name) != {}


def test_matrices():
    X = np.random.RandomState(0).randint(0, 3, (30, 4))
    for part, frame in zip(random_split(X, [1, 1], 2), random_split(pd.DataFrame(X), [1, 1], 2)):
        np.testing.assert_array_equal(part, frame.to_numpy(), strict=True)
    rows = [Vectors.sparse(4, {i: x for i, x in enumerate(row) if x}) for row in X]
    frames = random_split(pd.DataFrame({"v": rows}), [1, 1], 2)
    for part, frame in zip(random_split(sparse.coo_matrix(X), [1, 1], 2), frames):
        np.testing.assert_array_equal(part.toarray(), X[frame.index])


def test_columns_are_read_only_while_rows_tie():
    frame = pd.DataFrame({"id": [2, 1, 3], "mixed": [1, "a", object()]})
    assert random_split(frame, [1])[0]["id"].tolist() == [1, 2, 3]
    with pytest.raises(InputTypeError, match="column 'mixed'"):
        random_split(frame.assign(id=0), [1])


def test_without_a_seed_and_without_rows():
    assert codes(random_split(FRAME, [1, 1])) == codes(random_split(FRAME, np.ones(2)))
    assert [part.shape for part in random_split(FRAME[:0], [1, 1])] == [(0, 3)] * 2


@pytest.mark.parametrize("weights", [[], [0, 0], [1, -1], [np.nan, 1], [np.inf]])
def test_bad_weights(weights):
    with pytest.raises(InputError, match="weights is"):
        random_split(FRAME, weights)


def test_bad_types():
    for weights in (0.8, ["0.8", "0.2"]):
        with pytest.raises(InputTypeError, match="list of numbers"):
            random_split(FRAME, weights)
    for seed in (1.5, "1", 2**63):
        with pytest.raises(ParameterError, match="seed is"):
            random_split(FRAME, [1], seed)


def test_text_as_polars_hands_it_to_arrow():
    parts = random_split(pa.table(pl.from_arrow(ARROW)), [1, 1])
    assert codes(parts) == codes(random_split(ARROW, [1, 1]))
