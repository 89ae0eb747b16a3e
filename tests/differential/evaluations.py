"""Random frames of predictions, and the evaluators' metrics on them in both engines.

Run ``python -m tests.differential.evaluations`` to record Spark's answers.
"""

import numpy as np

from skspark.exceptions import InputError
from tests.differential.training import Rows, find, record

RATES = ["precision", "recall", "truePositiveRate", "falsePositiveRate", "fMeasure"]
MULTICLASS_METRICS = ["f1", "accuracy", "hammingLoss", "logLoss"]
MULTICLASS_METRICS += [f"{rate}ByLabel" for rate in RATES]
MULTICLASS_METRICS += [f"weighted{rate[0].upper()}{rate[1:]}" for rate in RATES]


def pick(random, *options):
    return options[random.randint(len(options))]


def binary(random):
    n_rows = pick(random, 1, 5, 60, 700, 1999, 2000, 2001, 4500, 9000)
    label = random.rand(n_rows) < pick(random, 0, 0.01, 0.2, 0.2, 0.5, 0.5, 0.9, 1)
    score = np.round(random.randn(n_rows) + label, pick(random, 0, 1, 3, 12, 12))  # with -0.0
    score[random.rand(n_rows) < pick(random, 0, 0, 0.02)] = pick(random, np.inf, -np.inf, 0.0)
    labels = pick(random, label * 1.0, label * 1, 2 * label - 1, label * 0.4 + 0.5)
    X = np.column_stack([-score, score, random.rand(n_rows)])[:, : pick(random, 2, 2, 2, 2, 3)]
    params = {"rawPredictionCol": pick(random, "features", "score")}
    params |= pick(random, {}, {}, {"numBins": pick(random, 0, 1, 2, 7, 30, 1000)})
    rows = Rows(X, {"label": labels, "score": score}, is_sparse=random.rand() < 0.3)
    return "BinaryClassificationEvaluator", rows, params, ["areaUnderROC", "areaUnderPR"]


def multiclass(random):
    n_rows, n_classes = pick(random, 1, 4, 30, 400, 3000), pick(random, 2, 3, 5, 12)
    # Skewed shares leave some classes without a label, and others without a prediction.
    shares = random.dirichlet(np.full(n_classes, 0.5), 2)
    label, guess = (random.choice(n_classes, n_rows, p=share) for share in shares)
    prediction = np.where(random.rand(n_rows) < pick(random, 0, 0.6, 0.6, 1), label, guess)
    probability = random.dirichlet(np.full(n_classes, 0.3), n_rows).round(pick(random, 1, 20))
    columns = {"label": pick(random, label, label * 1.0), "prediction": prediction * 1.0}
    params = {"probabilityCol": "features", "beta": pick(random, 1.0, 0.5, 3.0)}
    params["eps"] = pick(random, 1e-15, 1e-3, 0.3)
    params["metricLabel"] = float(pick(random, label[0], label[-1], n_classes - 1))
    metrics = random.choice(MULTICLASS_METRICS, 6, replace=False).tolist()
    rows = Rows(probability, columns, is_sparse=random.rand() < 0.3)
    return "MulticlassClassificationEvaluator", rows, params, metrics


def regression(random):
    n_rows, scale = pick(random, 1, 2, 20, 500, 5000), pick(random, 0, 1e-3, 1, 1, 1, 1e6)
    label = (random.randn(n_rows) + pick(random, 0, 0, 30)) * scale + 0.1
    prediction = label + random.randn(n_rows) * pick(random, 0, 0.5, 0.5, 3) * (scale or 1)
    columns = {"label": label.astype(pick(random, float, float, np.float32, np.int64))}
    columns["prediction"] = prediction.astype(pick(random, float, np.float32))
    params = {"throughOrigin": bool(random.rand() < 0.3)}
    rows = Rows(np.zeros((n_rows, 1)), columns)
    return "RegressionEvaluator", rows, params, ["rmse", "mse", "mae", "r2", "var"]


def clustering(random):
    n_rows, width, k = pick(random, 3, 8, 50, 1500), pick(random, 2, 5, 40), pick(random, 2, 3, 9)
    cluster = random.choice(k, n_rows, p=random.dirichlet(np.ones(k)))
    X = random.randn(k, width)[cluster] * pick(random, 0, 1, 5) + random.randn(n_rows, width)
    X[:, 2:] *= random.rand(n_rows, width - 2) < pick(random, 0.1, 1)
    columns = {"prediction": pick(random, cluster.astype(np.int32), cluster * 2.5 - 3)}
    params = {"distanceMeasure": pick(random, "squaredEuclidean", "cosine")}
    return "ClusteringEvaluator", Rows(X, columns, random.rand() < 0.4), params, ["silhouette"]


def random_weights(random, n_rows):
    """Fractions that may add up to less than 1, or counts, some of which are 0."""
    counts = np.append(1, random.randint(0, 4, n_rows - 1))
    return pick(random, random.rand(n_rows) * pick(random, 1e-3, 1, 50), counts, counts * 0.7)


def case(seed):
    """The evaluator's name, the rows, its parameters, and the metrics to ask for."""
    random = np.random.RandomState(seed)
    name, rows, params, metrics = (binary, multiclass, regression, clustering)[seed % 4](random)
    if random.rand() < 0.5:
        rows.columns["w"], params["weightCol"] = random_weights(random, len(rows.X)), "w"
        if "r2" in metrics and not params["throughOrigin"] and not np.ptp(rows.columns["label"]):
            metrics.remove("r2")  # Spark would divide by the rounding error of its weighted mean
    return name, rows, params, metrics


def _metrics(package, seed, make_frame, refusal):
    name, rows, params, metrics = case(seed)
    evaluator, frame, answers = find(package, name)(**params), make_frame(rows), {}
    for metric in metrics:
        try:
            answers[metric] = evaluator.evaluate(frame, {evaluator.metricName: metric})
        except refusal:
            answers[metric] = None
    return answers


def our_answer(seed):
    return _metrics("skspark", seed, Rows.our_frame, InputError)


def spark_answer(spark, seed):
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException

    refusals = Py4JJavaError, PySparkException
    return _metrics("pyspark", seed, lambda rows: rows.spark_frame(spark), refusals)


if __name__ == "__main__":
    record("evaluations", range(160), spark_answer)
