"""L-BFGS within bounds."""

import numpy as np
from numpy.linalg import norm

from skspark.numerics.optimisers.lbfgs import LBFGS, Objective
from skspark.numerics.optimisers.line_search import Line, Point, strong_wolfe
from skspark.numerics.optimisers.memory import Hessian

_FLAT_PROJECTED_GRADIENT = 1e-5
_LEAST_CURVATURE = 2.2e-16


class LBFGSB(LBFGS):
    """L-BFGS-B (Byrd, Lu, Nocedal and Zhu, 1995), for a smooth objective in a box.

    Each step finds which entries to hold at their bounds, by sliding down the gradient, and then
    aims at the minimum of the quadratic estimate over the others.
    """

    def __init__(self, objective: Objective, lower: np.ndarray, upper: np.ndarray) -> None:
        super().__init__(objective)
        self._lower, self._upper = lower, upper

    def _clip(self, x: np.ndarray) -> np.ndarray:
        return np.clip(x, self._lower, self._upper)

    def _steps_to_bounds(self, x: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """For each entry, the step along ``direction`` at which it meets its bound."""
        room = np.where(direction > 0, self._upper, self._lower) - x
        return np.where(direction == 0, np.inf, room / direction)

    def _is_stationary(self, point: Point, tol: float) -> bool:
        projected = norm(self._clip(point.x - point.gradient) - point.x, np.inf)
        return bool(projected < _FLAT_PROJECTED_GRADIENT) or super()._is_stationary(point, tol)

    def _remember(self, step: np.ndarray, change: np.ndarray) -> None:
        if abs(step @ change) > _LEAST_CURVATURE * norm(change):
            super()._remember(step, change)

    def _step(self, point: Point, is_first: bool) -> Point:
        hessian = self._memory.hessian(len(point.x))
        target = self._cauchy_point(point, hessian)
        if not is_first:
            target = self._minimum_over_free_entries(point, hessian, target)
        direction = target - point.x
        longest = self._steps_to_bounds(point.x, direction).min()
        line = Line(point, direction, lambda x: self._evaluate(self._clip(x)))
        return strong_wolfe(line, 1.0, max_trials=64, longest=longest).point

    def _cauchy_point(self, point: Point, hessian: Hessian) -> np.ndarray:
        """The estimate's first minimum down the gradient, each entry stopping at its bound.

        That path is straight between the times at which entries stop, so the estimate is a
        parabola on each of those segments. The arrays below have a row for each segment.
        """
        velocity = -point.gradient
        stop_times = self._steps_to_bounds(point.x, velocity)
        (stopping,) = np.nonzero((stop_times > 0) & (stop_times < np.inf))
        stopping = stopping[np.argsort(stop_times[stopping])]
        times = stop_times[stopping]
        unstopped = np.where(stop_times == np.inf, velocity, 0.0)

        # The entries that still move, and the way that the others have come, in Hessian's basis.
        parts = hessian.basis[stopping] * velocity[stopping, np.newaxis]
        moving = _sums_from_each(np.vstack([parts, unstopped @ hessian.basis]))
        stopped = np.vstack([np.zeros(parts.shape[1]), parts * times[:, np.newaxis]]).cumsum(axis=0)
        squared_speeds = _sums_from_each(np.append(velocity[stopping] ** 2, unstopped @ unstopped))

        bent = moving @ hessian.middle
        curvatures = hessian.scale * squared_speeds - (bent * moving).sum(axis=1)
        lowest_at = (squared_speeds + (bent * stopped).sum(axis=1)) / curvatures
        segment = np.append(lowest_at[:-1] < times, True).argmax()
        time = np.fmax(lowest_at[segment], times[segment - 1] if segment else 0.0)
        # Going on for ever puts an entry that has stopped exactly on its bound.
        return self._clip(point.x + np.where(stop_times <= time, np.inf, time) * velocity)

    def _minimum_over_free_entries(
        self, point: Point, hessian: Hessian, cauchy: np.ndarray
    ) -> np.ndarray:
        """From the Cauchy point towards that minimum, as far as the box allows."""
        free = (self._lower < cauchy) & (cauchy < self._upper)
        gradient = point.gradient + hessian.times(cauchy - point.x)
        direction = np.zeros(len(cauchy))
        direction[free] = -hessian._replace(basis=hessian.basis[free]).solve(gradient[free])
        step = self._steps_to_bounds(cauchy, direction).min(initial=1.0)
        return self._clip(cauchy + step * direction)


def _sums_from_each(rows: np.ndarray) -> np.ndarray:
    """The sum of each row and all that follow it."""
    return rows[::-1].cumsum(axis=0)[::-1]
