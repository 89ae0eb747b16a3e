import runpy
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
