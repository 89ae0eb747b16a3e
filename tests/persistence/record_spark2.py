"""Record folders with Spark 2, which needs Java 8 and Python 3.7 or older: python THIS_FILE"""

import json
import os
import random
import sys
from pathlib import Path

WORDS = ["a", "to", "the", "rain", "spain", "stays", "mainly", "plain", "Köln", "日本"]
TYPES = {"text": "string", "city": "string", "size": "double", "x": "double", "label": "double"}


def draw_rows(count):
    draw = random.Random(count)
    return [
        (
            " ".join(draw.choice(WORDS) for _ in range(5)),
            draw.choice(["Oslo", "Oslo", "Oslo", "Lima", "Lima", "Pune"]),
            float(row % 4),
            round(draw.gauss(row % 2, 1), 2),
            float(row % 2),
        )
        for row in range(count)
    ]


def pipelines():
    from pyspark.ml import classification, clustering, feature, regression

    def named(stage, source, target, **params):
        return getattr(feature, stage)(inputCol=source, outputCol=target, **params)

    def renamed(name, *columns):
        return {column + "Col": name + "_" + column for column in ("prediction", *columns)}

    scores = "probability", "rawPrediction"
    return {
        "text": [
            named("Tokenizer", "text", "words"),
            named("HashingTF", "words", "tf", numFeatures=16),
            named("IDF", "tf", "features"),
            named("Word2Vec", "words", "embedding", vectorSize=3, minCount=1, seed=1),
            classification.NaiveBayes(),
        ],
        "one_hot": [
            named("StringIndexer", "city", "city_index"),
            named("OneHotEncoder", "city_index", "city_hot"),
            named("OneHotEncoder", "size", "size_hot", dropLast=False),
            feature.VectorAssembler(inputCols=["city_hot", "x"], outputCol="features"),
            classification.LogisticRegression(regParam=0.1),
        ],
        "predictors": [
            feature.RFormula(formula="label ~ city + x + size"),
            classification.DecisionTreeClassifier(maxDepth=2, **renamed("tree", *scores)),
            classification.GBTClassifier(maxDepth=2, maxIter=2),
            regression.RandomForestRegressor(maxDepth=2, numTrees=2, **renamed("forest")),
            regression.LinearRegression(regParam=0.1, **renamed("line")),
            clustering.KMeans(seed=1, **renamed("cluster")),
        ],
    }


def plain(value):
    if not hasattr(value, "toArray"):
        return value
    dense = value.toArray()
    (indices,) = dense.nonzero()
    return {"size": len(dense), "indices": indices.tolist(), "values": dense[indices].tolist()}


def record(spark, name, stages):
    from pyspark.ml import Pipeline

    folder = Path(__file__).parent / "saved" / spark.version / name
    test = draw_rows(8)
    model = Pipeline(stages=stages).fit(spark.createDataFrame(draw_rows(60), list(TYPES)))
    model.write().overwrite().save(str(folder / "model"))
    result = model.transform(spark.createDataFrame(test, list(TYPES)))
    rows, added = result.collect(), result.columns[len(TYPES) :]
    case = {
        "test": {c: {"type": TYPES[c], "values": v} for c, v in zip(TYPES, zip(*test))},
        "expect": {
            "order": result.columns,
            "columns": {column: [plain(row[column]) for row in rows] for column in added},
        },
    }
    (folder / "case.json").write_text(json.dumps(case) + "\n")
    for unneeded in [*folder.rglob("*.crc"), *folder.rglob("_SUCCESS")]:
        unneeded.unlink()


if __name__ == "__main__":
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    session = builder.config("spark.sql.shuffle.partitions", "1").getOrCreate()
    for pipeline_name, pipeline_stages in pipelines().items():
        record(session, pipeline_name, pipeline_stages)
