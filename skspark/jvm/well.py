"""WELL19937c (Panneton, L'Ecuyer and Matsumoto, 2006), seeded as Commons Math seeds it.

Each step needs the output of the step before. So a long stream is cut into stretches, and each
runs in a lane of the same arrays, from a state that is found by jumping ahead.
"""

from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
from numpy import bitwise_xor as xor, left_shift, right_shift
from numpy.lib.stride_tricks import sliding_window_view

from skspark.jvm.binary_polynomials import Modulus, minimal_polynomial

_STATE_BITS, _HISTORY = 19937, 623
# But for that output, a step reads no word that is younger than this.
_SHORTEST_LAG = 70
_WORD = 0xFFFFFFFF


class Well:
    """One generator, or one for each lane along the last axis of its arrays.

    Parameters
    ----------
    history : ndarray of uint32
        The words that the last steps stored, oldest first.
    output : uint32 or ndarray of uint32
        The last output, before tempering.
    """

    def __init__(self, history: np.ndarray, output: np.ndarray | np.uint32) -> None:
        self._history, self._output = history, output

    @classmethod
    def seeded(cls, seed: int) -> Well:
        words = [seed >> 32 & _WORD, seed & _WORD]
        for position in range(2, _HISTORY + 1):
            signed = (words[-2] ^ 1 << 31) - (1 << 31)
            words.append(1812433253 * (signed ^ signed >> 30) + position & _WORD)
        state = np.array(words, np.uint32)
        return cls(state[:0:-1], state[0])

    def next_doubles(self, count: int) -> np.ndarray:
        """What `count` calls of ``nextDouble`` give, in each lane."""
        words = self._advance(2 * count)[1][1:]
        words ^= words << 7 & 0xE46E1700
        words ^= words << 15 & 0x9B868000
        tops = (words >> 6).view(np.int32)
        doubles = tops[1::2] * 2.0**-52
        doubles += tops[::2] * 2.0**-26
        return doubles

    def lanes(self, log_stride: int, positions: range) -> Well:
        """A lane that is ``position * 2**log_stride`` steps ahead, for each position."""
        stored, outputs = Well(self._history, self._output)._advance(_STATE_BITS + 8)
        # Eight coefficients are applied at a time, from the 256 sums that they can select.
        sums = np.zeros((256, _STATE_BITS + _HISTORY), np.uint32)
        for bit in range(8):
            sums[1 << bit : 2 << bit] = sums[: 1 << bit] ^ stored[bit : bit + sums.shape[1]]
        windows = sliding_window_view(sums, _HISTORY, axis=1)[:, ::8]
        history = np.empty((_HISTORY, len(positions)), np.uint32)
        output = np.empty(len(positions), np.uint32)
        for lane, position in enumerate(positions):
            jump = _jump(log_stride, position)
            parts = np.array_split(np.arange(len(jump)), 8)  # each fits in the cache
            history[:, lane] = xor.reduce([xor.reduce(windows[jump[part], part]) for part in parts])
            output[lane] = xor.reduce(outputs[: 8 * len(jump)] * _unpack(jump))
        return Well(history, output)

    def _advance(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The stored words and the outputs: those of the state, and then `count` more of each."""
        lanes = self._history.shape[1:]
        stored = np.concatenate([self._history, np.empty((count, *lanes), np.uint32)])
        outputs = np.empty((count + 1, *lanes), np.uint32)
        outputs[0], follow = self._output, _follow_in_lanes if lanes else _follow
        for start in range(0, count, _SHORTEST_LAG):
            now, size = _HISTORY + start, min(_SHORTEST_LAG, count - start)
            lags = (70, 179, 449, 622, 623)
            near, middle, far, low, high = (stored[now - lag : now - lag + size] for lag in lags)
            near, far = near ^ near >> 27, middle >> 9 ^ far ^ far >> 1
            mixed = near ^ far
            known = high & 0x80000000 ^ low & 0x7FFFFFFF ^ near << 9 ^ far << 21 ^ mixed >> 21
            outputs[start + 1 : start + 1 + size] = known
            follow(outputs[start : start + 1 + size])
            before = outputs[start : start + size]
            stored[now : now + size] = mixed ^ before ^ before << 25
        self._history, self._output = stored[count:], outputs[-1].copy()
        return stored, outputs


def _follow(outputs: np.ndarray) -> None:
    """Mix each output, in turn, into the next one. On one lane Python's integers are quickest."""
    word, *parts = outputs.tolist()
    outputs[1:] = [
        word := p ^ word >> 21 ^ (word & 0x7F) << 4 ^ (word & 0x7FFFFF) << 9 for p in parts
    ]


def _follow_in_lanes(outputs: np.ndarray) -> None:
    """The same in fewer operations, and without new arrays, since their number is what counts."""
    by_25, by_9, by_21, spread, part = np.empty((5, outputs.shape[1]), np.uint32)
    by_25[:], by_9[:], by_21[:] = 25, 9, 21
    for word, following in pairwise(outputs):
        xor(word, left_shift(word, by_25, spread), spread)
        xor(following, left_shift(spread, by_9, part), following)
        xor(following, right_shift(spread, by_21, part), following)


@lru_cache(maxsize=2048)
def _jump(log_stride: int, position: int) -> np.ndarray:
    """The coefficients of ``x**(position * 2**log_stride)``, packed into bytes."""
    if (steps := position << log_stride) < _STATE_BITS:
        return np.packbits(np.arange(_STATE_BITS) == steps, bitorder="little")
    halves = (log_stride, position // 2), (log_stride, position - position // 2)
    if position == 1:
        halves = (log_stride - 1, 1), (log_stride - 1, 1)
    first, second = (_unpack(_jump(*half)) for half in halves)
    return np.packbits(_modulus().multiply(first, second), bitorder="little")


def _unpack(jump: np.ndarray) -> np.ndarray:
    return np.unpackbits(jump, bitorder="little")


@cache
def _modulus() -> Modulus:
    outputs = Well.seeded(0)._advance(2 * _STATE_BITS)[1]
    return Modulus(minimal_polynomial((outputs[1:] & 1).tolist()))
