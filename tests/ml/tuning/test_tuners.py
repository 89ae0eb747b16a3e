"""The tuners' interface and economy. tests/differential compares their results with Spark's."""

import gc
import pickle
import signal
import threading
import time
import weakref
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import Ridge

import skspark as sk
from skspark import ml
from skspark.containers.pandas_frames import PandasFrame
from skspark.exceptions import InputError, LimitError, SkSparkError
from skspark.ml import Estimator, Model, Pipeline, Transformer, feature, tuning
from skspark.ml.evaluation import Evaluator, RegressionEvaluator
from skspark.ml.param import Param, Params
from skspark.ml.regression import LinearRegression
from skspark.ml.tuning import CrossValidator, ParamGridBuilder, TrainValidationSplit
from tests.differential import tunings

FRAME = tunings.rows(0).to_pandas()


class Shift(Estimator):
    """Predicts the mean label plus a constant."""

    by = Param(Params._dummy(), "by", "The constant.")

    def __init__(self, on_fit=lambda dataset: None):
        super().__init__()
        self._setDefault(by=0.0)
        self.on_fit = on_fit

    def _fit(self, dataset):
        self.on_fit(dataset)
        return Constant(dataset["label"].mean() + self.getOrDefault("by"))


class Constant(Model):
    def __init__(self, value):
        super().__init__()
        self.value = value

    def _transform(self, dataset):
        return dataset.assign(prediction=self.value)


class Bias(Evaluator):
    def _evaluate(self, dataset):
        return abs((dataset["prediction"] - dataset["label"]).mean())

    def isLargerBetter(self):
        return False


def search(estimator, maps, tuner=CrossValidator, **params):
    params = {"evaluator": RegressionEvaluator()} | params
    return tuner(estimator=estimator, estimatorParamMaps=maps, **params)


def pipeline_search(**params):
    stages = [
        feature.StringIndexer(inputCol="city", outputCol="i", handleInvalid="keep"),
        buckets := feature.QuantileDiscretizer(inputCol="spend", outputCol="b"),
        feature.VectorAssembler(inputCols=["i", "b"], outputCol="features"),
        model := LinearRegression(),
    ]
    grid = ParamGridBuilder().addGrid(model.regParam, [1.0, 0.1, 0.01])
    maps = grid.addGrid(buckets.numBuckets, np.array([2, 4])).build()
    return search(Pipeline(stages=[Pipeline(stages=stages[:2]), *stages[2:]]), maps, **params)


def one_by_one(tuner, frame):
    """The mean metrics, with nothing shared."""
    folds = [(frame.iloc[a], frame.iloc[b]) for a, b in sk.SparkKFold().split(frame)]
    estimator, evaluate = tuner.getEstimator(), tuner.getEvaluator().evaluate
    return [
        np.mean([evaluate(estimator.fit(a, params).transform(b, params)) for a, b in folds])
        for params in tuner.getEstimatorParamMaps()
    ]


@pytest.mark.parametrize("parallelism", [1, 4])
def test_equal_leading_stages_are_fitted_and_applied_once(parallelism, monkeypatch):
    tuner, calls = pipeline_search(parallelism=parallelism), []
    expected = one_by_one(tuner, FRAME)

    def count(cls, method, describe):
        original = getattr(cls, method)

        def counted(self, *args):
            calls.append(describe(self, *args))
            return original(self, *args)

        monkeypatch.setattr(cls, method, counted)

    for cls in (sk.StringIndexer, sk.QuantileDiscretizer, sk.models.LinearRegression):
        count(cls, "_learn", lambda stage, *_: type(stage).__name__)
    count(sk.VectorAssembler, "transform_table", lambda _, table: f"rows: {table.n_rows > 0}")
    if parallelism == 1:  # two threads may both be the first to ask for a column
        count(PandasFrame, "convert", lambda _, position: position)
    assert tuner.fit(FRAME).avgMetrics == pytest.approx(expected, abs=1e-12)
    counts = Counter(calls)
    fits = [counts[name] for name in ("StringIndexer", "QuantileDiscretizer", "LinearRegression")]
    assert fits == [3 + 1, 3 * 2 + 1, 3 * 6 + 1]
    assert counts["rows: True"] == 3 * 2 * 2 + 1
    assert all(counts[position] <= 1 for position in range(FRAME.shape[1]))


