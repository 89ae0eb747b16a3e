"""The splitters in scikit-learn. tests/differential compares their rows with Spark's."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV

import skspark as sk
from skspark import SparkKFold, SparkTrainValidationSplit, ml, models
from skspark.exceptions import InputError, LimitError, ParameterError
from tests.differential.tunings import rows

FRAME = rows(0).to_pandas()


def test_a_grid_search_finds_the_tuners_metrics():
    frame = sk.VectorAssembler(input_cols=["spend"], output_col="features").transform(FRAME)
    stage, evaluator = ml.regression.LinearRegression(), ml.evaluation.RegressionEvaluator()
    maps = [{stage.regParam: 0.0}, {stage.regParam: 1.0}]
    tuner = ml.tuning.CrossValidator(estimator=stage, estimatorParamMaps=maps, evaluator=evaluator)
    search = GridSearchCV(
        models.LinearRegression(features_col="features"),
        {"reg_param": [0.0, 1.0]},
        scoring="neg_root_mean_squared_error",
        cv=SparkKFold(),
    ).fit(frame, frame["label"])
    assert -search.cv_results_["mean_test_score"] == pytest.approx(tuner.fit(frame).avgMetrics)


def test_a_fold_column():
    frame = pd.DataFrame({"fold": [1, 0, 0.5, 1]})  # Spark always trains on a fraction
    found = [[part.tolist() for part in f] for f in SparkKFold(2, fold_col="fold").split(frame)]
    assert found == [[[0, 2, 3], [1]], [[1, 2], [0, 3]]]


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        ([0, 2], "holds 2"),
        ([-1, 1], "holds -1"),
        ([0, np.nan], "NaN"),
        ([0, 0], "no row in fold 1"),
    ],
)
def test_a_bad_fold_column(folds, message):
    with pytest.raises(InputError, match=f"column 'fold' .*{message}"):
        SparkKFold(2, fold_col="fold").split(pd.DataFrame({"fold": folds}))


@pytest.mark.parametrize(
    ("splitter", "error"),
    [
        (SparkKFold(1), ParameterError),
        (SparkKFold(2.5), ParameterError),
        (SparkKFold(10**9), LimitError),
        (SparkKFold(seed="a"), ParameterError),
        (SparkTrainValidationSplit(80), ParameterError),
    ],
)
def test_bad_parameters(splitter, error):
    with pytest.raises(error):
        splitter.split(FRAME)


@pytest.mark.spark
def test_the_default_seeds_are_scalas(spark):
    tuning = spark._jvm.org.apache.spark.ml.tuning
    assert SparkKFold.default_seed == tuning.CrossValidator().getSeed()
    assert SparkTrainValidationSplit.default_seed == tuning.TrainValidationSplit().getSeed()
