"""Where a summary comes from, what it keeps, and where it never goes."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from skspark import models
from skspark.exceptions import InputError
from skspark.ml import Pipeline, PipelineModel, Transformer
from skspark.ml.classification import (
    BinaryLogisticRegressionSummary,
    LinearSVC,
    LogisticRegression,
    RandomForestClassifier,
)
from skspark.ml.clustering import KMeans
from skspark.ml.evaluation import BinaryClassificationEvaluator
from skspark.ml.feature import SQLTransformer, VectorAssembler
from skspark.ml.regression import LinearRegression

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(40, 2))
COLUMNS = {"a": X[:, 0], "b": X[:, 1], "label": (X[:, 0] + RANDOM.normal(size=40) > 0) * 1.0}
COLUMNS["features"] = X.tolist()
FRAME = pd.DataFrame(COLUMNS, index=np.arange(40)[::-1])
ESTIMATORS = [LogisticRegression, LinearSVC, RandomForestClassifier, LinearRegression, KMeans]


def pipeline(*stages):
    assembler = VectorAssembler(inputCols=["a", "b"], outputCol="v", handleInvalid="skip")
    return Pipeline(stages=[assembler, *stages])


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_copy_keeps_it_and_nothing_that_is_stored_does(estimator, tmp_path):
    model = estimator().fit(FRAME.assign(note="a secret"))
    assert list(model.copy().summary.predictions["note"]) == ["a secret"] * 40
    model.save(tmp_path / "model")
    pickles = [pickle.dumps(kept) for kept in (model, model.to_sklearn(), PipelineModel([model]))]
    for stored in pickles + [f.read_bytes() for f in tmp_path.rglob("*") if f.is_file()]:
        assert b"a secret" not in stored
    assert model.hasSummary
    for restored in type(model).load(tmp_path / "model"), pickle.loads(pickles[0]):
        assert not restored.hasSummary
        with pytest.raises(InputError, match="has no training summary"):
            _ = restored.summary


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_in_a_nested_pipeline_it_is_of_the_rows_that_reached_the_model(estimator):
    frame = FRAME.assign(a=FRAME["a"].mask(FRAME.index % 5 == 0))
    inner = Pipeline(stages=[estimator(featuresCol="v")])
    model = pipeline(inner, KMeans(predictionCol="later")).fit(frame).copy()
    expected = model.transform(frame).drop(columns="later")
    assert len(expected) == 32
    pd.testing.assert_frame_equal(model.stages[1].stages[0].summary.predictions, expected)


def test_after_a_transformer_of_ones_own():
    class FirstRows(Transformer):
        def _transform(self, dataset):
            return dataset[:30]

    assert sum(pipeline(FirstRows(), KMeans()).fit(FRAME).stages[-1].summary.clusterSizes) == 30


def test_it_predicts_only_when_read_and_then_once(monkeypatch):
    calls, transform = [], models.LogisticRegression.transform_table

    def counted(stage, table):
        calls.append(table.n_rows)
        return transform(stage, table)

    monkeypatch.setattr(models.LogisticRegression, "transform_table", counted)
    summary = LogisticRegression().fit(FRAME).summary
    assert summary.totalIterations > 0
    assert calls == []
    assert min(summary.accuracy, summary.areaUnderROC) > 0.5
    assert calls == [40]


@pytest.mark.parametrize(
    "make", [pl.DataFrame, pa.table, lambda columns: pd.DataFrame(columns).to_dict("records")]
)
def test_frames_come_in_the_kind_that_was_given(make):
    data, as_pandas = make(COLUMNS), LogisticRegression().fit(FRAME).summary
    summary = LogisticRegression().fit(data).summary
    frames = [summary.predictions, summary.pr, summary.fMeasureByThreshold]
    frames += LinearRegression().fit(data).summary.residuals, KMeans().fit(data).summary.cluster
    assert {type(frame) for frame in frames} == {type(data)}
    assert pl.DataFrame(summary.roc).to_numpy() == pytest.approx(as_pandas.roc.to_numpy())


def edit_pandas(frame):
    frame["features"].iloc[0][0] = 99.0
    frame.iloc[:, :3] = 0.0
    del frame["b"]


def edit_polars(frame):
    frame[0, "label"] = 99.0
    frame.drop_in_place("b")


def edit_records(rows):
    rows[0]["features"][0] = 99.0
    rows[1]["label"] = 99.0
    rows.reverse()


@pytest.mark.parametrize(
    ("make", "edit"),
    [
        (pd.DataFrame, edit_pandas),
        (pl.DataFrame, edit_polars),
        (lambda columns: pd.DataFrame(columns).to_dict("records"), edit_records),
    ],
)
def test_later_edits_of_the_frame_do_not_reach_it(make, edit):
    expected, data = LinearRegression().fit(FRAME).summary, make(COLUMNS | {"features": X.tolist()})
    renaming = SQLTransformer(statement="SELECT *, label + 0 AS y FROM __THIS__")
    model = LinearRegression().fit(data)
    last = pipeline(renaming, LinearRegression(featuresCol="v", labelCol="y")).fit(data).stages[-1]
    summaries = model.summary, model.evaluate(data), last.summary
    edit(data)
    assert [summary.r2 for summary in summaries] == pytest.approx([expected.r2] * 3)


def test_nor_do_those_of_an_array():
    data = FRAME[["a", "label"]].to_numpy(copy=True)
    stages = [
        VectorAssembler(inputCols=["x0"], outputCol="features"),
        LinearRegression(labelCol="x1"),
    ]
    expected = Pipeline(stages=stages).fit(data).stages[-1].summary.r2
    summary = Pipeline(stages=stages).fit(data).stages[-1].summary
    data[:] = 0
    assert summary.r2 == expected


def test_nor_those_of_its_own_frames_or_of_the_model():
    expected, model = (LogisticRegression().fit(FRAME) for _ in range(2))
    predictions, recalls = model.summary.predictions, model.summary.recallByThreshold
    predictions.loc[:, ["label", "prediction"]] = 0.0
    recalls.iloc[:, :] = 0.0
    model.setThreshold(1.0)
    assert model.summary.accuracy == expected.summary.accuracy != model.evaluate(FRAME).accuracy
    assert model.summary.recallByThreshold.equals(expected.summary.recallByThreshold)


def test_residuals_keep_the_index():
    summary = LinearRegression().fit(FRAME).summary
    expected = FRAME["label"] - summary.predictions["prediction"]
    pd.testing.assert_series_equal(summary.residuals["residuals"], expected, check_names=False)


def test_a_loaded_model_evaluates(tmp_path):
    LogisticRegression(weightCol="w").fit(FRAME.assign(w=2.0)).save(tmp_path / "model")
    model = type(LogisticRegression().fit(FRAME)).load(tmp_path / "model")
    summary = model.evaluate(FRAME)  # like Spark's, it does without the weights
    assert type(summary) is BinaryLogisticRegressionSummary
    expected = BinaryClassificationEvaluator().evaluate(model.transform(FRAME))
    assert summary.areaUnderROC == pytest.approx(expected)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (FRAME[:0], "no rows to evaluate"),
        (FRAME.drop(columns="label"), "column 'label' is not among"),
        (FRAME.drop(columns="features"), "column 'features' is not among"),
        (FRAME.assign(label=np.nan), "NaN, which is no label"),
    ],
)
def test_evaluate_refuses_at_once(frame, message):
    with pytest.raises(InputError, match=message):
        LogisticRegression().fit(FRAME).evaluate(frame)


def test_p_values_need_more_rows_than_estimates():
    with pytest.raises(InputError, match="3 rows give no p values for 3 estimates"):
        _ = LinearRegression().fit(FRAME[:3].assign(label=[1, 2, 4])).summary.pValues
