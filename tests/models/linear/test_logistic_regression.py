"""LogisticRegression as a scikit-learn classifier. Spark's fits are in the recorded cases."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import datasets, linear_model
from sklearn.model_selection import GridSearchCV

import skspark
from skspark.exceptions import (
    InputError,
    InputTypeError,
    LimitError,
)
from skspark.ml import classification
from skspark.ml.linalg import Vectors
from skspark.models import LogisticRegression

X = np.array([[0.0, 1.0], [1.0, 0.0], [2.0, 3.0], [3.0, 1.0], [4.0, 0.0], [5.0, 2.0]])
Y = np.array([0, 0, 1, 0, 1, 1])
FRAME = pd.DataFrame({"features": list(X), "label": Y})
NAMED = {"features_col": "features", "label_col": "label"}


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
@pytest.mark.parametrize("elastic_net_param", [0.0, 0.5])
def test_converges_with_the_default_limits(name, elastic_net_param):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    model = LogisticRegression(reg_param=0.01, elastic_net_param=elastic_net_param)
    quick = model.fit(X, y).predict_proba(X)
    exact = model.set_params(max_iter=1000, tol=1e-12).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(quick, exact, atol=1e-4)


def test_without_standardization_it_is_scikit_learns_objective():
    ours = LogisticRegression(reg_param=0.1, standardization=False, tol=1e-10).fit(X, Y)
    # Its penalty is 1 by default, against a loss that is summed with these weights.
    weights = np.full(len(X), 1 / (0.1 * len(X)))
    theirs = linear_model.LogisticRegression(tol=1e-10).fit(X, Y, sample_weight=weights)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-6)


def test_a_matrix_too_wide_to_densify():
    n_rows, width = 50_000, 2_000_000
    y = np.arange(n_rows) % 2
    wide = sparse.csr_matrix((np.ones(n_rows), (width - 1) * y, np.arange(n_rows + 1)))
    model = LogisticRegression(reg_param=0.1).fit(wide, y)
    assert model.score(wide, y) == 1.0
    assert np.flatnonzero(model.coef_).tolist() == [0, width - 1]


def test_a_large_offset_moves_only_the_intercept():
    near, far = (LogisticRegression(reg_param=0.1).fit(X + offset, Y) for offset in (0, 1e6))
    np.testing.assert_allclose(far.coef_, near.coef_, atol=1e-5)


def test_sample_weight_is_weight_col():
    weights = np.arange(6.0)
    by_name = LogisticRegression(reg_param=0.1, weight_col="w", **NAMED)
    by_name.fit(FRAME.assign(w=weights))
    passed = LogisticRegression(reg_param=0.1).fit(X, Y, sample_weight=weights)
    np.testing.assert_array_equal(by_name.coef_, passed.coef_)
    with pytest.raises(InputError, match="weight_col and sample_weight"):
        by_name.fit(FRAME.assign(w=weights), sample_weight=weights)


def test_named_columns_are_appended_and_need_no_label():
    model = LogisticRegression(reg_param=0.1, probability_col="p", **NAMED).fit(FRAME)
    result = model.transform(FRAME[["features"]])
    assert list(result) == ["features", "rawPrediction", "p", "prediction"]
    np.testing.assert_array_equal(skspark.to_matrix(result, "p"), model.predict_proba(X))
    assert model.score(FRAME) == model.score(X, Y) == np.mean(result["prediction"] == Y)


@pytest.mark.parametrize(
    ("labels", "predictions", "attribute"),
    [
        ([0, 1], [0, 1], {"ml_attr": {"num_vals": 2, "type": "nominal"}}),
        ([False, True], [0, 1], {"ml_attr": {"num_vals": 2, "type": "nominal"}}),
        (["no", "yes"], [0, 1], {"ml_attr": {"vals": ["no", "yes"], "type": "nominal"}}),
        ([-1, 7], [-1, 7], {}),
    ],
)
@pytest.mark.parametrize("dtype", [None, object, "category"])
def test_labels_of_any_type_as_y(labels, predictions, attribute, dtype):
    y = pd.Series(np.take(labels, Y), dtype=dtype)
    model = LogisticRegression(reg_param=0.1, features_col="features").fit(FRAME, y)
    ends = FRAME.iloc[[0, -1]]
    assert model.predict(ends).tolist() == labels
    assert model.transform(ends)["prediction"].tolist() == predictions
    assert skspark.column_metadata(model.transform(ends), "prediction") == attribute


def test_labels_that_are_all_zero():
    model = LogisticRegression(**NAMED).fit(FRAME.assign(label=0))
    assert (model.num_classes_, model.intercept_.tolist()) == (1, [-np.inf])
    assert model.predict_proba(X[:1]).tolist() == [[1.0, 0.0]]


@pytest.mark.parametrize("elastic_net_param", [0.0, 1.0])
def test_nothing_to_fit(elastic_net_param):
    model = LogisticRegression(
        fit_intercept=False, reg_param=1, elastic_net_param=elastic_net_param
    )
    assert model.fit(np.ones((6, 2)), Y).predict_proba(X[:1]).tolist() == [[0.5, 0.5]]


def test_tuned_in_a_pipeline_that_skips_rows():
    frame = pd.DataFrame({"city": ["a", "b", None, "a", "b"] * 4, "label": [0, 1, 1, 0, 1] * 4})
    pipeline = skspark.make_pipeline(
        skspark.StringIndexer(input_col="city", output_col="index", handle_invalid="skip"),
        skspark.OneHotEncoder(input_col="index", output_col="features"),
        LogisticRegression(**NAMED),
    )
    grid = {"logisticregression__reg_param": [0.01, 0.1]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(frame)
    assert search.best_score_ == 1.0
    assert search.predict(pd.DataFrame({"city": ["b", "a"]})).tolist() == [1, 0]


def test_bounds_hold():
    bounds = {"upper_bounds_on_coefficients": [[0.1, 9]], "lower_bounds_on_intercepts": [0.5]}
    model = LogisticRegression(**bounds).fit(X, Y)
    assert (model.coef_[0, 0], model.intercept_[0]) == pytest.approx((0.1, 0.5))


@pytest.mark.parametrize(
    ("params", "columns", "error", "message"),
    [
        ({}, {"label": Y / 2}, InputError, "'label' holds 0.5.*StringIndexer"),
        (
            {},
            {"label": list("aababb")},
            InputTypeError,
            "'label' holds string values such as 'a'.*StringIndexer",
        ),
        ({}, {"label": Y * 10**9}, LimitError, "classes in column 'label' are past the limit"),
        ({}, {"label": [0, 1, None, 0, 1, 1]}, InputError, "'label' holds NaN, which is no label"),
        (
            {},
            {"features": list(np.where(X == 3, np.nan, X))},
            InputError,
            "'features' holds NaN in",
        ),
        ({}, {"features": list(X * 1e200)}, InputError, "too large"),
        ({"weight_col": "w"}, {"w": -1}, InputError, "'w' holds -1, which is no weight"),
        ({"weight_col": "w"}, {"w": 0}, InputError, "every weight in column 'w' is zero"),
        ({"family": "poisson"}, {}, InputError, "family is 'poisson'"),
        ({"thresholds": [0, 0]}, {}, InputError, "one of them may be 0"),
        ({"thresholds": [1, 1, 1]}, {}, InputError, "3 entries for 2 classes"),
        ({"thresholds": [0.5, 0.5], "threshold": 0.2}, {}, InputError, "contradicts"),
        ({"lower_bounds_on_coefficients": [0, 0]}, {}, InputError, r"Give it the shape \(1, 2\)"),
        (
            {"lower_bounds_on_intercepts": [1], "upper_bounds_on_intercepts": [0]},
            {},
            InputError,
            "above its",
        ),
        ({"lower_bounds_on_intercepts": [1], "fit_intercept": False}, {}, InputError, "not fitted"),
        (
            {"lower_bounds_on_intercepts": [1], "elastic_net_param": 1},
            {},
            InputError,
            "only the L2",
        ),
    ],
)
def test_refusals(params, columns, error, message):
    with pytest.raises(error, match=f"^LogisticRegression: .*{message}"):
        LogisticRegression(**NAMED, **params).fit(FRAME.assign(**columns))


def test_pysparks_spelling():
    model = classification.LogisticRegression(regParam=0.1).fit(FRAME)
    row = model.transform(FRAME).iloc[4]
    for vector in (Vectors.dense(4, 0), Vectors.sparse(2, [0], [4])):
        assert model.predict(vector) == row["prediction"]
        assert model.predictRaw(vector) == row["rawPrediction"]
        assert model.predictProbability(vector) == row["probability"]
    assert model.coefficients.dot([4, 0]) + model.intercept == row["rawPrediction"][1]
    multinomial = classification.LogisticRegression(family="multinomial", regParam=0.1).fit(FRAME)
    with pytest.raises(AttributeError, match="interceptVector"):
        _ = multinomial.intercept


def test_each_of_pysparks_threshold_setters_clears_the_other():
    estimator = classification.LogisticRegression(threshold=0.1).setThresholds([0.25, 0.75])
    assert (estimator.getThreshold(), estimator.isSet("threshold")) == (0.75, False)
    estimator.setThreshold(0.25)
    assert (estimator.getThresholds(), estimator.isSet("thresholds")) == ([0.75, 0.25], False)
