"""Attributes decide results: they survive what keeps values, and end where values change."""

import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline as make_stock_pipeline

import skspark as sk
from skspark.table import slots

CITIES = {"city": ["a", "b", "b", "c"]}


def indexer(**params):
    return sk.StringIndexer(**{"handle_invalid": "keep"} | params)


@pytest.fixture
def frame():
    return indexer(input_col="city", output_col="i").fit_transform(pd.DataFrame(CITIES))


def width(X, **params):
    """Three with the attribute, which declares four values; two without it."""
    return sk.OneHotEncoder(**params).fit_transform(X).shape[1]


@pytest.mark.parametrize("wrap", [pd.DataFrame, pl.DataFrame, lambda d: np.array([d["city"]]).T])
@pytest.mark.parametrize("output", [None, "pandas", "polars"])
@pytest.mark.parametrize("cached", [False, True])
def test_stock_pipeline(wrap, output, cached, tmp_path):
    for _ in range(2):
        steps = indexer(), sk.OneHotEncoder(), "passthrough"
        model = make_stock_pipeline(*steps, memory=str(tmp_path) if cached else None)
        assert model.set_output(transform=output).fit_transform(wrap(CITIES)).shape == (4, 3)


def test_the_cache_tells_equal_values_with_other_attributes_apart(tmp_path):
    def run(mode):
        steps = indexer(handle_invalid=mode), sk.OneHotEncoder(), "passthrough"
        model = make_stock_pipeline(*steps, memory=str(tmp_path))
        return model.fit_transform(pd.DataFrame(CITIES)).shape[1]

    assert [run("keep"), run("error")] == [3, 2]


@pytest.mark.parametrize("output", [None, "pandas", "polars"])
def test_column_transformer_feeding_a_later_step(output):
    if output == "polars" and sklearn.__version__.startswith("1.7"):
        pytest.skip("this ColumnTransformer does not know polars 2 for a frame")
    columns = make_column_transformer(
        (indexer(), [0]), (sk.Bucketizer(splits=[0, 5, 9, 99]), [1]), remainder="passthrough"
    )
    model = make_stock_pipeline(columns, sk.OneHotEncoder()).set_output(transform=output)
    data = CITIES | {"n": [1, 1, 1, 1], "flag": [0, 1, 0, 1]}
    model.fit((pl if output == "polars" else pd).DataFrame(data))
    assert model[-1].category_sizes_ == [4, 3, 2]


def test_attributes_beside_a_text_column_that_passes_through():
    model = make_stock_pipeline(
        make_column_transformer(
            (sk.StringIndexer(handle_invalid="keep"), ["c"]), ("passthrough", ["c"])
        ),
        make_column_transformer((sk.OneHotEncoder(), [0])),
    )
    frame = pd.DataFrame({"c": list("abbc"), "x": [1.0, 2, 3, 4]})
    assert model.fit_transform(frame).shape == (4, 3)


@pytest.mark.parametrize(
    "keep",
    [
        lambda f: f.iloc[[3, 0]],
        lambda f: f[f["i"] > 0],
        lambda f: f.sort_values("i").reset_index(drop=True),
        lambda f: f.merge(pd.DataFrame({"city": ["c", "a"], "n": [1, 2]})),
        lambda f: f.rename(columns={"i": "j"}).rename(columns={"j": "i"}),
        lambda f: pd.concat([f, f]),
        lambda f: pickle.loads(pickle.dumps(f)),
        copy.deepcopy,
    ],
)
def test_pandas_operations_that_keep_them(frame, keep):
    assert width(keep(frame)[["i"]]) == 3


def assign(frame):
    frame.loc[0, "i"] = 2
    return frame["i"]


@pytest.mark.parametrize(
    "recompute",
    [
        lambda f: f["i"] + 1,
        lambda f: np.sqrt(f["i"]),
        lambda f: f["i"].map(lambda value: value),
        lambda f: f["i"].clip(0, 1),
        lambda f: f["i"].round(),
        lambda f: f["i"].cumsum(),
        lambda f: f.groupby("city")["i"].mean(),
        lambda f: f.groupby("city")["i"].transform("max"),
        lambda f: f.groupby("city")["i"].agg(lambda values: values.iloc[0]),
        lambda f: pd.concat([f["i"], pd.Series([1.0])]),
        assign,
    ],
)
def test_pandas_operations_that_end_them(frame, recompute):
    original = frame.copy()
    assert sk.column_metadata(recompute(frame).to_frame("i"), "i") == {}
    assert sk.column_metadata(original, "i")["ml_attr"]["vals"] == ["b", "a", "c", "__unknown"]


def test_an_index_column_computes_as_doubles(frame):
    plain = frame.assign(i=frame["i"].to_numpy())
    pd.testing.assert_frame_equal(frame.describe(), plain.describe(), check_dtype=False)
    assert frame["i"].value_counts().to_dict() == {0: 2, 1: 1, 2: 1}
    assert frame["i"].astype(int).tolist() == [1, 0, 0, 2]
    assert frame.query("i == 0")["city"].tolist() == ["b", "b"]
    assert list(frame.select_dtypes("number")) == ["i"]


def test_arrays():
    array = indexer().fit_transform(pd.DataFrame(CITIES))
    assert width(array[[3, 0]]) == width(array[1:, [0]]) == width(array.copy()) == 3
    assert width(np.vstack([array, array])) == width(pickle.loads(pickle.dumps(array))) == 3
    assert width(np.hstack([array, array, np.ones((4, 1))])) == 3 + 3 + 1
    assert width(array + 0) == width(np.asarray(array)) == width(array.astype(int)) == 2
    array[0, 0] = 1
    assert width(array) == 2


def test_a_vectors_attributes_survive_too(frame):
    frame = sk.OneHotEncoder(input_col="i", output_col="v").fit_transform(frame)
    moved = pd.concat([frame, frame[:1]]).merge(pd.DataFrame({"city": ["c", "q"]}), how="right")
    assert sk.column_metadata(moved, "v") == sk.column_metadata(frame, "v")
    assert moved["v"].isna().tolist() == [False, True]


def test_slot_names_are_not_built_by_transform(monkeypatch):
    monkeypatch.setattr(slots.Slots, "_evaluate", None)
    model = sk.make_pipeline(
        indexer(input_col="city", output_col="i"),
        sk.OneHotEncoder(input_col="i", output_col="v"),
        sk.VectorAssembler(input_cols=["v", "i"], output_col="features"),
    )
    assert sk.to_matrix(model.fit_transform(pd.DataFrame(CITIES)), "features").shape == (4, 4)
