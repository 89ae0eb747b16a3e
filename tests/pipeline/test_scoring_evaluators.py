"""A scorer gives the number that its evaluator gives on the model's transform."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from scipy import sparse
from sklearn import cluster, linear_model, metrics, naive_bayes
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score

import skspark as sk
from skspark import evaluation, ml, models
from skspark.exceptions import InputError, InputTypeError
from skspark.ml.evaluation import (
    BinaryClassificationEvaluator as Binary,
    ClusteringEvaluator as Clustering,
    Evaluator,
    MulticlassClassificationEvaluator as Multiclass,
    RegressionEvaluator as Regression,
)
from skspark.models.on_columns import OnColumns

RANDOM = np.random.default_rng(0)
X, WEIGHTS = RANDOM.random((90, 2)), RANDOM.random(90)
Y = (X[:, 0] + RANDOM.normal(0, 0.3, 90) > 0.4).astype(int)
ANSWERS = np.array(["no", "yes"])[Y]
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "answer": ANSWERS, "w": WEIGHTS})
WITH_GAPS = FRAME.assign(b=FRAME["b"].mask(FRAME.index % 7 == 0))
EVALUATORS = [
    Binary(),
    Binary(rawPredictionCol="probability", metricName="areaUnderPR", weightCol="w"),
    Binary(rawPredictionCol="prediction"),
    Multiclass(metricName="precisionByLabel", metricLabel=1.0),
    Multiclass(metricName="logLoss", weightCol="w"),
    Regression(),
    Clustering(),
]


def signed(evaluator, frame):
    return pytest.approx(evaluator.evaluate(frame) * (1 if evaluator.isLargerBetter() else -1))


def spark_pipeline(final):
    indexer = ml.feature.StringIndexer(inputCol="answer", outputCol="label")  # "yes" gets 0
    assembler = ml.feature.VectorAssembler(inputCols=["a", "b"], outputCol="features")
    return ml.Pipeline(stages=[indexer, assembler.setHandleInvalid("skip"), final])


@pytest.mark.parametrize("evaluator", EVALUATORS, ids=lambda evaluator: evaluator.getMetricName())
@pytest.mark.parametrize(
    "final", [ml.classification.NaiveBayes, ml.classification.LogisticRegression]
)
def test_a_pipeline_that_makes_its_label_and_skips_rows(final, evaluator):
    model = spark_pipeline(final()).fit(WITH_GAPS)
    expected, pipeline = signed(evaluator, model.transform(WITH_GAPS)), model.to_sklearn()
    assert sk.scorer(evaluator)(pipeline, WITH_GAPS) == expected
    assert sk.scorer(evaluator.to_sklearn())(pipeline, WITH_GAPS, ANSWERS) == expected
    assert sk.scorer(evaluator)(pipeline, WITH_GAPS.drop(columns="answer"), ANSWERS) == expected


@pytest.mark.parametrize("evaluator", EVALUATORS, ids=lambda e: e.getMetricName())
def test_a_scikit_learn_last_stage(evaluator):
    model = spark_pipeline(ml.SklearnEstimator(linear_model.LogisticRegression())).fit(WITH_GAPS)
    expected = signed(evaluator, model.transform(WITH_GAPS))
    assert sk.scorer(evaluator)(model.to_sklearn(), WITH_GAPS) == expected


def test_a_class_index_that_its_training_rows_lacked():
    frame = pd.DataFrame({"features": X.tolist(), "label": 2 * Y})
    model = ml.SklearnEstimator(naive_bayes.GaussianNB()).fit(frame)
    frame.loc[:9, "label"], evaluator = 1, Multiclass(metricName="logLoss")
    expected = signed(evaluator, model.transform(frame))
    assert sk.scorer(evaluator)(model.to_sklearn(), frame) == expected


def test_a_stage_on_named_columns_with_text_labels():
    frame = pd.DataFrame({"features": X.tolist(), "label": ANSWERS})
    ours = models.LogisticRegression(features_col="features").fit(frame, ANSWERS)
    for model in ours, OnColumns(estimator=naive_bayes.GaussianNB()).fit(frame):
        expected = metrics.precision_score(ANSWERS, model.predict(frame), pos_label="yes")
        assert sk.scorer(EVALUATORS[3])(model, frame) == pytest.approx(expected)


@pytest.mark.parametrize("y", [Y, ANSWERS, Y + 1, 2 * Y - 1, Y == 1, pd.Categorical(ANSWERS)])
@pytest.mark.parametrize(
    "model", [models.LogisticRegression, linear_model.LogisticRegression, naive_bayes.GaussianNB]
)
@pytest.mark.parametrize(
    ("evaluator", "name"),
    [
        (Binary(), "roc_auc"),
        (Multiclass(), "f1_weighted"),
        (Multiclass(metricName="logLoss"), "neg_log_loss"),
    ],
)
def test_a_lone_predictor_with_any_labels(evaluator, name, model, y):
    fitted = model().fit(X, y)
    expected = metrics.get_scorer(name)(fitted, X, np.asarray(y), sample_weight=WEIGHTS)
    assert sk.scorer(evaluator)(fitted, X, y, sample_weight=WEIGHTS) == pytest.approx(expected)


def test_columns_of_x_that_the_steps_drop():
    assembler = sk.VectorAssembler(input_cols=["a", "b"], handle_invalid="skip")
    model = sk.make_pipeline(assembler, linear_model.LogisticRegression()).fit(WITH_GAPS, ANSWERS)
    expected = sk.scorer("accuracy")(model, WITH_GAPS, ANSWERS, sample_weight=WEIGHTS)
    by_name = sk.scorer(Multiclass(metricName="accuracy", labelCol="answer", weightCol="w"))
    assert by_name(model, WITH_GAPS) == pytest.approx(expected)
    assert by_name(model, pl.from_pandas(WITH_GAPS)) == pytest.approx(expected)
    by_position = sk.scorer(Multiclass(metricName="accuracy"))
    assert by_position(model, WITH_GAPS, ANSWERS, WEIGHTS) == pytest.approx(expected)
    with pytest.raises(InputError, match="weight_col and sample_weight are both given"):
        by_name(model, WITH_GAPS, sample_weight=WEIGHTS)
    with pytest.raises(InputError, match="column 'label' is not among"):
        by_position(model, WITH_GAPS)


def test_the_evaluators_label_and_the_models_own_output_names():
    frame = pd.DataFrame({"v": X.tolist(), "target": Y, "other": 1 - Y})
    model = models.LogisticRegression(features_col="v", label_col="target", prediction_col="p")
    scored = model.fit(frame).transform(frame)
    of_other, of_target = (Multiclass(predictionCol="p", labelCol=n) for n in ("other", "target"))
    assert sk.scorer(of_other)(model, frame) == signed(of_other, scored)
    assert sk.scorer(Multiclass(predictionCol="p"))(model, frame) == signed(of_target, scored)


def test_a_class_that_training_did_not_see():
    model = models.LogisticRegression().fit(X, ANSWERS)
    y = np.where(np.arange(90) < 9, "maybe", ANSWERS)
    expected = metrics.accuracy_score(y, model.predict(X))
    assert sk.scorer(Multiclass(metricName="accuracy"))(model, X, y) == pytest.approx(expected)
    with pytest.raises(InputError, match="'maybe', which is not among the model's classes"):
        sk.scorer(Binary())(model, X, y)
    with pytest.raises(InputError, match=r"not among the model's classes \['no', 'yes'\]"):
        sk.scorer(Multiclass())(model, X, Y)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix, pd.DataFrame])
@pytest.mark.parametrize("final", [models.KMeans(k=3), cluster.KMeans(3, random_state=0)])
def test_the_silhouette_is_of_what_was_clustered(final, container):
    model = sk.make_pipeline(sk.ElementwiseProduct(scaling_vec=[1, 9]), final).fit(container(X))
    labels = model.predict(container(X))
    expected = metrics.silhouette_score(X * [1, 9], labels, metric="sqeuclidean")
    assert sk.scorer(Clustering())(model, container(X)) == pytest.approx(expected)


def test_a_pipeline_subclass_does_its_own_predicting():
    class Contrary(sk.Pipeline):
        def predict(self, X):
            return 1 - super().predict(X)

    assembler = sk.VectorAssembler(input_cols=["a", "b"], handle_invalid="skip")
    model = Contrary([("v", assembler), ("last", models.LogisticRegression())]).fit(WITH_GAPS, Y)
    wrong_share = sk.scorer(Multiclass(metricName="hammingLoss"))(model, WITH_GAPS, Y)
    assert -wrong_share == pytest.approx(model.score(WITH_GAPS, Y))


def test_searching_with_a_loss():
    scoring = pickle.loads(pickle.dumps(sk.scorer(evaluation.RegressionEvaluator())))
    ours, theirs = (
        GridSearchCV(linear_model.Ridge(), {"alpha": [100, 0.1]}, scoring=each, cv=2).fit(X, Y)
        for each in (scoring, "neg_root_mean_squared_error")
    )
    assert ours.best_params_ == {"alpha": 0.1}
    assert ours.best_score_ == pytest.approx(theirs.best_score_)
    assert scoring(ours, X, Y) == pytest.approx(theirs.score(X, Y))


def test_weights_in_a_search_with_several_scorers():
    scoring = {"ours": sk.scorer(Regression()), "theirs": "neg_root_mean_squared_error"}
    search = GridSearchCV(linear_model.Ridge(), {}, scoring=scoring, refit=False, cv=2)
    results = search.fit(X, Y, sample_weight=WEIGHTS).cv_results_
    assert results["mean_test_ours"] == pytest.approx(results["mean_test_theirs"])


def test_routed_weights():
    with sklearn.config_context(enable_metadata_routing=True):
        model = linear_model.Ridge().set_fit_request(sample_weight=False)
        scorers = sk.scorer(Regression(metricName="mae")), "neg_mean_absolute_error"
        scorers = (metrics.get_scorer(s).set_score_request(sample_weight=True) for s in scorers)
        ours, theirs = (
            cross_val_score(model, X, Y, scoring=s, cv=KFold(2), params={"sample_weight": WEIGHTS})
            for s in scorers
        )
    assert ours == pytest.approx(theirs)


class WrongRows(Evaluator):
    def _evaluate(self, dataset):
        return int((dataset["prediction"] != dataset["label"]).sum())

    def isLargerBetter(self):
        return False


class Gini(Binary):
    def _evaluate(self, dataset):
        return 2 * super()._evaluate(dataset) - 1


@pytest.mark.parametrize("evaluator", [WrongRows(), Gini()], ids=["own", "subclass"])
def test_evaluators_of_ones_own(evaluator):
    model = spark_pipeline(ml.classification.LogisticRegression()).fit(WITH_GAPS)
    expected = signed(evaluator, model.transform(WITH_GAPS))
    assert sk.scorer(evaluator)(model.to_sklearn(), WITH_GAPS) == expected
    lone = models.LogisticRegression().fit(X, Y)
    outputs = {"prediction": lone.predict(X), "rawPrediction": lone.decision_function(X)}
    assert sk.scorer(evaluator)(lone, X, Y) == signed(
        evaluator, pd.DataFrame(outputs | {"label": Y})
    )
    with pytest.raises(InputTypeError, match="takes no sample_weight"):
        sk.scorer(evaluator)(lone, X, Y, WEIGHTS)


def test_later_changes_to_the_evaluator_do_not_reach_the_scorer():
    model, evaluator = linear_model.Ridge().fit(X, Y), evaluation.RegressionEvaluator()
    scoring = sk.scorer(evaluator)
    before = scoring(model, X, Y)
    evaluator.set_params(metric_name="r2")
    assert scoring(model, X, Y) == before < 0
