"""The rules that hold across stages: missing values, names, inverses, and where we differ."""

import datetime as dt
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline as make_stock_pipeline

import skspark as sk

NAN = np.nan


def column(values, dtype=None):
    return pd.DataFrame({"x": pd.Series(values, dtype=dtype)})


@pytest.mark.parametrize("missing", [None, pd.NA, pd.NaT, NAN])
def test_every_missing_text_is_null(missing):
    indexer = sk.StringIndexer(handle_invalid="keep")
    assert indexer.fit_transform(column([missing, "a"], object)).ravel().tolist() == [1, 0]
    assert indexer.labels_ == ["a"]


def test_numpy_nan_is_whatever_the_stage_calls_invalid():
    indexer = sk.StringIndexer.from_labels(["NaN", "1.5"], handle_invalid="keep")
    assert indexer.transform(column([NAN, 1.5])).ravel().tolist() == [2, 1]
    bucketizer = sk.Bucketizer(splits=[0, 1, 2], handle_invalid="keep")
    assert bucketizer.transform(column([NAN])).item() == 2


@pytest.mark.parametrize("wrap", [pa.table, pl.DataFrame])
def test_arrow_and_polars_tell_null_from_nan(wrap):
    stage = sk.Bucketizer(input_col="x", output_col="y", splits=[0, 1, 2], handle_invalid="keep")
    result = stage.transform(wrap({"x": [None, NAN, 1.0]}))["y"]
    values = result.to_pylist() if wrap is pa.table else result.ext.storage().to_list()
    assert values == [None, 2.0, 1.0]


def test_integers_that_pandas_turned_into_floats():
    on_integers = sk.StringIndexer(handle_invalid="keep").fit(column([1, 2]))
    assert on_integers.transform(column([1, 2, NAN, 1.5])).ravel().tolist() == [0, 1, 2, 2]
    assert on_integers.transform(column([2.0])).item() == 1
    assert on_integers.transform(pa.table({"x": [2.0]})).item() == 2
    on_floats = sk.StringIndexer(handle_invalid="keep").fit(column([1, 20_000_000, NAN]))
    assert on_floats.labels_ == ["1.0", "2.0E7"]
    assert on_floats.transform(column([20_000_000, 1])).ravel().tolist() == [1, 0]
    assert on_floats.transform(pl.DataFrame({"x": [1]})).item() == 2


def test_imputer_fills_a_dicts_none_as_it_fills_the_training_column():
    imputer = sk.Imputer(input_col="x", output_col="x").fit(column([1, 2, NAN]))
    assert imputer.transform([{"x": None}]) == [{"x": 1.5}]
    assert imputer.transform([{"x": None}, {"x": 3}]) == [{"x": 1.5}, {"x": 3}]


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([True, False, True], ["true", "false"]),
        ([dt.date(2020, 1, 2)], ["2020-01-02"]),
        (pd.to_datetime(["2020-01-02 03:04:00.50"]), ["2020-01-02 03:04:00.5"]),
        (pd.to_datetime(["2020-01-02"]).tz_localize("Asia/Tokyo"), ["2020-01-01 15:00:00"]),
    ],
)
def test_string_indexer_spells_what_spark_would_need_cast(values, labels):
    assert sk.StringIndexer().fit(column(values)).labels_ == labels


def test_technicalities_are_accepted():
    frame = pd.DataFrame({"a.b": [True, False], "n": [1, 3], "s": ["", "x"]})
    assert sk.Binarizer(input_cols=["a.b", "n"]).transform(frame).tolist() == [[1, 1], [0, 1]]
    assert sk.MaxAbsScaler(input_col="n").fit_transform(frame).tolist() == [[1 / 3], [1]]
    encode = sk.make_pipeline(sk.StringIndexer(input_col="s"), sk.OneHotEncoder())
    assert encode.fit_transform(frame).toarray().tolist() == [[1], [0]]


def test_nothing_is_damaged():
    big = 2**62 + 1
    filled = sk.Imputer(input_col="x", output_col="y").fit_transform(pa.table({"x": [big, None]}))
    assert filled["y"][0].as_py() == big
    frame = pd.DataFrame({"a": ["p", "q"], "A": ["r", "r"], "Y": [7, 8]})
    result = sk.StringIndexer(input_col="A", output_col="y").fit_transform(frame)
    assert result[["Y", "y"]].to_numpy().tolist() == [[7, 0], [8, 0]]


def test_stages_that_learn_nothing_need_no_fit():
    assembler = sk.VectorAssembler(input_cols=["b", "a"])
    assert list(assembler.get_feature_names_out()) == ["b", "a"]
    bucketizer = sk.Bucketizer(splits=[0, 1, 2])
    assert list(bucketizer.get_feature_names_out(["p", "q"])) == ["p", "q"]
    named = clone(bucketizer).set_params(input_col="p", output_col="r")
    assert list(named.get_feature_names_out(["p", "q"])) == ["p", "q", "r"]


