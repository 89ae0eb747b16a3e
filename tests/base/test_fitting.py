"""What a fit leaves behind, whether it succeeds or fails."""

import pickle

import numpy as np
import pandas as pd
import pytest

import skspark as sk
from skspark.exceptions import (
    InputError,
)

FRAME = pd.DataFrame({"c": list("abbc"), "x": [1.0, 2, 3, 4]})


def test_a_fitted_stage_keeps_no_training_values():
    frame = pd.DataFrame({"c": pd.Categorical(["private"])})
    assert b"private" not in pickle.dumps(sk.FeatureHasher().fit(frame))


def test_a_failed_fit_loses_nothing():
    discretizer = sk.QuantileDiscretizer().fit([[1.0], [2.0], [3.0]])
    with pytest.raises(InputError, match="no finite quantile"):
        discretizer.fit([[np.nan, np.nan]])
    assert discretizer.transform([[1.0], [3.0]]).tolist() == [[0], [1]]


def test_a_failed_fit_transform_leaves_the_earlier_fit():
    indexer = sk.StringIndexer().fit(FRAME[["c"]])
    with pytest.raises(InputError, match="null"):
        indexer.fit_transform(pd.DataFrame({"d": ["z", None]}))
    assert indexer.labels_ == ["b", "a", "c"]


@pytest.mark.parametrize(
    "stage",
    [
        sk.ChiSqSelector(label_col="c"),
        sk.TargetEncoder(label_col="c"),
        sk.models.LinearRegression(label_col="c"),
        sk.models.KMeans(weight_col="c"),
        sk.models.GBTRegressor(validation_indicator_col="c"),
    ],
    ids=repr,
)
def test_a_label_or_a_weight_is_never_a_feature_too(stage):
    frame = pd.DataFrame({"a": [0.0, 1.0, 2.0], "c": [True, False, True]})
    with pytest.raises(InputError, match="column 'c' would be a feature too"):
        stage.fit(frame, [0, 1, 0])
