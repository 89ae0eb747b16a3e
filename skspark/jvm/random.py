"""``java.util.Random``, whose sequence for a seed is fixed by the Java specification."""

import math

_MULTIPLIER = 0x5DEECE66D
_MASK = (1 << 48) - 1


class JavaRandom:
    """Java's 48-bit linear congruential generator.

    >>> generator = JavaRandom(42)
    >>> [generator.next_int(10) for _ in range(5)]
    [0, 3, 8, 4, 0]
    >>> round(JavaRandom(42).next_gaussian(), 12)
    1.141905315473
    """

    def __init__(self, seed: int) -> None:
        self._state = (int(seed) ^ _MULTIPLIER) & _MASK
        self._spare_gaussian: float | None = None

    def next_int(self, bound: int) -> int:
        """A uniform integer from 0 up to, but not including, `bound`."""
        if bound.bit_count() == 1:
            return bound * self._next_bits(31) >> 31
        unbiased = (1 << 31) // bound * bound
        while (draw := self._next_bits(31)) >= unbiased:
            pass
        return draw % bound

    def next_double(self) -> float:
        """A uniform number from 0 up to, but not including, 1."""
        return ((self._next_bits(26) << 27) + self._next_bits(27)) / (1 << 53)

    def next_gaussian(self) -> float:
        """A standard normal number. The polar method makes two, and keeps one for the next call."""
        if self._spare_gaussian is not None:
            spare, self._spare_gaussian = self._spare_gaussian, None
            return spare
        while True:
            x, y = 2 * self.next_double() - 1, 2 * self.next_double() - 1
            square = x * x + y * y
            if 0 < square < 1:
                scale = math.sqrt(-2 * math.log(square) / square)
                self._spare_gaussian = y * scale
                return x * scale

    def _next_bits(self, count: int) -> int:
        self._state = (self._state * _MULTIPLIER + 0xB) & _MASK
        return self._state >> (48 - count)
