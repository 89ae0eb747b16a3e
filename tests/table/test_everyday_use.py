"""Results in the hands of pandas and scikit-learn, and inputs as they come from files."""

import io
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline as make_stock_pipeline
from sklearn.preprocessing import StandardScaler

import skspark as sk
from skspark import ml

FRAME = pd.DataFrame({"c": list("abbc"), "x": [1.0, 2, 3, 4]})
Y = [0, 1, 0, 1]


@pytest.fixture
def indexed():
    return sk.StringIndexer(input_col="c", output_col="i").fit_transform(FRAME)


def test_stock_estimators_take_columns_with_attributes(indexed):
    assert_allclose(StandardScaler().fit(indexed[["i", "x"]]).mean_, [0.75, 2.5])
    assert indexed[["i", "x"]].to_numpy().dtype == indexed["i"].astype(float).dtype == np.float64
    model = make_stock_pipeline(sk.Binarizer(threshold=2), LogisticRegression())
    assert len(model.set_output(transform="pandas").fit(indexed[["i", "x"]], Y)[-1].coef_[0]) == 2


def test_merging_on_an_index_column(indexed):
    names = pd.DataFrame({"i": [0.0, 1, 7], "n": list("pqr")})
    assert indexed.merge(names)["n"].tolist() == ["q", "p", "p"]
    assert names.merge(indexed)["c"].tolist() == ["b", "b", "a"]


def test_grouping_by_a_vector_column(indexed):
    encoded = sk.OneHotEncoder(input_col="i", output_col="v").fit_transform(indexed)
    assert sorted(encoded.groupby("v").size()) == [1, 1, 2]


def test_token_lists_keep_the_index_and_survive_parquet():
    frame, file = FRAME.set_axis([7, 5, 3, 1]), io.BytesIO()
    frame.assign(t=sk.Tokenizer().transform(frame["c"])).to_parquet(file)
    assert [list(row) for row in pd.read_parquet(file)["t"]] == [["a"], ["b"], ["b"], ["c"]]


def test_a_blank_among_booleans_or_large_integers():
    blank = pd.read_csv(io.StringIO("b,x\nTrue,1\nFalse,2\n,3"))
    indexer = sk.StringIndexer(input_col="b", handle_invalid="keep").fit([{"b": True}])
    assert indexer.transform(blank).ravel().tolist() == [0, 1, 1]
    assert indexer.fit([{"b": v} for v in (2**53 + 1, np.nan)]).labels_ == [str(2**53 + 1)]


def test_a_dicts_value_does_not_depend_on_its_neighbours():
    imputer = sk.Imputer(missing_value=0).fit([{"k": 2.0}, {"k": 3.5}])
    assert imputer.transform([{"k": 0}]).item() == 2.75
    imputer = sk.Imputer().fit(pd.DataFrame({"k": [1, 2, 2]}))
    assert imputer.transform([{"k": None}, {"k": 1.5}]).tolist() == [[1], [1.5]]
    indexer = sk.StringIndexer().fit([{"k": Decimal("1.5")}, {"k": Decimal("2.25")}])
    assert indexer.transform([{"k": Decimal("1.5")}]).item() == 0


def test_a_dictionary_that_repeats_a_value():
    column = pa.DictionaryArray.from_arrays([0, 1, 1, 2, 2], ["a", "b", "a"])
    assert sk.StringIndexer().fit(pa.table({"c": column})).labels_ == ["a", "b"]


def test_column_labels_that_are_not_strings():
    stage = sk.Binarizer(input_col="x", output_col="o", threshold=2).fit(FRAME)
    assert stage.transform(pd.DataFrame({0: [9], "x": [1]})).to_dict("records") == [
        {0: 9, "x": 1, "o": 0}
    ]
    filled = sk.Imputer(input_col="1", output_col="1").fit_transform(pd.DataFrame(np.eye(3)))
    assert list(filled.columns) == [0, 1, 2]


def test_attributes_beside_a_text_column_that_passes_through():
    model = make_stock_pipeline(
        make_column_transformer(
            (sk.StringIndexer(handle_invalid="keep"), ["c"]), ("passthrough", ["c"])
        ),
        make_column_transformer((sk.OneHotEncoder(), [0])),
    )
    assert model.fit_transform(FRAME).shape == (4, 3)


def test_copies_of_a_frame_cannot_change_each_other():
    frame = sk.VectorAssembler(input_cols=["x"], output_col="v").transform(FRAME)
    with pytest.raises(ValueError, match="read-only"):
        sk.to_matrix(frame.copy(), "v")[0] = 0
    source = FRAME.copy()
    stage = sk.Binarizer(input_col="x", output_col="o").set_output(transform="polars")
    result = stage.transform(source)
    source.loc[0, "x"] = 99
    assert result["x"][0] == 1


def test_a_list_parameter_that_is_edited_in_place():
    columns = ["x"]
    assembler = sk.VectorAssembler(input_cols=columns)
    assert assembler.transform(FRAME).shape == (4, 1)
    columns.append("x")
    assert assembler.transform(FRAME).shape == (4, 2)


def test_a_fitted_stage_keeps_no_training_values():
    frame = pd.DataFrame({"c": pd.Categorical(["private"])})
    assert b"private" not in pickle.dumps(sk.FeatureHasher().fit(frame))


def test_a_failed_fit_transform_leaves_the_earlier_fit():
    indexer = sk.StringIndexer().fit(FRAME[["c"]])
    with pytest.raises(ValueError, match="null"):
        indexer.fit_transform(pd.DataFrame({"d": ["z", None]}))
    assert indexer.labels_ == ["b", "a", "c"]


def test_a_timestamp_beside_sparse_features_in_pca():
    X = np.random.default_rng(0).normal([1.7e9, 0, 0], [3, 2, 1], (1000, 3))
    dense, from_sparse = (sk.PCA(k=3).fit(x) for x in (X, sparse.csr_matrix(X)))
    assert_allclose(from_sparse.explained_variance_, dense.explained_variance_, rtol=1e-12)


def test_a_subclass_with_its_own_fit_is_called():
    class Wider(sk.StandardScaler):
        def fit(self, X, y=None):
            super().fit(X, y).std_ *= 100
            return self

    assert (
        sk.make_pipeline(Wider(), sk.Binarizer(threshold=1)).fit_transform([[2], [4], [6]]).sum()
        == 0
    )


@pytest.mark.parametrize(
    "final", [ml.classification.LogisticRegression(regParam=0.01), LogisticRegression()]
)
@pytest.mark.parametrize("scoring", [None, sk.scorer("roc_auc")])
def test_scoring_a_pipeline_that_indexes_its_own_label(final, scoring):
    frame = pd.DataFrame({"x": [-2.0, 1, 2] * 6, "y": [0, 1, 1] * 6})  # 1 gets the index 0
    stages = [
        ml.feature.StringIndexer(inputCol="y", outputCol="label"),
        ml.feature.VectorAssembler(inputCols=["x"], outputCol="features"),
    ]
    model = ml.Pipeline(stages=[*stages, final]).to_sklearn()
    assert cross_val_score(model, frame, frame["y"], scoring=scoring, cv=2).tolist() == [1, 1]
