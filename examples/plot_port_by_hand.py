"""
Where a port by hand goes wrong
===============================

scikit-learn has a class with the right name for most of Spark's stages. It gives the right shape
and other numbers, and a model that was trained on Spark's features then scores nonsense.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn import preprocessing

import skspark

random = np.random.default_rng(0)
plans = random.choice(["basic", "plus", "pro", "team"], (200, 1), p=[0.2, 0.1, 0.4, 0.3])
spend = random.lognormal(3, 0.6, (200, 1))
pairs = [
    (
        "Spark orders labels by frequency",
        plans,
        skspark.StringIndexer(),
        preprocessing.OrdinalEncoder(),
    ),
    ("Spark does not centre", spend, skspark.StandardScaler(), preprocessing.StandardScaler()),
    (
        "Spark does not subtract the median",
        spend,
        skspark.RobustScaler(),
        preprocessing.RobustScaler(),
    ),
]

figure, axes = plt.subplots(1, 3, figsize=(11, 3.6), layout="constrained")
for axis, (title, X, sparks, by_hand) in zip(axes, pairs):
    axis.scatter(sparks.fit_transform(X), by_hand.fit_transform(X), s=20)
    axis.axline((0, 0), slope=1, color="grey", linestyle=":", label="the same answer")
    axis.set_title(title)
    axis.set_xlabel(f"Spark's {type(sparks).__name__}")
    axis.set_ylabel(f"scikit-learn's {type(by_hand).__name__}")
axes[0].legend(loc="center right")
