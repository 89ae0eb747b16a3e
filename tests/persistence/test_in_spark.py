"""Real Spark loads what we save and gives our answers. These run under Spark 3.5 as well."""

import numpy as np
import pandas as pd
import pytest

import skspark as sk
from skspark import ml
from skspark.bridge.frames import to_spark_frame
from skspark.containers import read_table
from tests.parity.answers import difference, plain
from tests.parity.cases import build_pipeline, pandas_frame, read_cases
from tests.persistence import examples
from tests.persistence.examples import CLASSES, FRAME, TRANSFORMERS, Y, dense, fitted, settings
from tests.persistence.folders import SAVED, assert_answers, each_folder, read_case

pytestmark = pytest.mark.spark


def through_folder(estimator, tmp_path, kind="PipelineModel"):
    from pyspark import ml as spark_ml

    sk.save(estimator, tmp_path / "ours")
    return getattr(spark_ml, kind).load(str(tmp_path / "ours"))


def in_spark(frame, spark):
    return to_spark_frame(read_table(frame), spark, nan_is_null=())


def assert_sparks_answer(model, frame, spark, expect, tolerance=1e-10):
    rows = model.transform(in_spark(frame, spark)).collect()
    got = {name: [plain(row[name]) for row in rows] for name in expect["columns"]}
    assert difference(got, expect["columns"], tolerance) is None


def require_stages(spark, *names):
    if spark.version < "4" and any("TargetEncoder" in name for name in names):
        pytest.skip("Spark 3 has no TargetEncoder")


@each_folder()
def test_saved_folder_there_and_back(spark, folder, tmp_path):
    model, (frame, expect) = sk.load(folder / "model"), read_case(folder)
    require_stages(spark, *(type(step).__name__ for _, step in model.steps))
    if folder.name == "one_hot":  # no later Spark has an encoder that takes its width from the rows
        del model.steps[2], expect["columns"]["size_hot"]
        assert_sparks_answer(through_folder(model, tmp_path), frame, spark, expect)
        return
    theirs = through_folder(model, tmp_path)
    assert_sparks_answer(theirs, frame, spark, expect)
    assert_answers(sk.from_spark(theirs), folder)


def first_of_each_stage():
    """The first recorded case of each kind that both Sparks accept."""
    accepted = [case for case in read_cases() if "columns" in case.get("expect", {})]
    firsts = {case["name"].partition("/")[0]: case for case in reversed(accepted)}
    return [pytest.param(case, id=case["name"]) for case in firsts.values()]


@pytest.mark.parametrize("case", first_of_each_stage())
def test_stage_fitted_here_and_fitted_there(spark, case, tmp_path):
    require_stages(spark, *(stage["stage"] for stage in case["stages"]))
    train = pandas_frame(case["train"])
    test = pandas_frame(case["test"]) if "test" in case else train
    checks = test, spark, case["expect"], case.get("tolerance", 1e-10)
    assert_sparks_answer(through_folder(build_pipeline(case).fit(train), tmp_path / "a"), *checks)
    if spark.version >= "4":  # Spark 3 breaks some ties otherwise when it fits
        unfitted = through_folder(build_pipeline(case), tmp_path / "b", "Pipeline")
        assert_sparks_answer(unfitted.fit(in_spark(train, spark)), *checks)


@pytest.mark.parametrize("cls", CLASSES)
def test_unfitted_class_there_and_back(spark, cls):
    require_stages(spark, cls.__name__)
    theirs = sk.to_spark(cls())
    assert type(theirs).__name__ == cls.__name__
    back = sk.from_spark(theirs)
    ours = {name: value for name, value in cls().get_params().items() if value not in (None, ())}
    assert type(back) is cls
    assert settings({name: getattr(back, name) for name in ours}) == settings(ours)


@pytest.mark.parametrize("name", TRANSFORMERS)
def test_scikit_learn_way(spark, name, tmp_path):
    estimator, X = fitted(name)
    require_stages(spark, repr(estimator))
    frame = pd.DataFrame(X)
    if isinstance(X, np.ndarray):
        as_vectors = X.dtype == float and [{"X": ml.linalg.Vectors.dense(row)} for row in X]
        frame = pd.DataFrame(as_vectors) if as_vectors else frame.add_prefix("x")
    if spark.version >= "4":
        theirs = sk.to_spark(estimator)
    else:  # the bridge needs PySpark 4
        theirs = through_folder(sk.make_pipeline(estimator), tmp_path)
    result = theirs.transform(in_spark(frame, spark))
    added = result.columns[frame.shape[1] :]
    rows = result.select([name for name in added if name.endswith("features")] or added).collect()
    got = [np.hstack([dense(getattr(v, "toArray", lambda v=v: v)()) for v in row]) for row in rows]
    np.testing.assert_allclose(got, dense(estimator.transform(X)), rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize(
    ("labels", "column"),
    [([0, 1], "prediction"), ([-1, 1], "prediction"), (["no", "yes"], "predictedLabel")],
)
def test_classifier_predicts_its_labels(spark, labels, column, tmp_path):
    model = examples.classifier().fit(FRAME, np.array(labels)[Y])
    rows = through_folder(model, tmp_path).transform(in_spark(FRAME, spark)).collect()
    assert [row[column] for row in rows] == model.predict(FRAME).tolist()
    probabilities = [row["probability"].toArray() for row in rows]
    np.testing.assert_allclose(probabilities, model.predict_proba(FRAME), rtol=1e-12)


def test_column_transformer_is_refitted_in_spark(spark):
    frame = in_spark(FRAME.assign(label=Y), spark)
    rows = sk.to_spark(examples.classifier()).fit(frame).transform(frame).collect()
    features = examples.classifier()[0].fit_transform(FRAME)
    np.testing.assert_allclose([row["features"].toArray() for row in rows], dense(features))


def test_bounds_and_large_sparse_coefficients(spark):
    bounds = {
        "lower_bounds_on_coefficients": [[0, 1], [2, 3]],
        "upper_bounds_on_intercepts": [1, 2],
    }
    model = sk.models.LogisticRegression(**bounds)
    back = sk.from_spark(sk.to_spark(model))
    assert np.asarray(back.lower_bounds_on_coefficients).tolist() == [[0, 1], [2, 3]]
    assert list(back.upper_bounds_on_intercepts) == [1, 2]
    model = sk.models.LogisticRegression()
    model.coefficient_matrix_, model.intercept_vector_ = np.eye(1, 2**21, 5), np.zeros(1)
    model.num_classes_, model.is_multinomial_ = 2, False
    assert sk.to_spark(model).coefficients.indices.tolist() == [5]


def test_jvm_reads_nested_pipelines(spark, tmp_path):
    ml.PipelineModel.load(SAVED / "4.3.0/nested_multinomial/model").save(tmp_path / "model")
    model = spark._jvm.org.apache.spark.ml.PipelineModel.load(str(tmp_path / "model"))
    assert model.stages()[0].getClass().getSimpleName() == "PipelineModel"


def test_first_format_is_what_spark_answers(spark):
    from pyspark.ml import PipelineModel

    frame, expect = read_case(folder := SAVED / "format_1/classifier")
    assert_sparks_answer(PipelineModel.load(str(folder / "model")), frame, spark, expect)
