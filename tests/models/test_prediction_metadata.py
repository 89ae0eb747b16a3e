"""Predictions carry Spark's metadata, and yet stay ordinary columns of their container."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import adjusted_rand_score

import skspark as sk
from skspark import models

ROWS = {"x": [0.0, 1.0, 10.0, 11.0, 20.0, 21.0], "label": [1.0, 3.0, 21.0, 23.0, 41.0, 43.0]}
CLUSTERS = {"ml_attr": {"num_vals": 3, "type": "nominal"}}
AMOUNTS = {"ml_attr": {}}
each_container = pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame, pa.table])


def predicted(container=pd.DataFrame):
    kmeans = models.KMeans(features_col="x", prediction_col="cluster", k=3, seed=1)
    regression = models.LinearRegression(features_col="x", label_col="label")
    return regression.fit_transform(kmeans.fit_transform(container(ROWS)))


def metadata(frame, *names):
    return [sk.column_metadata(frame, name) for name in names or ("cluster", "prediction")]


@each_container
def test_metadata_and_types(container):
    frame = predicted(container)
    assert metadata(frame) == [CLUSTERS, AMOUNTS]
    assert [frame[name].to_numpy().dtype for name in ("cluster", "prediction")] == ["i4", "f8"]


@each_container
def test_a_later_stage_knows_clusters_that_are_absent(container):
    skip = sk.Bucketizer(input_col="cluster", output_col="b", splits=[-1, 0.5, 9])
    first = sk.SQLTransformer(statement="SELECT * FROM __THIS__ WHERE cluster = 0")
    frame = first.fit_transform(skip.fit_transform(predicted(container)))
    assert metadata(frame) == [CLUSTERS, AMOUNTS]
    assert sk.OneHotEncoder(input_col="cluster").fit_transform(frame).shape == (2, 2)
    classifier = models.LogisticRegression(features_col="x", label_col="cluster", reg_param=1.0)
    assert classifier.fit(frame).num_classes_ == 3


@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("output", ["pandas", "polars"])
def test_from_one_container_to_another(container, output):
    stage = sk.Binarizer(input_col="x", output_col="flag").set_output(transform=output)
    assert metadata(stage.fit_transform(predicted(container))) == [CLUSTERS, AMOUNTS]


def test_pandas_columns_are_plain(tmp_path):
    frame = predicted()
    assert frame.dtypes[["cluster", "prediction"]].tolist() == [np.int32, np.float64]
    assert np.bincount(frame["cluster"].values).tolist() == [2, 2, 2]
    assert (frame["prediction"] - frame["label"]).abs().groupby(frame["cluster"]).max().max() < 1e-9
    assert adjusted_rand_score(frame["cluster"], [0, 0, 1, 1, 2, 2]) == 1
    frame.to_parquet(tmp_path / "rows")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "rows"), frame)


def test_polars_computes_on_them():
    frame = predicted(pl.DataFrame).filter(pl.col("cluster") == 0)
    assert frame.select((pl.col("prediction") - pl.col("label")).abs().max()).item() < 1e-9
    assert frame.write_csv().count("\n") == 3


@each_container
def test_nan_is_not_null(container):
    model = models.LinearRegression(features_col="x", label_col="label").fit(container(ROWS))
    frame = model.transform(container({"x": [[np.nan], [1.0]]}))
    assert metadata(frame, "prediction") == [AMOUNTS]
    assert np.isnan(pa.array(frame["prediction"], from_pandas=False)[0].as_py())


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame[frame["x"] < 5],
        lambda frame: frame.sort_values("cluster")[["prediction", "cluster"]],
        lambda frame: pd.concat([frame, frame]),
        lambda frame: pickle.loads(pickle.dumps(frame)),
    ],
)
def test_pandas_keeps_it_with_the_values(change):
    assert metadata(change(predicted())) == [CLUSTERS, AMOUNTS]


@pytest.mark.parametrize(
    "change",
    [lambda c: c + 1, lambda c: c / 2, lambda c: c.astype(str), lambda c: c.map(abs).astype("i8")],
)
def test_other_values_or_another_type_end_it(change):
    frame = predicted()
    assert metadata(frame.assign(cluster=change(frame["cluster"]))) == [{}, AMOUNTS]


def test_a_new_column_does_not_inherit_it_with_the_name():
    frame = predicted().drop(columns="prediction")
    imputed = sk.Imputer(input_col="x", output_col="prediction").fit_transform(frame)
    assert metadata(imputed) == [CLUSTERS, {}]
    assert metadata(frame, "cluster") == [CLUSTERS]


@pytest.mark.parametrize("fitted", ["cluster", "index"])
@pytest.mark.parametrize("value", [1, 1.0])
def test_the_fitted_type_decides_whether_a_vector_sees_it(fitted, value):
    frame = sk.StringIndexer(input_col="cluster", output_col="index").fit_transform(predicted())
    features = sk.make_pipeline(
        sk.VectorAssembler(input_cols=[fitted], output_col="v"), sk.Interaction(input_cols=["v"])
    )
    width = features.fit_transform(frame).shape[1]
    assert width == {"cluster": 1, "index": 3}[fitted]
    assert features.transform([{fitted: value}]).shape == (1, width)
