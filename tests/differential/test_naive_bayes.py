"""NaiveBayes against Spark's recorded fits, and against new ones of live Spark."""

import pytest

from tests.differential.naive_bayes import our_answer, spark_answer
from tests.differential.training import live_seeds, recorded
from tests.parity.answers import difference

RECORDED = recorded("naive_bayes")


@pytest.mark.parametrize("seed", RECORDED)
def test_recorded(seed):
    assert difference(our_answer(seed), RECORDED[seed]) is None


@pytest.mark.spark
@pytest.mark.parametrize("seed", live_seeds(8))
def test_live(spark, seed):
    assert difference(our_answer(seed), spark_answer(spark, seed)) is None
