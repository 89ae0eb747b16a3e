"""Scoring with a predictor: its refusals, and its place among scikit-learn's tools."""

import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import skspark
from skspark import ml, models
from skspark.exceptions import (
    InputError,
    NotFittedError,
)
from skspark.ml.linalg import Vectors
from skspark.ml.wrapper import wrap_stage


def with_state(model, **state):
    assert set(state) == {name for name, kind in model.learns.items() if kind.required}
    for name, value in state.items():
        setattr(model, name, np.array(value) if isinstance(value, list) else value)
    return model


def regression(**params):
    model = models.LinearRegression(**params)
    return with_state(model, coefficients_=[2.0, -1.0], intercept_=0.5, scale_=1.0)


def bayes(theta=((-1.0, -2.0), (-2.0, -1.0)), **params):
    model = models.NaiveBayes(**params)
    return with_state(model, pi_=[-1.0, -1.0], theta_=list(theta), sigma_=np.empty((0, 0)))


def kmeans(centres=((1.0, 0.0), (0.0, 1.0)), **params):
    return with_state(models.KMeans(**params), cluster_centers_=list(centres))


@pytest.mark.parametrize("name", models.__all__)
def test_a_new_instance_is_not_fitted(name):
    with pytest.raises(NotFittedError, match="Call fit"):
        getattr(models, name)().predict([[0.0]])


@pytest.mark.parametrize("name", models.__all__)
def test_parameters_and_state_are_documented(name):
    stage = getattr(models, name)
    documented = re.findall(r"^ *(\w[\w, ]*) : ", stage.__doc__, re.M)
    assert {*stage().get_params(), *stage.learns} <= set(", ".join(documented).split(", "))


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (regression(), [[1, 2, 3]], "vectors of 3 entries, but 2 are expected"),
        (regression(features_col="f"), [{"f": [1, 2]}, {"f": None}], "'f' holds null"),
        (regression(features_col="f"), [{"g": [1, 2]}], "'f' is not among"),
        (bayes(), [[1, -2]], "holds -2.0 in 'x1', which is no count"),
        (bayes(), sparse.csr_matrix([[np.nan, 0]]), "holds NaN in 'x0'"),
        (bayes(model_type="bernoulli"), [[1, 2]], "holds 2.0 in 'x1', which is not 0 or 1"),
        (bayes(model_type="gaussian"), [[1, 2]], r"sigma_ has the shape \(0, 0\)"),
        (bayes(theta=[[-1.0, -1.0]]), [[1, 2]], r"theta_ has the shape \(1, 2\)"),
        (bayes(thresholds=[1, 1, 1]), [[1, 2]], "3 entries for 2 classes"),
        (kmeans(distance_measure="cosine"), [[0, 0]], "no direction"),
        (kmeans(centres=[]), [[0, 0]], "cluster_centers_ has the shape"),
    ],
)
def test_refusals(model, X, message):
    with pytest.raises(InputError, match=f"^{type(model).__name__}: .*{message}"):
        model.predict(X)


@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame, list])
def test_at_the_end_of_a_pipeline(container):
    assembler = skspark.VectorAssembler(input_cols=["a", "b"], output_col="features")
    pipeline = skspark.make_pipeline(assembler, regression(features_col="features"))
    pipeline = pickle.loads(pickle.dumps(pipeline))
    rows = container([{"a": 3, "b": 1}, {"a": 0, "b": 1}])
    assert pipeline.predict(rows).tolist() == [5.5, -0.5]
    assert pipeline.score(rows, [5.5, -0.5]) == 1.0
    assert skspark.to_matrix(pipeline.transform(rows), "prediction").tolist() == [[5.5], [-0.5]]
    names = pipeline.get_feature_names_out(column="features")
    assert dict(zip(names, pipeline[-1].coef_)) == {"a": 2, "b": -1}


@pytest.mark.parametrize(
    "model",
    [
        regression(),
        kmeans(),
        kmeans(distance_measure="cosine"),
        *(bayes(model_type=kind) for kind in ("multinomial", "bernoulli", "complement")),
    ],
    ids=repr,
)
@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
def test_no_rows(model, container):
    assert model.predict(container(np.empty((0, 2)))).shape == (0,)


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
def test_kmeans_far_from_the_origin(container):
    model = kmeans(centres=[[1e9], [1e9 + 1]])
    assert model.predict(container([[1e9 + 0.4], [1e9 + 0.5], [1e9 + 0.6]])).tolist() == [0, 0, 1]


def test_pysparks_members():
    model = wrap_stage(kmeans())
    assert type(model) is ml.clustering.KMeansModel
    assert [centre.tolist() for centre in model.clusterCenters()] == [[1, 0], [0, 1]]
    assert repr(model.predict(Vectors.sparse(2, [1], [3]))) == "1"
    model = wrap_stage(regression())
    assert (model.coefficients, model.intercept) == (Vectors.dense(2, -1), 0.5)
    assert model.predict(Vectors.dense(3, 1)) == 5.5
