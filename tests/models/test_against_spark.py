"""Each predictor is trained in live Spark, and must then answer here as it does there."""

import importlib
import inspect

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import skspark
from skspark import models
from skspark.exceptions import (
    InputError,
)
from skspark.ml.linalg import Vectors
from skspark.ml.wrapper import wrap_stage
from tests.parity.answers import describe, difference, plain

pytestmark = pytest.mark.spark

CATEGORIES = {3: 2, 4: 7}
STRAYS = [np.nan, np.inf, -np.inf, -1.0, -0.0, 0.5, 6.0, 7.0, 1e18]
TREE = {"leafCol": "leaf", "seed": 1}
MEMBERS = (
    *("coefficients", "intercept", "scale", "coefficientMatrix", "interceptVector", "pi", "theta"),
    *("sigma", "featureImportances", "treeWeights", "getNumTrees", "totalNumNodes", "depth"),
    *("numNodes", "numClasses", "numFeatures", "clusterCenters"),
)
ON_ONE_VECTOR = ("predict", "predictRaw", "predictProbability", "predictLeaf")

# The class, its parameters, and the values that its features may hold.
CASES = [
    ("LogisticRegression", {"labelCol": "two", "threshold": 0.3}, "any"),
    ("LogisticRegression", {"labelCol": "two", "thresholds": [0.2, 0.9]}, "any"),
    ("LogisticRegression", {"labelCol": "three", "thresholds": [0.5, 0.2, 0.9]}, "any"),
    ("LogisticRegression", {"labelCol": "three", "rawPredictionCol": ""}, "finite"),
    ("LinearRegression", {"labelCol": "amount", "loss": "huber", "maxIter": 5}, "any"),
    # These penalties leave few coefficients, which Spark then stores sparse.
    ("LogisticRegression", {"labelCol": "two", "regParam": 0.25, "elasticNetParam": 1.0}, "any"),
    ("LogisticRegression", {"labelCol": "three", "regParam": 0.15, "elasticNetParam": 1.0}, "any"),
    ("LinearRegression", {"labelCol": "amount", "regParam": 1.7, "elasticNetParam": 1.0}, "any"),
    ("LinearSVC", {"labelCol": "two", "threshold": 0.4, "maxIter": 5}, "any"),
    ("NaiveBayes", {"labelCol": "three", "thresholds": [0.5, 0.0, 0.9]}, "counts"),
    ("NaiveBayes", {"labelCol": "three", "smoothing": 0.0}, "counts"),
    ("NaiveBayes", {"labelCol": "three", "modelType": "complement"}, "counts"),
    ("NaiveBayes", {"labelCol": "three", "modelType": "bernoulli"}, "flags"),
    ("NaiveBayes", {"labelCol": "three", "modelType": "gaussian", "probabilityCol": ""}, "finite"),
    ("KMeans", {"k": 4, "seed": 1, "maxIter": 3}, "finite"),
    ("KMeans", {"k": 4, "seed": 1, "maxIter": 3, "distanceMeasure": "cosine"}, "finite"),
    ("DecisionTreeClassifier", {"labelCol": "three", "weightCol": "weight", **TREE}, "any"),
    ("DecisionTreeClassifier", {"labelCol": "two", "thresholds": [0.9, 0.1], **TREE}, "any"),
    ("DecisionTreeClassifier", {"labelCol": "two", "maxDepth": 0, **TREE}, "any"),
    ("DecisionTreeRegressor", {"labelCol": "amount", "varianceCol": "variance", **TREE}, "any"),
    ("DecisionTreeRegressor", {"labelCol": "amount", "maxDepth": 20, **TREE}, "any"),
    ("RandomForestClassifier", {"labelCol": "three", "maxDepth": 12, **TREE}, "any"),
    ("RandomForestClassifier", {"labelCol": "two", "predictionCol": "", "numTrees": 3}, "any"),
    ("RandomForestRegressor", {"labelCol": "amount", "weightCol": "weight", **TREE}, "any"),
    ("GBTClassifier", {"labelCol": "two", "maxIter": 3, "thresholds": [0.4, 0.6], **TREE}, "any"),
    ("GBTRegressor", {"labelCol": "amount", "maxIter": 3, "lossType": "absolute", **TREE}, "any"),
]


