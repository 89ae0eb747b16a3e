"""
Predicting flight delays
========================

Index, bucket, one-hot encode and assemble a real table exactly as Spark would, then tune the
number of buckets with ``GridSearchCV``. The table has missing values, and its later months hold
aircraft and airports that the earlier ones lack.

The data is nycflights13: the flights that left New York in 2013, published by the US Bureau of
Transportation Statistics and packaged by Hadley Wickham (CC0).
"""

from importlib.metadata import distribution

import numpy as np
import pandas as pd
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV, ShuffleSplit

from skspark import (
    OneHotEncoder,
    QuantileDiscretizer,
    StringIndexer,
    VectorAssembler,
    make_pipeline,
)

LABELS = ["carrier", "origin", "dest", "tailnum"]
NUMBERS = ["sched_dep_time", "distance", "dep_delay"]


def load_flights():
    """Training and test rows. A flight is late if it lost 15 minutes or never arrived."""
    flights = pd.read_csv(
        distribution("nycflights13").locate_file("nycflights13/data/flights.csv.zip")
    )
    flights["late"] = ~(flights["arr_delay"] < 15)
    return flights[flights["month"] <= 9], flights[flights["month"] > 9]


def make_features():
    indices, buckets = [f"{name}_index" for name in LABELS], [f"{name}_bucket" for name in NUMBERS]
    vectors = [f"{name}_is" for name in LABELS] + [f"{name}_in" for name in NUMBERS]
    return [
        StringIndexer(input_cols=LABELS, output_cols=indices, handle_invalid="keep"),
        QuantileDiscretizer(input_cols=NUMBERS, output_cols=buckets, handle_invalid="keep"),
        OneHotEncoder(input_cols=indices + buckets, output_cols=vectors, handle_invalid="keep"),
        VectorAssembler(input_cols=vectors),
    ]


if __name__ == "__main__":
    train, test = load_flights()
    search = GridSearchCV(
        make_pipeline(*make_features(), SGDClassifier(loss="log_loss", random_state=0)),
        {"quantilediscretizer__num_buckets": [2, 5, 20]},
        scoring="roc_auc",
        cv=ShuffleSplit(n_splits=2, test_size=0.25, random_state=0),
    ).fit(train, train["late"])
    print(f"Best: {search.best_params_}")
    print(f"ROC AUC on the last three months: {search.score(test, test['late']):.3f}")

    model = search.best_estimator_
    names, weights = model[:-1].get_feature_names_out(), model[-1].coef_[0]
    print(f"The strongest of {len(names):,} features:")
    for position in np.argsort(-abs(weights))[:8]:
        print(f"  {weights[position]:+.2f}  {names[position]}")
