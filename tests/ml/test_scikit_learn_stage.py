"""A scikit-learn or XGBoost estimator as a stage."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import LinearSVC

import skspark as sk
from skspark.exceptions import InputError, InputTypeError
from skspark.ml import Pipeline, SklearnEstimator, evaluation, feature, tuning
from tests.differential.tunings import rows

FEATURES = [
    feature.StringIndexer(inputCol="city", outputCol="i", handleInvalid="keep"),
    feature.OneHotEncoder(inputCol="i", outputCol="v"),
    feature.VectorAssembler(inputCols=["spend", "v"], outputCol="x"),
]
RAW = rows(0).to_pandas().rename(columns={"label": "late"})
FRAME = Pipeline(stages=FEATURES).fit(RAW).transform(RAW)
X = sk.to_matrix(FRAME, "x")
SPARSE = FRAME.assign(
    x=[sk.ml.linalg.Vectors.sparse(len(v), dict(enumerate(v.toArray()))) for v in FRAME["x"]]
)


@pytest.fixture
def xgboost():
    return pytest.importorskip("xgboost", reason="the test extra has it only on Linux")


def stage(estimator, **params):
    return SklearnEstimator(estimator, **{"featuresCol": "x", "labelCol": "late"} | params)


@pytest.mark.parametrize(
    ("estimator", "scores"),
    [
        (LogisticRegression(), lambda model: model.decision_function(X)),
        (LinearSVC(random_state=0), lambda model: model.decision_function(X)),
        (KNeighborsClassifier(), lambda model: model.predict_proba(X)[:, 1]),
        (
            OutputCodeClassifier(LogisticRegression(), random_state=1),
            lambda model: model.predict(X),
        ),
    ],
)
def test_every_classifier_has_raw_predictions(estimator, scores):
    model = stage(estimator).fit(FRAME)
    area = evaluation.BinaryClassificationEvaluator(labelCol="late").evaluate(
        model.transform(FRAME)
    )
    assert area == pytest.approx(metrics.roc_auc_score(FRAME["late"], scores(model.estimator_)))
    assert list(model.transform(FRAME[:0])) == list(model.transform(FRAME))


def test_columns_and_weights():
    names = {"predictionCol": "p", "probabilityCol": "", "rawPredictionCol": "r"}
    model = stage(LogisticRegression(), weightCol="weight", **names).fit(FRAME)
    expected = LogisticRegression().fit(X, FRAME["late"], FRAME["weight"])
    np.testing.assert_allclose(model.estimator_.coef_, expected.coef_)
    assert list(model.transform(FRAME))[-3:] == ["x", "r", "p"]
    model = pickle.loads(pickle.dumps(model)).setProbabilityCol("q")
    assert (list(model.transform(FRAME))[-3:], model.getLabelCol()) == (["r", "q", "p"], "late")


def test_each_class_index_has_its_slot():
    frame = FRAME.assign(late=2 * FRAME["late"] + 1)
    model = stage(LogisticRegression()).fit(frame)
    loss = evaluation.MulticlassClassificationEvaluator(labelCol="late", metricName="logLoss")
    expected = metrics.log_loss(frame["late"], model.estimator_.predict_proba(X))
    assert loss.evaluate(model.transform(frame)) == pytest.approx(expected)


def test_regressors_and_clusterers():
    result = stage(Ridge(), labelCol="amount").fit(FRAME).transform(FRAME)
    expected = Ridge().fit(X, FRAME["amount"]).score(X, FRAME["amount"])
    r2 = evaluation.RegressionEvaluator(labelCol="amount", metricName="r2")
    assert (list(result)[-2:], r2.evaluate(result)) == (
        ["x", "prediction"],
        pytest.approx(expected),
    )
    result = (
        SklearnEstimator(KMeans(2, random_state=0), featuresCol="x").fit(FRAME).transform(FRAME)
    )
    expected = metrics.silhouette_score(X.toarray(), result["prediction"], metric="sqeuclidean")
    assert evaluation.ClusteringEvaluator(featuresCol="x").evaluate(result) == pytest.approx(
        expected
    )


def test_an_estimator_that_takes_no_sparse_matrix():
    found, expected = (
        stage(GaussianNB()).fit(f).transform(f)["prediction"] for f in (SPARSE, FRAME)
    )
    assert found.tolist() == expected.tolist()


def test_inner_parameters():
    given = make_pipeline(MaxAbsScaler(), LogisticRegression())
    wrapper = stage(given)
    strength = wrapper.getParam("logisticregression__C")
    assert (strength, wrapper.getOrDefault(strength)) == (wrapper.logisticregression__C, 1.0)
    assert wrapper.fit(FRAME, {strength: 0.5}).estimator_[-1].C == 0.5
    assert wrapper.getEstimator()[-1].C == given[-1].C == 1.0
    assert isinstance(wrapper.fit(FRAME, {wrapper.estimator: Ridge()}).estimator_, Ridge)


def test_a_bare_estimator_appends_what_it_always_has():
    frame = pd.DataFrame({"features": FRAME["x"], "label": FRAME["late"] + 1})
    model = Pipeline(stages=[LogisticRegression()]).fit(frame)
    for twin in (model, model.copy(), pickle.loads(pickle.dumps(model)).copy()):
        result = twin.transform(frame)
        assert list(result) == ["features", "label", "probability", "prediction"]
        assert len(result["probability"][0]) == 2


def test_refusals(tmp_path):
    for wrong in (LogisticRegression, MaxAbsScaler(), None):
        with pytest.raises(InputTypeError, match="Pass an instance"):
            SklearnEstimator(wrong)
    with pytest.raises(InputError, match="'depth'"):
        stage(Ridge()).setParams(depth=1)
    with pytest.raises(AttributeError, match="'depth'"):
        _ = stage(Ridge()).depth
    with pytest.raises(InputError, match="takes no sample_weight"):
        stage(KNeighborsClassifier(), weightCol="weight").fit(FRAME)
    with pytest.raises(InputError, match="Ridge, from sklearn, has no form in Spark"):
        stage(Ridge()).fit(FRAME).save(tmp_path / "model")


def test_xgboost_is_tuned(xgboost):
    given = xgboost.XGBClassifier(n_estimators=3, n_jobs=1)
    booster = stage(given, weightCol="weight")
    tuned = tuning.TrainValidationSplit(
        estimator=Pipeline(stages=[*FEATURES, booster]),
        estimatorParamMaps=tuning.ParamGridBuilder().addGrid(booster.max_depth, [1, None]).build(),
        evaluator=evaluation.BinaryClassificationEvaluator(labelCol="late"),
        parallelism=2,
    ).fit(RAW)
    ((train, test),) = ([RAW.iloc[r] for r in f] for f in sk.SparkTrainValidationSplit().split(RAW))
    features = Pipeline(stages=FEATURES).fit(train)
    seen, unseen = (sk.to_matrix(features.transform(part), "x") for part in (train, test))
    for depth, found in zip([1, None], tuned.validationMetrics, strict=True):
        given.set_params(max_depth=depth).fit(seen, train["late"], sample_weight=train["weight"])
        assert found == pytest.approx(
            metrics.roc_auc_score(test["late"], given.predict_proba(unseen)[:, 1])
        )
    assert tuned.transform(RAW)["prediction"].dtype == np.float64


def test_xgboosts_answer_does_not_depend_on_how_a_batch_is_stored(xgboost):
    dense = FRAME.assign(x=[vector.toArray() for vector in FRAME["x"]])
    for training in (dense, SPARSE):
        model = stage(xgboost.XGBRegressor(n_estimators=5, n_jobs=1), labelCol="amount").fit(
            training
        )
        first, second = (model.transform(f)["prediction"].tolist() for f in (dense, SPARSE))
        assert first == second