def find(package, name):
    topics = ("classification", "regression", "clustering")
    modules = [importlib.import_module(f"{package}.ml.{topic}") for topic in topics]
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def draw(seed, n_rows, values):
    random = np.random.default_rng(seed)
    X = random.normal(1, 2, (n_rows, 6)).round(1) * (random.random((n_rows, 6)) < 0.7)
    X[:, 0] += 20
    for feature, count in CATEGORIES.items():
        X[:, feature] = random.integers(count, size=n_rows)
    amount = X[:, 1] - X[:, 2] + 2 * X[:, 3] + 3 * (X[:, 4] % 3) + random.normal(size=n_rows)
    labels = {"amount": amount, "two": amount > 4, "three": np.digitize(amount, [2, 6])}
    labels["weight"] = random.uniform(0.5, 2, n_rows)
    X[labels["three"] == 0, 5] = 0  # without smoothing, this feature rules the class out
    X = {"counts": np.abs(X), "flags": X > 0}.get(values, X)
    return X.astype(float), pd.DataFrame(labels).astype(float)


def with_strays(X):
    blocks = [X]
    for feature in range(X.shape[1]):
        for value in STRAYS:
            blocks.append(X[:4].copy())
            blocks[-1][:, feature] = value
    return np.vstack(blocks)


def vectors(X, maker, is_sparse):
    if not is_sparse:
        return [maker.dense(row) for row in X]
    return [maker.sparse(len(row), np.flatnonzero(row), row[row != 0]) for row in X]


def spark_frame(spark, X, is_sparse, labels=None):
    from pyspark.ml import linalg

    columns = {} if labels is None else labels.to_dict("list")
    columns["features"] = vectors(X, linalg.Vectors, is_sparse)
    frame = spark.createDataFrame(list(zip(*columns.values())), list(columns))
    nominal = [{"idx": feature, "num_vals": count} for feature, count in CATEGORIES.items()]
    attributes = {"num_attrs": X.shape[1], "attrs": {"nominal": nominal}}
    return frame.withMetadata("features", {"ml_attr": attributes}).cache()


def answer(result):
    """What Spark has appended to the features."""
    rows, fields = result.collect(), result.schema.fields[1:]
    return {
        "order": result.columns,
        "columns": {field.name: [plain(row[field.name]) for row in rows] for field in fields},
        "metadata": {field.name: field.metadata for field in fields},
    }


def member(model, name):
    value = getattr(model, name)
    return plain(value() if callable(value) else value)


@pytest.mark.parametrize(("name", "params", "values"), CASES, ids=[case[0] for case in CASES])
def test_answers_as_spark(spark, tmp_path, name, params, values):
    from pyspark.ml import linalg

    X, labels = draw(0, 400, values)
    estimator = find("pyspark", name)()._set(**params)
    theirs = estimator.fit(spark_frame(spark, X, False, labels))
    theirs.save(str(tmp_path / "model"))
    model = skspark.load(tmp_path / "model")
    X, _ = draw(1, 100, values)
    X = with_strays(X) if values == "any" else X

    for is_sparse in (False, True):
        result = theirs.transform(spark_frame(spark, X, is_sparse))
        want, first = answer(result), vectors(X[:1], linalg.Vectors, is_sparse)[0]
        frame = pd.DataFrame({"features": pd.Series(vectors(X, Vectors, is_sparse), dtype=object)})
        assert difference(describe(model.transform(frame), want["columns"]), want) is None
        if "prediction" in want["columns"]:
            predictions = model.predict(sparse.csr_matrix(X) if is_sparse else X).tolist()
            assert difference(predictions, want["columns"]["prediction"]) is None

        for method in filter(lambda method: hasattr(theirs, method), ON_ONE_VECTOR):
            answers = (getattr(m, method)(first) for m in (wrap_stage(model), theirs))
            assert difference(*map(plain, answers)) is None, method

    multinomial = name == "LogisticRegression" and theirs.numClasses > 2
    for attribute in filter(lambda attribute: hasattr(type(theirs), attribute), MEMBERS):
        if not (multinomial and attribute in ("coefficients", "intercept")):
            answers = (member(m, attribute) for m in (wrap_stage(model), theirs))
            assert difference(*answers) is None, attribute
    if hasattr(type(theirs), "toDebugString"):
        assert (
            wrap_stage(model).toDebugString.split("\n")[1:] == theirs.toDebugString.split("\n")[1:]
        )
    if hasattr(type(theirs), "trees"):
        answers = (member(m.trees[1], "featureImportances") for m in (wrap_stage(model), theirs))
        assert difference(*answers) is None


