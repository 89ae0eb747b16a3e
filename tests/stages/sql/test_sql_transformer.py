"""SQLTransformer as a stage: containers, rows, y, and what it converts."""

import datetime as dt
import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import pipeline as stock
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LinearRegression

import skspark
from skspark import SQLTransformer
from skspark.exceptions import (
    InputError,
)
from skspark.sql import engine


def sql(statement):
    return SQLTransformer(statement=statement)


def select(expressions, X):
    return sql(f"SELECT {expressions} FROM __THIS__").transform(X)


@pytest.fixture
def frame():
    return pd.DataFrame({"x": [3.0, 1.0, 4.0, 2.0], "g": list("abab")}, index=[10, 20, 30, 40])


@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame, pa.Table.from_pylist, list])
def test_result_is_in_the_container_of_the_input(container):
    X = container([{"a": 1, "s": "x"}, {"a": 2, "s": "y"}])
    result = sql("SELECT upper(s) AS u, a FROM __THIS__ WHERE a > 1").transform(X)
    assert type(result) is type(X)
    assert (result if container is list else pa.table(result).select(["u", "a"]).to_pylist()) == [
        {"u": "Y", "a": 2}
    ]


def test_columns_of_an_array_are_numbered():
    np.testing.assert_array_equal(select("x0 + x1", np.array([[1.0, 2.0], [3.0, 4.0]])), [[3], [7]])


def test_nan_is_null_only_where_there_is_no_other():
    values = [1.0, np.nan]
    assert select("x IS NULL AS r", pd.DataFrame({"x": values}))["r"].tolist() == [False, True]
    assert select("x IS NULL AS r", pa.table({"x": values}))["r"].to_pylist() == [False, False]


@pytest.mark.parametrize("dtype", [object, "string", "category", pd.ArrowDtype(pa.string())])
def test_text_in_any_dtype(dtype):
    X = pd.DataFrame({"s": pd.Series(["a", None], dtype=dtype)})
    assert select("coalesce(s, 'none') AS r", X)["r"].tolist() == ["a", "none"]


@pytest.mark.parametrize("dtype", ["uint8", "uint32", "uint64", "Int16", "float32", "category"])
def test_numbers_in_any_dtype(dtype):
    X = pd.DataFrame({"n": pd.Series([200, 1], dtype=dtype)})
    assert select("n - 201 AS r", X)["r"].tolist() == [-1, -200]


def test_timestamps_are_read_in_utc_to_the_microsecond():
    X = pd.DataFrame(
        {"t": pd.to_datetime(["2021-06-01 12:00:00.0000019"]).tz_localize("Asia/Tokyo")}
    )
    assert select("t + INTERVAL 0 DAY AS r", X)["r"][0] == dt.datetime(2021, 6, 1, 3, 0, 0, 1)


def test_large_integers_beside_nulls_keep_their_digits():
    X = pd.DataFrame({"id": [2**60 + 1, 5]})
    assert select("lag(id) OVER (ORDER BY id DESC) AS r", X)["r"][1] == 2**60 + 1


def test_only_computed_columns_are_converted(frame, monkeypatch):
    frame["anything"] = [object(), "text", 1, {}]
    frame["g"] = frame["g"].astype("category")
    sent, run = [], engine.run
    monkeypatch.setattr(engine, "run", lambda *given: sent.append(set(given[1])) or run(*given))
    result = sql("SELECT * FROM (SELECT * FROM __THIS__) WHERE x > 1 ORDER BY x").fit_transform(
        frame
    )
    pd.testing.assert_frame_equal(result, frame.loc[[40, 10, 30]])
    assert sent == [{0}]


def test_input_is_left_alone(frame):
    before = frame.copy()
    result = select("*, x AS same, x + 1 AS more", frame)
    result.iloc[0] = [0.0, "z", 0.0, 0.0]
    pd.testing.assert_frame_equal(frame, before)


def test_transform_needs_only_the_columns_that_it_reads(frame):
    stage = sql("SELECT x * 2 AS twice FROM __THIS__").fit(frame)
    assert stage.transform(frame[["x"]])["twice"].tolist() == [6, 2, 8, 4]


def test_plan_follows_the_types_of_each_input():
    stage = sql("SELECT typeof(a + 1) AS r FROM __THIS__")
    results = [stage.transform([{"a": value}])[0]["r"] for value in (1, 1.5, 2)]
    assert results == ["bigint", "double", "bigint"]


def test_feature_names(frame):
    frame["day"] = pd.Timestamp("2021-01-01")
    stage = sql("SELECT g, day + INTERVAL 1 DAY, x / 2 AS half FROM __THIS__").fit(frame)
    assert list(stage.get_feature_names_out()) == ["g", "day + INTERVAL '1' DAY", "half"]


def test_names_of_a_statement_that_fails_without_rows(frame):
    stage = sql("SELECT count(x) / count(*) AS share FROM __THIS__").fit(frame)
    assert list(stage.get_feature_names_out()) == ["share"]


def test_windows_and_lookups_keep_the_rows(frame):
    for statement in (
        "SELECT x, rank() OVER (ORDER BY x) AS r FROM __THIS__",
        "SELECT x, n FROM __THIS__ JOIN (SELECT g, count(*) n FROM __THIS__ GROUP BY g) USING (g)",
    ):
        pd.testing.assert_series_equal(sql(statement).transform(frame)["x"], frame["x"])


