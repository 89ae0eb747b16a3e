import runpy
import zipfile
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from scipy import sparse

import skspark

EXAMPLES = Path(__file__).parent.parent / "examples"
PRINTS = {
    "crime_records": "at_8",
    "flight_delays": "ROC AUC on the last three months: 0.8",
    "named_one_hot_columns": "Left alone: {'order': 4}",
    "tour": "spend_by_city  [0.0,0.0,250.0]",
    "unseen_categories": "(4,[3],[8.0])",
    "whole_job": "ROC AUC of the saved model on the test rows: 0.674798",
}


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_example(script, capsys, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(EXAMPLES)
    names = runpy.run_path(str(script), run_name="__main__")
    if script.stem.startswith("plot_"):
        assert all(axis.has_data() for axis in names["figure"].axes)
    else:
        assert PRINTS[script.stem] in capsys.readouterr().out


@pytest.mark.spark
def test_the_main_examples_matrix_is_sparks(spark):
    example = runpy.run_path(str(EXAMPLES / "flight_delays.py"))
    columns = example["LABELS"] + example["NUMBERS"]
    train, test = (part[columns] for part in example["load_flights"]())
    ours = skspark.make_pipeline(*example["make_features"]())
    ours.set_params(quantilediscretizer__num_buckets=20, vectorassembler__output_col="features")

    def to_spark(frame):
        """Missing text is null and a missing number NaN, as in the frame."""
        spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", "true")
        rows = spark.createDataFrame(frame).coalesce(1)
        return rows.fillna(float("nan"), ["dep_delay"])

    theirs = skspark.to_spark(ours).fit(to_spark(train)).transform(to_spark(test))
    rows = [row.features for row in theirs.select("features").collect()]
    pointers = np.cumsum([0, *(len(row.indices) for row in rows)])
    entries = [
        np.concatenate([getattr(row, part) for row in rows]) for part in ("values", "indices")
    ]
    expected = sparse.csr_matrix((*entries, pointers), (len(rows), rows[0].size))
    result = ours.fit(train).transform(test)
    assert (skspark.to_matrix(result, "features") != expected).nnz == 0
    assert skspark.column_metadata(result, "features") == theirs.schema["features"].metadata


@pytest.mark.spark
def test_the_whole_job_is_sparks(spark, tmp_path):
    script = EXAMPLES / "whole_job.py"
    ours, theirs = runpy.run_path(str(script), run_name="__main__"), {"__name__": "in_spark"}
    exec(script.read_text().replace("skspark.ml", "pyspark.ml"), theirs)
    with zipfile.ZipFile(ours["FLIGHTS"]) as archive:
        path = archive.extract("flights.csv", tmp_path)
    flights = spark.read.csv(path, header=True, inferSchema=True, nullValue="NA").coalesce(1)
    flights = flights.selectExpr("*", "CASE WHEN arr_delay < 15 THEN 0D ELSE 1D END AS late")
    # The split has sorted the rows by every column. The job needs only some of them after that.
    needed = ["carrier", "origin", "dest", "sched_dep_time", "month", "day", "distance", "late"]
    train, test = (part[needed].localCheckpoint() for part in flights.randomSplit([0.8, 0.2], 3))
    model = theirs["make_search"]().fit(train)

    assert (len(ours["train"]), len(ours["test"])) == (train.count(), test.count())
    assert ours["model"].avgMetrics == pytest.approx(model.avgMetrics, rel=1e-12)
    test_metric = model.getEvaluator().evaluate(model.transform(test))
    assert ours["test_metric"] == pytest.approx(test_metric, rel=1e-12)
    for name, tuned in (("ours", ours["model"]), ("theirs", model)):
        tuned.save(str(tmp_path / name))
    first, second = (skspark.load(tmp_path / name)[-1] for name in ("ours", "theirs"))
    assert first.trees_ == second.trees_
