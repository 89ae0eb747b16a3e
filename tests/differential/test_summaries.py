"""A summary has just the members of PySpark's, and each has Spark's value."""

import pytest

from tests.differential.summaries import our_answer, spark_answer
from tests.differential.training import live_seeds, recorded

RECORDED = recorded("summaries")


def assert_same(seed, expected):
    answer = our_answer(seed)
    assert answer.keys() == expected.keys()
    for rows, members in expected.items():
        assert answer[rows].keys() == members.keys()
        for name, value in members.items():
            if isinstance(value, float | list):
                value = pytest.approx(value, rel=1e-8, abs=1e-10, nan_ok=True)
            assert answer[rows][name] == value, (rows, name)


@pytest.mark.parametrize("seed", RECORDED)
def test_recorded(seed):
    assert_same(seed, RECORDED[seed])


@pytest.mark.spark
@pytest.mark.parametrize("seed", live_seeds(5))
def test_live(spark, seed):
    assert_same(seed, spark_answer(spark, seed))
