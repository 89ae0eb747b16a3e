"""Random trees, forests and boosted trees against Spark's, node for node.

``python -m tests.differential.test_trees`` records Spark's answers anew.
"""

import hashlib
import json
import tempfile

import numpy as np

import skspark
from skspark.exceptions import SkSparkError
from tests.differential.training import Rows, find

NAMES = [
    f"{kind}{task}"
    for kind in ("DecisionTree", "RandomForest", "GBT")
    for task in ("Classifier", "Regressor")
]
SHAPE = ("id", "leftChild", "rightChild", "split", "rawCount")
NUMBERS = ("prediction", "impurity", "gain", "impurityStats")


def random_features(random, n_rows):
    """Some blocks of columns, and the number of categories of those that declare any."""
    columns, categories = [], {}
    layout = random.choice(["mixed", "mixed", "one-hot", "scattered"])
    if layout == "scattered":
        width = random.choice([30, 300])
        counts = random.poisson(1, (n_rows, width)) + 1.0
        return counts * (random.rand(n_rows, width) < 3 / np.arange(3, width + 3)), {}
    kinds = ["normal", "rounded", "mostly zero", "positive", "constant", "copy", "category"]
    for kind in random.choice(
        kinds + ["one-hot"] * 5 * (layout == "one-hot"), random.randint(1, 12)
    ):
        arity = random.choice([1, 2, 3, 4, 5, 7, 12, 20])
        codes, normal = (arity * random.rand(n_rows) ** 2).astype(int), random.randn(n_rows)
        if kind == "one-hot":
            if random.rand() < 0.8:
                categories |= dict.fromkeys(range(len(columns), len(columns) + arity), 2)
            columns += list(np.eye(arity)[codes].T)
            continue
        if kind == "category":
            categories[len(columns)] = int(arity)
        values = {
            "normal": normal,
            "rounded": np.round(normal * arity),
            "mostly zero": normal * (random.rand(n_rows) < 0.1),
            "positive": 2000 + np.round(np.exp(normal), 2),
            "constant": np.full(n_rows, arity % 2),
            "copy": -columns[-1] if columns else normal,
            "category": codes,
        }
        columns.append(values[kind] + 0.0)
    return np.column_stack(columns), categories


def random_params(random, name):
    options = {
        "maxDepth": [0, 1, 3, 8, 12],
        "maxBins": [4, 20, 64, 150],
        "minInstancesPerNode": [2, 7],
        "minWeightFractionPerNode": [0.01, 0.2],
        "minInfoGain": [0.001, 0.05],
        "maxMemoryInMB": [0, 1],
        "weightCol": ["weight"],
    }
    if "Classifier" in name and "GBT" not in name:
        options |= {"impurity": ["entropy"], "pruneTree": [False]}
    if "Decision" not in name:
        options["subsamplingRate"] = [0.002, 0.3, 0.8]
        options["featureSubsetStrategy"] = ["all", "sqrt", "log2", "onethird", "2", "0.6"]
    if "Forest" in name:
        options["bootstrap"] = [False]
    if "GBT" in name:
        options |= {"stepSize": [0.5, 1.0], "validationIndicatorCol": ["held_out"]}
        options["validationTol"] = [0.0, 0.1]
    if name == "GBTRegressor":
        options["lossType"] = ["absolute"]
    chosen = {key: values[random.randint(len(values))] for key, values in options.items()}
    params = {key: value for key, value in chosen.items() if random.rand() < 0.35}
    if "Forest" in name:
        params["numTrees"] = int(random.choice([1, 3, 4, 6, 20, 45]))
    if "GBT" in name:
        params["maxIter"] = int(random.choice([1, 3, 6]))
    if params.get("maxMemoryInMB") == 0:  # Spark then runs a job for each node
        params |= {key: 3 for key in ("numTrees", "maxIter") if key in params} | {"maxDepth": 3}
    return params | {"seed": int(random.choice([0, 1, -7, 2**40 + 5, 2**63 - 1]))}


def random_fit(seed):
    random = np.random.RandomState(seed)
    name, n_rows = NAMES[seed % 6], random.choice([3, 25, 150, 150, 900, 900, 4000, 12_000, 30_000])
    X, categories = random_features(random, n_rows)
    signal = np.sin(X * random.rand(X.shape[1]) * 2)[:, :40].round(6).sum(axis=1)
    signal = signal.round(5) + random.choice([0, 0.3, 2]) * random.randn(n_rows)
    if "Classifier" in name:
        n_classes = 2 if "GBT" in name else random.choice([2, 2, 3, 10])
        label = np.digitize(signal, np.sort(signal)[np.arange(1, n_classes) * n_rows // n_classes])
    else:
        label = np.round(signal + random.choice([0, 1000]), random.choice([0, 1, 9]))
    weights = [random.rand(n_rows) * 3, random.randint(4, size=n_rows), 50 * random.rand(n_rows)]
    columns = {"label": label + 0.0, "weight": weights[random.randint(3)] + 0.0}
    columns["held_out"] = random.rand(n_rows) < 0.3
    return name, random_params(random, name), Rows(X, columns, random.rand() < 0.5, categories)


def digest(trees, fields):
    text = json.dumps([tree.nodes.select(fields).to_pylist() for tree in trees])
    return hashlib.sha1(text.replace("-0.0,", "0.0,").encode()).hexdigest()[:12]


def trees_of(stage):
    return getattr(stage, "trees_", None) or [stage.tree_]


def spark_trees(spark, seed):
    name, params, rows = random_fit(seed)
    frame = rows.spark_frame(spark)
    try:
        model = find("pyspark", name)()._set(**params).fit(frame)
    except Exception as error:
        assert type(error).__module__.startswith(("py4j", "pyspark"))
        return None
    with tempfile.TemporaryDirectory() as folder:
        model.save(f"{folder}/model")
        return trees_of(skspark.load(f"{folder}/model"))


def our_trees(seed):
    name, params, rows = random_fit(seed)
    try:
        return trees_of(find("skspark", name)(**params).fit(rows.our_frame()).to_sklearn())
    except SkSparkError:
        return None
