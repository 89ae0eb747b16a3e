"""scikit-learn's own checks on every estimator, and the table of those that cannot apply."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from unittest import SkipTest

import numpy as np
import polars as pl
import polars.testing
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import SkipTestWarning
from sklearn.utils import estimator_checks, get_tags

import skspark as sk
from skspark import models
from skspark.models.trees.base import TreeModel

INF = np.inf
ESTIMATORS = [
    sk.Binarizer(),
    sk.BucketedRandomProjectionLSH(bucket_length=1.0, seed=1),
    sk.Bucketizer(splits=[-INF, 0.5, INF]),
    sk.Bucketizer(splits=[-INF, 0.5, INF], handle_invalid="keep"),
    sk.ChiSqSelector(),
    sk.CountVectorizer(),
    sk.DCT(),
    sk.ElementwiseProduct(scaling_vec=[2.0] * 3),
    sk.FeatureHasher(num_features=16),
    sk.HashingTF(num_features=16),
    sk.IDF(),
    sk.Imputer(),
    sk.IndexToString(labels=[str(index) for index in range(200)]),
    sk.Interaction(),
    sk.MaxAbsScaler(),
    sk.MinHashLSH(),
    sk.MinMaxScaler(),
    sk.NGram(),
    sk.Normalizer(),
    sk.OneHotEncoder(),
    sk.OneHotEncoder(handle_invalid="keep", sparse_output=False),
    sk.OneHotExpander(),
    sk.OneHotExpander(handle_invalid="keep"),
    sk.PCA(k=1),
    sk.PolynomialExpansion(),
    sk.QuantileDiscretizer(),
    sk.QuantileDiscretizer(handle_invalid="keep"),
    sk.RFormula(formula="~ ."),
    sk.RegexTokenizer(),
    sk.RobustScaler(),
    sk.SQLTransformer(statement="SELECT *, 1 AS one FROM __THIS__"),
    sk.SQLTransformer(statement="SELECT x0 * 2 FROM __THIS__"),
    sk.StandardScaler(),
    sk.StandardScaler(with_mean=True),
    sk.StopWordsRemover(),
    sk.StringIndexer(),
    sk.StringIndexer(handle_invalid="keep"),
    sk.TargetEncoder(target_type="continuous"),
    sk.Tokenizer(),
    sk.UnivariateFeatureSelector(feature_type="continuous", label_type="categorical"),
    sk.VarianceThresholdSelector(),
    sk.VectorAssembler(),
    sk.VectorAssembler(handle_invalid="keep"),
    sk.VectorIndexer(),
    sk.VectorSizeHint(size=3),
    sk.VectorSlicer(indices=[0]),
    sk.Word2Vec(),
    sk.make_pipeline(sk.StandardScaler(), models.LogisticRegression()),
    models.DecisionTreeClassifier(),
    models.DecisionTreeRegressor(),
    models.GBTClassifier(),
    models.GBTRegressor(),
    models.KMeans(),
    models.LinearRegression(),
    models.LinearSVC(),
    models.LogisticRegression(),
    models.NaiveBayes(),
    models.RandomForestClassifier(),
    models.RandomForestRegressor(),
]


class Exemption(NamedTuple):
    """Checks that cannot apply. Each is run all the same, and must fail with ``symptom``."""

    applies_to: Callable
    reason: str
    checks: str
    symptom: str = ""


def is_a(*classes):
    return lambda estimator: isinstance(estimator, classes)


def has_statement(start):
    return lambda estimator: getattr(estimator, "statement", "").startswith(start)


NOT_GENERATED = "not_generated"
"""Stands for all the checks with data, where scikit-learn generates none."""
FRAME_OUTPUT = (
    "global_output_transform_pandas set_output_transform_pandas set_output_transform_polars"
)

# Checks are named without their "check_".
CANNOT_APPLY = [
    Exemption(
        is_a(sk.RegexTokenizer, sk.Tokenizer),
        "it takes only text, and the checks' data are numbers",
        NOT_GENERATED,
    ),
    Exemption(
        is_a(sk.CountVectorizer, sk.HashingTF, sk.NGram, sk.StopWordsRemover, sk.Word2Vec),
        "it takes only lists of tokens, and the checks' data are numbers",
        NOT_GENERATED,
    ),
    Exemption(
        is_a(sk.IndexToString),
        "its result is text, and the checks subtract one result from another",
        NOT_GENERATED,
    ),
    Exemption(
        is_a(sk.MinHashLSH),
        "the check's integers hold a row of zeros, which has no MinHash, and which Spark refuses",
        "estimators_dtypes",
        "InputError: .*an empty set",
    ),
    Exemption(
        is_a(sk.ElementwiseProduct, sk.VectorSizeHint),
        "the check's data are not three wide, which Spark refuses; another width is tried below",
        f"""dataframe_column_names_consistency dtype_object estimators_dtypes fit_idempotent
        set_output_transform transformers_unfitted_stateless {FRAME_OUTPUT}""",
        "InputError: .*entries",
    ),
    Exemption(
        has_statement("SELECT x0"),
        "the check's frame lacks the column that the statement names, which Spark refuses",
        f"""dataframe_column_names_consistency transformer_get_feature_names_out
        transformer_get_feature_names_out_pandas {FRAME_OUTPUT}""",
        "MissingColumnError: .*column 'x0' is not among",
    ),
    Exemption(
        has_statement("SELECT *"),
        "as in Spark, * is the columns that transform is given, and the check changes them",
        f"dataframe_column_names_consistency {FRAME_OUTPUT}",
        "transform did not raise|df/array case",
    ),
    Exemption(
        is_a(sk.Pipeline),
        "like scikit-learn's own Pipeline, it fits the steps that it was given",
        "dont_overwrite_parameters estimators_overwrite_params",
        "AssertionError: .*steps",
    ),
    Exemption(
        is_a(models.KMeans),
        "as in Spark, the first centres are drawn by the rows' positions, whatever their weights",
        "sample_weight_equivalence_on_dense_data sample_weight_equivalence_on_sparse_data",
        "not equivalent to fitting with removed or repeated",
    ),
    Exemption(
        is_a(models.LinearSVC, models.LogisticRegression),
        "Spark's weighted variance takes a weight of 2 for one row, not two, and it scales the "
        "features; on the check's separable rows, that moves the point where the optimiser stops",
        "sample_weight_equivalence_on_dense_data sample_weight_equivalence_on_sparse_data",
        "not equivalent to fitting with removed or repeated",
    ),
    Exemption(
        is_a(TreeModel),
        "as in Spark, the bins and each tree's sample depend on the number of rows",
        "sample_weight_equivalence_on_dense_data sample_weight_equivalence_on_sparse_data",
        "not equivalent to fitting with removed or repeated",
    ),
]

# The checks below are run by name, because check_estimator leaves them out.
DATA_FREE = [
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimator_tags_renamed",
    "check_get_params_invariance",
    "check_mixin_order",
    "check_no_attributes_set_in_init",
    "check_parameters_default_constructible",
    "check_set_params",
    "check_valid_tag_types",
]
WITHOUT_SUBTRACTING = [
    "check_dict_unchanged",
    "check_dont_overwrite_parameters",
    "check_estimators_fit_returns_self",
    "check_estimators_nan_inf",
    "check_transformers_unfitted_stateless",
]
NAMING = [
    "check_dataframe_column_names_consistency",
    "check_transformer_get_feature_names_out",
    "check_transformer_get_feature_names_out_pandas",
    "check_set_output_transform",
    "check_set_output_transform_pandas",
    "check_global_output_transform_pandas",
]
# Everything that the no_validation tag switches off, but for check_estimators_nan_inf.
VALIDATION = [
    "check_complex_data",
    "check_dtype_object",
    "check_estimators_empty_data_messages",
    "check_fit1d",
    "check_fit2d_predict1d",
    "check_n_features_in",
    "check_n_features_in_after_fitting",
    "check_transformer_data_not_an_array",
]
# The checks pass arrays where frames were fitted, and matrices of every format.
pytestmark = [
    pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names"),
    pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning"),
]


def dense(stage):
    """The checks of set_output cannot build the frame that they expect from a sparse matrix."""
    sparse = "sparse_output" in stage.get_params()
    return clone(stage).set_params(sparse_output=False) if sparse else stage


def exemption_from(check, estimator):
    name = check.removeprefix("check_")
    rows = (row for row in CANNOT_APPLY if name in row.checks.split())
    return next((row for row in rows if row.applies_to(estimator)), None)


def label(estimator):
    return re.sub(r"\s+", " ", repr(estimator))[:90]


def each(estimators):
    return pytest.mark.parametrize("estimator", estimators, ids=label)


def generated_checks(estimator):
    return [check for _, check in estimator_checks.estimator_checks_generator(estimator)]


def run(check, estimator):
    """Run a check, given by name or as generated. The table's failures are expected, strictly."""
    if isinstance(check, str):
        check = partial(getattr(estimator_checks, check), type(estimator).__name__)
    exemption = exemption_from(check.func.__name__, estimator)
    if exemption is None:
        check(estimator)
        return
    # The checks turn some errors into their own, so the symptom is sought in the whole chain.
    with pytest.raises(Exception) as caught:
        check(estimator)
    if not re.search(exemption.symptom, error_chain(caught.value)):
        raise caught.value
    pytest.xfail(exemption.reason)


