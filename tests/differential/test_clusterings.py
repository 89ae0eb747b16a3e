"""KMeans against Spark's recorded fits, and against new ones of live Spark."""

import pytest

from tests.differential.clusterings import SHAPES, far_out, our_answer, spark_answer
from tests.differential.training import live_seeds, recorded
from tests.parity.answers import difference

RECORDED = recorded("clusterings")


def assert_agrees(seed, want):
    got = our_answer(seed)
    if SHAPES[seed % len(SHAPES)] is far_out:  # a centre's last digit is 2e-9 of a distance there
        assert got["cost"] == pytest.approx(want["cost"], rel=1e-8)
        got["cost"] = want["cost"]
    assert difference(got, want) is None


@pytest.mark.parametrize("seed", RECORDED)
def test_recorded(seed):
    assert_agrees(seed, RECORDED[seed])


@pytest.mark.spark
@pytest.mark.parametrize("seed", live_seeds(7))
def test_live(spark, seed):
    assert_agrees(seed, spark_answer(spark, seed))
