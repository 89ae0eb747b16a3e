"""The random streams, against the JVM's.

``python -m tests.jvm.test_streams`` records its answers anew.
"""

import hashlib

import numpy as np
import pytest

from skspark.jvm import poisson
from skspark.jvm.xorshift import XorShiftRandom, sampled_rows
from tests.differential.training import record, recorded

# A mean or a fraction, a seed, and a count. Past 70,000 variates the stream runs in lanes.
CASES = [
    ("poisson", 1.0, 42, 3000),
    ("poisson", 0.7, -5, 1),
    ("poisson", 0.001, 3, 20_000),
    ("poisson", 1.0, 2**40 + 3, 300_000),
    ("poisson", 0.002, -(2**63), 200_000),
    ("rand", None, -7, 100_000),
    ("sample", 0.01, 5, 3000),
    ("sample", 0.4, 5, 300),
    ("sample", 0.7, 5, 300),
]


def digest(values):
    return hashlib.sha1(np.asarray(values, "<f8").tobytes()).hexdigest()


def spark_answer(spark, position):
    (kind, share, seed, count), jvm = CASES[position], spark._jvm
    if kind == "rand":
        return digest(spark.range(count).selectExpr(f"rand({seed})").toArrow()[0])
    if kind == "sample":
        kept = spark.range(count).toDF("id")._jdf.javaRDD().sample(False, share, seed)
        return digest([row.get(0) for row in kept.collect()])
    distribution = jvm.org.apache.commons.math3.distribution.PoissonDistribution(share)
    distribution.reseedRandomGenerator(seed)
    buffer = jvm.java.nio.ByteBuffer.allocate(4 * count)
    buffer.asIntBuffer().put(distribution.sample(count))
    return digest(np.frombuffer(buffer.array(), ">i4"))


def our_answer(position):
    kind, share, seed, count = CASES[position]
    if kind == "rand":
        return digest(XorShiftRandom(seed).next_doubles(count))
    if kind == "sample":
        return digest(sampled_rows(count, share, seed))
    return digest(poisson.poisson_variates(share, seed, count))


@pytest.mark.parametrize("position", range(len(CASES)))
def test_stream(position):
    assert our_answer(position) == recorded("streams")[position]


def test_a_stream_that_needs_several_sets_of_lanes(monkeypatch):
    monkeypatch.setattr(poisson, "_MAX_LANES", 16)
    monkeypatch.setattr(poisson, "_latest", {})
    assert our_answer(3) == recorded("streams")[3]


if __name__ == "__main__":
    record("streams", range(len(CASES)), spark_answer)
