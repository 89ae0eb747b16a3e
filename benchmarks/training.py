"""Training, beside a warm local Spark whose input is already cached, and beside scikit-learn.

Each predictor meets each size once: the smallest with dense or one-hot features, and the others
with the other kind. Every fit gets a seed that no earlier one had, so that none gains from random
numbers that were already drawn.
"""

import itertools
from functools import lru_cache

import numpy as np
import pandas as pd
from sklearn import ensemble

import skspark as sk
from benchmarks import data
from benchmarks.measure import Job, size_of
from benchmarks.spark import cached
from skspark import ml, models
from tests.differential.training import find

SMALL, MEDIUM, LARGE = SIZES = 1_000, 30_000, 1_000_000
DENSE, ONE_HOT = LAYOUTS = "dense", "one-hot"
CATEGORIES = (50, 30, 12, 7, 5)
DEEP = {"maxDepth": 15}
CROSS_VALIDATED = "Cross-validated pipeline, 3 folds of 4 forests"

PREDICTORS = [
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "GBTClassifier",
    "GBTRegressor",
    "KMeans",
    "NaiveBayes",
    "LogisticRegression",
    "LinearSVC",
    "LinearRegression",
]
# The rows, the layout, the predictor, and parameters other than Spark's defaults.
BESIDE_SPARK = [
    (rows, LAYOUTS[(position + (rows > SMALL)) % 2], name, {})
    for rows in SIZES
    for position, name in enumerate(PREDICTORS)
] + [
    (SMALL, DENSE, "GBTRegressor", DEEP | {"maxIter": 5}),
    (SMALL, ONE_HOT, "RandomForestRegressor", DEEP),
    (MEDIUM, DENSE, "DecisionTreeRegressor", DEEP),
    (MEDIUM, DENSE, "RandomForestClassifier", DEEP),
    (MEDIUM, ONE_HOT, "GBTClassifier", DEEP | {"maxIter": 3}),
    (LARGE, DENSE, "DecisionTreeClassifier", DEEP),
]
# The same, with the depth for the parameters.
BESIDE_SCIKIT_LEARN = [
    (SMALL, DENSE, "RandomForestClassifier", 5),
    (SMALL, DENSE, "GBTRegressor", 5),
    (MEDIUM, DENSE, "RandomForestRegressor", 5),
    (MEDIUM, DENSE, "RandomForestClassifier", 15),
    (MEDIUM, DENSE, "GBTClassifier", 5),
    (MEDIUM, DENSE, "GBTRegressor", 15),
    (MEDIUM, ONE_HOT, "RandomForestClassifier", 15),
    (LARGE, DENSE, "RandomForestClassifier", 5),
    (LARGE, DENSE, "GBTClassifier", 5),
]

_SEEDS = itertools.count()


def _targets(signal):
    """A number and a class that follow the signal, with noise enough to fill a deep tree."""
    amount = signal + np.random.default_rng(1).normal(0, signal.std() / 2, len(signal))
    return {"amount": amount, "label": (amount > np.quantile(amount, 0.6)) * 1.0}


@lru_cache(maxsize=1)
def _raw(rows, layout):
    """A frame of plain columns, and the fitted stages that make its ``features``."""
    if layout == DENSE:
        X = data.numbers(rows)
        signal = X[:, 0] + X[:, 1] * X[:, 2] / 2 + np.sin(X[:, 3]) + X[:, 4:].mean(axis=1)
    else:
        X = data.random().integers(0, CATEGORIES, (rows, len(CATEGORIES)))
        signal = np.sin(X).sum(axis=1) + (X[:, 3] % 2) * X[:, 4]
    frame = pd.DataFrame(X).add_prefix("x")
    inputs, stages = list(frame), []
    if layout == ONE_HOT:
        inputs = [f"{name}_hot" for name in frame]
        stages.append(sk.OneHotEncoder(input_cols=list(frame), output_cols=inputs))
    stages.append(sk.VectorAssembler(input_cols=inputs, output_col="features"))
    frame = frame.assign(**_targets(signal))
    return frame, sk.make_pipeline(*stages).fit(frame)


@lru_cache(maxsize=1)
def _ours(rows, layout):
    frame, stages = _raw(rows, layout)
    return stages.transform(frame)[["features", "amount", "label"]]


@lru_cache(maxsize=1)
def _theirs(rows, layout):
    frame, stages = _raw(rows, layout)
    table = cached(frame)
    return sk.to_spark(stages).transform(table).select(*_ours(rows, layout)).localCheckpoint()


def _label(name):
    return "amount" if "Regress" in name and name != "LogisticRegression" else "label"


