"""Stages that turn text into tokens, and tokens or whole rows into vectors."""

from skspark.stages.text.count_vectorizer import CountVectorizer
from skspark.stages.text.feature_hasher import FeatureHasher
from skspark.stages.text.hashing_tf import HashingTF
from skspark.stages.text.idf import IDF
from skspark.stages.text.n_gram import NGram
from skspark.stages.text.stop_words_remover import StopWordsRemover
from skspark.stages.text.tokenizers import RegexTokenizer, Tokenizer
from skspark.stages.text.word2vec import Word2Vec

__all__ = [
    "IDF",
    "CountVectorizer",
    "FeatureHasher",
    "HashingTF",
    "NGram",
    "RegexTokenizer",
    "StopWordsRemover",
    "Tokenizer",
    "Word2Vec",
]
