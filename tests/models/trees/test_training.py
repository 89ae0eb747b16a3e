"""Growing trees: refusals, labels, memory and stopping. tests/differential has Spark's trees."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV

import skspark
from skspark import models
from skspark.exceptions import InputError, InputTypeError
from skspark.models.trees.training.batch import Batch
from tests.differential.training import Rows, find

KINDS = ("DecisionTree", "RandomForest", "GBT")
NAMES = [kind + task for kind in KINDS for task in ("Classifier", "Regressor")]
RANDOM = np.random.RandomState(0)
X = np.column_stack([RANDOM.randn(60), RANDOM.randint(4, size=60)])
Y = (X[:, 0] + (X[:, 1] == 2) > 0.4) + 0.0
COLUMNS = {"features_col": "features", "label_col": "label"}


def frame(X=X, categories=None, **columns):
    return Rows(X, {"label": Y[: len(X)]} | columns, False, categories or {1: 4}).our_frame()


@pytest.mark.parametrize(
    ("name", "params", "rows", "message"),
    [
        (NAMES[0], {"max_bins": 3}, frame(), "4 categories in 'features_1'.*Set max_bins=4"),
        (NAMES[1], {}, frame(X[:3]), "more than the 3 training rows"),
        (NAMES[2], {}, frame(categories={1: 3}), "holds 3.0 in 'features_1', which is none"),
        (NAMES[3], {}, frame(-X), r"holds -\d.0 in 'features_1', which is none"),
        (NAMES[0], {}, frame(X * [np.nan, 1]), "holds NaN in 'features_0'.*Imputer"),
        (NAMES[0], {}, frame(label=Y / 2), "'label' holds 0.5.*StringIndexer"),
        (NAMES[2], {}, frame(label=0 * Y), "one class"),
        (NAMES[4], {}, frame(label=2 * Y), "'label' has 3 classes. Only binary"),
        (NAMES[5], {}, frame(label=Y + np.inf), "'label' holds inf"),
        (NAMES[0], {"impurity": "variance"}, frame(), "Use 'gini' or 'entropy'"),
        (NAMES[5], {"loss_type": "huber"}, frame(), "Use 'squared' or 'absolute'"),
        (NAMES[0], {"min_info_gain": -1.0}, frame(), "min_info_gain is -1.0"),
        (NAMES[3], {"min_info_gain": np.nan}, frame(), "min_info_gain is nan"),
        (NAMES[4], {"checkpoint_interval": 0}, frame(), "checkpoint_interval is 0"),
        (NAMES[5], {"max_iter": 0}, frame(), "max_iter is 0"),
        (NAMES[3], {"feature_subset_strategy": "1.5"}, frame(), "is '1.5'. Use 'auto'"),
        (NAMES[5], {"validation_indicator_col": "v"}, frame(v=Y < 0), "'v' is True in no row"),
        (NAMES[5], {"validation_indicator_col": "v"}, frame(v=Y), "'v' holds double.*not booleans"),
    ],
)
def test_refusals(name, params, rows, message):
    with pytest.raises((InputError, InputTypeError), match=f"^{name}: .*{message}"):
        getattr(models, name)(**COLUMNS, **params).fit(rows)


@pytest.mark.parametrize("name", NAMES)
def test_without_a_seed_it_repeats_and_survives_saving(name, tmp_path):
    first, second = (getattr(models, name)(**COLUMNS).fit(frame()) for _ in range(2))
    skspark.save(second, tmp_path / "model")
    for twin in (pickle.loads(pickle.dumps(second)), skspark.load(tmp_path / "model")):
        assert twin.to_debug_string() == first.to_debug_string()
    assert "(feature 1 in {" in first.to_debug_string()


def test_text_labels_give_the_model_of_their_indices():
    text = np.array(["no", "yes"])[Y.astype(int)]
    named, indexed = (models.GBTClassifier(max_iter=3).fit(X, y) for y in (text, Y))
    assert named.trees_ == indexed.trees_
    assert named.evaluate_each_iteration(X, text) == indexed.evaluate_each_iteration(X, Y)
    with pytest.raises(InputError, match="holds 'maybe', which is none of the classes"):
        named.evaluate_each_iteration(X, ["maybe"] * len(X))


def test_sample_weight_is_the_weight_column():
    weights = np.arange(len(X)) / 7
    by_column = models.RandomForestRegressor(weight_col="w", **COLUMNS).fit(frame(w=weights))
    by_argument = models.RandomForestRegressor(**COLUMNS).fit(frame(), sample_weight=weights)
    assert by_column.trees_ == by_argument.trees_


def test_an_indexed_column_is_categorical_without_any_names():
    cities = pd.DataFrame({"city": list("aaaabbbccd") * 3})
    pipeline = skspark.make_pipeline(skspark.StringIndexer(), models.DecisionTreeClassifier())
    search = GridSearchCV(pipeline, {"decisiontreeclassifier__max_depth": [0, 1]}, cv=3)
    assert search.fit(cities, cities["city"].isin(["a", "c"])).best_score_ == 1.0


@pytest.mark.parametrize("name", NAMES[::2])
def test_sparse_rows_stay_sparse(name):
    n_rows, width = 20_000, 20_000
    slots = (width * RANDOM.rand(n_rows * 5) ** 4).astype(int)
    words = sparse.csr_matrix((np.ones(len(slots)), slots, range(0, len(slots) + 1, 5)))
    params = {"RandomForestClassifier": {"num_trees": 2}, "GBTClassifier": {"max_iter": 1}}
    tracemalloc.start()
    getattr(models, name)(**params.get(name, {})).fit(words, words[:, :3].getnnz(axis=1) > 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n_rows * width / 4  # a quarter of a table of one byte for each value


def test_an_interrupted_fit_leaves_the_model(monkeypatch):
    model = models.RandomForestClassifier(num_trees=3).fit(X, Y)
    before = model.trees_

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(Batch, "trees", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X[:, :1], 1 - Y)
    assert (model.trees_, model.num_features_) == (before, 2)


@pytest.mark.spark
@pytest.mark.parametrize("name", NAMES)
def test_spark_scores_what_we_train(spark, tmp_path, name):
    rows = Rows(X, {"label": Y}, False, {1: 4})
    ours = find("skspark", name)(seed=1).fit(rows.our_frame())
    ours.save(tmp_path / "model")
    theirs = find("pyspark", type(ours).__name__).load(str(tmp_path / "model"))
    predictions = theirs.transform(rows.spark_frame(spark)).select("prediction").collect()
    assert [row[0] for row in predictions] == list(ours.transform(rows.our_frame())["prediction"])


@pytest.mark.spark
def test_the_default_seed_is_scalas(spark):
    in_scala = spark._jvm.org.apache.spark.ml.classification.RandomForestClassifier()
    seeded = models.RandomForestClassifier(seed=in_scala.getSeed()).fit(X, Y)
    assert models.RandomForestClassifier().fit(X, Y).trees_ == seeded.trees_
