"""Evaluators, tuners and tuned models in Spark's format, without Spark."""

import itertools
import json
import math
import shutil
from contextlib import suppress

import pytest

import skspark
from skspark import evaluation, ml
from skspark.exceptions import InputError, SavedModelError
from skspark.ml.tuning import CrossValidator, CrossValidatorModel, TrainValidationSplitModel
from tests.differential.training import find
from tests.persistence.filesystems import CHANGES
from tests.persistence.folders import edit_metadata, read_metadata
from tests.persistence.format.test_interrupted_saves import DISK, failing, names_in
from tests.persistence.tuned import RECORDED, ROWS, TUNERS, described, search

each_tuner = pytest.mark.parametrize("name", TUNERS)


@pytest.fixture(scope="module")
def tuned():
    return search("skspark", "CrossValidator").fit(ROWS)


@pytest.fixture
def sparks(tmp_path):
    return shutil.copytree(RECORDED / "CrossValidator", tmp_path / "sparks")


def predictions(model):
    return model.transform(ROWS)["prediction"].to_pylist()


@pytest.mark.parametrize("name", evaluation.__all__)
def test_evaluator(name, tmp_path):
    saved = getattr(ml.evaluation, name)(weightCol="w")
    saved.save(tmp_path / "ml")
    assert type(saved).load(tmp_path / "ml").extractParamMap() == saved.extractParamMap()
    skspark.save(skspark.load(tmp_path / "ml"), tmp_path / "plain")
    assert skspark.load(tmp_path / "plain").get_params() == saved.to_sklearn().get_params()


@each_tuner
def test_round_trip(name, tmp_path):
    tuner = search("skspark", name)
    for saved in (tuner, tuner.fit(ROWS)):
        saved.write().overwrite().save(tmp_path / "model")
        loaded = type(saved).load(tmp_path / "model")
        assert (loaded.uid, described(loaded)) == (saved.uid, described(saved))
    assert getattr(loaded, "stdMetrics", None) == getattr(saved, "stdMetrics", None)
    for best in (skspark.load(tmp_path / "model"), ml.PipelineModel.load(tmp_path / "model")):
        assert not hasattr(best, "bestModel")
        assert predictions(best) == predictions(loaded) == predictions(saved)


@each_tuner
def test_sparks_folder(name):
    loaded = find("skspark", f"{name}Model").load(RECORDED / name)
    expected = json.loads((RECORDED / "expected.json").read_text())[name]
    assert described(loaded) == expected
    again = find("skspark", name)(**{p.name: v for p, v in loaded.extractParamMap().items()})
    assert described(again.fit(ROWS))["metrics"] == pytest.approx(expected["metrics"])


def test_values_as_pyspark_3s_own_writer_leaves_them(sparks):
    expected = described(CrossValidatorModel.load(sparks))

    def respell(metadata):
        metadata["class"] = "pyspark.ml.tuning.CrossValidatorModel"
        for entry in itertools.chain(*metadata["paramMap"]["estimatorParamMaps"]):
            entry.update(value=json.loads(entry["value"]), isJson=True)

    edit_metadata(sparks, None, respell)
    assert described(CrossValidatorModel.load(sparks)) == expected


def test_inside_a_pipeline(tmp_path):
    pipeline = ml.Pipeline(stages=[search("skspark", "CrossValidator")])
    pipeline.save(tmp_path / "pipeline")
    model = ml.Pipeline.load(tmp_path / "pipeline").fit(ROWS)
    model.save(tmp_path / "model")
    assert described(ml.PipelineModel.load(tmp_path / "model").stages[0]) == described(
        model.stages[0]
    )
    assert predictions(skspark.load(tmp_path / "model")) == predictions(model)
    with pytest.raises(SavedModelError, match=r"Load it with skspark\.ml"):
        skspark.load(tmp_path / "pipeline")


@pytest.mark.parametrize("part", ["evaluator", "estimator"])
def test_the_best_model_loads_beside_a_class_that_we_lack(part, tuned, tmp_path):
    ml.PipelineModel([tuned]).save(tmp_path)
    (inner,) = tmp_path.glob("stages/*")
    edit_metadata(inner / part, None, lambda metadata: metadata.update({"class": "os.system"}))
    for folder in (tmp_path, inner):
        for load in (skspark.load, ml.PipelineModel.load):
            assert predictions(load(folder)) == predictions(tuned)
    with pytest.raises(SavedModelError, match=r"no stage for 'os\.system'.*best model alone"):
        CrossValidatorModel.load(inner)


def test_a_schema_reaches_the_sub_models(sparks):
    loaded = CrossValidatorModel.load(sparks, schema="spend float, weight double")
    for model in (loaded.bestModel, loaded.subModels[1][1]):
        assert model.stages[0].to_sklearn().fitted_types[0].type == "float"


