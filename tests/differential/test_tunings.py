"""The splitters give Spark's folds, and the tuners Spark's metrics and best models."""

import numpy as np
import pytest

from skspark import SparkKFold, SparkTrainValidationSplit
from skspark.base import snake_case
from tests.differential import tunings
from tests.differential.training import live_seeds, recorded


def our_folds(seed):
    n_rows, name, params = tunings.fold_case(seed)
    splitter = SparkKFold if name == "CrossValidator" else SparkTrainValidationSplit
    splitter = splitter(**{snake_case(key): value for key, value in params.items()})
    folds = list(splitter.split(np.zeros((n_rows, 1))))
    assert all(sorted([*train, *test]) == list(range(n_rows)) for train, test in folds)
    return [test.tolist() for _, test in folds]


def assert_findings(seed, expected, convert=lambda table: table):
    frame = convert(tunings.rows(seed))
    found = tunings.findings(tunings.tuner("skspark", seed).fit(frame), frame)
    assert found == {name: pytest.approx(values, abs=1e-9) for name, values in expected.items()}


def test_recorded_folds():
    for seed, expected in recorded("folds").items():
        assert our_folds(seed) == expected, seed


@pytest.mark.parametrize(("seed", "expected"), recorded("tunings").items())
def test_recorded_searches(seed, expected):
    containers = [
        lambda table: table,
        lambda table: table.to_pylist(),
        lambda table: table.to_pandas().astype({"age": "Int64"}),
    ]
    assert_findings(seed, expected, containers[seed % 3])


@pytest.mark.spark
@pytest.mark.parametrize("seed", live_seeds(4))
def test_live_folds(spark, seed):
    assert our_folds(seed) == tunings.spark_folds(spark, seed)


@pytest.mark.spark
@pytest.mark.parametrize("seed", live_seeds(3))
def test_live_searches(spark, seed):
    assert_findings(seed, tunings.spark_findings(spark, seed))
