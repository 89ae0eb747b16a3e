"""Training word vectors in gensim, set up as Spark sets up its own trainer."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from skspark._extras import import_extra
from skspark.stages.text.tokens import Tokens

# gensim ignores whatever a sentence holds beyond this.
_MAX_SENTENCE = 10_000
# Spark lets the learning rate fall to this share of where it started.
_LAST_STEP = 1e-4
_NO_WHEEL = "If pip has no build of it for your Python, take conda-forge's. "


def train(rows: Tokens, counts: dict[str, int], settings: dict[str, Any]) -> np.ndarray:
    """The vector of each word of `counts`. `settings` has Word2Vec's parameters."""
    from tqdm import tqdm

    model = import_extra("gensim.models", "word2vec", _NO_WHEEL).Word2Vec(
        vector_size=settings["vector_size"],
        window=min(settings["window_size"], _MAX_SENTENCE),
        alpha=settings["step_size"],
        min_alpha=settings["step_size"] * _LAST_STEP,
        seed=int(settings["seed"]) % 2**32,
        sg=1,
        hs=1,
        negative=0,
        sample=0,
        min_count=0,
        workers=1,
    )
    model.build_vocab_from_freq(counts)
    if settings["max_iter"] and len(counts) > 1:  # a single word has nothing to be told from
        n_words = len(rows.values)
        with tqdm(
            total=n_words * settings["max_iter"], unit="word", disable=not settings["verbose"]
        ) as progress:
            length = min(settings["max_sentence_length"], _MAX_SENTENCE)
            sentences = _Sentences(rows, length, progress)
            model.train(sentences, total_words=n_words, epochs=settings["max_iter"])
    return model.wv[list(counts)]


class _Sentences:
    """The rows in pieces of at most `length` words, afresh for each pass."""

    def __init__(self, rows: Tokens, length: int, progress: Any) -> None:
        self._rows, self._length, self._progress = rows, length, progress

    def __iter__(self) -> Iterator[list[str]]:
        codes, distinct = self._rows.encode()
        words = distinct.to_numpy(zero_copy_only=False)
        for first, end in pairwise(self._rows.offsets.tolist()):
            for start in range(first, end, self._length):
                sentence = words[codes[start : min(start + self._length, end)]].tolist()
                self._progress.update(len(sentence))
                yield sentence
