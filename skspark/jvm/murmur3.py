"""Spark's MurmurHash3 (x86, 32 bits) over whole arrays.

Every function takes one seed or a seed for each row, and returns signed 32-bit hashes.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from skspark.jvm.strings import as_large_strings, utf8_buffers

SPARK_SEED = 42

_MASK = 0xFFFFFFFF
_BLOCK_ROWS = 1 << 15
# Below this many strings, Python's integers are quicker than a round of NumPy calls.
_MIN_VECTORISED = 24


def hash_ints(values: ArrayLike, seed: ArrayLike = SPARK_SEED) -> np.ndarray:
    """Hash 32-bit integers.

    >>> hash_ints([0, 1]).tolist()
    [933211791, -559580957]
    """
    words = np.asarray(values).astype(np.uint32)
    return _finalise(_mix_state(_seeds(seed, len(words)), _mix_word(words)), 4).view(np.int32)


def hash_longs(values: ArrayLike, seed: ArrayLike = SPARK_SEED) -> np.ndarray:
    """Hash 64-bit integers.

    >>> hash_longs([0, 1]).tolist()
    [-1670924195, -1712319331]
    """
    longs = np.asarray(values, np.int64)
    state = _mix_state(_seeds(seed, len(longs)), _mix_word(longs.astype(np.uint32)))
    state = _mix_state(state, _mix_word((longs >> 32).astype(np.uint32)))
    return _finalise(state, 8).view(np.int32)


def hash_strings(
    texts: pa.Array | pa.ChunkedArray, seed: ArrayLike = SPARK_SEED, *, spark2: bool = False
) -> np.ndarray:
    """Hash the UTF-8 bytes of each text. A null hashes to its seed.

    With `spark2`, each of the last one to three bytes is mixed in as a whole signed word, as
    SQL's ``hash`` and the HashingTF of Spark 2 do.

    >>> hash_strings(pa.array(["Spark", None]), spark2=True).tolist()
    [228093765, 42]
    """
    texts = as_large_strings(texts)
    seeds = _seeds(seed, len(texts))
    offsets, data = utf8_buffers(texts)
    hashes = np.empty(len(texts), np.uint32)
    if len(texts) < _MIN_VECTORISED:
        bounds = offsets.tolist()
        for row, state in enumerate(seeds.tolist()):
            hashes[row] = _hash_one(data[bounds[row] : bounds[row + 1]], state, spark2)
    else:
        for start in range(0, len(texts), _BLOCK_ROWS):
            stop = start + _BLOCK_ROWS
            bounds = offsets[start : stop + 1]
            hashes[start:stop] = _hash_many(data, bounds, seeds[start:stop], spark2)
    if texts.null_count:
        np.copyto(hashes, seeds, where=texts.is_null().to_numpy(zero_copy_only=False))
    return hashes.view(np.int32)


def _hash_one(data: np.ndarray, state: int, spark2: bool) -> int:
    aligned = len(data) & ~3
    state = _mix_bytes(state, data[:aligned])
    if spark2:
        for byte in data[aligned:].view(np.int8).tolist():
            state = _mix_state(state, _mix_word(byte & _MASK))
    else:
        state ^= _mix_word(int.from_bytes(data[aligned:].tobytes(), "little"))
    return _finalise(state, len(data))


def _hash_many(data: np.ndarray, bounds: np.ndarray, seeds: np.ndarray, spark2: bool) -> np.ndarray:
    """Advance all strings a word at a time, and finish the few longest one by one."""
    lengths = np.diff(bounds)
    tails = bounds[1:] - (lengths & 3)
    word_at = np.ndarray(max(len(data) - 3, 0), "<u4", data, strides=(1,))
    state = seeds.copy()

    rows = np.flatnonzero(lengths >= 4)
    positions = bounds[rows]
    while len(rows) >= _MIN_VECTORISED:
        state[rows] = _mix_state(state[rows], _mix_word(word_at[positions]))
        positions += 4
        unfinished = positions < tails[rows]
        rows, positions = rows[unfinished], positions[unfinished]
    for row, position in zip(rows, positions):
        state[row] = _mix_bytes(int(state[row]), data[position : tails[row]])

    last_word = np.zeros_like(state)
    for place in range(3):
        rows = np.flatnonzero((lengths & 3) > place)
        byte = data[tails[rows] + place]
        if spark2:
            state[rows] = _mix_state(state[rows], _mix_word(byte.view(np.int8).astype(np.uint32)))
        else:
            last_word[rows] |= byte.astype(np.uint32) << 8 * place
    return _finalise(state ^ _mix_word(last_word), lengths.astype(np.uint32))


def _seeds(seed: ArrayLike, n_rows: int) -> np.ndarray:
    return np.full(n_rows, np.asarray(seed).astype(np.uint32))


def _mix_bytes(state: int, data: np.ndarray) -> int:
    for word in data.data.cast("I") if len(data) else ():
        state = _mix_state(state, _mix_word(word))
    return state


# The arithmetic below is written once, for a Python integer or an array of uint32.
def _mix_word[Word: (int, np.ndarray)](word: Word) -> Word:
    word = word * 0xCC9E2D51 & _MASK
    return (word << 15 | word >> 17) * 0x1B873593 & _MASK


def _mix_state[Word: (int, np.ndarray)](state: Word, mixed_word: Word) -> Word:
    state = state ^ mixed_word
    return (state << 13 | state >> 19) * 5 + 0xE6546B64 & _MASK


def _finalise[Word: (int, np.ndarray)](state: Word, n_bytes: Word | int) -> Word:
    state = state ^ n_bytes
    state = (state ^ state >> 16) * 0x85EBCA6B & _MASK
    state = (state ^ state >> 13) * 0xC2B2AE35 & _MASK
    return state ^ state >> 16