@pytest.mark.parametrize(
    ("ending", "rows"),
    [
        ("WHERE x > 1", [0, 2, 3]),
        ("ORDER BY x", [1, 3, 0, 2]),
        ("ORDER BY x DESC LIMIT 2", [2, 0]),
        ("t SEMI JOIN (SELECT 'b' AS g) USING (g)", [1, 3]),
    ],
)
def test_y_stays_in_step(frame, ending, rows):
    stage = sql(f"SELECT x FROM __THIS__ {ending}")
    assert stage.kept_rows(frame).tolist() == rows
    model = skspark.make_pipeline(stage, LinearRegression()).fit(frame, 5 * frame["x"])
    assert model[-1].coef_ == pytest.approx([5])
    if len(rows) == len(frame):
        assert model.predict(frame) == pytest.approx([15, 5, 20, 10])
    else:
        with pytest.raises(InputError, match="kept_rows"):
            model.predict(frame)


@pytest.mark.parametrize("make_pipeline", [skspark.make_pipeline, stock.make_pipeline])
@pytest.mark.parametrize(
    "statement",
    [
        "SELECT max(x) FROM __THIS__",
        "SELECT x FROM __THIS__ GROUP BY x",
        "SELECT DISTINCT x FROM __THIS__",
        "SELECT explode(array(x, x)) FROM __THIS__",
        "SELECT x FROM __THIS__ UNION ALL SELECT x FROM __THIS__",
        "SELECT a.x FROM __THIS__ a JOIN __THIS__ b USING (g)",
    ],
)
def test_regrouping_refuses_y(frame, statement, make_pipeline):
    with pytest.raises(InputError, match="multiplies the rows"):
        make_pipeline(sql(statement), LinearRegression()).fit(frame, frame["x"])
    with pytest.raises(InputError, match="multiplies the rows"):
        sql(statement).kept_rows(frame)


def test_stock_pipeline_cannot_sort_rows_away_from_y(frame):
    model = stock.make_pipeline(sql("SELECT x FROM __THIS__ ORDER BY x"), LinearRegression())
    with pytest.raises(InputError, match=r"skspark\.Pipeline"):
        model.fit(frame, frame["x"])


def test_branch_takes_only_statements_that_keep_rows(frame):
    def branch(statement):
        return ColumnTransformer([("sql", sql(statement), ["x"])]).fit_transform(frame)

    centred = "SELECT x - (SELECT avg(x) FROM __THIS__ WHERE x > 1), sum(x) OVER () FROM __THIS__"
    assert branch(centred).tolist() == [[0, 10], [-2, 10], [1, 10], [-1, 10]]
    with pytest.raises(InputError, match="skips rows"):
        branch("SELECT x FROM __THIS__ WHERE x > 0")


def test_order_and_sums_do_not_depend_on_threads(monkeypatch):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=200_000), "g": rng.integers(50, size=200_000)})
    stages = [
        sql("SELECT round(x, 1), hash(g), lag(x) OVER (ORDER BY g) FROM __THIS__ WHERE x > 0"),
        sql("SELECT g, first(g * 2), count(*) FROM __THIS__ GROUP BY g"),
        sql("SELECT g, sum(x), last(x) FROM __THIS__ GROUP BY g"),
    ]
    for stage in stages:
        monkeypatch.setattr(engine, "thread_count", lambda: 1)
        alone = stage.transform(X)
        monkeypatch.setattr(engine, "thread_count", lambda: 3)
        pd.testing.assert_frame_equal(stage.transform(X), alone, check_exact=True)


def _rounded(number):
    return select("round(a / 3, 1) AS r", [{"a": number}])[0]["r"]


def test_threads_do_not_share_a_database():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(_rounded, range(0, 120, 3))) == list(range(40))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning", "ignore:.*fork:RuntimeWarning")
def test_forked_child_opens_its_own_database(monkeypatch):
    monkeypatch.setattr(engine, "thread_count", lambda: 2)
    X = pd.DataFrame({"a": np.arange(100_000)})
    select("a + 1", X)

    def child():
        sys.exit(int(select("a + 1 AS r", X)["r"].iloc[-1] != 100_000))

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(120)
    assert process.exitcode == 0


def test_fitted_stage_pickles(frame):
    stage = sql("SELECT regexp_replace(g, 'a', 'A') AS r FROM __THIS__").fit(frame)
    assert pickle.loads(pickle.dumps(stage)).transform(frame)["r"].tolist() == list("AbAb")


def test_extra_is_imported_on_first_use():
    script = (
        "import sys; from skspark import SQLTransformer\n"
        "assert not {'duckdb', 'sqlglot'} & set(sys.modules)\n"
        "sys.modules['duckdb'] = None\n"
        "SQLTransformer(statement='SELECT * FROM __THIS__').transform([{'a': 1}])"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "ImportError: This needs duckdb. It comes with skspark's 'sql' extra" in run.stderr


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT a FROM __THIS__ WHERE a <> 0 AND 6 / a > 0",
        "SELECT a FROM (SELECT * FROM __THIS__ WHERE length(repeat('x', a)) > 0) WHERE 6 / a > 0",
        "SELECT a FROM (SELECT a, 6 / a AS q FROM __THIS__ WHERE a <> 0) WHERE q > 0",
    ],
)
def test_guards_hold_over_many_batches(statement):
    X = pd.DataFrame({"a": np.arange(150_000) % 3})
    pd.testing.assert_frame_equal(sql(statement).transform(X), X[X["a"] > 0])