def test_results_depend_on_neither_threads_nor_container():
    expected = pipeline_search().fit(FRAME).avgMetrics
    for frame in (FRAME, pl.from_pandas(FRAME), FRAME.to_dict("records")):
        assert pipeline_search(parallelism=3).fit(frame).avgMetrics == expected


def test_stages_that_only_look_alike_are_not_shared():
    indexer = feature.StringIndexer(inputCol="city", outputCol="i", handleInvalid="keep")
    rest = [feature.VectorAssembler(inputCols=["i"], outputCol="features"), LinearRegression()]
    fitted = [indexer.fit(FRAME[FRAME["city"] == city]) for city in ("Rome", "Oslo")]
    pipeline = Pipeline()
    tuner = search(pipeline, [{pipeline.stages: [model, *rest]} for model in fitted])
    first, second = tuner.fit(FRAME).avgMetrics
    assert first != second
    assert [first, second] == pytest.approx(one_by_one(tuner, FRAME))


def test_a_stage_after_the_last_that_learns():
    fits, shift = [], Shift(lambda dataset: fits.append(len(dataset)))
    cut = feature.Binarizer(inputCol="prediction", outputCol="cut")
    maps = [{cut.threshold: value} for value in (0.0, 9.0)]
    evaluator = RegressionEvaluator(predictionCol="cut")
    tuner = search(Pipeline(stages=[shift, cut]), maps, evaluator=evaluator)
    metrics = tuner.fit(FRAME).avgMetrics
    assert len(fits) == 3 + 1
    assert metrics == pytest.approx(one_by_one(tuner, FRAME))


def test_an_edit_in_place_reaches_no_other_variant():
    class Doubler(Transformer):
        times = Param(Params._dummy(), "times", "The factor.")

        def _transform(self, dataset):
            dataset.loc[:, "years"] *= self.getOrDefault("times")
            return dataset.assign(prediction=dataset["years"])

    imputer, doubler, before = (
        feature.Imputer(inputCol="age", outputCol="years"),
        Doubler(),
        FRAME.copy(),
    )
    tuner = search(Pipeline(stages=[imputer, doubler]), [{doubler.times: t} for t in (2.0, 3.0)])
    assert tuner.fit(FRAME).avgMetrics == pytest.approx(one_by_one(tuner, FRAME))
    pd.testing.assert_frame_equal(FRAME, before)


def test_a_fold_has_the_types_of_the_whole_frame():
    rows = [{"x": n % 3, "label": n % 3, "fold": n % 2} for n in range(12)]
    rows[1]["x"] = 0.5  # so the column holds doubles, also in the fold of integers alone
    stages = [
        feature.StringIndexer(inputCol="x", outputCol="prediction", handleInvalid="keep"),
    ]
    tuner = search(Pipeline(stages=stages), [{}], numFolds=2, foldCol="fold", collectSubModels=True)
    assert sorted(tuner.fit(rows).subModels[1][0].stages[0].labels) == ["0.0", "1.0", "2.0"]


def test_a_folds_rows_are_freed_before_the_next_are_made(monkeypatch):
    alive, seen, original = [], [], sk.models.LinearRegression._train

    def train(stage, rows):
        seen.append(sum(reference() is not None for reference in alive))
        alive.append(weakref.ref(rows.table))
        original(stage, rows)

    monkeypatch.setattr(sk.models.LinearRegression, "_train", train)
    gc.disable()
    try:
        pipeline_search().fit(FRAME)
    finally:
        gc.enable()
    assert max(seen) <= 2  # the three variants that share one table


def test_users_estimator_and_evaluator():
    shift = Shift()
    maps = [{shift.by: value} for value in (3.0, 0.0, -2.0)]
    tuned = search(shift, maps, evaluator=Bias(), parallelism=2).fit(FRAME)
    assert tuned.bestModel.value == FRAME["label"].mean()
    assert tuned.avgMetrics == pytest.approx(
        one_by_one(search(shift, maps, evaluator=Bias()), FRAME)
    )


@pytest.mark.parametrize("parallelism", [1, 2])
def test_users_fit_multiple_is_called_once_a_fold(parallelism):
    calls = []

    class Backwards(Shift):
        def fitMultiple(self, dataset, paramMaps):
            calls.append(len(paramMaps))
            return reversed(list(super().fitMultiple(dataset, paramMaps)))

    shift = Backwards()
    maps = [{shift.by: value} for value in (3.0, 0.0)]
    tuner = search(shift, maps, parallelism=parallelism)
    assert tuner.fit(FRAME).avgMetrics == pytest.approx(one_by_one(tuner, FRAME))
    assert calls == [2, 2, 2]
    assert np.subtract(*(model.value for model in shift.fit(FRAME, maps))) == pytest.approx(3)


