"""The evaluators beside scikit-learn's metrics, on all containers, and on bad input."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn import clone, metrics

from skspark.containers import write_table
from skspark.evaluation import (
    BinaryClassificationEvaluator as Binary,
    ClusteringEvaluator as Clustering,
    MulticlassClassificationEvaluator as Multiclass,
    RegressionEvaluator as Regression,
)
from skspark.exceptions import InputError, InputTypeError, LimitError, ParameterError
from skspark.table import ScalarColumn, Slots, Table, VectorColumn

RANDOM = np.random.default_rng(0)
LABEL, PREDICTION = RANDOM.integers(3, size=(2, 200))
SHARES, WEIGHTS = RANDOM.dirichlet(np.ones(3), 200), RANDOM.random(200)
COLUMNS = {"label": LABEL, "prediction": PREDICTION, "rawPrediction": SHARES[:, 0], "w": WEIGHTS}
COLUMNS |= {"features": SHARES.tolist(), "probability": SHARES.tolist()}
FRAME = pd.DataFrame(COLUMNS, index=np.arange(200)[::-1])
EVALUATORS = [Binary(), Multiclass(), Multiclass(metric_name="logLoss"), Regression(), Clustering()]


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize(
    ("params", "metric", "options"),
    [
        ({"metric_name": "accuracy"}, metrics.accuracy_score, {}),
        ({"metric_name": "hammingLoss"}, metrics.hamming_loss, {}),
        ({"metric_name": "f1", "beta": 2}, metrics.f1_score, {"average": "weighted"}),
        ({"metric_name": "weightedPrecision"}, metrics.precision_score, {"average": "weighted"}),
        ({"metric_name": "weightedRecall"}, metrics.recall_score, {"average": "weighted"}),
        (
            {"metric_name": "fMeasureByLabel", "beta": 2, "metric_label": 1},
            metrics.fbeta_score,
            {"beta": 2, "labels": [1], "average": "macro"},
        ),
    ],
)
def test_rates_are_scikit_learns(params, metric, options, weights):
    expected = metric(LABEL, PREDICTION, sample_weight=weights, **options)
    assert Multiclass(**params).evaluate(FRAME, weights) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize(
    ("evaluator", "expected"),
    [
        (Binary(), lambda: metrics.roc_auc_score(LABEL > 0, SHARES[:, 0])),
        (Multiclass(metric_name="logLoss"), lambda: metrics.log_loss(LABEL, SHARES)),
        (Regression(metric_name="r2"), lambda: metrics.r2_score(LABEL, PREDICTION)),
        (Clustering(), lambda: metrics.silhouette_score(SHARES, PREDICTION, metric="sqeuclidean")),
        (
            Clustering(distance_measure="cosine"),
            lambda: metrics.silhouette_score(SHARES, PREDICTION, metric="cosine"),
        ),
    ],
)
def test_so_are_the_other_metrics_that_it_has(evaluator, expected):
    assert evaluator.evaluate(FRAME) == pytest.approx(expected(), rel=1e-11)


@pytest.mark.parametrize("evaluator", EVALUATORS, ids=repr)
def test_any_container_and_either_way_to_weigh(evaluator):
    by_column, before = clone(evaluator).set_params(weight_col="w"), FRAME.copy()
    nullable = FRAME.astype({"label": "Int8", "prediction": "float32[pyarrow]"})
    frames = [pl.DataFrame(COLUMNS), pa.table(COLUMNS), FRAME.to_dict("records"), nullable]
    expected = evaluator.evaluate(FRAME, sample_weight=WEIGHTS)
    assert type(expected) is float
    assert expected != evaluator.evaluate(FRAME)
    assert [by_column.evaluate(frame) for frame in frames] == pytest.approx([expected] * 4)
    pd.testing.assert_frame_equal(FRAME, before)


@pytest.mark.parametrize("missing", [np.nan, None])
@pytest.mark.parametrize(
    ("evaluator", "name"),
    [
        *((Binary(), name) for name in ("label", "rawPrediction")),
        *((Multiclass(), name) for name in ("label", "prediction")),
        *((Regression(metric_name=m), n) for m in ("mae", "r2", "var") for n in list(COLUMNS)[:2]),
        (Regression(weight_col="w"), "w"),
        (Clustering(), "prediction"),
    ],
)
def test_missing_values_are_refused(evaluator, name, missing):
    frame = pa.table(COLUMNS | {name: [*map(float, COLUMNS[name][1:]), missing]})
    shown = "null" if missing is None else "NaN"
    with pytest.raises(InputError, match=f"{type(evaluator).__name__}: .*'{name}' holds {shown}"):
        evaluator.evaluate(frame)


@pytest.mark.parametrize("evaluator", EVALUATORS, ids=repr)
def test_no_rows_and_no_weight_are_refused(evaluator):
    with pytest.raises(InputError, match="no rows to evaluate"):
        evaluator.evaluate(FRAME[:0])
    with pytest.raises(InputError, match=r"every weight .* is zero"):
        evaluator.evaluate(FRAME, np.zeros(200))


def last(name, value):
    return {name: [*COLUMNS[name][1:], value]}


@pytest.mark.parametrize(
    ("evaluator", "changes", "message"),
    [
        (Binary(label_col="lable"), {}, "Did you mean 'label'"),
        (Binary(), {"rawPrediction": [[0.5]] * 200}, "vectors of 1 entries"),
        (Binary(), {"rawPrediction": [[0.5, np.nan]] * 200}, "NaN, which is no score"),
        (Binary(weight_col="w"), last("w", -1), "-1.0, which is no weight"),
        (Multiclass(metric_name="recallByLabel", metric_label=7), {}, r"one of \[0.0, 1.0, 2.0\]"),
        (Multiclass(metric_name="logLoss"), last("label", 3), "3, which is no position"),
        (Multiclass(metric_name="logLoss"), last("label", 0.5), "0.5, which is no position"),
        (Multiclass(metric_name="logLoss"), last("probability", None), "null, which is no vector"),
        (Regression(), last("prediction", np.inf), "inf, which is not finite"),
        (Clustering(), {"prediction": 4}, "only the cluster 4"),
        (Clustering(), last("features", [0, np.nan, 1]), "NaN in .*not finite"),
        (Clustering(distance_measure="cosine"), last("features", [0.0] * 3), "no direction"),
    ],
)
def test_other_refusals(evaluator, changes, message):
    with pytest.raises(InputError, match=message):
        evaluator.evaluate(FRAME.assign(**changes))


def test_text_and_unknown_metrics_are_refused():
    with pytest.raises(InputTypeError, match=r"'label' holds string .* StringIndexer"):
        Multiclass().evaluate(FRAME.assign(label="yes"))
    with pytest.raises(ParameterError, match="metric_name"):
        Regression(metric_name="RMSE").evaluate(FRAME)


def test_the_silhouette_of_many_wide_sparse_rows_needs_little_memory():
    n_rows, width = 60_000, 2**20
    clusters = np.arange(n_rows) % 100
    X = sparse.csr_matrix((np.ones(n_rows), (np.arange(n_rows), clusters * 999)), (n_rows, width))
    columns = [VectorColumn("features", X, Slots(width)), ScalarColumn("prediction", clusters)]
    frame = write_table(Table.of(columns))
    tracemalloc.start()
    try:
        assert Clustering().evaluate(frame) == pytest.approx(1)  # a cluster's rows are all equal
        assert tracemalloc.get_traced_memory()[1] < 40e6
    finally:
        tracemalloc.stop()


def test_a_cluster_for_each_of_many_rows_is_past_the_limit():
    values = np.arange(200_000.0)
    with pytest.raises(LimitError, match="distances from a row to a cluster"):
        Clustering().evaluate(pd.DataFrame({"features": values, "prediction": values}))
