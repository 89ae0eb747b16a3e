"""The one runner: the data's path does not depend on how a pipeline is set up or called."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.frozen import FrozenEstimator

import skspark as sk
from skspark import ml, models
from skspark.base import TableStage
from skspark.containers.pandas_frames import PandasFrame
from skspark.containers.records import Records

FRAME = pd.DataFrame(
    {
        "a": list("xyzxyxzx"),
        "b": list("ppqqpqpq"),
        "x": [1.0, np.nan, 3.0, 4.0, 2.0, 0.5, 7.0, 6.0],
        "z": np.arange(8.0),
        "label": [0, 1, 0, 1, 1, 0, 0, 1],
    }
)


def five_stages():
    return [
        sk.StringIndexer(input_cols=["a", "b"], output_cols=["i", "j"], handle_invalid="keep"),
        sk.Imputer(input_col="x", output_col="filled"),
        sk.QuantileDiscretizer(input_col="z", output_col="k", num_buckets=3),
        sk.OneHotEncoder(input_cols=["i", "j", "k"], output_cols=["u", "v", "w"]),
        sk.VectorAssembler(input_cols=["u", "v", "w", "filled"], output_col="features"),
    ]


def classifier():
    return models.LogisticRegression(features_col="features", label_col="label", reg_param=0.1)


def calls_of(monkeypatch, owner, name):
    """A list that grows by one for each call of a method."""
    calls, method = [], getattr(owner, name)
    counted = lambda *arguments: calls.append(name) or method(*arguments)  # noqa: E731
    is_static = isinstance(vars(owner)[name], staticmethod)
    monkeypatch.setattr(owner, name, staticmethod(counted) if is_static else counted)
    return calls


SETUPS = {
    "plain": lambda steps: sk.make_pipeline(*steps),
    "verbose": lambda steps: sk.make_pipeline(*steps, verbose=True),
    "nested": lambda steps: sk.make_pipeline(sk.make_pipeline(*steps[:3]), *steps[3:]),
    "passthrough": lambda steps: sk.make_pipeline(*steps[:2], "passthrough", *steps[2:]),
    "frozen": lambda steps: sk.make_pipeline(FrozenEstimator(steps[0].fit(FRAME)), *steps[1:]),
}


@pytest.mark.parametrize("setup", SETUPS)
def test_a_frame_is_read_once_and_never_written_on_its_way_to_a_predictor(setup, monkeypatch):
    model = SETUPS[setup]([*five_stages(), classifier()])
    reads, writes = (calls_of(monkeypatch, PandasFrame, name) for name in ("read", "write"))
    model.fit(FRAME)
    assert (len(reads), len(writes)) == (1, 0)
    model.predict(FRAME)
    assert (len(reads), len(writes)) == (2, 0)


def test_so_it_is_under_pysparks_spelling(monkeypatch):
    index = ml.feature.StringIndexer(inputCol="a", outputCol="i")
    assemble = ml.feature.VectorAssembler(inputCols=["i", "z"], outputCol="features")
    inner = ml.Pipeline(stages=[index, assemble])
    reads, writes = (calls_of(monkeypatch, PandasFrame, name) for name in ("read", "write"))
    ml.Pipeline(stages=[inner, ml.classification.LogisticRegression()]).fit(FRAME).transform(FRAME)
    assert (len(reads), len(writes)) == (3, 1)  # the summary reads a shallow copy of its own


@pytest.mark.parametrize("options", [{}, {"verbose": True}, {"memory": True}], ids=str)
def test_attributes_reach_the_next_stage_although_dicts_cannot_hold_them(options, tmp_path):
    options = {"memory": str(tmp_path)} if "memory" in options else options
    index = sk.StringIndexer(input_col="a", output_col="i", handle_invalid="keep")
    model = sk.make_pipeline(index, sk.OneHotEncoder(input_col="i", output_col="u"), **options)
    assert model.fit(FRAME.to_dict("records"))[-1].category_sizes_ == [4]  # with "__unknown"


def test_a_stage_plans_once_for_each_schema(monkeypatch):
    model = sk.make_pipeline(*five_stages()).fit(FRAME)
    first, second = FRAME[:2].to_dict("records")
    model.transform([first])
    plans = calls_of(monkeypatch, TableStage, "_make_plan")
    model.transform([second])
    assert not plans
    model.transform([{"extra": 1} | second])
    assert len(plans) == 5


def test_a_plan_does_not_outlive_a_change_of_parameters():
    assembler = sk.VectorAssembler(input_cols=["z"])
    assert assembler.transform(FRAME).shape == (8, 1)
    assembler.input_cols.append("label")
    assert assembler.transform(FRAME).shape == (8, 2)
    assembler.input_cols = ["label"]
    assert assembler.transform(FRAME).ravel().tolist() == FRAME["label"].tolist()


def test_only_the_columns_that_are_read_are_converted(monkeypatch):
    model = sk.make_pipeline(*five_stages()).fit(FRAME)
    converted = calls_of(monkeypatch, Records, "convert")
    model.transform(FRAME.to_dict("records"))
    assert len(converted) == len(["a", "b", "x", "z"])


def test_one_dict_goes_through_five_stages_in_few_calls():
    model = sk.make_pipeline(*five_stages()).set_params(vectorassembler__output_col=None)
    row, package, calls = FRAME[:1].to_dict("records"), str(Path(sk.__file__).parent), []
    model.fit(FRAME).transform(row)

    def count(frame, event, _):
        # "<string>" is where the constructors of dataclasses and named tuples come from.
        if event == "call" and frame.f_code.co_filename.startswith((package, "<string>")):
            calls.append(frame.f_code.co_name)

    sys.setprofile(count)
    try:
        model.transform(row)
    finally:
        sys.setprofile(None)
    assert 5 < len(calls) < 150


@pytest.mark.skipif(not hasattr(sk.Pipeline, "set_callbacks"), reason="new in scikit-learn 1.9")
def test_callbacks_hear_of_each_step():
    from sklearn.callback import FitCallback

    heard = []

    class Listener(FitCallback):
        def setup(self, estimator, context): ...
        def teardown(self, estimator, context): ...
        def on_fit_task_begin(self, estimator, context): ...
        def on_fit_task_end(self, estimator, context):
            heard.append(context.task_name)

    sk.make_pipeline(*five_stages()[:2]).set_callbacks(Listener()).fit(FRAME)
    assert heard == ["fit-stringindexer", "fit-imputer", "fit"]


def test_a_subclass_may_change_a_default():
    class Centring(sk.StandardScaler):
        with_mean = True

    assert Centring(with_std=False).fit_transform([[1.0], [3.0]]).tolist() == [[-1], [1]]


def test_a_users_first_stage_does_not_get_the_callers_frame():
    class InPlace(ml.Transformer):
        def _transform(self, dataset):
            dataset["new"] = 1
            return dataset

    frame = FRAME.copy()
    stages = [InPlace(), ml.feature.Imputer(inputCol="x", outputCol="filled")]
    assert "new" in ml.Pipeline(stages=stages).fit(frame).transform(frame)
    assert list(frame) == list(FRAME)
