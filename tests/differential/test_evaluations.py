"""The evaluators give Spark's numbers, and refuse what Spark refuses."""

import numpy as np
import pytest

from tests.differential.evaluations import case, our_answer, spark_answer
from tests.differential.training import live_seeds, recorded

RECORDED = recorded("evaluations")


def assert_same(seed, expected):
    answer = our_answer(seed)
    assert answer.keys() == expected.keys()
    for metric, value in expected.items():
        # Spark takes "var" as a difference of mean squares, so it rounds on the scale of those.
        scale = float(np.mean(case(seed)[1].columns["label"] ** 2.0)) if metric == "var" else 1
        if value is not None:
            value = pytest.approx(value, rel=1e-11, abs=1e-13 * scale, nan_ok=True)
        assert answer[metric] == value, metric


@pytest.mark.parametrize("seed", RECORDED)
def test_recorded(seed):
    assert_same(seed, RECORDED[seed])


@pytest.mark.spark
@pytest.mark.parametrize("seed", live_seeds(16))
def test_live(spark, seed):
    assert_same(seed, spark_answer(spark, seed))
