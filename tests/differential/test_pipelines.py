"""Random pipelines against live Spark. SKSPARK_FUZZ_RUNS and SKSPARK_FUZZ_SEED choose them."""

import os

import pytest

from tests.differential.pipelines import random_case
from tests.parity.answers import difference, our_answer, spark_answer

FIRST = int(os.environ.get("SKSPARK_FUZZ_SEED", 0))
SEEDS = range(FIRST, FIRST + int(os.environ.get("SKSPARK_FUZZ_RUNS", 100)))


def compare(spark, case):
    """Where we differ from Spark, or None; and Spark's answer."""
    theirs = spark_answer(spark, case)
    ours = our_answer(case, theirs.get("columns", []))
    if "error" in ours and "error" not in theirs and len(case["stages"]) > 1:
        # Spark is lazy: a later skip can hide an error. Then the stages before must fail there.
        shorter = case | {"stages": case["stages"][:-1]}
        if "error" in our_answer(shorter, []):
            return compare(spark, shorter)
    return difference(ours, theirs), theirs


@pytest.mark.spark
@pytest.mark.parametrize("seed", SEEDS)
def test_random_pipeline(spark, seed):
    assert compare(spark, random_case(seed))[0] is None