def error_chain(error):
    if error is None:
        return ""
    return f"{type(error).__name__}: {error}\n{error_chain(error.__cause__ or error.__context__)}"


WITHOUT_DATA = [e for e in ESTIMATORS if exemption_from(NOT_GENERATED, e)]
WITH_DATA = [e for e in ESTIMATORS if e not in WITHOUT_DATA]


def test_every_exported_estimator_is_in_the_list():
    exported = (getattr(package, name) for package in (sk, models) for name in package.__all__)
    classes = {
        item for item in exported if isinstance(item, type) and issubclass(item, BaseEstimator)
    }
    assert {type(estimator) for estimator in ESTIMATORS} == classes


@each(WITH_DATA)
def test_scikit_learn_generates_its_checks(estimator):
    """One tag is enough for it to generate next to nothing."""
    names = {check.func.__name__ for check in generated_checks(estimator)}
    assert names >= {"check_estimators_pickle", "check_transformer_general", *DATA_FREE}


@each(WITHOUT_DATA)
def test_scikit_learn_generates_no_check_with_data(estimator):
    with pytest.warns(SkipTestWarning, match="Can't test estimator"):
        names = {check.func.__name__ for check in generated_checks(estimator)}
    assert names <= set(DATA_FREE)


@estimator_checks.parametrize_with_checks(WITH_DATA)
def test_check_estimator(estimator, check):
    run(check, estimator)


