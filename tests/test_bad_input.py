"""A plausible mistake ends in a refusal of ours, never in an error of the library beneath."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone

import skspark as sk
from skspark import ml
from skspark.exceptions import InputError, InputTypeError, ParameterError, SkSparkError
from skspark.ml.linalg import Vectors
from skspark.models import LogisticRegression

X = [[0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]
Y = [0, 1, 0]


def each(names, cases):
    return pytest.mark.parametrize(names, cases.values(), ids=cases)


@pytest.mark.parametrize(
    "stage",
    [
        sk.Binarizer(thresholds=["a", "b"]),
        sk.Binarizer(thresholds=[[1, 2], [3, 4]]),
        sk.Bucketizer(splits=["a", "b", "c"]),
        sk.Bucketizer(splits={0, 1, 2}),
        sk.Bucketizer(splits=[[0, 1, 2], [0, 1, 2, 3]]),
        sk.Bucketizer(splits_array=[[0, 1, 2], ["a", "b", "c"]]),
        sk.ElementwiseProduct(scaling_vec=["a", "b"]),
        sk.ElementwiseProduct(scaling_vec=[[1, 2], [3]]),
        sk.IndexToString(labels=[1, 2]),
        sk.VectorSlicer(names=[["x0"], ["x1"]]),
        LogisticRegression(thresholds=["a", "b"]),
        LogisticRegression(lower_bounds_on_intercepts=["a"]),
        LogisticRegression(upper_bounds_on_coefficients=[[1, 2], [3]]),
    ],
    ids=repr,
)
def test_list_parameter_with_the_wrong_items(stage):
    with pytest.raises(ParameterError, match=f"^{type(stage).__name__}"):
        clone(stage).fit_transform(X, Y)


@pytest.mark.parametrize("stage", [sk.MaxAbsScaler(), sk.StringIndexer()], ids=repr)
@each(
    "data",
    {
        "ragged rows": [[1.0, 2.0], [3.0]],
        "a row and a number": [[1.0], 2.0],
        "a dict and a list": [{"x": 1.0}, [1.0]],
        "a dict and None": [{"x": 1.0}, None],
        "text in a vector": [{"x": Vectors.sparse(2, [0], [1])}, {"x": [1, "a"]}],
        "an infinite decimal": [{"x": Decimal("Infinity")}],
        "days as durations": np.ones((2, 1), "m8[D]"),
        "128-bit integers": pl.DataFrame({"x": pl.Series([2**100], dtype=pl.Int128)}),
    },
)
def test_data_that_cannot_be_read(stage, data):
    with pytest.raises(SkSparkError, match=f"^{type(stage).__name__}"):
        clone(stage).fit_transform(data)


@each(
    "data",
    {
        "fewer columns": pd.DataFrame({"a": [1.0]}),
        "other names": pd.DataFrame({"a": [1.0], "c": [1.0]}),
        "another order": pd.DataFrame({"b": [1.0], "a": [1.0]}),
        "one name twice": pd.DataFrame([[1.0, 1.0]], columns=["a", "a"]),
    },
)
def test_columns_other_than_those_of_fit(data):
    scaler = sk.MaxAbsScaler().fit(pd.DataFrame(X, columns=["a", "b"]))
    with pytest.raises(InputError, match=r"^MaxAbsScaler"):
        scaler.transform(data)


@pytest.mark.parametrize("stage", [sk.ChiSqSelector(), LogisticRegression()], ids=repr)
@each(
    "y",
    {
        "a number": 1,
        "two columns": [[0, 1]] * 3,
        "ragged": [[0], [1, 0], [1]],
        "sparse": sparse.csr_matrix([[0], [1], [0]]),
    },
)
def test_target_that_is_no_column(stage, y):
    with pytest.raises(SkSparkError, match=f"^{type(stage).__name__}"):
        clone(stage).fit(X, y)


def classifier():
    return LogisticRegression(reg_param=0.1).fit(X, Y)


def hashes():
    return sk.MinHashLSH().fit(X)


def words():
    model = sk.Word2Vec()
    model.words_, model.vectors_ = ["a", "b"], np.eye(2, dtype=np.float32)
    return model


def skipping():
    return sk.make_pipeline(sk.VectorAssembler(handle_invalid="skip"), LogisticRegression())


@each(
    "call",
    {
        "another width": lambda: sk.MaxAbsScaler().fit(X).transform([[1.0]]),
        "continuous classes": lambda: LogisticRegression().fit(X, [0.5, 1.5, 2.5]),
        "infinite class": lambda: LogisticRegression().fit(X, [np.inf, 0, 1]),
        "too few labels to score": lambda: classifier().score(X, [0, 1]),
        "one output for two inputs": lambda: sk.TargetEncoder(output_col="o").fit_transform(X, Y),
        "no column to multiply": lambda: sk.Interaction().fit_transform([{}]),
        "ragged indices": lambda: sk.IndexToString(labels=["a"]).transform([[0, 0], [0]]),
    },
)
def test_values_that_cannot_be_used(call):
    with pytest.raises(InputError):
        call()


@each(
    "call",
    {
        "numbers as labels": lambda: sk.StringIndexer.from_labels([1, 2]).transform([["a"]]),
        "text as weights": lambda: LogisticRegression().fit(X, Y, sample_weight=list("abc")),
        "a number as y": lambda: skipping().fit([[1.0], [np.nan], [2.0]], 0),
        "text as a key": lambda: hashes().approx_nearest_neighbors(X, "a", 1),
        "half a neighbour": lambda: hashes().approx_nearest_neighbors(X, [1, 0], 1.5),
        "no threshold": lambda: hashes().approx_similarity_join(X, X, None),
        "a list of words": lambda: words().find_synonyms(["a", "b"], 1),
        "half a synonym": lambda: words().find_synonyms("a", 1.5),
        "a position as a column": lambda: sk.to_matrix([{"x": 1}], 0),
        "a list as a column": lambda: sk.to_matrix([{"x": 1}], ["x"]),
        "a stage without its list": lambda: ml.Pipeline(stages=ml.feature.DCT()).fit([{"x": 1}]),
    },
)
def test_arguments_of_the_wrong_type(call):
    with pytest.raises(InputTypeError):
        call()


def test_interaction_with_a_column_of_nothing_but_none():
    frame = pd.DataFrame({"a": [None, None]})
    pipeline = ml.Pipeline(stages=[ml.feature.Interaction(inputCols=["a"], outputCol="o")])
    with pytest.raises(InputError, match="column 'a'"):
        pipeline.fit(frame).transform(frame)
