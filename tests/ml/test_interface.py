"""PySpark's way of calling."""

import inspect
import pickle
import pydoc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

import skspark as sk
from skspark.exceptions import (
    InputError,
    InputTypeError,
)
from skspark.ml import Pipeline, PipelineModel, Transformer, feature
from skspark.ml.feature import (
    Bucketizer,
    OneHotEncoder,
    QuantileDiscretizer,
    StringIndexer,
    StringIndexerModel,
    VectorAssembler,
)
from skspark.ml.functions import array_to_vector, vector_to_array
from skspark.ml.linalg import Vectors

FRAME = pd.DataFrame({"city": ["a", "b", "b", "c"], "age": [1, 2, 3, 4], "label": [0, 0, 1, 1]})


def stages():
    return [
        StringIndexer(inputCol="city", outputCol="i"),
        OneHotEncoder(inputCols=["i"], outputCols=["v"]),
        VectorAssembler(inputCols=["age", "v"], outputCol="features"),
    ]


def test_setters_getters_and_defaults():
    indexer = StringIndexer().setInputCol("city").setParams(stringOrderType="alphabetDesc")
    assert (indexer.getInputCol(), indexer.getHandleInvalid()) == ("city", "error")
    assert indexer.isSet(indexer.inputCol)
    assert not indexer.isSet("handleInvalid")
    assert list(indexer.fit(FRAME).transform(FRAME))[-1] == f"{indexer.uid}__output"
    assert "handleInvalid: For a null or unseen value" in indexer.explainParams()
    assert indexer.explainParam("inputCol").endswith("(current: city)")
    with pytest.raises(KeyError, match="inputCols"):
        indexer.getInputCols()
    with pytest.raises(InputTypeError, match="no parameter 'input_col'"):
        StringIndexer(input_col="city")
    with pytest.raises(InputError, match="Set inputCol or inputCols"):
        StringIndexer().fit(FRAME)


def test_fit_returns_a_new_model_and_leaves_the_estimator_alone():
    indexer = stages()[0]
    model, other = indexer.fit(FRAME), indexer.fit(FRAME[3:])
    assert isinstance(model, StringIndexerModel)
    assert (model.uid, model.labels, other.labels) == (indexer.uid, ["b", "a", "c"], ["c"])
    assert model.setHandleInvalid("keep").transform([{"city": "z"}]) == [{"city": "z", "i": 3.0}]
    assert indexer.getHandleInvalid() == "error"
    assert not hasattr(indexer.to_sklearn(), "labels_array_")


def test_a_fitted_discretizer_is_a_bucketizer():
    model = QuantileDiscretizer(inputCol="age", outputCol="b").fit(FRAME)
    assert isinstance(model, Bucketizer)
    assert model.getSplits() == [-float("inf"), 2.0, float("inf")]


def test_param_maps_and_copies():
    pipeline = Pipeline(stages=stages())
    indexer, encoder, _ = pipeline.getStages()
    models = pipeline.fit(FRAME, [{}, {encoder.dropLast: False}])
    assert [len(model.transform(FRAME)["v"][0]) for model in models] == [2, 3]
    unseen = pd.DataFrame({"city": ["z", "a"], "age": [1, 2]})
    assert len(models[0].transform(unseen, {indexer.handleInvalid: "skip"})) == 1
    assert models[0].stages[0].getHandleInvalid() == "error"
    twin = indexer.copy({indexer.outputCol: "j"})
    assert (twin.uid, twin.getOutputCol(), indexer.getOutputCol()) == (indexer.uid, "j", "i")


def test_models_from_what_is_known():
    model = StringIndexerModel.from_labels(["c", "b"], "city", "i", handleInvalid="keep")
    assert model.transform(FRAME)["i"].tolist() == [2, 1, 1, 0]
    both = StringIndexerModel.from_arrays_of_labels([["a"], ["1"]], ["city", "age"], ["i", "j"])
    assert both.transform(FRAME[:1])[["i", "j"]].to_numpy().tolist() == [[0, 0]]
    assert feature.OneHotEncoderEstimator is OneHotEncoder


@pytest.mark.parametrize("final", [LogisticRegression(), LinearRegression()])
def test_a_scikit_learn_estimator_may_come_last(final):
    model = pickle.loads(pickle.dumps(Pipeline(stages=[*stages(), final]).fit(FRAME)))
    result = model.transform(FRAME.drop(columns="label"))
    assert not hasattr(final, "coef_")
    direct = sk.make_pipeline(
        *(s.to_sklearn() for s in stages()[:2]), sk.VectorAssembler(input_cols=["age", "v"]), final
    )
    expected = direct.fit(FRAME, FRAME["label"]).predict(FRAME).tolist()
    assert result["prediction"].tolist() == model.to_sklearn().predict(FRAME).tolist() == expected
    assert ("probability" in result) == hasattr(final, "predict_proba")