@each(WITHOUT_DATA)
@pytest.mark.parametrize("check", DATA_FREE)
def test_checks_without_data(estimator, check):
    run(check, estimator)


@each([e for e in ESTIMATORS if isinstance(e, sk.IndexToString)])
@pytest.mark.parametrize("check", WITHOUT_SUBTRACTING)
def test_checks_that_take_text_for_a_result(estimator, check):
    run(check, estimator)


@each(ESTIMATORS)
def test_param_validation(estimator):
    run("check_param_validation", estimator)


@each(WITH_DATA)
@pytest.mark.parametrize("check", NAMING)
def test_names_and_containers(estimator, check):
    run(check, dense(estimator))


@each([e for e in WITH_DATA if get_tags(e).no_validation])
@pytest.mark.parametrize("check", VALIDATION)
def test_what_no_validation_switches_off(estimator, check):
    cls, tags = type(estimator), get_tags(estimator)
    tags.no_validation = False  # some checks return at once under the tag
    patched = type(cls.__name__, (cls,), {"__sklearn_tags__": lambda self: tags})
    run(check, patched(**clone(estimator).get_params()))


@each(WITH_DATA)
def test_polars_output(estimator, monkeypatch):
    """Columns with attributes have an extension type over the doubles that the check expects."""
    compare = polars.testing.assert_frame_equal
    monkeypatch.setattr(
        polars.testing,
        "assert_frame_equal",
        lambda got, want: compare(pl.DataFrame([column.ext.storage() for column in got]), want),
    )
    run("check_set_output_transform_polars", dense(estimator))


@pytest.mark.parametrize(
    "make",
    [
        lambda width: sk.ElementwiseProduct(scaling_vec=[2.0] * width),
        lambda width: sk.VectorSizeHint(size=width),
    ],
    ids=["ElementwiseProduct", "VectorSizeHint"],
)
def test_stages_of_a_given_width(make):
    """Each check has data of its own width, so each must pass for a stage of some width."""

    def passes(check, width):
        try:
            check(make(width))
        except SkipTest:
            pass
        except (ValueError, AssertionError) as error:
            if not re.search("InputError: .*entries", error_chain(error)):
                raise
            return False
        return True

    name = type(make(1)).__name__
    checks = generated_checks(make(1)) + [
        partial(getattr(estimator_checks, c), name) for c in NAMING
    ]
    assert [
        c for c in checks if not any(passes(c, width) for width in (1, 2, 3, 4, 5, 8, 10))
    ] == []
