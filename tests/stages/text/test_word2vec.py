import random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skspark import Word2Vec
from skspark.exceptions import (
    InputError,
    LimitError,
)

TOPICS = [["red", "green", "blue", "pink"], ["cat", "dog", "cow", "hen"]]


@pytest.fixture(scope="module")
def rows():
    rng = random.Random(0)
    return [rng.choices(TOPICS[row % 2], k=6) for row in range(400)]


@pytest.mark.gensim
def test_words_of_one_topic_become_synonyms(rows):
    model = Word2Vec(vector_size=8, max_iter=3).fit(rows)
    assert set(model.find_synonyms("red", 3)["word"]) == {"green", "blue", "pink"}


@pytest.mark.gensim
def test_fit_repeats_for_a_seed(rows):
    first, again, other = (Word2Vec(seed=seed).fit(rows).vectors_ for seed in (-1, -1, 2))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.gensim
def test_sentences_of_one_word_teach_nothing(rows):
    untrained = Word2Vec(max_iter=0).fit(rows).vectors_
    assert_array_equal(Word2Vec(max_sentence_length=1).fit(rows).vectors_, untrained)


@pytest.mark.parametrize("verbose", [False, True])
@pytest.mark.gensim
def test_progress_is_shown_when_verbose(rows, capsys, verbose):
    Word2Vec(verbose=verbose).fit(rows)
    assert ("2400/2400" in capsys.readouterr().err) == verbose


@pytest.mark.gensim
def test_rare_and_null_tokens_get_no_vector():
    assert Word2Vec(min_count=2).fit([["a", None, "b", None, "a"]]).words_ == ["a"]
    with pytest.raises(InputError, match=r"Word2Vec: no word .* occurs 5 times. Lower min_count"):
        Word2Vec().fit([["a"]])


@pytest.mark.gensim
def test_refusals(rows):
    with pytest.raises(LimitError, match=r"past the limit.*Lower vector_size"):
        Word2Vec(vector_size=2**30).fit(rows)
    model = Word2Vec(vector_size=2).fit(rows)
    for word, num, reason in [("x", 1, "no vector"), ("red", 0, "num is 0"), ([1], 1, "of 2")]:
        with pytest.raises(InputError, match=f"Word2Vec: .*{reason}"):
            model.find_synonyms(word, num)


@pytest.mark.spark
def test_results_for_sparks_vectors_are_sparks(spark, rows):
    from pyspark.ml import feature, linalg

    test = [*rows[:3], [], ["unknown"], ["red", None, "unknown"]]
    train, frame = (spark.createDataFrame(zip(r), "x array<string>") for r in (rows, test))
    theirs = feature.Word2Vec(vectorSize=5, seed=1, inputCol="x", outputCol="out").fit(train)
    words, vectors = zip(*theirs.getVectors().collect())
    ours = Word2Vec()
    ours.words_, ours.vectors_ = list(words), np.array([v.toArray() for v in vectors], np.float32)

    expected = [row.out.toArray() for row in theirs.transform(frame).collect()]
    assert_allclose(ours.transform(test), expected, rtol=0, atol=1e-12)
    assert_array_equal([v.toArray() for v in ours.get_vectors()["vector"]], ours.vectors_)
    for word in ("red", linalg.Vectors.dense(1, 2, 3, 4, 5)):
        found, wanted = ours.find_synonyms_array(word, 20), theirs.findSynonymsArray(word, 20)
        assert [w for w, _ in found] == [w for w, _ in wanted]
        # Spark works these out in single precision, in an order that depends on its BLAS.
        assert_allclose([s for _, s in found], [s for _, s in wanted], rtol=0, atol=1e-6)
