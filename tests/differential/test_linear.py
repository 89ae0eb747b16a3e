"""The linear models' fits against Spark's: recorded ones without Java, and others live."""

import numpy as np
import pytest

import skspark
from skspark import ml
from skspark.models.linear import covariances, scaled_rows
from tests.differential.linear import (
    CHOSEN,
    PARTED,
    REFUSED,
    SAME,
    case_of,
    fit_ours,
    judge,
    spark_answer,
)
from tests.differential.linear_cases import draw_documents, plain_case, text_pipeline
from tests.differential.training import live_seeds, recorded

RECORDED = recorded("linear")
SEEDS = [key for key in RECORDED if key not in CHOSEN]


@pytest.mark.parametrize("title", CHOSEN)
def test_chosen_fits(title):
    assert judge(CHOSEN[title], RECORDED[title]) in (SAME, REFUSED)


@pytest.mark.parametrize("seed", SEEDS)
def test_recorded_fits(seed):
    case = case_of(seed)
    verdict = judge(case, RECORDED[seed])
    if case.params["maxIter"] <= 10:  # too few steps to amplify rounding
        assert verdict != PARTED


@pytest.mark.parametrize("seed", SEEDS[:32])
def test_recorded_fits_in_many_blocks(seed, monkeypatch):
    monkeypatch.setattr(scaled_rows, "_BLOCK_CELLS", 1000)
    monkeypatch.setattr(covariances, "_BLOCK_CELLS", 1)
    monkeypatch.setattr(covariances, "_MIN_BLOCK_ROWS", 7)
    judge(case_of(seed), RECORDED[seed])


@pytest.mark.parametrize("seed", [seed for seed in SEEDS if case_of(seed).rows.is_sparse])
def test_recorded_fits_by_sparse_products_in_bands(seed, monkeypatch):
    monkeypatch.setattr(covariances, "_DENSE_SHARE", 2)
    monkeypatch.setattr(covariances, "_BAND_CELLS", 100)
    judge(case_of(seed), RECORDED[seed])


@pytest.mark.parametrize("nudge", [{"regParam": 0.03 + 1e-8}, {"maxIter": 9}])
def test_the_judge_excuses_only_rounding(nudge):
    case = CHOSEN["two equal classes"]
    with pytest.raises(AssertionError):
        judge(case._replace(params=case.params | nudge), RECORDED["two equal classes"])


@pytest.mark.spark
@pytest.mark.parametrize("seed", live_seeds(8))
def test_random_fits(spark, seed, record_property):
    case = case_of(seed)
    record_property("verdict", judge(case, spark_answer(spark, case), spark))


@pytest.mark.spark
@pytest.mark.parametrize(
    ("name", "n_classes", "params"),
    [
        ("LogisticRegression", 3, {"regParam": 0.01, "elasticNetParam": 0.5}),
        ("LinearSVC", 2, {}),
        ("LinearRegression", 50, {"regParam": 0.01}),
        ("LinearRegression", 50, {"loss": "huber"}),
    ],
)
@pytest.mark.parametrize(("n_rows", "width", "share"), [(20_000, 20, 1), (200, 4097, 0.002)])
def test_long_and_wide_tables(spark, name, n_classes, params, n_rows, width, share):
    random = np.random.RandomState(0)
    X = random.normal(1, 2, (n_rows, width)) * (random.rand(n_rows, width) < share)
    scores = X @ random.normal(size=width) + random.normal(size=n_rows)
    labels = np.digitize(scores, np.quantile(scores, np.sort(random.rand(n_classes - 1))))
    case = plain_case(name, X, labels, is_sparse=share < 1, maxIter=5, **params)
    assert judge(case, spark_answer(spark, case)) == SAME


@pytest.mark.spark
@pytest.mark.parametrize("counter", ["HashingTF", "CountVectorizer"])
def test_a_default_text_pipeline(spark, counter):
    """There are more words than texts, so the classes are separable and there is no optimum."""
    import pyspark.ml

    texts = draw_documents(3000)
    theirs = text_pipeline(pyspark.ml, counter).fit(spark.createDataFrame(texts[:1500]))
    ours = text_pipeline(ml, counter).fit(texts[:1500])
    expected = theirs.transform(spark.createDataFrame(texts)).select("prediction").collect()
    assert ours.transform(texts)["prediction"].tolist() == [row[0] for row in expected]
    coefficients = [model.stages[-1].coefficients.toArray() for model in (ours, theirs)]
    np.testing.assert_allclose(*coefficients, atol=1e-6)


@pytest.mark.spark
@pytest.mark.parametrize("key", [0, 1, 3, 6, 7, 10, "constant features with a ridge"])
def test_spark_loads_and_scores_what_we_train(spark, key):
    case = case_of(key)
    model = fit_ours(case)
    ours = model.transform(case.rows.our_frame())
    theirs = skspark.to_spark(model, spark).transform(case.rows.spark_frame(spark))
    rows = theirs.collect()
    assert theirs.columns == list(ours)
    for name in model.output_names:
        got = skspark.to_matrix(ours, name)
        expected = np.reshape([row[name] for row in rows], got.shape)
        np.testing.assert_allclose(got, expected, rtol=1e-10, atol=1e-12)
