"""
Bucket edges
============

Spark's ``QuantileDiscretizer`` splits at values that a sketch of the data picks, not at
``numpy.quantile``. The gap is small, and every row inside it lands in another bucket.
"""

import matplotlib.pyplot as plt
import numpy as np

from skspark import QuantileDiscretizer

X = np.random.default_rng(0).lognormal(3, 0.6, (20_000, 1))
exact = np.quantile(X, np.arange(1, 5) / 5)

figure, axes = plt.subplots(2, sharex=True, figsize=(8, 4.5), layout="constrained")
for axis, error in zip(axes, [0.001, 0.03]):
    discretizer = QuantileDiscretizer(num_buckets=5, relative_error=error).fit(X)
    moved = np.mean(discretizer.transform(X) != np.digitize(X, exact))
    axis.hist(X, np.arange(0, 60, 0.5), color="lightgrey")
    axis.vlines(discretizer.splits_[1:-1], 0, 450, color="C0", label="Spark's splits")
    axis.vlines(exact, 0, 450, color="C1", linestyle="--", label="numpy.quantile")
    axis.set_title(f"relative_error={error}: {moved:.1%} of the rows change bucket")
    axis.set_ylabel("rows")
axes[0].legend()
axes[1].set_xlabel("value")