def test_the_model():
    tuner = pipeline_search(collectSubModels=True, numFolds=2, seed=5)
    tuned = pickle.loads(pickle.dumps(tuner.fit(FRAME)))
    assert (tuned.getNumFolds(), tuned.getSeed(), np.shape(tuned.subModels)) == (2, 5, (2, 6))
    assert tuned.getEstimatorParamMaps() == tuner.getEstimatorParamMaps()
    best = tuner.getEstimator().fit(
        FRAME, tuner.getEstimatorParamMaps()[np.argmin(tuned.avgMetrics)]
    )
    expected = best.transform(FRAME)["prediction"].tolist()
    assert tuned.transform(FRAME)["prediction"].tolist() == expected
    assert tuned.to_sklearn().predict(FRAME).tolist() == expected
    renamed = tuned.transform(FRAME, {best.stages[-1].predictionCol: "guess"})
    assert renamed["guess"].tolist() == expected

    indexers = [model.stages[0].stages[0] for model in tuned.subModels[0]]
    indexers[0].setHandleInvalid("error")
    assert indexers[2].getHandleInvalid() == "keep"
    twin = tuned.copy()
    twin.avgMetrics.clear()
    twin.subModels[0].clear()
    assert (twin.uid, len(tuned.avgMetrics), len(tuned.subModels[0])) == (tuned.uid, 6, 6)
    assert pipeline_search(tuner=TrainValidationSplit).fit(FRAME).copy().subModels is None


def test_copy_reaches_the_estimator_and_the_evaluator():
    tuner = search(shift := Shift(), [{}])
    twin = tuner.copy({tuner.numFolds: 4, shift.by: 2.0, tuner.getEvaluator().metricName: "mae"})
    found = (
        twin.getNumFolds(),
        twin.getEstimator().getOrDefault("by"),
        twin.getEvaluator().getMetricName(),
    )
    assert found == (4, 2.0, "mae")
    assert (tuner.getNumFolds(), shift.getOrDefault("by")) == (3, 0.0)


def test_a_tuner_inside_a_pipeline_gets_the_attributes_of_dicts():
    indexer = feature.StringIndexer(inputCol="city", outputCol="i")
    stages = [
        feature.OneHotEncoder(inputCol="i", outputCol="features"),
        LinearRegression(regParam=0.1),
    ]
    after = feature.StandardScaler(inputCol="features", outputCol="scaled")
    pipeline = Pipeline(stages=[indexer, search(Pipeline(stages=stages), [{}], numFolds=9), after])
    rare = FRAME.assign(city=["Kyiv", *FRAME["city"][1:]])  # in one fold it is not trained on
    models = pipeline.fit(rare), pipeline.fit(rare.to_dict("records"))
    assert models[0].stages[1].avgMetrics == models[1].stages[1].avgMetrics
    assert {"prediction", "scaled"} < set(models[1].transform(rare))


def test_a_tuner_inside_a_tuner():
    inner = search(shift := Shift(), [{shift.by: 1.0}, {shift.by: 0.0}], TrainValidationSplit)
    tuner = search(inner, [{inner.trainRatio: 0.5}, {inner.trainRatio: 0.7}])
    tuned = tuner.fit(FRAME)
    assert tuned.avgMetrics == pytest.approx(one_by_one(tuner, FRAME))
    assert tuned.bestModel.bestModel.value == FRAME["label"].mean()


@pytest.mark.parametrize("cause", [KeyboardInterrupt, ZeroDivisionError])
def test_all_threads_stop_at_ctrl_c_or_an_error(cause):
    both, stopped = threading.Barrier(2), threading.Semaphore(0)

    def endless(dataset):
        try:
            if both.wait(30) == 0 and cause is KeyboardInterrupt:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            if cause is ZeroDivisionError and dataset.index.equals(FRAME.index[last_fold]):
                raise cause
            for _ in range(6000):
                time.sleep(0.01)
        finally:
            stopped.release()

    last_fold = list(sk.SparkKFold(2).split(FRAME))[-1][0]
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        start = time.monotonic()
        with pytest.raises(cause):
            search(Shift(endless), [{}], numFolds=2, parallelism=2).fit(FRAME)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert stopped.acquire(timeout=20) and stopped.acquire(timeout=20)
    assert time.monotonic() - start < 50


