"""Our answers against Spark's recorded ones, and those against live Spark."""

import numpy as np
import pytest

import skspark
from skspark import models
from tests.parity.answers import difference, our_answer, spark_answer
from tests.parity.cases import read_cases

CASES = read_cases()
NUMBERS = ("double", "float", "tinyint", "smallint", "int", "bigint", "boolean")
NAN_MEANS_NULL = ("StringIndexer", "RFormula", "FeatureHasher", "SQLTransformer", "TargetEncoder")
STRICT_TYPES_ONLY = (
    "string_indexer/fit_int_transform_double_is_unseen",  # pandas' floats may be integers
    "imputer/fit_integers_transform_doubles",  # and so they are here
    "hashing_tf/int_terms",  # a Python list does not say that its integers have 32 bits
)


def fits_numpy(case):
    """False where the case turns on what only Arrow can tell apart."""
    columns = [*case["train"].values(), *case.get("test", {}).values()]
    numbers = [v for c in columns if c["type"] in NUMBERS for v in c.get("values", [])]
    nan_means_null = any(stage["stage"] in NAN_MEANS_NULL for stage in case["stages"])
    ambiguous = any(v is None or (v != v and nan_means_null) for v in numbers)
    return not ambiguous and case["name"] not in STRICT_TYPES_ONLY


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=[case["name"] for case in cases])


def assert_answers(got, case):
    assert difference(got, case["expect"], case.get("tolerance", 1e-12)) is None


@each(CASES)
def test_arrow_backed_frame(case):
    assert_answers(our_answer(case, case["expect"].get("columns", [])), case)


@each(list(filter(fits_numpy, CASES)))
def test_numpy_backed_frame(case):
    wanted = case["expect"].get("columns", {})
    got = our_answer(case, wanted, "numpy")
    for name, values in got.get("columns", {}).items():
        for row, (value, want) in enumerate(zip(values, wanted[name])):
            if want is None and value != value:  # NumPy spells null as NaN
                values[row] = None
            elif type(want) is int and None in wanted[name] and value == want:
                values[row] = want  # and so holds those integers as floats
    assert_answers(got, case)


def test_a_fault_in_a_rule_does_not_pass_for_a_recorded_refusal(monkeypatch):
    """Some cases are refused before any rule runs. All the others must fail with the fault."""
    reached, failed = set(), set()

    def faulty_rule(*args, **kwargs):
        reached.add(case["name"])
        return np.ones(2) + np.ones(3)

    for package in (skspark, models):
        for stage in (getattr(package, name) for name in package.__all__):
            if isinstance(stage, type) and issubclass(stage, skspark.base.Stage):
                monkeypatch.setattr(stage, "_fit", faulty_rule)
                monkeypatch.setattr(stage, "_transform", faulty_rule)
    refusals = [case for case in CASES if "error" in case["expect"]]
    for case in refusals:
        try:
            assert_answers(our_answer(case, []), case)
        except ValueError as error:
            if "could not be broadcast" not in str(error):
                raise
            failed.add(case["name"])
    assert failed == reached
    assert len(failed) > len(refusals) / 2


@pytest.mark.spark
@each(CASES)
def test_recording_is_what_spark_says(spark, case):
    assert_answers(spark_answer(spark, case), case)
