"""NaiveBayes among scikit-learn's tools. Its numbers are checked in tests/differential."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import naive_bayes

import skspark
from skspark.exceptions import InputError
from skspark.models import NaiveBayes

random = np.random.default_rng(0)
y = random.integers(3, size=70_000)
X = random.poisson(random.uniform(0.1, 2, (3, 8))[y])
WEIGHTS = random.uniform(0, 2, len(y))


@pytest.mark.parametrize("container", [np.array, np.asfortranarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    ("model_type", "peer", "attribute"),
    [
        ("multinomial", naive_bayes.MultinomialNB(), "feature_log_prob_"),
        ("complement", naive_bayes.ComplementNB(), "feature_log_prob_"),
        ("bernoulli", naive_bayes.BernoulliNB(), "feature_log_prob_"),
        ("gaussian", naive_bayes.GaussianNB(), "theta_"),
    ],
)
def test_many_rows_beside_scikit_learn(container, model_type, peer, attribute):
    """Only the priors differ between the two, which Spark smooths as well."""
    rows = np.minimum(X, 1) if model_type == "bernoulli" else X
    model = NaiveBayes(model_type=model_type).fit(container(rows), y, WEIGHTS)
    assert_allclose(model.theta_, getattr(peer.fit(rows, y, WEIGHTS), attribute))
    if model_type == "gaussian":
        assert_allclose(model.sigma_, peer.var_)


@pytest.mark.parametrize("classes", [["ham", "junk", "spam"], [1, 4, 9]])
def test_labels_in_y_stay_as_they_are(tmp_path, classes):
    model = NaiveBayes().fit(X[:99], np.take(classes, y[:99]))
    want = np.take(classes, NaiveBayes().fit(X[:99], y[:99]).predict(X[:99]))
    skspark.save(model, tmp_path / "model")
    assert_array_equal(model.predict(X[:99]), want)
    assert_array_equal(skspark.load(tmp_path / "model").predict(X[:99]), want)


def test_a_large_constant_gives_no_nan():
    rows = np.column_stack([y[:999] + random.normal(size=999) / 9, np.full(999, 20_200.1)])
    model = NaiveBayes(model_type="gaussian").fit(rows, y[:999])
    assert (model.sigma_ > 0).all()
    assert np.isfinite(model.predict_proba(rows)).all()


@pytest.mark.parametrize("model_type", ["multinomial", "gaussian"])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_all_of_x_has_to_be_finite_later_too(model_type, value):
    model = NaiveBayes(model_type=model_type).fit(X[:99], y[:99])
    with pytest.raises(InputError, match="in 'x0', which is not finite"):
        model.predict([[value] * 8])


def test_a_class_needs_weight():
    with pytest.raises(InputError, match=r"the rows of class 1, .* all have the weight zero"):
        NaiveBayes().fit(X[:99], y[:99], y[:99] != 1)
