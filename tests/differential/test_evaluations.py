"""The evaluators give Spark's numbers, and refuse what Spark refuses."""

import pytest

from tests.differential.evaluations import our_answer, spark_answer
from tests.differential.training import live_seeds, recorded

RECORDED = recorded("evaluations")


def assert_same(seed, expected):
    assert our_answer(seed) == pytest.approx(expected, rel=1e-11, abs=1e-13, nan_ok=True)


@pytest.mark.parametrize("seed", RECORDED)
def test_recorded(seed):
    assert_same(seed, RECORDED[seed])


@pytest.mark.spark
@pytest.mark.parametrize("seed", live_seeds(16))
def test_live(spark, seed):
    assert_same(seed, spark_answer(spark, seed))
