"""A user's script for mypy, never run. Each ``type: ignore`` marks a planted mistake.

``mypy --strict`` fails on a mistake that has no mark, and on a mark that has no mistake.
"""

from typing import assert_type

import numpy as np

import skspark
from skspark import Pipeline, StandardScaler, StringIndexer, make_pipeline
from skspark.exceptions import InputError
from skspark.ml import Pipeline as SparkPipeline, PipelineModel, feature
from skspark.ml.classification import LogisticRegression, LogisticRegressionModel
from skspark.ml.evaluation import Evaluator, RegressionEvaluator
from skspark.ml.linalg import DenseMatrix, DenseVector
from skspark.ml.regression import LinearRegression
from skspark.models import RandomForestClassifier

rows = [{"city": "Oslo", "x": 1.0}]

indexer = StringIndexer(input_col="city", output_col="i").fit(rows)
assert_type(indexer, StringIndexer)
assert_type(indexer.labels_, list[str])
assert_type(StandardScaler(with_mean=True).fit(rows).mean_, np.ndarray)
assert_type(make_pipeline(indexer).fit(rows), Pipeline)
assert_type(RandomForestClassifier(num_trees=5).fit(rows).num_classes_, int)
refusal: ValueError = InputError("a ValueError")
skspark.save(indexer, "folder")

StringIndexer(input_col=3)  # type: ignore[arg-type]
StringIndexer(inputCol="city")  # type: ignore[call-arg]
StringIndexer("city")  # type: ignore[call-arg]
StandardScaler(mean_=np.zeros(1))  # type: ignore[call-arg]
RandomForestClassifier(num_trees="many")  # type: ignore[arg-type]
print(indexer.lables_)  # type: ignore[attr-defined]
skspark.StringIndexr()  # type: ignore[attr-defined]
skspark.load()  # type: ignore[call-arg]

spark_indexer = feature.StringIndexer(inputCol="city").setOutputCol("i")
assert_type(spark_indexer.fit(rows), feature.StringIndexerModel)
assert_type(spark_indexer.fit(rows).labels, list[str])
assert_type(feature.QuantileDiscretizer().fit(rows).getSplits(), list[float])
assert_type(feature.StandardScaler().fit(rows).mean, DenseVector)
assert_type(feature.PCAModel.load("folder").pc, DenseMatrix)
assert_type(LogisticRegression(regParam=0.1).fit(rows), LogisticRegressionModel)
assert_type(LogisticRegression().fit(rows).intercept, float)
assert_type(SparkPipeline(stages=[spark_indexer]).fit(rows), PipelineModel)

feature.Bucketizer(inputCl="x")  # type: ignore[call-arg]
feature.Bucketizer().setInputCl("x")  # type: ignore[attr-defined]
feature.Bucketizer().setParams(splits="0, 1")  # type: ignore[arg-type]
feature.VectorAssembler(inputCols="x")  # type: ignore[arg-type]
LogisticRegression().setMaxIter(0.5)  # type: ignore[arg-type]
spark_indexer.transform(rows)  # type: ignore[attr-defined]
print(spark_indexer.labels)  # type: ignore[attr-defined]

evaluator = RegressionEvaluator(metricName="mae").setLabelCol("x")
assert_type(evaluator.evaluate(rows, {evaluator.metricName: "r2"}), float)
assert_type(evaluator.getThroughOrigin(), bool)
assert_type(LinearRegression().fit(rows).summary.pValues, list[float])
assert_type(LogisticRegression().fit(rows).evaluate(rows).accuracy, float)
any_evaluator: Evaluator = evaluator

RegressionEvaluator(metric_name="mae")  # type: ignore[call-arg]
evaluator.setThroughOrigin("yes")  # type: ignore[arg-type]
print(LinearRegression().fit(rows).evaluate(rows).objectiveHistory)  # type: ignore[attr-defined]