def _fitting(package, name, params, frame):
    def fit():
        estimator = find(package, name)(**params)
        return (estimator.setSeed(next(_SEEDS)) if estimator.hasParam("seed") else estimator).fit(
            frame
        )

    return fit


def beside_spark(wanted):
    for rows, layout, name, params in sorted(BESIDE_SPARK, key=lambda case: case[:2]):
        params = params | ({"k": 10} if name == "KMeans" else {})
        params |= {"modelType": "gaussian"} if (name, layout) == ("NaiveBayes", DENSE) else {}
        title = ", ".join([f"{name} fit", layout, *(f"{k}={v}" for k, v in params.items())])
        if wanted(title, rows):
            params |= {} if name == "KMeans" else {"labelCol": _label(name)}
            ours, theirs = _ours(rows, layout), _theirs(rows, layout)
            yield Job(
                title,
                rows,
                _fitting("skspark", name, params, ours),
                "Spark",
                _fitting("pyspark", name, params, theirs),
                2,
                input_bytes=size_of(ours),
                is_peer_warm=rows == LARGE,  # by the same fit on fewer rows
            )


def _scikit_learns(name, depth):
    """Its estimator with as many trees, bins and features to a node as Spark's defaults have."""
    if name.startswith("GBT"):
        kind = getattr(ensemble, name.replace("GBT", "HistGradientBoosting"))
        unlimited = {"max_leaf_nodes": None, "min_samples_leaf": 1, "early_stopping": False}
        return kind(max_iter=20, max_depth=depth, max_bins=32, **unlimited)
    features = "sqrt" if name.endswith("Classifier") else 1 / 3
    return getattr(ensemble, name)(20, max_depth=depth, max_features=features, n_jobs=-1)


def _reseeded(estimator, seed_name, X, y):
    return lambda: estimator.set_params(**{seed_name: next(_SEEDS)}).fit(X, y)


def beside_scikit_learn(wanted):
    for rows, layout, name, depth in BESIDE_SCIKIT_LEARN:
        if wanted(title := f"{name} fit on a matrix, {layout}, max_depth={depth}", rows):
            frame = _ours(rows, layout)
            X, y = sk.to_matrix(frame, "features"), frame[_label(name)].to_numpy()
            X, is_boosted = np.asarray(X) if layout == DENSE else X, name.startswith("GBT")
            yield Job(
                title,
                rows,
                _reseeded(getattr(models, name)(max_depth=depth), "seed", X, y),
                "HistGradientBoosting" if is_boosted else "scikit-learn",
                _reseeded(_scikit_learns(name, depth), "random_state", X, y),
                0.5 if is_boosted else 4,
                input_bytes=size_of(X) + y.nbytes,
            )


def _searching(package, frame):
    """A search over a feature parameter and a forest's, with ``pyspark.ml`` or ``skspark.ml``."""

    def search():
        feature, tuning, seed = package.feature, package.tuning, next(_SEEDS)
        buckets = feature.QuantileDiscretizer(inputCol="x0", outputCol="bucket")
        forest = package.classification.RandomForestClassifier(seed=seed)
        stages = [
            feature.StringIndexer(
                inputCols=["a", "b"], outputCols=["i", "j"], handleInvalid="keep"
            ),
            buckets,
            feature.OneHotEncoder(inputCol="i", outputCol="hot"),
            feature.VectorAssembler(
                inputCols=["hot", "j", "bucket", "x1", "x2", "x3"], outputCol="features"
            ),
            forest,
        ]
        grid = tuning.ParamGridBuilder().addGrid(buckets.numBuckets, [4, 16])
        return tuning.CrossValidator(
            estimator=package.Pipeline(stages=stages),
            estimatorParamMaps=grid.addGrid(forest.maxDepth, [3, 6]).build(),
            evaluator=package.evaluation.BinaryClassificationEvaluator(),
            seed=seed,
            parallelism=2,
        ).fit(frame)

    return search


def cross_validated(wanted):
    for rows in (SMALL, MEDIUM):
        if wanted(CROSS_VALIDATED, rows):
            import pyspark.ml

            numbers = _raw(rows, DENSE)[0][["x0", "x1", "x2", "x3", "label"]]
            frame = numbers.join(data.labels(rows, (20, 7)))
            yield Job(
                CROSS_VALIDATED,
                rows,
                _searching(ml, frame),
                "Spark",
                _searching(pyspark.ml, cached(frame)),
                10,
                input_bytes=size_of(frame),
                is_peer_warm=rows == MEDIUM,
            )