@pytest.mark.parametrize("measure", ["euclidean", "cosine"])
def test_kmeans_refuses_nan_and_takes_infinity(spark, tmp_path, measure):
    X, _ = draw(0, 100, "finite")
    estimator = find("pyspark", "KMeans")(k=4, seed=1, maxIter=2, distanceMeasure=measure)
    theirs = estimator.fit(spark_frame(spark, X, False))
    theirs.save(str(tmp_path / "model"))
    model, X = skspark.load(tmp_path / "model"), X[:8]

    X[:, 1] = np.inf
    rows = theirs.transform(spark_frame(spark, X, False)).collect()
    assert model.predict(X).tolist() == [row.prediction for row in rows]
    X[:, 1] = np.nan
    with pytest.raises(Exception, match=r"NaN|zero-length"):
        theirs.transform(spark_frame(spark, X, False)).collect()
    with pytest.raises(InputError, match="NaN"):
        model.predict(X)


@pytest.mark.parametrize(
    ("name", "params", "values"), [case for case in CASES if case[0] in ("KMeans", "NaiveBayes")]
)
def test_spark_scores_what_we_train(spark, tmp_path, name, params, values):
    X, labels = draw(0, 200, values)
    frame = labels.assign(features=pd.Series(vectors(X, Vectors, False), dtype=object))
    ours = find("skspark", name)(**params).fit(frame)
    ours.save(str(tmp_path / "model"))
    theirs = find("pyspark", f"{name}Model").load(str(tmp_path / "model"))
    want = answer(theirs.transform(spark_frame(spark, X, False)))
    assert difference(describe(ours.transform(frame[["features"]]), want["columns"]), want) is None


@pytest.mark.parametrize("name", models.__all__)
def test_every_parameter_and_default(spark, name):
    def settings(stage):
        values = {param.name: value for param, value in stage.extractParamMap().items()}
        # PySpark's seed changes with the process.
        return {p.name: values.get(p.name) for p in stage.params if p.name != "seed"}

    ours, theirs = find("skspark", name), find("pyspark", name)
    assert settings(ours()) == settings(theirs())
    assert set(inspect.signature(theirs).parameters) <= set(inspect.signature(ours).parameters)


@pytest.mark.parametrize("label", ["two", "three"])
def test_bounded_logistic_regression(spark, label):
    X, labels = draw(0, 400, "finite")
    frame = labels.assign(features=pd.Series(vectors(X, Vectors, False), dtype=object))
    n_margins, fits = 1 if label == "two" else 3, []
    for package, data in (("skspark", frame), ("pyspark", spark_frame(spark, X, False, labels))):
        linalg = importlib.import_module(f"{package}.ml.linalg")
        model = find(package, "LogisticRegression")(
            labelCol=label,
            regParam=0.05,
            maxIter=1000,
            tol=1e-12,
            lowerBoundsOnCoefficients=linalg.Matrices.dense(n_margins, 6, [-0.1] * 6 * n_margins),
            upperBoundsOnCoefficients=linalg.Matrices.dense(n_margins, 6, [0.3] * 6 * n_margins),
            lowerBoundsOnIntercepts=linalg.Vectors.dense([0.5] * n_margins),
            upperBoundsOnIntercepts=linalg.Vectors.dense([0.6] * n_margins),
        ).fit(data)
        fits.append([plain(model.coefficientMatrix), plain(model.interceptVector)])
    assert difference(*fits, tolerance=1e-4) is None
