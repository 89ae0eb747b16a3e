"""Random fits of KMeans. ``python -m tests.differential.clusterings`` records Spark's answers."""

import numpy as np

from skspark.base import snake_case
from skspark.models import KMeans
from tests.differential.training import Rows, find, record
from tests.parity.answers import plain


def blobs(random, n_rows, width):
    means = random.normal(0, 3, (random.randint(1, 9), width))
    return means[random.randint(len(means), size=n_rows)] + random.normal(size=(n_rows, width))


def one_hot(random, n_rows, width):
    """Most rows are equally far from several others."""
    sizes = random.randint(2, width + 3, size=random.randint(2, 5))
    return np.hstack([np.eye(size)[random.randint(size, size=n_rows)] for size in sizes])


def counts(random, n_rows, width):
    X = random.poisson(0.4, (n_rows, 3 * width)).astype(float)
    X[np.arange(n_rows), random.randint(2 * width, size=n_rows)] += 1
    return X * (np.arange(3 * width) != 3 * width - 1)  # the last slot is never used


def tenths(random, n_rows, width):
    """Distances that are equal on paper, but not in doubles."""
    return random.randint(1, 12, (n_rows, width)) / 10


def repeats(random, n_rows, width):
    """Often fewer distinct rows than clusters."""
    distinct = blobs(random, random.randint(1, 12), width)
    return distinct[random.randint(len(distinct), size=n_rows)]


def far_out(random, n_rows, width):
    return blobs(random, n_rows, width) + np.eye(width)[0] * 1e7


SHAPES = [blobs, blobs, one_hot, counts, tenths, repeats, far_out]


def case(seed):
    """The rows and PySpark's parameters."""
    random, shape = np.random.RandomState(seed), SHAPES[seed % len(SHAPES)]
    n_rows = random.choice([4, 12, 60, 400, 3000, 30_000], p=[0.1, 0.15, 0.3, 0.3, 0.12, 0.03])
    X = shape(random, n_rows, random.choice([2, 3, 5, 12]))
    params = {
        "k": int(random.choice([2, 3, 5, 8, 20])),
        "seed": int(random.choice([seed, -seed, 2**40 + seed])),
        "initMode": str(random.choice(["k-means||", "k-means||", "random"])),
        "initSteps": int(random.choice([1, 2, 2, 5])),
        "maxIter": int(random.choice([0, 1, 3, 8, 20])),
        "tol": float(random.choice([1e-4, 1e-4, 1e-12, 0.1])),
        "solver": str(random.choice(["auto", "auto", "row", "block"])),
        "distanceMeasure": str(random.choice(["euclidean", "euclidean", "cosine"])),
    }
    is_sparse = random.rand() < 0.5
    if shape is far_out:  # every other formula leaves nothing but rounding errors of such rows
        params |= {"solver": "row", "distanceMeasure": "euclidean"}
        is_sparse = False
    weights = random.choice([0, 0.5, 1, 3.7], n_rows) if random.rand() < 0.3 else None
    if weights is None:
        return Rows(X, {}, is_sparse), params
    weights[0] = 1
    return Rows(X, {"weight": weights}, is_sparse), params | {"weightCol": "weight"}


def spark_answer(spark, seed):
    rows, params = case(seed)
    frame, estimator = rows.spark_frame(spark), find("pyspark", "KMeans")(**params)
    try:
        model = estimator.fit(frame)
    except Exception as error:
        # The block solver crashes when it starts with fewer than k centres. Ours goes on.
        if "KMeansAggregator" not in str(error):
            raise
        model = estimator.setSolver("row").fit(frame)
    summary, centres = model.summary, model.clusterCenters()
    return {
        "centres": plain(centres),
        "cost": summary.trainingCost,
        "n_iter": summary.numIter,
        "sizes": summary.clusterSizes[: len(centres)],
    }


def our_answer(seed):
    rows, params = case(seed)
    model = KMeans(features_col="features", **{snake_case(k): v for k, v in params.items()})
    model.fit(rows.our_frame())
    return {
        "centres": plain(model.cluster_centers_),
        "cost": model.training_cost_,
        "n_iter": model.n_iter_,
        "sizes": np.bincount(model.labels_, minlength=len(model.cluster_centers_)).tolist(),
    }


if __name__ == "__main__":
    record("clusterings", range(56), spark_answer)
