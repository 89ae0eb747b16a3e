"""Random trees, forests and boosted trees against Spark's, node for node.

``python -m tests.differential.test_trees`` records Spark's answers anew.
"""

import hashlib
import json
import tempfile

import numpy as np
import pytest

import skspark
from skspark.exceptions import SkSparkError
from skspark.models.trees.training import batch, grower, visits
from skspark.models.trees.training.screen import Screen
from tests.differential.training import Rows, find, live_seeds, record, recorded
from tests.parity.answers import difference

NAMES = [
    f"{kind}{task}"
    for kind in ("DecisionTree", "RandomForest", "GBT")
    for task in ("Classifier", "Regressor")
]
# Seeds whose models are small enough to keep, and those of them with few rows.
SMALL = [1, 5, 7, 9, 11, 13, 16, 18, 20, 23, 24, 25, 26, 27, 28, 29, 30, 31, 33, 36, 37, 39, 43]
SMALL += [44, 45, 51, 53, 54, 58, 59, 61, 63, 66, 67, 76, 78, 81, 82, 83, 86, 89, 90, 91, 96]
RECORDED = [*SMALL, 3, 4, 8, 12, 14, 15, 21, 35, 42, 49, 191]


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


def rounds_as_the_jvm(name, params):
    """The JVM's exp and log differ from NumPy's in the last bit, for about one value in 500."""
    return name != "GBTClassifier" and params.get("impurity") != "entropy"


def digest(value):
    text = json.dumps(value).replace("-0.0,", "0.0,")
    return hashlib.sha1(text.encode()).hexdigest()[:10]


def describe(stage, name, params):
    """A digest of each whole tree; or else of each split, beside the numbers that may be off."""
    trees = [tree.nodes.to_pylist() for tree in getattr(stage, "trees_", None) or [stage.tree_]]
    if rounds_as_the_jvm(name, params):
        return list(map(digest, trees))
    nodes = (node for tree in trees for node in tree)
    return [[digest([n["split"], n["rawCount"]]), n["gain"], n["prediction"]] for n in nodes]


def errors_of(model, frame, name):
    if not name.startswith("GBT"):
        return []
    losses = [()] if name == "GBTClassifier" else [("squared",), ("absolute",)]
    return [list(model.evaluateEachIteration(frame, *loss)) for loss in losses]


def spark_answer(spark, seed):
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException

    name, params, rows = random_fit(seed)
    frame = rows.spark_frame(spark)
    try:
        model = find("pyspark", name)()._set(**params).fit(frame)
    except Py4JJavaError, PySparkException:
        return "refused"
    with tempfile.TemporaryDirectory() as folder:
        model.save(f"{folder}/model")
        stage = skspark.load(f"{folder}/model")
    return {"trees": describe(stage, name, params), "errors": errors_of(model, frame, name)}


def assert_as_spark(seed, expected):
    name, params, rows = random_fit(seed)
    estimator, frame = find("skspark", name)(**params), rows.our_frame()
    if expected == "refused":
        with pytest.raises(SkSparkError):
            estimator.fit(frame)
        return
    model = estimator.fit(frame)
    trees = describe(model.to_sklearn(), name, params)
    if not rounds_as_the_jvm(name, params):
        for (split, gain, _), (their_split, their_gain, _) in zip(trees, expected["trees"]):
            if split != their_split:  # the last bit broke a tie, and all that follows depends on it
                assert max(gain, 0) == pytest.approx(max(their_gain, 0), rel=1e-9, abs=1e-14)
                pytest.xfail("rounding in exp or log chose another split of the same gain")
    answer = {"trees": trees, "errors": errors_of(model, frame, name)}
    assert difference(answer, expected) is None


@pytest.mark.spark
@pytest.mark.parametrize("seed", live_seeds(18))
def test_against_live_spark(spark, seed):
    assert_as_spark(seed, spark_answer(spark, seed))


@pytest.mark.parametrize("seed", RECORDED)
def test_against_recordings(seed):
    assert_as_spark(seed, recorded("trees")[seed])


@pytest.mark.parametrize("seed", SMALL)
def test_the_ways_of_large_inputs_give_the_same_trees(seed, monkeypatch):
    """Every node is screened, each tree is a batch, and the work is cut into small parts."""
    monkeypatch.setattr(Screen, "pays_for", lambda _, nodes, count: np.ones(len(nodes), bool))
    monkeypatch.setattr(grower, "_BATCH_ROWS", 1)
    monkeypatch.setattr(batch, "_MAX_SUMS", 4000)
    monkeypatch.setattr(visits, "_BLOCK_ROWS", 100)
    assert_as_spark(seed, recorded("trees")[seed])


if __name__ == "__main__":
    record("trees", RECORDED, spark_answer)
