"""Spark's running mean and variance, with its rounding."""

import numpy as np

_LONGEST_RUN = 1 << 14


def running_moments(values: np.ndarray, n_rows: int) -> tuple[float, float]:
    """The mean and sample variance of ``n_rows`` values, given the non-zero ones in row order."""
    mean = squares = 0.0
    count = 0
    while count < len(values):
        run = values[count : count + min(max(count, 16), _LONGEST_RUN)]
        means = _running_means(run, mean, count)
        products = (run - means[1:]) * (run - means[:-1])
        products[0] += squares
        mean, squares, count = means[-1], products.cumsum()[-1], count + len(run)
    spread = squares + mean * mean * count * (n_rows - count) / n_rows
    return mean * (count / n_rows), max(spread / (n_rows - 1), 0.0) if n_rows > 1 else 0.0


def _running_means(run: np.ndarray, start: float, count: int) -> np.ndarray:
    """The mean before ``run`` and after each of its values."""
    # Each step depends on the last, but only weakly. Steps worked out from a guess and added in
    # order give a better guess, and one that reproduces itself is the sequence, bit for bit.
    counts = np.arange(count + 1.0, count + len(run) + 1)
    means = np.concatenate([[start], start + (run - start).cumsum() / counts])
    steps = means.copy()
    while True:
        np.divide(run - means[:-1], counts, out=steps[1:])
        guess, means = means, steps.cumsum()
        if np.array_equal(guess, means, equal_nan=not np.isfinite(means[-1])):
            return means
