"""Singular vectors with the signs that the JVM's LAPACK gives them.

Spark ships a Java build of LAPACK 3.1. Since 3.10, which NumPy has, a plane rotation takes
another sign, and so about one small matrix in five has some singular vectors flipped. To find
which, this runs the Demmel-Kahan iteration with the old rotation on a single probe vector.
"""

import math

import numpy as np

# LAPACK divides and conquers anything wider, which fixes the signs without such rotations.
_ITERATED_UP_TO = 25
_EPSILON = 2.0**-53
_TOLERANCE = _EPSILON**0.875

Floats = list[float]


def left_singular_vectors(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of a square matrix, as columns; and its singular values, descending."""
    vectors, values, _ = np.linalg.svd(matrix)
    if 2 < len(matrix) <= _ITERATED_UP_TO and values[0] > 0:
        probe = np.cos(np.arange(len(matrix)) ** 2 + 1.0)  # at right angles to nothing likely
        diagonal, above, image = _bidiagonalise(matrix / values[0], probe)
        _diagonalise(diagonal, above, image)
        wanted = np.take(image, np.argsort(-np.abs(diagonal), kind="stable"))
        vectors = vectors * np.where(wanted * (probe @ vectors) < 0, -1, 1)
    return vectors, values


def _bidiagonalise(matrix: np.ndarray, probe: np.ndarray) -> tuple[Floats, Floats, Floats]:
    """The two diagonals after Householder reflections, and the probe in the new left basis."""
    work = np.column_stack([matrix, probe])
    for i in range(len(matrix) - 1):
        _reflect(work[i:, i:])
        _reflect(work[i:, i + 1 : -1].T)
    return work.diagonal().tolist(), work.diagonal(1)[:-1].tolist(), work[:, -1].tolist()


def _reflect(block: np.ndarray) -> None:
    """Reflect the columns, so that the first one is zero below its head."""
    normal = block[:, 0].copy()
    if tail := normal[1:] @ normal[1:]:
        normal[0] += math.copysign(math.sqrt(normal[0] ** 2 + tail), normal[0])
        block -= normal[:, np.newaxis] * (normal @ block * (2 / (normal[0] ** 2 + tail)))


def _rotation(f: float, g: float) -> tuple[float, float, float]:
    """The cosine and sine that turn (f, g) onto the first axis, and where it lands."""
    if not f or not g:
        return (0.0, 1.0, g) if g else (1.0, 0.0, f)
    length = -math.hypot(f, g) if f < -abs(g) else math.hypot(f, g)
    return f / length, g / length, length


def _least_estimates(d: Floats, e: Floats) -> Floats:
    """Running lower estimates of the least singular value."""
    estimates = [last := abs(d[0])]
    for diagonal, above in zip(d[1:], e):
        estimates.append(last := abs(diagonal) * (last and last / (last + abs(above))))
    return estimates


def _diagonalise(d: Floats, e: Floats, probe: Floats) -> None:
    """Drive ``e`` to zero in place, turning the probe as the left vectors turn."""
    size = end = len(d)
    negligible = max(_TOLERANCE * min(_least_estimates(d, e)) / math.sqrt(size), 1e-300)
    previous, step = (0, 0), 1
    for _ in range(30 * size):
        start = end - 1
        while start > 0 and abs(e[start - 1]) > negligible:
            start -= 1
        if end - start == 2:
            turn, d[start:end], _ = np.linalg.svd([[d[start], e[start]], [0, d[start + 1]]])
            probe[start:end] = (probe[start:end] @ turn).tolist()
        if end - start <= 2:
            if (end := start) < 2:
                return
            continue
        if start >= previous[1] or end <= previous[0]:  # a new block runs from its larger end
            step = 1 if abs(d[start]) >= abs(d[end - 1]) else -1
        block = d[start:end][::step], e[start : end - 1][::step], probe[start:end][::step]
        if _iterate(*block, size, downward=step == 1):
            previous = start, end
        d[start:end], e[start : end - 1], probe[start:end] = (part[::step] for part in block)


def _iterate(d: Floats, e: Floats, probe: Floats, size: int, downward: bool) -> bool:
    """Drop one entry of ``e`` that has converged, or else sweep once and say so."""
    estimates = _least_estimates(d, e)
    for i, bound in [(-1, abs(d[-1])), *enumerate(estimates[:-1])]:
        if abs(e[i]) <= _TOLERANCE * bound:
            e[i] = 0.0
            return False
    f, g, h = abs(d[-2]), e[-1], abs(d[-1])
    shift = 2 * f * h / (math.hypot(f + h, g) + math.hypot(f - h, g))
    graded = size * min(estimates) <= max(_EPSILON / _TOLERANCE, 0.01) * max(map(abs, d + e))
    unshifted = graded or (shift / d[0]) ** 2 < _EPSILON
    turns = _sweep_unshifted(d, e) if unshifted else _sweep(d, e, shift)
    # Sweeping upward is sweeping the transpose, which swaps left and right.
    for i, (cos, sin) in enumerate(turns[1::2] if downward else turns[::2]):
        probe[i], probe[i + 1] = (
            cos * probe[i] + sin * probe[i + 1],
            cos * probe[i + 1] - sin * probe[i],
        )
    return True


def _sweep(d: Floats, e: Floats, shift: float) -> list[tuple[float, float]]:
    """One implicit QR step. Gives its rotations: from the right and from the left in turn."""
    turns = []
    f, g = (abs(d[0]) - shift) * (math.copysign(1, d[0]) + shift / d[0]), e[0]
    for i in range(len(e)):
        cos, sin, length = _rotation(f, g)
        turns.append((cos, sin))
        if i:
            e[i - 1] = length
        f, g = cos * d[i] + sin * e[i], sin * d[i + 1]
        above, below = cos * e[i] - sin * d[i], cos * d[i + 1]
        cos, sin, d[i] = _rotation(f, g)
        turns.append((cos, sin))
        f, d[i + 1] = cos * above + sin * below, cos * below - sin * above
        if i + 1 < len(e):
            g, e[i + 1] = sin * e[i + 1], cos * e[i + 1]
    e[-1] = f
    return turns


def _sweep_unshifted(d: Floats, e: Floats) -> list[tuple[float, float]]:
    """The same without a shift, in a form that keeps tiny singular values accurate."""
    turns = []
    cos, left_cos, left_sin = 1.0, 1.0, 0.0
    for i in range(len(e)):
        cos, sin, length = _rotation(d[i] * cos, e[i])
        if i:
            e[i - 1] = left_sin * length
        left_cos, left_sin, d[i] = _rotation(left_cos * length, d[i + 1] * sin)
        turns += [(cos, sin), (left_cos, left_sin)]
    d[-1], e[-1] = d[-1] * cos * left_cos, d[-1] * cos * left_sin
    return turns
