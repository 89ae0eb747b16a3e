"""Spark's own generator, ``XORShiftRandom``, and the rows that an RDD's ``sample`` keeps."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from skspark.jvm.murmur3 import hash_longs
from skspark.jvm.random import JavaRandom, as_long

_HASH_SEED = 0x3C074A61
_BLOCK = 1 << 16
# Up to this fraction Spark draws the gaps between kept rows, and not a number for each row.
_MAX_GAP_FRACTION, _SMALLEST_DRAW = 0.4, 5e-11


class XorShiftRandom:
    """The generator behind ``rand``, ``randomSplit`` and most of Spark's training.

    >>> XorShiftRandom(42).next_doubles(2)
    array([0.61918937, 0.50960188])
    """

    def __init__(self, seed: int) -> None:
        self._state = _first_states([as_long(seed)])

    def next_int(self) -> int:
        """Any signed 32-bit integer."""
        self._state = _step(self._state)
        return int(self._state.astype(np.int32)[0])

    def next_doubles(self, count: int) -> np.ndarray:
        """What `count` calls of ``nextDouble`` give."""
        doubles = np.empty(count)
        for start in range(0, count, _BLOCK):
            states = _following(self._state, 2 * min(_BLOCK, count - start))
            doubles[start : start + _BLOCK], self._state = _to_doubles(states)[0], states[:, -1]
        return doubles


def doubles_for_each(seeds: ArrayLike, count: int) -> np.ndarray:
    """For each seed, a row with the first `count` doubles of its generator."""
    return _to_doubles(_following(_first_states(seeds), 2 * count))


def sampled_rows(n_rows: int, fraction: float, seed: int) -> np.ndarray:
    """The positions that ``rdd.sample(False, fraction, seed)`` keeps of one partition."""
    if fraction >= 1:
        return np.arange(n_rows)
    generator = XorShiftRandom(int(JavaRandom(seed).next_longs(1)[0]))
    if fraction > _MAX_GAP_FRACTION:
        return np.flatnonzero(generator.next_doubles(n_rows) <= fraction)
    kept = np.array([-1])
    while kept[-1] < n_rows:
        draws = np.maximum(generator.next_doubles(int(1.1 * fraction * n_rows) + 8), _SMALLEST_DRAW)
        gaps = (np.log(draws) / math.log1p(-fraction)).astype(np.intp)
        kept = np.append(kept, kept[-1] + np.cumsum(gaps + 1))
    return kept[1 : np.searchsorted(kept, n_rows)]


def _first_states(seeds: ArrayLike) -> np.ndarray:
    big_endian = np.asarray(seeds, np.int64).byteswap()
    low = hash_longs(big_endian, _HASH_SEED)
    return np.column_stack([low, hash_longs(big_endian, low)]).view(np.uint64)[:, 0]


def _step(states: np.ndarray) -> np.ndarray:
    states = states ^ (states << np.uint64(21))
    states ^= states >> np.uint64(35)
    states ^= states << np.uint64(4)
    return states


def _to_doubles(states: np.ndarray) -> np.ndarray:
    bits = states.view(np.int64)
    return (((bits[:, ::2] & (1 << 26) - 1) << 27) + (bits[:, 1::2] & (1 << 27) - 1)) / (1 << 53)


def _following(starts: np.ndarray, count: int) -> np.ndarray:
    """For each state, a row with the next `count`. Lanes jump ahead, and then step together."""
    log_steps = min(max((len(starts) * count).bit_length() // 2 - 3, 1), 6)
    n_lanes, lanes = -(-count >> log_steps), starts[:, np.newaxis]
    while (have := lanes.shape[1]) < n_lanes:
        ahead = _jump(lanes[:, : n_lanes - have], log_steps + have.bit_length() - 1)
        lanes = np.hstack([lanes, ahead])
    states = np.empty((min(1 << log_steps, count), *lanes.shape), np.uint64)
    for step in states:
        step[:] = lanes = _step(lanes)
    return states.transpose(1, 2, 0).reshape(len(starts), -1)[:, :count]


def _jump(states: np.ndarray, log_steps: int) -> np.ndarray:
    """The states after ``2**log_steps`` steps. A step is linear, so each byte can go alone."""
    state_bytes = np.ascontiguousarray(states).view(np.uint8).reshape(-1, 8).T
    places = state_bytes + np.arange(0, 2048, 256)[:, np.newaxis]
    return np.bitwise_xor.reduce(_jump_table(log_steps).take(places)).reshape(states.shape)


@cache
def _jump_table(log_steps: int) -> np.ndarray:
    """What each value of each of a state's bytes becomes."""
    if log_steps:
        return _jump(_jump_table(log_steps - 1), log_steps - 1)
    return _step(np.arange(256, dtype=np.uint64) << np.arange(0, 64, 8, dtype=np.uint64)[:, None])
