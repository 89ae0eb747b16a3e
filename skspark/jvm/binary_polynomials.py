"""Polynomials whose coefficients are bits, with which a linear generator can jump ahead.

If a generator's states obey the polynomial p, its state after j steps is the exclusive or of those
early states that the coefficients of ``x**j mod p`` select (Haramoto and others, 2008).
"""

import numpy as np
from scipy import fft


def minimal_polynomial(bits: list[int]) -> int:
    """The shortest recurrence of a sequence, by Berlekamp and Massey. Bit i is that of x**i."""
    current = previous = 1
    length, last_change, recent = 0, -1, 0
    for position, bit in enumerate(bits):
        recent = recent << 1 | bit
        if (current & recent).bit_count() % 2:
            mended = current ^ previous << position - last_change
            if 2 * length <= position:
                length, last_change, previous = position + 1 - length, position, current
            current = mended
    return int(f"{current:0{length + 1}b}"[::-1], 2)


class Modulus:
    """Arithmetic modulo one polynomial, on arrays of `degree` coefficients from the lowest up."""

    def __init__(self, polynomial: int) -> None:
        self.degree = degree = polynomial.bit_length() - 1
        self._size = fft.next_fast_len(2 * degree + 1, real=True)
        quotient, remainder = 0, 1 << 2 * degree
        while (shift := remainder.bit_length() - 1 - degree) >= 0:
            quotient, remainder = quotient | 1 << shift, remainder ^ polynomial << shift
        self._divisor, self._reciprocal = (self._spectrum(_bits(p)) for p in (polynomial, quotient))

    def multiply(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Their product, reduced by Barrett's method: two more products replace the division."""
        degree = self.degree
        product = self._times(first, self._spectrum(second))
        quotient = self._times(product[degree:], self._reciprocal)[degree:]
        return (product ^ self._times(quotient, self._divisor))[:degree]

    def _spectrum(self, coefficients: np.ndarray) -> np.ndarray:
        # Up to degree 100,000, single precision leaves each count within 0.1 of its integer.
        return fft.rfft(coefficients.astype(np.float32), self._size)

    def _times(self, coefficients: np.ndarray, spectrum: np.ndarray) -> np.ndarray:
        counts = fft.irfft(self._spectrum(coefficients) * spectrum, self._size)
        return (counts[: 2 * self.degree] + 0.5).astype(np.int32).astype(np.uint8) & 1


def _bits(polynomial: int) -> np.ndarray:
    return np.frombuffer(f"{polynomial:b}"[::-1].encode(), np.uint8) & 1
