"""A fit that fails or is interrupted leaves the whole pipeline as it was."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import SGDRegressor
from sklearn.pipeline import FeatureUnion, make_pipeline as make_stock_pipeline
from sklearn.preprocessing import StandardScaler

import skspark as sk
from skspark.exceptions import InputError

X = pd.DataFrame({"a": [1.0, 2, 4], "b": [0.0, 5, 1]})


class Failing(BaseEstimator):
    def __init__(self, error=None):
        self.error = error

    def fit(self, X, y=None):
        self.half_fitted_ = True
        if self.error:
            raise self.error
        return self

    def transform(self, X):
        return X

    fit_predict = fit


STEPS = {
    "stage": sk.MinMaxScaler,
    "scikit-learn": StandardScaler,
    "nested": lambda: make_stock_pipeline(sk.make_pipeline(sk.MinMaxScaler()), StandardScaler()),
    "columns": lambda: ColumnTransformer([("a", sk.MinMaxScaler(), ["a"])]),
    "union": lambda: FeatureUnion([("a", sk.MinMaxScaler()), ("b", StandardScaler())]),
}


@pytest.mark.parametrize("kind", STEPS)
@pytest.mark.parametrize("cached", [False, True])
@pytest.mark.parametrize(
    ("method", "error"),
    [("fit", KeyboardInterrupt), ("fit_transform", ValueError), ("fit_predict", ValueError)],
)
def test_the_old_model_stays(kind, cached, method, error, tmp_path):
    model = sk.make_pipeline(STEPS[kind](), Failing(), memory=str(tmp_path) if cached else None)
    expected, first = model.fit_transform(X), model[0]
    with pytest.raises(error):
        getattr(model.set_params(failing__error=error), method)(X**2 + 1)
    assert model[0] is first
    assert_array_equal(model.transform(X), expected)


@pytest.mark.parametrize("kind", STEPS)
def test_an_unfitted_pipeline_stays_unfitted_and_is_then_fitted_in_place(kind):
    step, last = STEPS[kind](), Failing(ValueError)
    model = sk.make_pipeline(step, last)
    with pytest.raises(ValueError):
        model.fit(X)
    assert not hasattr(step, "n_features_in_")
    assert not hasattr(last, "half_fitted_")
    model.set_params(failing__error=None).fit(X)
    assert step.n_features_in_ == 2


class Interrupted:
    def fit(self, X, y):
        super().fit(X, y)
        if len(X) > 3:
            raise KeyboardInterrupt
        return self


class Forest(Interrupted, RandomForestRegressor): ...


class Descent(Interrupted, SGDRegressor): ...


@pytest.mark.parametrize(
    ("last", "more"),
    [(Forest(2, warm_start=True), {"n_estimators": 4}), (Descent(warm_start=True, tol=None), {})],
)
def test_a_warm_start_that_edits_lists_and_arrays_is_undone(last, more):
    model = sk.make_pipeline(sk.MinMaxScaler(), last).fit(X, [1, 2, 3])
    expected = model.predict(X)
    last.set_params(**more)
    with pytest.raises(KeyboardInterrupt):
        model.fit(pd.concat([X, X]), np.arange(100, 106))
    assert_array_equal(model.predict(X), expected)


def test_a_refused_result_undoes_the_fit():
    model = sk.make_pipeline(sk.VectorAssembler(handle_invalid="skip"), KMeans(1))
    with pytest.raises(InputError, match="kept_rows"):
        model.fit_predict([[1.0], [np.nan]])
    assert not hasattr(model[-1], "cluster_centers_")
    sorting = sk.SQLTransformer(statement="SELECT * FROM __THIS__ ORDER BY b")
    with pytest.raises(InputError, match="would not match y"):
        sorting.fit_transform(X, [1, 2, 3])
    assert not hasattr(sorting, "n_features_in_")
