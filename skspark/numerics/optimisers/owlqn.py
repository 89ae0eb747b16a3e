"""L-BFGS with an L1 penalty."""

import numpy as np
from numpy.linalg import norm

from skspark.numerics.optimisers.lbfgs import LBFGS, Objective
from skspark.numerics.optimisers.line_search import Line, Point, backtrack


class OWLQN(LBFGS):
    """Orthant-wise L-BFGS (Andrew and Gao, 2007), for a smooth objective plus ``l1 @ abs(x)``.

    The penalty is smooth while no sign changes. So an entry that would cross 0 stops there, as in
    Breeze even if its ``l1`` is 0.
    """

    def __init__(self, objective: Objective, l1: np.ndarray) -> None:
        super().__init__(objective)
        self._l1 = l1

    def _evaluate(self, x: np.ndarray) -> Point:
        value, gradient = self._objective(x)
        # At 0 the penalty has a kink, and cancels as much of the gradient as it can.
        slopes = np.where(x == 0, np.clip(-gradient, -self._l1, self._l1), np.sign(x) * self._l1)
        return Point(x, value + self._l1 @ np.abs(x), gradient + slopes, value, gradient)

    def _step(self, point: Point, is_first: bool) -> Point:
        direction = self._memory.newton_step(point.gradient)
        downhill = np.where(direction * point.gradient < 0, direction, 0.0)
        signs = np.sign(np.where(point.x == 0, -point.gradient, point.x))
        line = Line(point, downhill, lambda x: self._evaluate(np.where(x * signs > 0, x, 0.0)))
        if is_first:
            return backtrack(line, float(0.5 / norm(point.smooth_gradient)), shrinking=0.1).point
        return backtrack(line, 1.0, shrinking=0.5).point
