"""``java.util.Random``, whose sequence for a seed is fixed by the Java specification."""

import numpy as np

_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 0xB
_BLOCK = 1 << 14
_MASK = (1 << 48) - 1


def as_long(value: int) -> int:
    """The integer as Java's ``long`` holds it, which wraps around."""
    return (int(value) + (1 << 63)) % (1 << 64) - (1 << 63)


class JavaRandom:
    """Java's 48-bit linear congruential generator.

    >>> generator = JavaRandom(42)
    >>> [generator.next_int(10) for _ in range(5)]
    [0, 3, 8, 4, 0]
    >>> JavaRandom(42).next_gaussians(2)
    array([1.14190532, 0.91940795])
    """

    def __init__(self, seed: int) -> None:
        self._state = (int(seed) ^ _MULTIPLIER) & _MASK
        self._spare_gaussian = np.empty(0)

    def next_int(self, bound: int | None = None) -> int:
        """A uniform integer from 0 up to, but not including, `bound`; or any of 32 bits."""
        if bound is None:
            return (self._next_bits(32) ^ 1 << 31) - (1 << 31)
        if bound.bit_count() == 1:
            return bound * self._next_bits(31) >> 31
        unbiased = (1 << 31) // bound * bound
        while (draw := self._next_bits(31)) >= unbiased:
            pass
        return draw % bound

    def next_gaussians(self, count: int) -> np.ndarray:
        """What `count` calls of ``nextGaussian`` give. It makes two at a time, and keeps one."""
        parts = [self._spare_gaussian]
        missing = count - len(self._spare_gaussian)
        while missing > 0:
            # Drawing more pairs than are missing would advance the state further than Java does.
            attempts = min((missing + 1) // 2, _BLOCK)
            points = 2 * self.next_doubles(2 * attempts).reshape(-1, 2) - 1
            squares = (points * points).sum(axis=1, keepdims=True)
            inside = ((squares > 0) & (squares < 1)).ravel()
            points, squares = points[inside], squares[inside]
            parts.append((points * np.sqrt(-2 * np.log(squares) / squares)).ravel())
            missing -= points.size
        gaussians = np.concatenate(parts)
        self._spare_gaussian = gaussians[count:].copy()
        return gaussians[:count]

    def next_doubles(self, count: int) -> np.ndarray:
        """What `count` calls of ``nextDouble`` give."""
        states = self._next_states(2 * count)
        return ((states[::2] >> 22 << 27) + (states[1::2] >> 21)) / (1 << 53)

    def next_longs(self, count: int) -> np.ndarray:
        """What `count` calls of ``nextLong`` give."""
        halves = (self._next_states(2 * count) >> 16).astype(np.int32).astype(np.int64)
        return (halves[::2] << 32) + halves[1::2]

    def _next_states(self, count: int) -> np.ndarray:
        # Each state is a polynomial in the multiplier, and overflow does not reach the low bits.
        powers = np.cumprod(np.full(count, _MULTIPLIER, np.uint64))
        states = (powers * self._state + (np.cumsum(powers) - powers + 1) * _INCREMENT) & _MASK
        self._state = int(states[-1])
        return states

    def _next_bits(self, count: int) -> int:
        self._state = (self._state * _MULTIPLIER + _INCREMENT) & _MASK
        return self._state >> (48 - count)
