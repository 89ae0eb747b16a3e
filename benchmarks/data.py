"""The inputs. All but the flights are drawn from a seed."""

import runpy
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse


def random():
    return np.random.default_rng(0)


def numbers(rows, width=20):
    return random().normal(1, 2, (rows, width))


def with_gaps(rows, width=20):
    X = numbers(rows, width).round(2)
    X[random().random(X.shape, np.float32) < 0.1] = np.nan
    X[0] = 1
    return X


def codes(rows, width=5, count=12):
    return random().integers(0, count, (rows, width))


def target(rows):
    return np.arange(rows) % 2


def counts(rows, width=20_000, per_row=10):
    """Sparse counts, as of words in documents."""
    indices = random().integers(0, width // per_row, (rows, per_row))
    indices += np.arange(per_row) * (width // per_row)
    values = random().integers(1, 5, rows * per_row).astype(float)
    return sparse.csr_matrix(
        (values, indices.ravel(), np.arange(rows + 1) * per_row), (rows, width)
    )


def labels(rows, cardinalities=(1000, 50, 7)):
    """String columns in which each label occurs, if there are the rows for it."""
    draw, columns = random(), {}
    for name, count in zip("abcdefgh", cardinalities):
        start = np.datetime64("2003-01-06T00:00:00")
        names = pa.array(start + np.arange(count) * 997).cast(pa.string())
        names = names if count > 1000 else pa.array([f"{name}-label-{i}" for i in range(count)])
        picks = np.concatenate([np.arange(count), draw.integers(0, count, rows)])[:rows]
        columns[name] = pd.Series(names.take(draw.permutation(picks)), dtype="str")
    return pd.DataFrame(columns)


def crime():
    """The shape of San Francisco's crime reports: timestamps, weekdays and districts."""
    return labels(878_049, (389_257, 7, 10))


def texts(rows, length=30, vocabulary=30_000):
    """Documents whose words follow Zipf's law."""
    draw = random()
    letters = np.array(list("etaoinshrdlucmfwypvbgkTAS"))
    words = pa.array(
        ["".join(draw.choice(letters, draw.integers(2, 10))) for _ in range(vocabulary)]
    )
    picks = (vocabulary ** draw.random(rows * length)).astype(int) - 1
    lists = pa.ListArray.from_arrays(
        np.arange(rows + 1, dtype=np.int32) * length, words.take(picks)
    )
    return pd.Series(pc.binary_join(lists, " "), dtype="str", name="text")


@cache
def flights_example():
    return runpy.run_path(str(Path(__file__).parent.parent / "examples" / "flight_delays.py"))
