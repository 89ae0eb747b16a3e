"""PySpark's way of calling an evaluator."""

import inspect
import pickle

import pandas as pd
import pytest

from skspark import evaluation as native
from skspark.exceptions import InputTypeError
from skspark.ml import evaluation
from skspark.ml.evaluation import Evaluator, RegressionEvaluator

FRAME = pd.DataFrame({"label": [0, 0], "prediction": [1.0, 7.0]})


def test_parameters_for_one_call_and_for_good():
    evaluator = RegressionEvaluator()
    assert evaluator.evaluate(FRAME, {evaluator.metricName: "mae"}) == 4
    assert (evaluator.evaluate(FRAME), evaluator.getMetricName()) == (5, "rmse")
    assert not evaluator.isLargerBetter()
    assert evaluator.setMetricName("r2").isLargerBetter()
    assert pickle.loads(pickle.dumps(evaluator)).getMetricName() == "r2"
    assert "throughOrigin: Whether" in evaluator.explainParams()
    with pytest.raises(InputTypeError, match="a param map"):
        evaluator.evaluate(FRAME, "mae")


def test_the_evaluator_inside_is_a_copy():
    evaluator = RegressionEvaluator(metricName="mse")
    inside = evaluator.to_sklearn()
    assert isinstance(inside, native.RegressionEvaluator)
    assert inside.evaluate(FRAME) == 25
    inside.set_params(metric_name="mae")
    assert evaluator.evaluate(FRAME) == 25


def test_subclasses():
    class Largest(Evaluator):
        def _evaluate(self, dataset):
            return dataset["prediction"].max()

    class Doubled(RegressionEvaluator):
        def _evaluate(self, dataset):
            return 2 * super()._evaluate(dataset)

    assert (Largest().evaluate(FRAME), Largest().isLargerBetter()) == (7, True)
    assert Doubled(metricName="mae").evaluate(FRAME) == 8
    with pytest.raises(InputTypeError, match="Doubled: its own way to evaluate would not run"):
        Doubled().to_sklearn()


@pytest.mark.spark
@pytest.mark.parametrize("name", sorted(set(evaluation.__all__) - {"Evaluator"}))
def test_members_defaults_and_directions_are_pysparks(spark, name):
    from pyspark.ml import evaluation as pysparks

    ours, theirs = getattr(evaluation, name)(), getattr(pysparks, name)()
    assert [m for m in dir(theirs) if not m.startswith("_") and not hasattr(ours, m)] == []
    keywords = (inspect.signature(type(e)).parameters.values() for e in (ours, theirs))
    our_defaults, their_defaults = ({p.name: p.default for p in each} for each in keywords)
    assert our_defaults == their_defaults
    (options,) = ours.to_sklearn().param_specs["metric_name"].type.constraints
    for metric in options.options:
        larger = theirs.setMetricName(metric).isLargerBetter()
        assert ours.setMetricName(metric).isLargerBetter() == larger
