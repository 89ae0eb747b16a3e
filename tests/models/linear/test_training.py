"""What the three linear models share in training. Spark's fits are in the differential tests."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import linear_model, svm
from sklearn.base import clone, is_classifier
from sklearn.multiclass import OneVsRestClassifier

import skspark
from skspark.exceptions import InputError, LimitError
from skspark.models import LinearRegression, LinearSVC, LogisticRegression
from skspark.models.linear import scaled_rows

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(1, 2, (80, 4)).round(2).astype(np.float32).astype(np.float64)
AMOUNTS = X @ [1, -2, 0, 0.5] + RANDOM.normal(0, 2, 80)
WEIGHTS = RANDOM.integers(0, 4, 80).astype(np.float64)

each_model = pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(max_iter=8),
        LinearSVC(max_iter=8),
        LinearRegression(),
        LinearRegression(solver="l-bfgs", max_iter=8),
        LinearRegression(loss="huber", max_iter=8),
    ],
    ids=repr,
)


def fitted(model, features=X, amounts=AMOUNTS, **options):
    return clone(model).fit(features, amounts > 0 if is_classifier(model) else amounts, **options)


def read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


@each_model
@pytest.mark.parametrize(
    "hold", [np.asfortranarray, np.float32, read_only, pd.DataFrame, sparse.csr_array]
)
def test_the_container_changes_nothing(model, hold):
    got = fitted(model, hold(X), read_only(AMOUNTS), sample_weight=read_only(WEIGHTS))
    np.testing.assert_allclose(got.coef_, fitted(model, sample_weight=WEIGHTS).coef_, rtol=1e-9)


@each_model
def test_rows_without_weight_count_for_nothing(model):
    """Not even to make a feature vary."""
    kept = WEIGHTS > 0
    wider = np.column_stack([X, np.where(kept, 0.1, 7.0)])
    got = fitted(model, wider, sample_weight=kept)
    np.testing.assert_allclose(got.coef_, fitted(model, wider[kept], AMOUNTS[kept]).coef_)
    assert np.ravel(got.coef_)[-1] == 0


@each_model
def test_a_weight_that_swallows_the_others_leaves_no_feature_varying(model):
    assert not fitted(model, sample_weight=[1] + [1e-30] * 79).coef_.any()


@each_model
def test_nan_is_refused_after_training_on_all_of_x(model):
    with pytest.raises(InputError, match=r"NaN.*Imputer"):
        fitted(model).predict([[1, np.nan, 1, 1]])


@each_model
def test_the_history_is_saved_and_pickled(model, tmp_path):
    original = fitted(model)
    skspark.save(original, tmp_path / "model")
    for copy in (skspark.load(tmp_path / "model"), pickle.loads(pickle.dumps(original))):
        assert copy.n_iter_ == original.n_iter_
        np.testing.assert_array_equal(copy.objective_history_, original.objective_history_)
        np.testing.assert_array_equal(copy.predict(X), original.predict(X))


@pytest.fixture(scope="module", params=[np.asarray, sparse.csr_matrix])
def large(request):
    return request.param(np.tile(X, (500, 25)))


@each_model
def test_the_matrix_is_not_copied(model, large, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    tracemalloc.start()
    try:
        fitted(clone(model).set_params(max_iter=1), large, np.tile(AMOUNTS, 500))
        assert tracemalloc.get_traced_memory()[1] < 8 * large.size / 2
    finally:
        tracemalloc.stop()


@each_model
def test_a_matrix_too_wide_to_densify(model):
    columns = [0, 7, 500_000, 999_999]
    wide = sparse.csr_matrix((X.ravel(), np.tile(columns, 80), np.arange(81) * 4))
    narrow = clone(model).set_params(**{"solver": "l-bfgs"} if hasattr(model, "solver") else {})
    coefficients = np.ravel(fitted(model, wide).coef_)
    assert np.flatnonzero(coefficients).tolist() == columns
    np.testing.assert_allclose(coefficients[columns], np.ravel(fitted(narrow).coef_), rtol=1e-8)


def test_too_many_coefficients(monkeypatch):
    monkeypatch.setattr(scaled_rows, "MAX_COEFFICIENTS", 11)
    with pytest.raises(LimitError, match="12 coefficients are past the limit of 11"):
        LogisticRegression().fit(X, np.arange(80) % 3)


def test_least_squares_is_scikit_learns():
    ours, theirs = (
        model.fit(X, AMOUNTS, sample_weight=WEIGHTS)
        for model in (LinearRegression(), linear_model.LinearRegression())
    )
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X), rtol=1e-10)
    design = np.column_stack([X, np.ones(80)])
    inverse = np.linalg.inv(design.T * WEIGHTS @ design)
    np.testing.assert_allclose(ours.unscaled_variances_, inverse.diagonal(), rtol=1e-10)
    assert (ours.objective_history_.tolist(), ours.n_iter_, ours.scale_) == ([0], 1, 1)


def test_a_large_offset_costs_the_normal_equations_no_accuracy():
    near, far = (LinearRegression().fit(X + offset, AMOUNTS) for offset in (0, 2**28))
    np.testing.assert_allclose(far.coef_, near.coef_, rtol=1e-6)


def test_collinear_features_share_their_coefficient():
    twice = LinearRegression().fit(np.hstack([X, X]), AMOUNTS)
    once = LinearRegression().fit(X, AMOUNTS)
    np.testing.assert_allclose(twice.coef_, np.tile(once.coef_ / 2, 2), atol=1e-6)
    assert twice.unscaled_variances_.shape == (0,)


def test_hubers_loss_is_scikit_learns():
    ours = LinearRegression(loss="huber").fit(X, AMOUNTS)
    theirs = linear_model.HuberRegressor(alpha=0, tol=1e-9).fit(X, AMOUNTS)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)
    assert ours.scale_ == pytest.approx(theirs.scale_, rel=1e-3)


def test_the_hinge_loss_is_scikit_learns():
    labels = np.where(AMOUNTS > 0, "yes", "no")
    ours = LinearSVC(reg_param=0.5, standardization=False).fit(X, labels)
    theirs = svm.SVC(kernel="linear", C=1 / (0.5 * 80), tol=1e-9).fit(X, labels)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=5e-3)
    assert ours.predict(X).tolist() == theirs.predict(X).tolist()


def test_more_classes_need_one_against_the_rest():
    labels = np.where(X[:, 0] > 2, "east", np.where(X[:, 1] > 1, "north", "south"))
    with pytest.raises(InputError, match=r"3 classes. Only binary.*OneVsRestClassifier"):
        LinearSVC().fit(X, labels)
    assert OneVsRestClassifier(LinearSVC()).fit(X, labels).score(X, labels) > 0.9


@pytest.mark.parametrize(
    ("params", "features", "labels", "error", "message"),
    [
        ({"loss": "huber", "solver": "normal"}, X, AMOUNTS, InputError, "cannot minimise Huber"),
        ({"loss": "huber", "elastic_net_param": 0.1}, X, AMOUNTS, InputError, "no L1 penalty"),
        ({"max_iter": 0}, X, AMOUNTS, InputError, "only solver='l-bfgs' allows"),
        ({"solver": "normal"}, sparse.eye(80, 4097), AMOUNTS, LimitError, "limit of 4,096"),
        ({"fit_intercept": False, "reg_param": 1}, X, [2] * 80, InputError, "every label is 2.0"),
        ({}, X * 1e200, AMOUNTS, InputError, "too large"),
        ({}, X, AMOUNTS * 1e200, InputError, "too large"),
    ],
)
def test_refusals_of_linear_regression(params, features, labels, error, message):
    with pytest.raises(error, match=f"^LinearRegression: .*{message}"):
        LinearRegression(**params).fit(features, labels)
