"""Random searches and folds for both engines.

Run ``python -m tests.differential.tunings`` to record Spark's answers.
"""

import importlib

import numpy as np
import pyarrow as pa

from tests.differential.splits import spark_frame
from tests.differential.training import find, record

CLASSES = [
    ("BinaryClassificationEvaluator", {}),
    ("BinaryClassificationEvaluator", {"metricName": "areaUnderPR"}),
    ("MulticlassClassificationEvaluator", {}),
    ("MulticlassClassificationEvaluator", {"metricName": "logLoss", "weightCol": "weight"}),
]
NUMBERS = [("RegressionEvaluator", {"metricName": name}) for name in ("rmse", "r2", "mae")]
CLUSTERS = [("ClusteringEvaluator", {})]
# Each predictor with its settings, the parameter to vary, and the evaluators that suit it.
PREDICTORS = [
    ("LogisticRegression", {"maxIter": 3}, "regParam", [0.0, 0.3], CLASSES),
    ("NaiveBayes", {}, "smoothing", [1.0, 20.0], CLASSES),
    ("DecisionTreeClassifier", {"seed": 1}, "maxDepth", [1, 2], CLASSES),
    ("RandomForestClassifier", {"seed": 2, "maxDepth": 2}, "numTrees", [2, 3], CLASSES),
    ("LinearRegression", {"regParam": 0.1}, "fitIntercept", [False, True], NUMBERS),
    ("LinearRegression", {"weightCol": "weight"}, "regParam", [2.0, 0.01], NUMBERS),
    ("KMeans", {"seed": 3, "maxIter": 2, "initMode": "random"}, "k", [2, 3], CLUSTERS),
]


def rows(seed):
    """Labels that the features partly explain, a rare city, and gaps in one column."""
    draw = np.random.RandomState(seed)
    n = draw.choice([70, 100, 200])
    age, spend = draw.randint(18, 70, n), draw.gamma(2, 2, n).round(3)
    city = draw.choice(["Rome", "Oslo", "Lima", "Bern"], n, p=[0.45, 0.3, 0.23, 0.02])
    amount = age / 20 + spend / 3 + (city == "Oslo") + draw.normal(size=n)
    columns = {"age": pa.array(age, mask=draw.rand(n) < 0.05), "spend": spend, "city": city}
    columns |= {"amount": amount, "label": 1.0 * (amount > np.median(amount))}
    return pa.table(columns | {"weight": draw.randint(1, 4, n) / 2, "fold": np.arange(n) % 2})


def tuner(package, seed):
    """The tuner of ``pyspark`` or of ``skspark``."""
    draw = np.random.RandomState(seed)
    ml, feature = (importlib.import_module(f"{package}.ml{name}") for name in ("", ".feature"))

    def choose(options):
        return options[draw.randint(len(options))]

    name, settings, varied, values, evaluators = PREDICTORS[seed % len(PREDICTORS)]
    label = {"labelCol": "amount"} if evaluators is NUMBERS else {}
    predictor = find(package, name)(**settings, **label)
    grid = find(package, "ParamGridBuilder")().addGrid(predictor.getParam(varied), values)
    invalid = choose(["keep", "skip"])
    indexer = feature.StringIndexer(inputCol="city", outputCol="index", handleInvalid=invalid)
    imputer = feature.Imputer(inputCol="age", outputCol="years")
    buckets = feature.QuantileDiscretizer(inputCol="spend", outputCol="bucket", numBuckets=3)
    inputs = ["index", "years", "bucket", "spend"]
    assembler = feature.VectorAssembler(inputCols=inputs, outputCol="features")
    stages = [indexer, imputer, buckets, assembler]
    kind = choose(["plain", "buckets", "columns", "stages", "formula", "inside"])
    if kind == "buckets":
        grid.addGrid(buckets.numBuckets, [2, 5])
    elif kind == "columns":
        grid.addGrid(assembler.inputCols, [inputs, ["years", "spend"]])
    elif kind == "formula":  # whose dot takes in the random numbers that PySpark's tuners add
        formula = "label ~ . - age - amount - fold"
        stages = [feature.RFormula(formula=formula, handleInvalid="skip")]
    estimator = predictor if kind == "inside" else ml.Pipeline(stages=[*stages, predictor])
    if kind == "stages":
        other = feature.VectorAssembler(inputCols=["index", "spend"], outputCol="features")
        grid.addGrid(estimator.stages, [[*stages, predictor], [indexer, other, predictor]])
    evaluator, options = choose(evaluators)
    name, split = choose(
        [
            ("CrossValidator", {"numFolds": 2}),
            ("CrossValidator", {"numFolds": choose([2, 3]), "parallelism": 2}),
            ("CrossValidator", {"numFolds": 2, "foldCol": "fold"}),
            ("TrainValidationSplit", {}),
            ("TrainValidationSplit", {"trainRatio": 0.6, "parallelism": 3}),
        ]
    )
    search = find(package, name)(
        estimator=estimator,
        estimatorParamMaps=grid.build(),
        evaluator=find(package, evaluator)(**options, **label),
        seed=seed,
        **split,
    )
    return ml.Pipeline(stages=[*stages, search]) if kind == "inside" else search


def findings(model, frame):
    """The metrics of the search, and that of the best model on all the rows."""
    tuned = model.stages[-1] if hasattr(model, "stages") else model
    names = [
        name for name in ("avgMetrics", "stdMetrics", "validationMetrics") if hasattr(tuned, name)
    ]
    found = {name: list(map(float, getattr(tuned, name))) for name in names}
    return found | {"best": [tuned.getEvaluator().evaluate(model.transform(frame))]}


def spark_findings(spark, seed):
    frame = spark_frame(spark, rows(seed))
    return findings(tuner("pyspark", seed).fit(frame), frame)


def fold_case(seed):
    """A number of rows, a tuner's name and its parameters."""
    draw = np.random.RandomState(seed)
    params = {"seed": int(draw.randint(-(2**62), 2**62, dtype=np.int64)) if seed % 3 else seed}
    if seed % 2:
        return 40, "TrainValidationSplit", params | {"trainRatio": draw.randint(2, 9) / 10}
    return 60, "CrossValidator", params | {"numFolds": int(draw.randint(2, 7))}


def spark_folds(spark, seed):
    """The rows that PySpark's tuner holds out in each fold."""
    from pyspark.ml import Estimator, Model
    from pyspark.ml.evaluation import Evaluator

    held_out = []

    class Nothing(Estimator, Model):
        def _fit(self, dataset):
            return self

        def _transform(self, dataset):
            return dataset

    class Witness(Evaluator):
        def _evaluate(self, dataset):
            held_out.append([row["id"] for row in dataset.collect()])
            return 0.0

    n_rows, name, params = fold_case(seed)
    search = find("pyspark", name)(
        estimator=Nothing(), estimatorParamMaps=[{}], evaluator=Witness()
    )
    search.setParams(**params).fit(spark.range(n_rows, numPartitions=1))
    return held_out


if __name__ == "__main__":
    record("folds", range(30), spark_folds)
    record("tunings", range(28), spark_findings)