def test_persist_sub_models(tuned, tmp_path):
    tuned.write().option("persistSubModels", False).save(tmp_path / "lean")
    lean = CrossValidatorModel.load(tmp_path / "lean")
    assert (lean.subModels, len(tuned.subModels)) == (None, 2)
    for model, value, message in (
        (lean, "True", "collectSubModels"),
        (tuned, "yes", "True or False"),
    ):
        with pytest.raises(InputError, match=message):
            model.write().option("persistSubModels", value).save(tmp_path / "other")


def test_metrics_that_json_lacks(tuned, tmp_path):
    model = tuned.copy()
    model.avgMetrics = [math.nan, -math.inf]
    model.save(tmp_path)
    assert read_metadata(tmp_path)["avgMetrics"] == ["NaN", "-Infinity"]
    assert str(CrossValidatorModel.load(tmp_path).avgMetrics) == "[nan, -inf]"


def test_what_cannot_be_saved(tmp_path):
    class Own(ml.evaluation.Evaluator):
        pass

    tuner = search("skspark", "CrossValidator")
    pipeline = tuner.getEstimator()
    assembler, model = pipeline.getStages()
    for params, message in [
        ({"evaluator": Own()}, "Own has no form in Spark"),
        ({"estimatorParamMaps": [{ml.feature.PCA().k: 1}]}, "no stage of the estimator"),
        ({"estimatorParamMaps": [{pipeline.stages: [model]}]}, "only plain values"),
        ({"estimatorParamMaps": [{model.regParam: -1}]}, "reg_param"),
        ({"estimatorParamMaps": [{model.weightCol: None}]}, "unsets weightCol"),
        ({"estimator": ml.Pipeline(stages=[assembler, model, model.copy()])}, "2 stages have"),
        ({"numFolds": 1}, "at least 2"),
    ]:
        with pytest.raises(InputError, match=message):
            tuner.copy().setParams(**params).save(tmp_path / "tuner")
    assert names_in(tmp_path) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.pop("avgMetrics"), "avgMetrics"),
        (lambda m: m["paramMap"].update(shuffle=True), "no parameter 'shuffle'"),
        (lambda m: m["paramMap"].update(numFolds=2**31 - 1), "past the limit"),
        (lambda m: m["paramMap"].update(numFolds=3), "fold2/0/metadata"),
        (lambda m: m["paramMap"]["estimatorParamMaps"][0][0].update(parent="x"), "no stage of"),
        (lambda m: m["paramMap"]["estimatorParamMaps"][0][0].update(name="__class__"), "no param"),
        (lambda m: m["paramMap"]["estimatorParamMaps"][0][0].update(value="{}"), "parameter"),
    ],
)
def test_damaged_metadata(change, message, sparks):
    edit_metadata(sparks, None, change)
    with pytest.raises(SavedModelError, match=message):
        CrossValidatorModel.load(sparks)


def test_the_wrong_class_is_named(sparks):
    for cls in (CrossValidator, TrainValidationSplitModel):
        with pytest.raises(InputError, match=r"Call CrossValidatorModel\.load"):
            cls.load(sparks)


def test_overwriting_leaves_nothing_but_the_users_files(tuned, sparks, tmp_path):
    (sparks / "bestModel/notes.txt").write_text("mine")
    tuned.write().overwrite().save(sparks)
    assert described(CrossValidatorModel.load(sparks)) == described(tuned)
    tuned.getEvaluator().write().overwrite().save(sparks)
    names = [name for name in names_in(sparks) if "part-" not in name]
    assert names == ["bestModel", "bestModel/notes.txt", "metadata"]


@pytest.mark.parametrize(
    "place", ["subModels/fold0/7", "bestModel/bestModel", "evaluator/estimator"]
)
def test_another_model_inside_is_never_deleted(place, tuned, tmp_path):
    tuned.save(tmp_path)
    ml.feature.Tokenizer().save(tmp_path / place)
    with pytest.raises(FileExistsError, match="named like a file of the model"):
        tuned.write().overwrite().save(tmp_path)


def test_a_failed_save_leaves_the_old_model_or_the_new(tmp_path):
    def make(value):
        best = ml.feature.Binarizer(inputCol="x", outputCol="y", threshold=value)
        return TrainValidationSplitModel(best, [value], [best]).setParams(
            estimator=ml.feature.IDF(minDocFreq=value),
            estimatorParamMaps=[{}],
            evaluator=ml.evaluation.BinaryClassificationEvaluator(numBins=value),
        )

    outcomes = []
    for step in itertools.count(0, 3):
        make(1).write().overwrite().save(tmp_path)
        broken, failed = failing(DISK, step, True, CHANGES)
        with suppress(OSError):
            skspark.save(make(2), tmp_path, overwrite=True, filesystem=broken)
        model = TrainValidationSplitModel.load(tmp_path)
        (value,) = {
            *model.validationMetrics,
            *(inner.getThreshold() for inner in (model.bestModel, *model.subModels)),
            model.getEstimator().getMinDocFreq(),
            model.getEvaluator().getNumBins(),
        }
        outcomes.append(value)
        if not failed:
            break
    assert outcomes == sorted(outcomes) and (outcomes[0], outcomes[-2]) == (1, 2)
