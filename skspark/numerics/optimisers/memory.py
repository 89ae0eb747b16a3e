"""What the latest steps tell of the objective's curvature."""

from collections import deque
from typing import NamedTuple

import numpy as np

from skspark.numerics.optimisers.line_search import NoStepError

_MAX_PAIRS = 10


class Pair(NamedTuple):
    """A step, and the change that it made in the gradient: s and y in the literature."""

    step: np.ndarray
    change: np.ndarray
    product: float


class Hessian(NamedTuple):
    """The matrix ``scale * I - basis @ middle @ basis.T``, which is never formed."""

    scale: float
    basis: np.ndarray
    middle: np.ndarray

    def times(self, vector: np.ndarray) -> np.ndarray:
        return self.scale * vector - self.basis @ (self.middle @ (vector @ self.basis))

    def solve(self, vector: np.ndarray) -> np.ndarray:
        """The inverse times ``vector``, by the Sherman-Morrison-Woodbury formula."""
        scale, basis, middle = self
        small = np.eye(len(middle)) - middle @ (basis.T @ basis) / scale
        return vector / scale + basis @ np.linalg.solve(small, middle @ (vector @ basis)) / scale**2


class Memory:
    """The latest pairs, oldest first, and the BFGS estimate of the Hessian that they give."""

    def __init__(self) -> None:
        self.pairs: deque[Pair] = deque(maxlen=_MAX_PAIRS)

    def add(self, step: np.ndarray, change: np.ndarray) -> None:
        self.pairs.append(Pair(step, change, step @ change))

    def newton_step(self, gradient: np.ndarray) -> np.ndarray:
        """The step to the estimate's minimum, by the two-loop recursion (Nocedal, 1980)."""
        direction = -gradient
        if not self.pairs:
            return direction
        shares = []
        for step, change, product in reversed(self.pairs):
            shares.append(step @ direction / product)
            direction -= shares[-1] * change
        newest = self.pairs[-1]
        if not newest.product >= 0 or np.isnan(shares).any():
            raise NoStepError
        direction *= newest.product / (newest.change @ newest.change)
        for (step, change, product), share in zip(self.pairs, reversed(shares)):
            direction += (share - change @ direction / product) * step
        return direction

    def hessian(self, size: int) -> Hessian:
        """The estimate in compact form (Byrd, Nocedal and Schnabel, 1994)."""
        if not self.pairs:
            return Hessian(1.0, np.empty((size, 0)), np.empty((0, 0)))
        steps, changes, products = map(np.array, zip(*self.pairs))
        scale = changes[-1] @ changes[-1] / products[-1]
        earlier = np.tril(steps @ changes.T, -1)
        inverse = np.block([[-np.diag(products), earlier.T], [earlier, scale * (steps @ steps.T)]])
        return Hessian(scale, np.vstack([changes, scale * steps]).T, np.linalg.inv(inverse))
