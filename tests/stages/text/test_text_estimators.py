"""scikit-learn's conventions, which check_estimator does not try on text."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import skspark
from skspark import (
    IDF,
    CountVectorizer,
    HashingTF,
    NGram,
    RegexTokenizer,
    StopWordsRemover,
    Tokenizer,
    Word2Vec,
)
from skspark.exceptions import (
    InputError,
    InputTypeError,
    NotFittedError,
)

TEXTS = ["The red wine", "a RED rose", "", "the white wine"]
TOKENS = [text.split() for text in TEXTS]
STAGES = [
    (Tokenizer(), TEXTS),
    (RegexTokenizer(pattern="e", min_token_length=2), TEXTS),
    (StopWordsRemover(stop_words=["the"]), TOKENS),
    (NGram(n=3), TOKENS),
    (HashingTF(num_features=8), TOKENS),
    (CountVectorizer(vocab_size=4), TOKENS),
    pytest.param(Word2Vec(vector_size=2, min_count=1), TOKENS, marks=pytest.mark.gensim),
]
CONTAINERS = {
    "tuple": tuple,
    "objects": lambda rows: np.fromiter(rows, object),
    "series": lambda rows: pd.Series(rows, index=[7, 7, 3, 1]),
    "frame": lambda rows: pd.DataFrame({"x": rows}),
    "arrow": lambda rows: pa.array([rows[0], *rows])[1:],
    "chunks": lambda rows: pa.table({"x": pa.chunked_array([rows[:1], rows[1:]])}),
    "polars": lambda rows: pl.DataFrame({"x": rows}),
    "records": lambda rows: [{"x": row} for row in rows],
}

each_stage = pytest.mark.parametrize(("stage", "rows"), STAGES, ids=lambda x: type(x).__name__)


def plain(result):
    return (result.toarray() if sparse.issparse(result) else result).tolist()


@each_stage
@pytest.mark.parametrize("container", CONTAINERS)
def test_container_does_not_matter(stage, rows, container):
    result = clone(stage).fit_transform(CONTAINERS[container](rows))
    assert plain(result) == plain(clone(stage).fit(rows).transform(rows))


@each_stage
def test_parameters_survive_clone_and_fit(stage, rows):
    params = stage.get_params()
    assert clone(stage).fit(rows).get_params() == params
    assert type(stage)().set_params(**params).get_params() == params


@each_stage
def test_pickled_stage_gives_each_row_the_same_alone(stage, rows):
    fitted = clone(stage).fit(rows)
    expected = plain(fitted.transform(rows))
    restored = pickle.loads(pickle.dumps(fitted))
    assert [plain(restored.transform([row]))[0] for row in rows] == expected
    assert plain(restored.transform([])) == []


@each_stage
def test_feature_names_match_the_frame(stage, rows):
    stage = clone(stage).set_output(transform="pandas")
    result = stage.fit_transform(pd.DataFrame({"x": rows}, index=[7, 7, 3, 1]))
    assert result.columns.tolist() == stage.get_feature_names_out().tolist()
    assert result.index.tolist() == [7, 7, 3, 1]


@each_stage
def test_bad_input_names_stage_and_column(stage, rows):
    name = type(stage).__name__
    with pytest.raises(InputError, match=f"{name}: column 'x' holds null.*drop"):
        clone(stage).fit_transform(pd.DataFrame({"x": [*rows, None]}))
    with pytest.raises(InputTypeError, match=f"{name}: column 'x' holds int64 values such as 3"):
        clone(stage).fit_transform(pd.DataFrame({"x": [3]}))
    with pytest.raises(
        InputTypeError, match=f"{name}: column 'x' holds .*(string for each|Tokenizer)"
    ):
        clone(stage).fit_transform(pd.DataFrame({"x": TEXTS if rows is TOKENS else TOKENS}))


@pytest.mark.parametrize("stage", [CountVectorizer(), Word2Vec()])
def test_transform_needs_fit(stage):
    with pytest.raises(NotFittedError):
        stage.transform(TOKENS)


@pytest.mark.parametrize("make", [make_pipeline, skspark.make_pipeline])
def test_grid_search_finds_that_word_order_matters(make):
    texts, y = ["dog bites man", "man bites dog"] * 4, [0, 1] * 4
    steps = Tokenizer(), StopWordsRemover(), NGram(), CountVectorizer(), IDF(), LogisticRegression()
    search = GridSearchCV(make(*steps), {"ngram__n": [1, 2]}, cv=2).fit(texts, y)
    assert search.cv_results_["mean_test_score"].tolist() == [0.5, 1.0]


def test_words_name_the_features_of_a_column_transformer():
    words = make_pipeline(Tokenizer(), CountVectorizer(vocab_size=3), IDF())
    transformer = ColumnTransformer([("text", words, "text")]).fit(pd.DataFrame({"text": TEXTS}))
    assert transformer.get_feature_names_out().tolist() == ["text__red", "text__the", "text__wine"]
