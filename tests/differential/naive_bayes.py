"""Random fits of NaiveBayes. ``python -m tests.differential.naive_bayes`` records Spark's."""

import numpy as np

from tests.differential.training import Rows, find, record
from tests.parity.answers import plain

MODEL_TYPES = ["multinomial", "bernoulli", "complement", "gaussian"]
N_SCORED = 5


def case(seed):
    """The rows and PySpark's parameters."""
    random, model_type = np.random.RandomState(seed), MODEL_TYPES[seed % 4]
    n_rows, width = random.choice([12, 40, 300, 5000]), random.choice([1, 3, 8])
    classes = np.arange(random.choice([1, 2, 2, 3, 6]))
    if random.rand() < 0.3:  # some indices have no rows
        classes = np.sort(random.choice(10, len(classes), replace=False))
    labels = random.choice(classes, n_rows)
    labels[: len(classes)] = classes
    X = random.poisson(random.uniform(0.05, 3, (10, width))[labels]).astype(float)
    X[0] += 1
    if model_type == "bernoulli":
        X = np.minimum(X, 1)
    elif random.rand() < 0.5:
        X *= random.normal(3, 2, X.shape) if model_type == "gaussian" else random.rand(*X.shape)
    columns = {"label": labels.astype(float)}
    params = {"modelType": model_type, "smoothing": float(random.choice([1, 1, 0.01, 5, 0]))}
    if random.rand() < 0.4:
        columns["weight"] = random.choice([0, 0.25, 1, 3.7], n_rows)
        columns["weight"][: len(classes)] = 0.5
        params["weightCol"] = "weight"
    return Rows(X, columns, random.rand() < 0.5), params


def describe(model, scored):
    """``scored`` is the prediction of each of the first rows."""
    fitted = {name: getattr(model, name).toArray() for name in ("pi", "theta", "sigma")}
    return plain(fitted | {"predictions": scored})


def spark_answer(spark, seed):
    rows, params = case(seed)
    frame = rows.spark_frame(spark)
    model = find("pyspark", "NaiveBayes")(**params).fit(frame)
    return describe(model, [row.prediction for row in model.transform(frame).head(N_SCORED)])


def our_answer(seed):
    rows, params = case(seed)
    frame = rows.our_frame()
    model = find("skspark", "NaiveBayes")(**params).fit(frame)
    return describe(model, model.transform(frame)["prediction"].tolist()[:N_SCORED])


if __name__ == "__main__":
    record("naive_bayes", range(48), spark_answer)