FRAME = pd.DataFrame({"city": ["a", "b", "b", "c"], "age": [3.0, 9.0, 1.0, 4.0], "n": [1, 1, 1, 1]})


@pytest.mark.parametrize("make", [sk.make_pipeline, make_stock_pipeline])
def test_feature_names_tell_input_and_category(make):
    named = make(
        sk.StringIndexer(input_col="city", output_col="i"),
        sk.OneHotEncoder(input_col="i", output_col="v"),
        sk.VectorAssembler(input_cols=["age", "v", "n"], output_col="all"),
        sk.StandardScaler(input_col="all", output_col="scaled"),
        sk.VarianceThresholdSelector(features_col="scaled"),
    )
    assert list(named.fit(FRAME).get_feature_names_out()) == ["age", "v_b", "v_a"]
    branches = make_column_transformer(
        (make(sk.StringIndexer(), sk.OneHotEncoder(), sk.MaxAbsScaler()), ["city"]),
        (sk.PolynomialExpansion(), ["age", "n"]),
        (sk.PCA(k=1), ["age", "n"]),
        verbose_feature_names_out=False,
    )
    names = ["city_b", "city_a", "age", "age^2", "n", "age n", "n^2", "pca_0"]
    assert list(pickle.loads(pickle.dumps(branches.fit(FRAME))).get_feature_names_out()) == names


def test_a_vector_columns_slots_by_name():
    model = sk.make_pipeline(
        sk.VectorAssembler(input_cols=["age", "n"], output_col="features"),
        sk.StandardScaler(input_col="features", output_col="scaled"),
    ).fit(FRAME)
    assert list(model.get_feature_names_out()) == [*FRAME, "features", "scaled"]
    assert list(model.get_feature_names_out(column="scaled")) == ["age", "n"]


@pytest.mark.parametrize("drop_last", [True, False])
def test_inverse_of_index_and_one_hot(drop_last):
    X = [["a", "p"], ["b", "q"], ["b", "r"]]
    model = sk.make_pipeline(sk.StringIndexer(), sk.OneHotEncoder(drop_last=drop_last))
    assert model.inverse_transform(model.fit_transform(X)).tolist() == X


def test_inverse_with_named_columns():
    indexer = sk.StringIndexer(input_col="city", output_col="i")
    restored = indexer.inverse_transform(indexer.fit_transform(FRAME).drop(columns="city"))
    assert restored[list(FRAME)].to_dict("list") == FRAME.to_dict("list")


@pytest.mark.parametrize(
    "stage",
    [
        sk.StandardScaler(),
        sk.StandardScaler(with_mean=True),
        sk.RobustScaler(with_centering=True),
        sk.MinMaxScaler(min=-1),
        sk.MaxAbsScaler(),
        sk.DCT(),
    ],
    ids=repr,
)
@pytest.mark.parametrize("wrap", [np.asarray, sparse.csr_matrix])
def test_inverse_of_vector_stages(stage, wrap):
    X = np.array([[0.0, 2.0], [1.0, -3.0], [5.0, 0.0], [7.0, 4.0]])
    restored = stage.inverse_transform(stage.fit_transform(wrap(X)))
    assert_allclose(sparse.csr_matrix(restored).toarray(), X, atol=1e-12)


@pytest.mark.parametrize(
    "stage",
    [
        sk.Binarizer(),
        sk.Imputer(),
        sk.MaxAbsScaler(),
        sk.MinMaxScaler(),
        sk.Normalizer(),
        sk.RobustScaler(),
        sk.StandardScaler(),
        sk.VarianceThresholdSelector(),
        sk.VectorAssembler(),
        sk.VectorIndexer(),
        sk.VectorSlicer(indices=[5, 0]),
    ],
    ids=repr,
)
def test_sparse_input_stays_sparse(stage):
    result = stage.fit_transform(sparse.eye(100, 1000, format="csr"))
    assert sparse.issparse(result)
    assert result.nnz <= 100 or isinstance(stage, sk.MinMaxScaler)


def test_setting_a_parameter_takes_effect_at_once():
    bucketizer = sk.Bucketizer(splits=[0, 5, 9])
    assert bucketizer.transform([[3]]).item() == 0
    assert_array_equal(bucketizer.set_params(splits=[0, 1, 9]).transform([[3]]), [[1]])


@pytest.mark.parametrize(
    "stage",
    [
        sk.Interaction(input_cols=["i", "age"]),
        sk.OneHotEncoder(input_col="i"),
        sk.RFormula(formula="~ city * age"),
    ],
    ids=repr,
)
def test_sparse_output_can_be_switched_off(stage):
    frame = sk.StringIndexer(input_col="city", output_col="i").fit_transform(FRAME)
    dense = clone(stage).set_params(sparse_output=False).fit_transform(frame)
    assert isinstance(dense, np.ndarray)
    assert_array_equal(dense, stage.fit_transform(frame).toarray())
