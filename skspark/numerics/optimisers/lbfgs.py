"""L-BFGS, whose loop the other optimisers share."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.linalg import LinAlgError, norm

from skspark.numerics.optimisers.line_search import Line, NoStepError, Point, strong_wolfe
from skspark.numerics.optimisers.memory import Memory
from skspark.numerics.progress import progress

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""From a vector to the value and the gradient there."""

_FLAT_GRADIENT = 1e-8
_STALLED_ITERATIONS = 20


class Descent(NamedTuple):
    """Where an optimiser stopped, and the objective's values on the way."""

    x: np.ndarray
    history: np.ndarray
    """The value at the start and after each attempt at a step. A failed one repeats the value."""


class LBFGS:
    """Limited-memory BFGS (Liu and Nocedal, 1989), for a smooth objective."""

    def __init__(self, objective: Objective) -> None:
        self._objective = objective
        self._memory = Memory()

    @np.errstate(all="ignore")  # the line searches expect infinity and NaN, and step back
    def minimise(self, start: np.ndarray, max_iter: int, tol: float, name: str) -> Descent:
        """Descend from ``start``. A long descent shows its progress under ``name``."""
        point = self._evaluate(start)
        history = [point.value]
        recent = deque([np.inf], maxlen=_STALLED_ITERATIONS)
        iteration = failures = 0
        with progress(name, max_iter, "iterations") as advance:
            while iteration < max_iter and failures < 2:
                is_stalled = abs(max(recent) - point.value) <= tol * abs(history[0])
                if is_stalled or self._is_stationary(point, tol):
                    break
                try:
                    following = self._step(point, is_first=iteration == 0)
                except NoStepError, LinAlgError:
                    self._memory = Memory()  # it may have misled, so try once more without it
                    failures += 1
                else:
                    change = following.smooth_gradient - point.smooth_gradient
                    self._remember(following.x - point.x, change)
                    point, iteration, failures = following, iteration + 1, 0
                    recent.append(point.value)
                    advance(1)
                history.append(point.value)
        return Descent(point.x, np.array(history))

    def _evaluate(self, x: np.ndarray) -> Point:
        value, gradient = self._objective(x)
        return Point(x, value, gradient, value, gradient)

    def _is_stationary(self, point: Point, tol: float) -> bool:
        return bool(norm(point.gradient) <= max(tol * abs(point.value), _FLAT_GRADIENT))

    def _step(self, point: Point, is_first: bool) -> Point:
        direction = self._memory.newton_step(point.gradient)
        step = float(1 / norm(direction)) if is_first else 1.0
        trial = strong_wolfe(Line(point, direction, self._evaluate), step, max_trials=10)
        if trial.step * norm(point.gradient) < 1e-10:
            raise NoStepError
        return trial.point

    def _remember(self, step: np.ndarray, change: np.ndarray) -> None:
        self._memory.add(step, change)
