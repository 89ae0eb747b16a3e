"""Random fits, and every member of their summaries in both engines.

Run ``python -m tests.differential.summaries`` to record Spark's answers.
"""

import re

import numpy as np

from skspark import to_matrix
from skspark.exceptions import InputError
from tests.differential.evaluations import pick, random_weights
from tests.differential.training import Rows, find, record

KINDS = ["LogisticRegression", "LinearRegression", "LinearSVC", "KMeans", "RandomForestClassifier"]
_SAMPLED_ROWS = 6


def _parameters(random, name):
    if name == "KMeans":
        distance = pick(random, "euclidean", "cosine")
        return {"k": pick(random, 2, 5), "seed": 3, "distanceMeasure": distance}
    if name == "RandomForestClassifier":
        return {"numTrees": 3, "maxDepth": 3, "seed": 3} | pick(random, {}, {"probabilityCol": ""})
    params = {"maxIter": pick(random, 3, 6), "regParam": pick(random, 0.0, 0.05)}
    params["fitIntercept"] = pick(random, True, True, False)
    unnamed = {"predictionCol": ""}
    if name == "LinearSVC":
        return params | pick(random, {}, {"threshold": 0.4}, {"rawPredictionCol": ""}, unnamed)
    if name == "LogisticRegression":
        return params | pick(random, {}, {}, {"family": "multinomial"}, unnamed)
    without_errors = {"elasticNetParam": 0.5}, {"solver": "l-bfgs"}
    return params | pick(random, {}, {}, {}, *without_errors, unnamed)


def case(seed):
    """The predictor's name, its parameters, the training rows, and other rows."""
    random, name = np.random.RandomState(seed), KINDS[seed % len(KINDS)]
    params, n_classes = _parameters(random, name), pick(random, 2, 2, 4)
    slopes, is_sparse, is_weighted = random.randn(3) / 2, random.rand() < 0.3, random.rand() < 0.5

    def rows(n_rows, n_classes):
        X = random.randn(n_rows, 3)
        label = X @ slopes + random.randn(n_rows) + 0.2
        if name != "LinearRegression":
            label = np.digitize(label, [0, 0.8, 1.6][: 1 if name == "LinearSVC" else n_classes - 1])
        weights = {"w": random_weights(random, n_rows)} if is_weighted else {}
        return Rows(X, {"label": label} | weights, is_sparse)

    training = rows(pick(random, 40, 300, 4500), n_classes)
    other = rows(pick(random, 5, 60), pick(random, n_classes, n_classes - 1))  # a class is absent
    return name, params | ({"weightCol": "w"} if is_weighted else {}), training, other


def _without_uid(name):
    """Spark makes up a name for an output that is switched off."""
    return re.sub(r"_[0-9a-f-]{12,}$", "_uid", name)


def _outline(columns):
    """A frame's names and length, and of each column its sum and a few rows."""
    n_rows = len(next(iter(columns.values())))
    some = np.linspace(0, n_rows - 1, _SAMPLED_ROWS).astype(int)
    outline = {"names": " ".join(map(_without_uid, columns)), "rows": n_rows}
    for name, values in columns.items():
        last = np.array(values, float).reshape(n_rows, -1)[:, -1]
        outline[_without_uid(name)] = [float(np.abs(last).sum()), *last[some].tolist()]
    return outline


def _our_columns(frame):
    is_vector = {name: repr(dtype) == "vector" for name, dtype in frame.dtypes.items()}
    vectors = {name: to_matrix(frame, name) for name in frame if is_vector[name]}
    dense = {name: getattr(m, "toarray", m.copy)() for name, m in vectors.items()}
    return {name: dense.get(name, frame[name]) for name in frame}


def _spark_columns(frame):
    columns = zip(frame.columns, zip(*frame.collect()))
    return {n: [v.toArray() if hasattr(v, "toArray") else v for v in cells] for n, cells in columns}


def _members(summary, read_frame, refusal):
    members = {"class": type(summary).__name__}
    for name in (name for name in dir(summary) if "_" not in name):
        try:
            value = getattr(summary, name)
        except refusal:
            value = None
        if hasattr(value, "columns"):
            members |= {f"{name}.{k}": v for k, v in _outline(read_frame(value)).items()}
        elif callable(value):
            members |= {f"{name}()": value(), f"{name}(0.5)": value(0.5)}
        else:
            members[name] = _without_uid(value) if isinstance(value, str) else value
    return members


def _summaries(package, seed, make_frame, read_frame, refusal):
    name, params, training, other = case(seed)
    model = find(package, name)(**params).fit(make_frame(training))
    summaries = {"training": model.summary() if name == "LinearSVC" else model.summary}
    if hasattr(model, "evaluate"):
        summaries["other"] = model.evaluate(make_frame(other))
    return {rows: _members(summary, read_frame, refusal) for rows, summary in summaries.items()}


def our_answer(seed):
    return _summaries("skspark", seed, Rows.our_frame, _our_columns, InputError)


def spark_answer(spark, seed):
    from pyspark.errors import PySparkException

    def make_frame(rows):
        return rows.spark_frame(spark)

    return _summaries("pyspark", seed, make_frame, _spark_columns, PySparkException)


if __name__ == "__main__":
    record("summaries", range(25), spark_answer)
