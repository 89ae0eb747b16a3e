"""Small searches for both engines, and the folders that Spark saves of them.

Run ``python -m tests.persistence.tuned`` to record those.
"""

import importlib
import json

from tests.differential.splits import spark_frame
from tests.differential.training import find
from tests.differential.tunings import rows
from tests.live_spark import start_spark
from tests.persistence.folders import SAVED

RECORDED = SAVED / "tuned"
ROWS = rows(1).select(["spend", "weight", "amount", "fold"])
TUNERS = {
    "CrossValidator": {"numFolds": 2, "foldCol": "fold"},
    "TrainValidationSplit": {"trainRatio": 0.6},
}


def search(package, name, collect=True):
    """Its param maps hold a double, a boolean, a text and a list."""
    ml, feature = (importlib.import_module(f"{package}.ml{part}") for part in ("", ".feature"))
    assembler = feature.VectorAssembler(outputCol="features")
    model = find(package, "LinearRegression")(labelCol="amount", regParam=0.1)
    maps = [
        {assembler.inputCols: ["weight"], model.regParam: 2.0, model.solver: "normal"},
        {assembler.inputCols: ["spend", "weight"], model.standardization: False},
    ]
    return find(package, name)(
        estimator=ml.Pipeline(stages=[assembler, model]),
        estimatorParamMaps=maps,
        evaluator=find(package, "RegressionEvaluator")(labelCol="amount", metricName="mae"),
        seed=-(2**40),
        parallelism=2,
        collectSubModels=collect,
        **TUNERS[name],
    )


def described(tuner):
    """All that either engine's tuner, or its model, holds. Stages go by position, not by uid."""
    uids = [stage.uid for stage in tuner.getEstimator().getStages()]
    maps = tuner.getEstimatorParamMaps()
    values = {param.name: value for param, value in tuner.extractParamMap().items()}
    found = values | {
        "estimator": [type(stage).__name__ for stage in tuner.getEstimator().getStages()],
        "evaluator": [tuner.getEvaluator().getMetricName(), tuner.getEvaluator().getLabelCol()],
        "estimatorParamMaps": [{f"{uids.index(p.parent)}.{p.name}": m[p] for p in m} for m in maps],
    }
    if hasattr(tuner, "bestModel"):
        found["metrics"] = list(getattr(tuner, "avgMetrics", None) or tuner.validationMetrics)
        found["bestModel"] = _coefficients(tuner.bestModel)
        found["subModels"] = tuner.subModels and _coefficients(tuner.subModels)
    return found


def _coefficients(models):
    if isinstance(models, list):
        return list(map(_coefficients, models))
    return models.stages[-1].coefficients.toArray().tolist()


if __name__ == "__main__":
    frame, expected = spark_frame(start_spark(), ROWS), {}
    for name in TUNERS:
        model = search("pyspark", name, collect=name == "CrossValidator").fit(frame)
        model.write().overwrite().save(str(RECORDED / name))
        expected[name] = described(model)
    for marker in (*RECORDED.rglob(".*.crc"), *RECORDED.rglob("_SUCCESS")):
        marker.unlink()
    (RECORDED / "expected.json").write_text(json.dumps(expected) + "\n")
