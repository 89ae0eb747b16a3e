"""`compare` finds no difference where there is none, and the first row where there is."""

import datetime as dt
import decimal

import numpy as np
import pandas as pd
import pytest

import skspark as sk
from skspark import ml
from skspark.bridge.comparison import Difference
from tests.persistence import examples
from tests.persistence.examples import FRAME, Y
from tests.persistence.folders import SAVED, read_case

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("spark")]


@pytest.mark.parametrize("name", ["nested_multinomial", "text_stages", "sql_and_formula"])
def test_loaded_model(name):
    folder = SAVED / "4.3.0" / name
    report = sk.compare(ml.PipelineModel.load(folder / "model"), read_case(folder)[0])
    assert report.same, report
    assert str(report).count(": same") == len(report.stages) > 1


def test_column_transformer(spark):
    report = sk.compare(examples.columns().fit(FRAME), FRAME, spark)
    assert report.same, report
    assert (report.stages[0].name, report.stages[-1].name) == (
        "StringIndexerModel",
        "VectorAssembler",
    )


def test_unfitted_is_fitted_by_both_on_copies():
    model, frame = examples.classifier(), FRAME.assign(label=Y)
    report = sk.compare(model, frame)
    assert report.same, report
    assert not hasattr(model[-1], "coefficient_matrix_")
    assert report.stages[-1].name == "LogisticRegression"


def test_first_differing_row_is_that_of_the_frame():
    # Here 1.0 in a NumPy column matches the label "1"; in Spark it does not.
    model = sk.make_pipeline(
        sk.VectorAssembler(input_cols=["y"], output_col="v", handle_invalid="skip"),
        sk.StringIndexer.from_labels(["1"], input_col="x", output_col="i", handle_invalid="keep"),
    )
    report = sk.compare(model, pd.DataFrame({"x": [1.0, 7.0, 1.0, 1.0], "y": [np.nan, 1, 1, 1]}))
    assert not report.same
    assert report.stages[1].differences == [Difference("values", 0.0, 1.0, "i", 2, 2)]
    assert str(report).splitlines() == [
        "0 VectorAssembler: same",
        "1 StringIndexerModel: column 'i' differs in 2 row(s), first at row 2: "
        "0.0 here, 1.0 in Spark",
    ]


def test_other_rows_kept():
    model = sk.StringIndexer.from_labels(["0.7", "2.5"], input_col="x", output_col="i")
    frame = pd.DataFrame({"x": [2.5, 0.699999988079071, 2.5]})  # the float 0.7, widened
    report = sk.compare(model.set_params(handle_invalid="skip"), frame)
    assert report.stages[0].differences == [Difference("rows", 3, 2, row=1)]


def test_one_engine_refuses():
    report = sk.compare(sk.Normalizer(input_col="spend", output_col="v"), FRAME)
    ((found,),) = (stage.differences for stage in report.stages)
    assert (found.what, found.ours) == ("refusal", None)
    assert "but got double" in found.spark


def test_both_refuse():
    report = sk.compare(sk.Bucketizer(input_col="age", output_col="b", splits=[0, 1, 2]), FRAME)
    assert report.same
    assert "both refuse" in str(report)


def test_columns_as_users_hold_them():
    frame = pd.DataFrame(
        {
            "kind": pd.Categorical(["a", None, "b"]),
            "count": pd.array([1, None, 3], "UInt8"),
            "share": [0.5, np.nan, 0.5],
            "day": [dt.date(2020, 1, 2), None, dt.date(2020, 1, 3)],
            "moment": pd.to_datetime(["2020-01-02 03:04:05", None, "2021-01-01 00:00:00"]),
            "price": [decimal.Decimal("1.50"), None, decimal.Decimal("2.25")],
            "words": [["a"], [], None],
            "vector": [ml.linalg.Vectors.sparse(2, {1: 1.0}), None, ml.linalg.Vectors.dense(1, 2)],
        }
    )
    indexer = sk.StringIndexer(input_cols=["kind", "share"], output_cols=["i", "j"])
    report = sk.compare(indexer.set_params(handle_invalid="skip"), frame)
    assert str(report) == "0 StringIndexer: same"


def test_grouped_rows_in_any_order():
    statement = "SELECT city, sum(spend) AS total FROM __THIS__ GROUP BY city"
    assert (
        str(sk.compare(sk.SQLTransformer(statement=statement), FRAME)) == "0 SQLTransformer: same"
    )