def test_progress(monkeypatch, capsys):
    monkeypatch.setattr("skspark.numerics.progress._is_watched", lambda: True)
    monkeypatch.setattr("skspark.numerics.progress._DELAY_SECONDS", 0)
    search(Shift(), [{}, {}], parallelism=2).fit(FRAME)
    assert "CrossValidator" in (shown := capsys.readouterr().err) and "/7" in shown


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"estimator": None}, "estimator is not set"),
        ({"estimator": Ridge()}, "SklearnEstimator"),
        ({"evaluator": "rmse"}, "an Evaluator"),
        ({"estimatorParamMaps": []}, "is empty"),
        ({"estimatorParamMaps": ParamGridBuilder()}, r"build\(\)"),
        ({"estimatorParamMaps": [{"regParam": 1}]}, "a key in"),
        ({"numFolds": 1}, "at least 2"),
        ({"numFolds": 200}, "validation data of fold"),
        ({"numFolds": 10_000, "estimatorParamMaps": [{}] * 101}, "fits are past the limit"),
        ({"foldCol": "nothing"}, "'nothing' is not among"),
        ({"parallelism": 0}, "parallelism is 0"),
        ({"seed": 0.5}, "seed is 0.5"),
    ],
)
def test_refusals(params, message):
    with pytest.raises(SkSparkError, match=f"^CrossValidator: .*{message}"):
        search(Shift(), [{}]).setParams(**params).fit(FRAME)


def test_an_error_names_its_fold_and_param_map():
    model = LinearRegression(featuresCol="spend")
    with pytest.raises(InputError, match="reg_param") as raised:
        search(model, [{}, {model.regParam: -1.0}]).fit(FRAME)
    assert raised.value.__notes__ == ["This was in fold 0, with param map 1."]


def test_grid():
    model = LinearRegression()
    grid = ParamGridBuilder().baseOn({model.tol: 0.1}).baseOn((model.maxIter, 2), [model.tol, 0.2])
    assert grid.addGrid(model.regParam, (r for r in (1, 2))).build() == [
        {model.tol: 0.2, model.maxIter: 2, model.regParam: value} for value in (1, 2)
    ]
    assert ParamGridBuilder().build() == [{}]
    for arguments in (("regParam", [1]), (model.solver, "auto"), (model.regParam, 1)):
        with pytest.raises(TypeError, match="addGrid"):
            grid.addGrid(*arguments)
    with pytest.raises(LimitError):
        grid.addGrid(model.tol, range(999)).addGrid(model.maxIter, range(999)).build()


@pytest.mark.spark
def test_nothing_of_pysparks_is_missing(spark):
    from pyspark.ml import tuning as theirs

    assert sorted(theirs.__all__) == ml.tuning.__all__
    for name in theirs.__all__:
        members = (m for m in dir(getattr(theirs, name)) if not m.startswith("_"))
        assert [m for m in members if not hasattr(getattr(tuning, name), m)] == []
    for name in ("CrossValidator", "TrainValidationSplit"):
        ours, pysparks = (
            {
                p.name: v
                for p, v in getattr(module, name)().extractParamMap().items()
                if p.name != "seed"
            }
            for module in (tuning, theirs)
        )
        assert ours == pysparks


def test_whole_floats_are_taken_for_integers(tmp_path):
    assembler = feature.VectorAssembler(inputCols=["spend"], outputCol="features")
    rows, model = assembler.transform(FRAME), LinearRegression(solver="l-bfgs")
    grid = ParamGridBuilder().addGrid(model.maxIter, np.linspace(0, 5, 2)).build()
    assert repr([params[model.maxIter] for params in grid]) == "[0, 5]"
    expected = search(model, grid, numFolds=2, seed=1).fit(rows)
    by_hand = [{model.maxIter: 0.0}, {model.maxIter: 5.0}]
    found = search(model, by_hand, numFolds=2.0, seed=1.0, parallelism=2.0).fit(rows)
    assert found.avgMetrics == expected.avgMetrics
    found.save(tmp_path / "tuned")
    loaded = tuning.CrossValidatorModel.load(tmp_path / "tuned")
    assert repr(loaded.getEstimatorParamMaps()[1][model.maxIter]) == "5"
