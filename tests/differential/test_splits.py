"""`random_split` gives Spark's rows in Spark's order."""

import pandas as pd
import pytest

from skspark import random_split
from tests.differential.splits import case, spark_parts
from tests.differential.training import live_seeds, recorded


def our_parts(seed):
    table, weights, split_seed = case(seed)
    parts = random_split(table, weights, split_seed)
    return [[entries[0][1] for entries in part["position"].to_pylist()] for part in parts]


def test_recorded_tables():
    for seed, expected in recorded("splits").items():
        assert our_parts(seed) == expected, seed


def test_recorded_tables_in_pandas():
    for seed, expected in recorded("splits").items():
        table, weights, split_seed = case(seed)
        parts = random_split(table.to_pandas(types_mapper=pd.ArrowDtype), weights, split_seed)
        assert [part.index.tolist() for part in parts] == expected, seed


@pytest.mark.spark
@pytest.mark.parametrize("seed", live_seeds(8))
def test_live(spark, seed):
    assert our_parts(seed) == spark_parts(spark, seed)
