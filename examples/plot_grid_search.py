"""
A grid search over a pipeline that skips rows
=============================================

``skspark.Pipeline`` and ``skspark.scorer`` keep ``y`` in step when a stage drops rows, so Spark's
``handle_invalid="skip"`` can be tuned like anything else.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import skspark

random = np.random.default_rng(0)
frame = pd.DataFrame({"hour": random.uniform(0, 24, 1500)})
busy = random.random(1500) < 0.5 + 0.4 * np.sin(frame["hour"] / 2)
frame.loc[::10, "hour"] = np.nan

model = skspark.make_pipeline(
    skspark.QuantileDiscretizer(input_col="hour", output_col="band", handle_invalid="skip"),
    skspark.OneHotEncoder(input_col="band"),
    LogisticRegression(),
)
counts = [2, 4, 8, 16, 32, 64, 128, 256]
search = GridSearchCV(
    model, {"quantilediscretizer__num_buckets": counts}, scoring=skspark.scorer("roc_auc")
).fit(frame, busy)

results = search.cv_results_
figure, axis = plt.subplots(figsize=(7, 3.6), layout="constrained")
axis.errorbar(counts, results["mean_test_score"], results["std_test_score"], marker="o")
axis.set(xscale="log", xlabel="num_buckets", ylabel="ROC AUC over 5 folds")
axis.set_xticks(counts, labels=counts)
axis.minorticks_off()
