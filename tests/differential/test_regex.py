"""Generated patterns and texts against the JVM. SKSPARK_FUZZ_RUNS sets how many."""

import os
import random

import pyarrow as pa
import pytest

from skspark.jvm.casing import lower_case
from tests.differential.regexes import Java, differences, generate

pytestmark = pytest.mark.spark

RUNS = int(os.environ.get("SKSPARK_FUZZ_RUNS", "150"))


def test_generated_patterns_have_javas_meaning_or_are_refused(spark):
    java = Java(spark.sparkContext._jvm)
    compared = 0
    for seed in range(RUNS):
        pattern, texts = generate(seed)
        found = differences(java, pattern, texts)
        assert not found, f"seed {seed}, pattern {pattern!r}"
        compared += found is not None
    assert compared > 0.7 * RUNS


@pytest.mark.parametrize("language", ["en", "tr", "lt"])
def test_generated_texts_have_javas_lower_case(spark, language):
    jvm = spark.sparkContext._jvm
    rng = random.Random(0)
    alphabet = "ΣΣΣΣΑΑβaIİJÌẞǅ1 -_.',:東😀\u0301\u0307\u200d"
    texts = ["".join(rng.choices(alphabet, k=rng.randrange(7))) for _ in range(10 * RUNS)]
    lowered = jvm.org.apache.commons.lang3.StringUtils.lowerCase(
        "\n".join(texts), jvm.java.util.Locale(language)
    )
    ours = lower_case(pa.array(texts, pa.large_string()), language).to_pylist()
    assert list(zip(texts, ours)) == list(zip(texts, lowered.split("\n")))
