import random

import numpy as np
import pyarrow as pa
import pytest
from sklearn.utils import murmurhash3_32

from skspark.jvm.murmur3 import hash_ints, hash_longs, hash_strings

# What Spark's hash() returns.
SQL_HASHES = {
    "": 142593372,
    "a": 1485273170,
    "ab": -97053317,
    "é": 2119106806,
    "abcd": -396302900,
    "añb😀": -1231517232,
    "xyz" * 1001: -730772603,
    None: 42,
}


@pytest.mark.parametrize("copies", [1, 30])
def test_spark2_variant_is_sqls_hash(copies):
    hashes = hash_strings(pa.array(list(SQL_HASHES) * copies), spark2=True)
    assert hashes.tolist() == list(SQL_HASHES.values()) * copies


def test_numbers_hash_as_in_sql():
    assert hash_ints([-1]).tolist() == [-1604776387]
    assert hash_longs([-1, 9007199254740993]).tolist() == [-939490007, 1386081767]


@pytest.mark.parametrize("n_rows", [1, 50])
def test_a_hash_can_seed_the_next_column(n_rows):
    hashes = hash_strings(pa.array(["é"] * n_rows), hash_ints([7] * n_rows), spark2=True)
    assert hashes.tolist() == [621981909] * n_rows


@pytest.mark.parametrize("n_rows", [0, 3, 40_000])
def test_current_variant_is_the_standard_hash(n_rows):
    rng = random.Random(0)
    texts = ["".join(rng.choices("abé😀", k=rng.randrange(9))) for _ in range(n_rows)]
    texts.append("long" * 10_000 + "!")
    seeds = np.arange(len(texts))
    sliced = pa.array(["skipped", *texts])[1:]
    expected = [murmurhash3_32(text, seed) for seed, text in enumerate(texts)]
    assert hash_strings(sliced, seeds).tolist() == expected
