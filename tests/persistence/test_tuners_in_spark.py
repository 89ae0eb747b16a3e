"""Live Spark loads our evaluators, tuners and tuned models, and we load its own."""

import math

import pytest

from skspark import evaluation, ml, to_spark
from tests.differential.splits import spark_frame
from tests.differential.training import find
from tests.persistence.folders import read_metadata
from tests.persistence.tuned import ROWS, TUNERS, described, search

pytestmark = pytest.mark.spark
each_tuner = pytest.mark.parametrize("name", TUNERS)


def read_by_scala(name, path):
    """PySpark 4 has a reader of its own for tuners, which decodes less than Scala's."""
    from pyspark.ml.util import JavaMLReader

    return JavaMLReader(find("pyspark", name)).load(str(path))


def by_name(stage):
    return {param.name: value for param, value in stage.extractParamMap().items()}


@pytest.mark.parametrize("name", evaluation.__all__)
def test_evaluator(name, spark, tmp_path):
    ours = find("skspark", name)(weightCol="w")
    ours.save(tmp_path / "ours")
    theirs = find("pyspark", name).load(str(tmp_path / "ours"))
    theirs.save(str(tmp_path / "theirs"))
    assert by_name(type(ours).load(tmp_path / "theirs")) == by_name(theirs) == by_name(ours)


@each_tuner
def test_spark_fits_our_tuner_and_we_load_both(name, spark, tmp_path):
    ours = search("skspark", name)
    ours.save(tmp_path / "ours")
    theirs = find("pyspark", name).load(str(tmp_path / "ours"))
    assert described(theirs) == described(ours)
    model = theirs.fit(spark_frame(spark, ROWS))
    assert described(model)["metrics"] == pytest.approx(described(ours.fit(ROWS))["metrics"])
    for saved in (theirs, model):
        saved.save(path := str(tmp_path / type(saved).__name__))
        assert described(find("skspark", type(saved).__name__).load(path)) == described(saved)


@each_tuner
def test_spark_loads_our_model(name, spark, tmp_path):
    from pyspark.ml import PipelineModel

    ours = search("skspark", name).fit(ROWS)
    ours.save(tmp_path / "alone")
    assert described(read_by_scala(f"{name}Model", tmp_path / "alone")) == described(ours)
    ours.subModels = None  # of which PySpark's reader gives every fold the last one's
    ml.PipelineModel([ours]).save(tmp_path / "inside")
    theirs = PipelineModel.load(str(tmp_path / "inside"))
    assert described(theirs.stages[0]) == described(ours)
    found = [row.prediction for row in theirs.transform(spark_frame(spark, ROWS)).collect()]
    assert found == pytest.approx(ours.transform(ROWS)["prediction"].to_pylist())


def test_vectors_and_infinities_in_param_maps(spark, tmp_path):
    product, buckets = ml.feature.ElementwiseProduct(), ml.feature.Bucketizer(splits=[0, 1, 2])
    params = {product.scalingVec: ml.linalg.Vectors.dense(2, 3), buckets.splits: [-math.inf, 0, 1]}
    tuner = search("skspark", "CrossValidator").setEstimator(ml.Pipeline(stages=[product, buckets]))
    tuner.setEstimatorParamMaps([params]).save(tmp_path / "ours")
    read_by_scala("CrossValidator", tmp_path / "ours").save(str(tmp_path / "theirs"))
    assert type(tuner).load(tmp_path / "theirs").getEstimatorParamMaps() == [params]


def test_metrics_that_json_lacks_are_written_as_by_spark(spark, tmp_path):
    ours = search("skspark", "TrainValidationSplit", collect=False).fit(ROWS)
    ours.save(tmp_path / "finite")
    theirs = read_by_scala("TrainValidationSplitModel", tmp_path / "finite")
    for model, name in (ours, "ours"), (theirs, "theirs"):
        model.validationMetrics = [math.nan, -math.inf]
        model.save(str(tmp_path / name))
    written = [read_metadata(tmp_path / name)["validationMetrics"] for name in ("ours", "theirs")]
    assert written[0] == written[1]


def test_to_spark(spark):
    tuner = search("skspark", "TrainValidationSplit", collect=False)
    for ours in (tuner, tuner.fit(ROWS)):
        assert described(to_spark(ours)) == described(ours)
    assert by_name(to_spark(tuner.getEvaluator())) == by_name(tuner.getEvaluator())
