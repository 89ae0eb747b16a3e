"""`to_spark` and `from_spark`."""

import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import skspark as sk
from skspark.exceptions import (
    InputError,
    InputTypeError,
)
from tests.persistence.examples import FRAME, Y
from tests.persistence.folders import SAVED


@pytest.mark.parametrize("function", [sk.to_spark, sk.from_spark])
def test_without_pyspark_the_extra_is_named(function, monkeypatch):
    for module in ("pyspark", "pyspark.sql", "pyspark.ml.util"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=r"skspark\[spark\]"):
        function(sk.Tokenizer())


@pytest.fixture
def rows(spark):
    values = zip(FRAME["city"], FRAME["spend"].tolist(), map(float, Y))
    return spark.createDataFrame(list(values), ["city", "spend", "label"]).coalesce(1)


@pytest.mark.spark
def test_cluster_needs_staging():
    session = SimpleNamespace(conf={"spark.master": "yarn"})
    with pytest.raises(InputError, match=r"'yarn'.*Pass staging"):
        sk.to_spark(sk.Tokenizer(), session)


@pytest.mark.spark
@pytest.mark.parametrize("as_uri", [False, True])
def test_staging_is_used_and_left_empty(spark, rows, tmp_path, monkeypatch, as_uri):
    folder = tmp_path / "shared"
    monkeypatch.setattr(tempfile, "gettempdir", lambda: pytest.fail("the local disk was used"))
    staging = folder.as_uri() if as_uri else folder
    indexer = sk.StringIndexer(input_col="city", output_col="i").fit(FRAME)
    theirs = sk.to_spark(indexer, spark, staging=staging)
    assert sk.from_spark(theirs, spark, staging=staging).labels_ == indexer.labels_
    assert theirs.transform(rows).first()["i"] == 0
    assert not list(folder.iterdir())


@pytest.mark.spark
def test_imputer_still_works_after_the_transfer(rows):
    theirs = sk.to_spark(sk.Imputer(input_col="spend", output_col="x", missing_value=0).fit(FRAME))
    assert theirs.copy().transform(rows).collect()[3]["x"] == pytest.approx(35.75 / 7)


@pytest.mark.spark
@pytest.mark.parametrize("tuner", ["CrossValidator", "TrainValidationSplit"])
def test_tuned_model(rows, tuner, tmp_path):
    from pyspark.ml import Pipeline, classification, evaluation, feature, tuning

    model = classification.LogisticRegression(maxIter=3)
    tuned = getattr(tuning, tuner)(
        estimator=Pipeline(stages=[feature.RFormula(formula="label ~ spend"), model]),
        estimatorParamMaps=[{model.regParam: 0.25}],
        evaluator=evaluation.BinaryClassificationEvaluator(),
        seed=1,
    ).fit(rows.union(rows).union(rows))
    tuned.save(str(tmp_path / "tuned"))
    want = [row["prediction"] for row in tuned.transform(rows).collect()]
    for ours in (sk.from_spark(tuned), sk.load(tmp_path / "tuned")):
        assert ours[-1].reg_param == 0.25
        assert ours.predict(FRAME).tolist() == want


@pytest.mark.spark
def test_what_either_side_lacks_is_named(spark):
    from pyspark.ml import Pipeline, classification, feature

    with pytest.raises(InputError, match=r"FMClassifier.*the 1 before it"):
        sk.from_spark(Pipeline(stages=[feature.Tokenizer(), classification.FMClassifier()]))
    with pytest.raises(InputTypeError, match=r"Tokenizer is no pyspark\.ml stage"):
        sk.from_spark(sk.Tokenizer())
    with pytest.raises(InputError, match=r"Spark2OneHotEncoder.*lacks it"):
        sk.to_spark(sk.load(SAVED / "2.4.6/one_hot/model"))


@pytest.mark.spark
def test_two_executor_processes():
    # A process has one SparkContext, and the other tests' is not a cluster.
    command = [sys.executable, "-m", "tests.bridge.on_cluster"]
    root = Path(__file__).parents[2]
    run = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=900)
    assert run.stdout.splitlines()[-1:] == ["2 executors agree"], run.stderr[-3000:]


@pytest.mark.spark
def test_a_schema_gives_sparks_answers_in_pandas(spark):
    from pyspark.ml import Pipeline, feature

    frame = spark.createDataFrame([(1,), (2,), (5,), (None,)], "a int")
    stages = [
        feature.Imputer(inputCol="a", outputCol="b"),
        feature.SQLTransformer(
            statement="SELECT b, hash(b) AS h, concat('s', a) AS s FROM __THIS__"
        ),
    ]
    theirs = Pipeline(stages=stages).fit(frame)
    ours = sk.from_spark(theirs, schema=frame.schema.simpleString())
    got = ours.transform(pd.DataFrame({"a": [1, 2, 5, None]})).fillna({"s": "null"})
    want = theirs.transform(frame).fillna({"s": "null"}).collect()
    assert got.to_dict("records") == [row.asDict() for row in want]
