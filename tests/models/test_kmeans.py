"""KMeans among scikit-learn's tools. Its numbers are checked in tests/differential."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.model_selection import GridSearchCV
from threadpoolctl import threadpool_limits

import skspark
from skspark.exceptions import InputError, LimitError
from skspark.models import KMeans


def blobs(n_rows):
    random = np.random.default_rng(0)
    return 8 * np.eye(4)[random.integers(4, size=n_rows)] + random.normal(size=(n_rows, 4))


X = blobs(200)


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize(("measure", "metric"), [("euclidean", "sqeuclidean"), ("cosine",) * 2])
@pytest.mark.parametrize("k", [4, 300])
def test_labels_and_score(container, measure, metric, k):
    rows, weights = blobs(1500), np.arange(1500) % 3
    model = KMeans(k=k, distance_measure=measure, max_iter=2)
    labels = model.fit_predict(container(rows), sample_weight=weights)
    costs = cdist(rows, model.cluster_centers_, metric)
    assert_array_equal(labels, costs.argmin(axis=1))
    assert_array_equal(labels, model.predict(container(rows)))
    assert_allclose(model.score(container(rows), None, weights), -costs.min(axis=1) @ weights)


def test_grid_search():
    assert GridSearchCV(KMeans(), {"k": [2, 4, 3]}, cv=2).fit(X).best_params_ == {"k": 4}


@pytest.mark.parametrize(
    "container",
    [
        np.asfortranarray,
        lambda rows: rows.astype(np.float32),
        lambda rows: rows.astype(np.int16),
        lambda rows: pd.DataFrame(rows, index=np.arange(len(rows))[::-1]).convert_dtypes(),
        lambda rows: pl.DataFrame(rows),
        lambda rows: pa.table(dict(zip("abcd", rows.T))),
        lambda rows: [dict(zip("abcd", row)) for row in rows.tolist()],
    ],
)
def test_any_container(container):
    rows = np.round(100 * X)
    rows.flags.writeable = False
    want, got = (KMeans(k=5).fit(data).cluster_centers_ for data in (rows, container(rows)))
    assert_array_equal(got, want)


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
def test_many_rows_on_any_number_of_threads(container):
    rows = blobs(150_000)
    before, after = (KMeans(k=4, max_iter=count, tol=0).fit(container(rows)) for count in (0, 1))
    assert_allclose(after.cluster_centers_, pd.DataFrame(rows).groupby(before.labels_).mean())
    with threadpool_limits(1):
        serial = KMeans(k=4, max_iter=1).fit(container(rows))
    assert_array_equal(serial.cluster_centers_, after.cluster_centers_)


def test_hashed_text_takes_memory_for_the_centres_alone():
    words = np.random.default_rng(0).integers(300, size=(2000, 5)) * 3000
    rows = sparse.csr_matrix((np.ones(10_000), words.ravel(), np.arange(2001) * 5), (2000, 2**20))
    tracemalloc.start()
    model = KMeans(k=4).fit(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * model.cluster_centers_.nbytes


def test_what_is_kept_does_not_grow_with_the_rows(tmp_path):
    small, large = (KMeans(k=4).fit(blobs(n_rows)) for n_rows in (50, 5000))
    assert len(pickle.dumps(small)) == len(pickle.dumps(large))
    skspark.save(large, tmp_path / "model")
    for copy in (pickle.loads(pickle.dumps(large)), skspark.load(tmp_path / "model")):
        assert (copy.training_cost_, copy.n_iter_) == (large.training_cost_, large.n_iter_)
        assert not hasattr(copy, "labels_")
        assert_array_equal(copy.predict(blobs(5000)), large.labels_)


@pytest.mark.parametrize(
    ("params", "rows", "message"),
    [
        ({}, [[1, np.inf], [2, 3]], "holds inf in 'x1', which is not finite"),
        ({}, [[1e200], [-1e200], [0]], "too large to square"),
        ({"distance_measure": "cosine"}, [[1, 2], [0, 0]], "no direction to compare"),
        (
            {"distance_measure": "cosine", "seed": 2, "init_mode": "random"},
            [[0, 1], [0, -1]] * 8,
            "cancel out",
        ),
    ],
)
def test_refusals_leave_the_model_as_it_was(params, rows, message):
    model = KMeans(**params).fit(X)
    centres, labels = model.cluster_centers_, model.labels_
    with pytest.raises(InputError, match=f"^KMeans: .*{message}"):
        model.fit(rows)
    assert model.cluster_centers_ is centres and model.labels_ is labels


def test_limit_on_clusters():
    assert len(KMeans(k=10_000).fit(X).cluster_centers_) <= len(X)
    with pytest.raises(LimitError, match="10,001 clusters are past the limit of 10,000"):
        KMeans(k=10_001).fit(X)
