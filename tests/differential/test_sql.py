"""Generated SQL expressions against live Spark. SKSPARK_FUZZ_RUNS sets how many."""

import os

import pytest

from tests.differential.sql_expressions import (
    Refused,
    arrow_table,
    difference,
    generate,
    load,
    table,
)

pytestmark = pytest.mark.spark

RUNS = int(os.environ.get("SKSPARK_FUZZ_RUNS", "150"))
RUNS_PER_TABLE = 100


def test_generated_expressions_have_sparks_meaning_or_are_refused(spark):
    found, refused = {}, 0
    for seed in range(RUNS):
        if seed % RUNS_PER_TABLE == 0:
            data = arrow_table(table(seed // RUNS_PER_TABLE))
            load(spark, data)
        expression = generate(seed)
        try:
            if fault := difference(spark, expression, data):
                found[seed, expression] = fault
        except Refused:
            refused += 1
    assert found == {}
    assert refused <= 0.02 * RUNS
