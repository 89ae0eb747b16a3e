"""Fits of the linear models to try in both engines: random ones, and a few chosen by hand."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

from tests.differential.training import Rows

KINDS = ["binomial", "multinomial", "bounded", "svc", "normal", "normal", "l-bfgs", "huber"]


class Case(NamedTuple):
    name: str
    params: dict
    rows: Rows


def draw_features(random):
    n_rows, width = [(12, 3), (25, 40), (60, 1), (60, 5), (200, 8), (400, 15)][random.randint(6)]
    X = random.normal(size=(n_rows, width))
    X += random.choice([0, 0.5, 2]) * random.normal(size=(n_rows, 1))
    X = (X + random.choice([0, 1, 8], width)) * 10 ** random.uniform(-2, 2, width)
    is_sparse = random.rand() < 0.4
    if is_sparse:
        X *= random.rand(n_rows, width) < random.choice([0.1, 0.5])
    extras = [X]
    if random.rand() < 0.3:
        count = random.choice([3, 30])
        extras.append(np.eye(count)[random.randint(count, size=n_rows), random.randint(2) :])
    if random.rand() < 0.1:
        extras.append(X[:, :1])
    if random.rand() < 0.2:  # Spark's variance of other constants can be rounding noise, not 0
        extras.append(np.full((n_rows, 2), random.choice([0, 1, -4], 2)))
    X = np.hstack(extras)
    return X[:, random.permutation(X.shape[1])], is_sparse


def draw_scores(random, X, count):
    """Linear in the features. Without noise, the classes that they give are separable."""
    standardised = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-9)
    scores = standardised @ random.normal(size=(X.shape[1], count)) / np.sqrt(X.shape[1])
    return scores + random.choice([0, 0.3, 1, 1]) * random.standard_t(3, scores.shape)


def draw_bounds(random, n_margins, X, fit_intercept):
    shapes = {"Coefficients": (n_margins, X.shape[1])}
    if fit_intercept and random.rand() < 0.4:
        shapes["Intercepts"] = (n_margins,)
    bounds = {}
    for what, shape in shapes.items():
        size = 1 / np.maximum(X.std(axis=0), 0.01) if what == "Coefficients" else 1
        lower = random.choice([-1, -0.2, 0, 0.1], shape) * size
        sides = {"lower": lower, "upper": lower + random.choice([0, 0.5, 3, 3], shape) * size}
        for side in [["lower"], ["upper"], ["lower", "upper"]][random.randint(3)]:
            bounds[f"{side}BoundsOn{what}"] = sides[side]
    return bounds


def draw_case(seed):
    random, kind = np.random.RandomState(seed), KINDS[seed % len(KINDS)]
    X, is_sparse = draw_features(random)

    def pick(*options):
        return options[random.randint(len(options))]

    params = {
        "regParam": pick(0.0, 0.0, 0.001, 0.05, 0.3),
        "fitIntercept": pick(True, True, False),
        "standardization": pick(True, True, False),
        "maxIter": pick(0, 1, 5, 10, 10, 10, 10, 30, 100, 100, 100, 100),
        "tol": pick(1e-6, 1e-6, 1e-6, 1e-3),
    }
    if kind not in ("bounded", "svc", "huber"):
        params["elasticNetParam"] = pick(0.0, 0.0, 0.5, 1.0)
    if kind in ("normal", "l-bfgs", "huber"):
        name = "LinearRegression"
        labels = (draw_scores(random, X, 1)[:, 0] + pick(0, 3)) * pick(0.1, 1, 50)
        solvers = {"normal": ("auto", "normal"), "huber": ("auto", "l-bfgs")}
        params["solver"] = pick(*solvers.get(kind, ("l-bfgs", "l-bfgs")))
        if kind == "huber":
            params |= {"loss": "huber", "epsilon": pick(1.35, 1.35, 1.05, 3.0)}
        constant = pick(0.0, 2.0)
    else:
        name = "LinearSVC" if kind == "svc" else "LogisticRegression"
        n_classes = {"multinomial": pick(2, 3, 3, 5), "bounded": pick(2, 3)}.get(kind, 2)
        labels = draw_scores(random, X, n_classes).argmax(axis=1)
        labels[:n_classes] = range(n_classes)
        if kind == "multinomial":
            params["family"] = kind
        if kind == "bounded":
            n_margins = n_classes if n_classes > 2 else 1
            params |= draw_bounds(random, n_margins, X, params["fitIntercept"])
        constant = n_classes - 1 if kind == "bounded" else pick(0, n_classes - 1)
    columns = {"label": np.full(len(X), constant) if random.rand() < 0.04 else labels}
    if random.rand() < 0.4:
        params["weightCol"] = "weight"
        weights = pick(random.uniform(0.1, 3, len(X)), random.randint(4, size=len(X)))
        columns["weight"] = np.append([1] * 5, weights[5:])
    columns = {key: values.astype(float) for key, values in columns.items()}
    return Case(name, params, Rows(X, columns, is_sparse))


def plain_case(name, X, labels, is_sparse=False, **params):
    rows = Rows(np.array(X, float), {"label": np.array(labels, float)}, is_sparse)
    return Case(name, params, rows)


def chosen_cases():
    """What the random cases seldom or never meet."""
    iris, species = load_iris(return_X_y=True)
    line, flat, huber = [[1, 5], [2, 3], [4, 4], [3, 9]], np.ones((4, 2)), {"loss": "huber"}
    by_rows, no_intercept = {"solver": "l-bfgs"}, {"fitIntercept": False}
    # With classes of equal size, the intercepts' first gradient is nothing but rounding.
    lasso = {"regParam": 0.03, "elasticNetParam": 0.8, "maxIter": 10}
    logistic = {
        "three equal classes": (iris, species, lasso),
        "three smaller equal classes": (iris[::5], species[::5], lasso),
        "five equal classes": (iris, np.arange(150) // 30, lasso),
        "two equal classes": (iris[50:], species[50:] - 1, lasso),
        "separable classes": (iris[:100], species[:100], {}),
        "a class without rows": (line, [0, 3, 3, 1], {"maxIter": 10}),
        "classes of constant features": (flat, [0, 1, 2, 2], lasso),
        "a class of one row": (line[:1], [1], no_intercept),
        "a softmax of one class": (line, [0] * 4, {"family": "multinomial"} | no_intercept),
    }
    svc = {
        "a hinge on ones": (line, [1] * 4, {}),
        "a hinge on zeros": (line, [0] * 4, {}),
        "a hinge on three classes": (line, [0, 1, 2, 1], {}),
        "a hinge on constant features": (flat, [0, 1, 1, 1], {"maxIter": 5}),
    }
    regression = {
        "one row": (line[:1], [3], {}),
        "one row and no intercept": (line[:1], [3], no_intercept),
        "constant features": (flat, [1, 2, 4, 8], {}),
        "constant features with a ridge": (flat, [1, 2, 4, 8], {"regParam": 0.1}),
        "constant features by rows": (flat, [1, 2, 4, 8], by_rows),
        "constant features under Huber": (flat, [1, 2, 4, 8], huber | {"regParam": 0.1}),
        "a constant label and no intercept": (line, [-2] * 4, no_intercept),
        "the same by rows": (line, [-2] * 4, no_intercept | by_rows),
        "the same under Huber": (line, [-2] * 4, no_intercept | huber | {"maxIter": 5}),
        "the same with a ridge": (line, [-2] * 4, no_intercept | {"regParam": 0.1}),
        "Huber by the normal equations": (line, [1, 2, 4, 8], huber | {"solver": "normal"}),
        "Huber with L1": (line, [1, 2, 4, 8], huber | {"elasticNetParam": 0.5}),
    }
    groups = {"LogisticRegression": logistic, "LinearSVC": svc, "LinearRegression": regression}
    return {
        title: plain_case(name, X, labels, **params)
        for name, group in groups.items()
        for title, (X, labels, params) in group.items()
    }


def draw_documents(n_rows):
    """Texts whose words follow Zipf's law, and a label that leans on the common ones."""
    random = np.random.RandomState(0)
    words = (20_000 ** random.rand(n_rows, 25)).astype(int)
    leaning = random.normal(size=20_000)[words].sum(axis=1) + random.normal(size=n_rows)
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    return pd.DataFrame({"text": texts, "label": (leaning > np.median(leaning) + 1) * 1.0})


def text_pipeline(ml, counter):
    """With default parameters, from ``pyspark.ml`` or ``skspark.ml``."""
    stages = [
        ml.feature.Tokenizer(inputCol="text", outputCol="words"),
        getattr(ml.feature, counter)(inputCol="words", outputCol="counts"),
        ml.feature.IDF(inputCol="counts", outputCol="features"),
        ml.classification.LogisticRegression(),
    ]
    return ml.Pipeline(stages=stages)