def test_nested_pipelines_and_transformers_of_ones_own():
    class Older(Transformer):
        def _transform(self, dataset):
            return dataset.assign(age=dataset["age"] + 10)

    *first, last = stages()
    model = Pipeline(stages=[Pipeline(stages=first), Older(), last]).fit(FRAME)
    assert isinstance(model.stages[0], PipelineModel)
    assert model.transform(FRAME)["features"][0] == Vectors.dense(11, 0, 1)


def test_help_shows_real_signatures():
    assert inspect.signature(StringIndexer).parameters["handleInvalid"].default == "error"
    assert "stringOrderType='frequencyDesc'" in pydoc.plain(pydoc.render_doc(StringIndexer))
    assert "handle_invalid: str = 'error'" in str(inspect.signature(sk.StringIndexer))


@pytest.mark.parametrize("wrap", [lambda v: pd.Series(v, index=[5, 3]), pl.Series])
def test_functions(wrap):
    lists = wrap([[1.0, 0.0], [0.0, 2.0]])
    restored = vector_to_array(array_to_vector(lists))
    assert restored.to_list() == lists.to_list()
    assert list(getattr(restored, "index", [5, 3])) == [5, 3]


def test_labels_in_place_of_a_param_map_are_refused():
    frame = pd.DataFrame({"city": ["Oslo", "Rome"]})
    with pytest.raises(InputTypeError, match="The label goes in the frame"):
        StringIndexer(inputCol="city").fit(frame, frame["city"])


class Shifting(StringIndexer):
    def _fit(self, dataset):
        return super()._fit(dataset[3:]).setHandleInvalid("keep")


class Marking(VectorAssembler):
    def _transform(self, dataset):
        return super()._transform(dataset).assign(mark=1)


class FittingOnOneRow(Pipeline):
    def _fit(self, dataset):
        return super()._fit(dataset[:1])


def test_the_model_of_ones_own_estimator_feeds_the_stages_after_it():
    later = feature.Imputer(inputCol="i", outputCol="filled")
    model = Pipeline(stages=[Shifting(inputCol="city", outputCol="i"), later]).fit(FRAME)
    assert model.transform(FRAME)["filled"].tolist() == [1, 1, 1, 0]


@pytest.mark.parametrize(
    "pipeline",
    [
        Pipeline(stages=[Shifting(inputCol="city", outputCol="i")]),
        Pipeline(stages=[Pipeline(stages=[Marking(inputCols=["age"])])]),
        PipelineModel([Marking(inputCols=["age"])]),
        FittingOnOneRow(stages=stages()),
    ],
)
def test_to_sklearn_does_not_drop_an_override(pipeline):
    with pytest.raises(InputTypeError, match=r"its own _(fit|transform) would not run"):
        pipeline.to_sklearn()


def test_a_model_shares_no_stage_with_its_pipeline():
    tokenizer, last = feature.Tokenizer(inputCol="city", outputCol="words"), LinearRegression()
    nested = Pipeline(stages=[PipelineModel([tokenizer]), *stages()])
    model = Pipeline(stages=[nested, last]).fit(FRAME)
    tokenizer.setOutputCol("other")
    last.set_params(fit_intercept=False)
    assert "words" in model.transform(FRAME)
    assert model.to_sklearn()[-1].estimator.fit_intercept


def test_nor_does_it_for_a_stage_alone():
    with pytest.raises(InputTypeError, match="Marking: its own _transform would not run"):
        Marking(inputCols=["age"]).to_sklearn()


def test_a_whole_float_is_taken_for_an_integer():
    stage = QuantileDiscretizer(inputCol="age", outputCol="b", numBuckets=2.0)
    assert repr(stage.getNumBuckets()) == "2"
    assert stage.fit(FRAME).transform(FRAME)["b"].nunique() == 2
    assert stage.fit(FRAME, {stage.numBuckets: np.float32(3)}).transform(FRAME)["b"].nunique() == 3
    assert repr(feature.MinHashLSH().setSeed(7.0).getSeed()) == "7"
    for indices in ([0.0, 2], (0, 2.0), np.array([0.0, 2.0])):
        assert repr(feature.VectorSlicer(indices=indices).getIndices()) == "[0, 2]"
    assert repr(stage.setRelativeError(1.0).getRelativeError()) == "1.0"


@pytest.mark.parametrize("value", [2.5, np.nan, np.inf])
def test_any_other_float_is_refused_for_an_integer(value):
    with pytest.raises(TypeError, match="num_buckets"):
        QuantileDiscretizer(inputCol="age", outputCol="b", numBuckets=value).fit(FRAME)
