"""How far to go along a direction. See Nocedal and Wright, Numerical Optimization, chapter 3."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

_SUFFICIENT_DECREASE = 1e-4
_SUFFICIENT_FLATTENING = 0.9
_MAX_BACKTRACKS = 20
_SHORTEST_STEP, _LONGEST_STEP = 1e-10, 1e10


class NoStepError(ArithmeticError):
    """No step could be found. The optimiser handles it, so it never reaches a user."""


class Point(NamedTuple):
    """The objective at ``x``, with any L1 penalty and, as ``smooth``, without it."""

    x: np.ndarray
    value: float
    gradient: np.ndarray
    smooth_value: float
    smooth_gradient: np.ndarray


class Trial(NamedTuple):
    """A point on a line, and the objective's slope along the line there."""

    step: float
    slope: float
    point: Point

    @property
    def value(self) -> float:
        return self.point.value


@dataclass
class Line:
    """The points that lie in one direction from ``origin``."""

    origin: Point
    direction: np.ndarray
    point_at: Callable[[np.ndarray], Point]
    """Evaluates the objective, after moving its argument to where the optimiser allows it."""

    def __post_init__(self) -> None:
        self.start = Trial(0.0, self.origin.gradient @ self.direction, self.origin)

    def at(self, step: float) -> Trial:
        point = self.point_at(self.origin.x + step * self.direction)
        return Trial(step, point.gradient @ self.direction, point)

    def is_too_high(self, step: float, value: float) -> bool:
        """Whether ``value`` fails Armijo's test: it fell by too little for such a step."""
        return value > self.start.value + _SUFFICIENT_DECREASE * step * self.start.slope

    def is_flat(self, trial: Trial) -> bool:
        return not abs(trial.slope) > _SUFFICIENT_FLATTENING * abs(self.start.slope)


def strong_wolfe(line: Line, step: float, max_trials: int, longest: float = np.inf) -> Trial:
    """A trial that is both low and flat enough, or one that still falls at the ``longest`` step."""
    if line.start.slope > 0:
        raise NoStepError
    previous = line.start
    for count in range(max_trials):
        trial = line.at(step)
        if not np.isfinite(trial.value):
            step /= 2
            continue
        if line.is_too_high(step, trial.value) or (count and trial.value >= previous.value):
            return _zoom(line, previous, trial, max_trials)
        if line.is_flat(trial):
            return trial
        if trial.slope >= 0:
            return _zoom(line, trial, previous, max_trials)
        if step == longest:
            return trial
        previous, step = trial, min(1.5 * step, longest)
    raise NoStepError


def _zoom(line: Line, best: Trial, other: Trial, max_trials: int) -> Trial:
    """Narrow an interval that holds a good step. ``best`` is its lower end, in value."""
    for _ in range(max_trials):
        step = _cubic_minimum(*sorted([best, other], key=lambda end: end.step))
        if np.isnan(step):
            break
        trial = line.at(step)
        if line.is_too_high(step, trial.value) or trial.value >= best.value:
            other = trial
        elif line.is_flat(trial):
            return trial
        else:
            rises_towards_other = trial.slope * (other.step - best.step) >= 0
            best, other = trial, best if rises_towards_other else other
    raise NoStepError


def _cubic_minimum(left: Trial, right: Trial) -> float:
    """Where the cubic through two trials is least, within the middle 80% between them."""
    width = right.step - left.step
    bend = left.slope + right.slope - 3 * np.divide(right.value - left.value, width)
    root = np.sqrt(bend * bend - left.slope * right.slope)
    step = right.step - width * (right.slope + root - bend) / (right.slope - left.slope + 2 * root)
    return np.clip(step, left.step + 0.1 * width, left.step + 0.9 * width)


def backtrack(line: Line, step: float, shrinking: float) -> Trial:
    """Shrink or grow the step until it is low and flat enough, or the trials run out."""
    for count in range(_MAX_BACKTRACKS):
        # Breeze's quirk: the first trial is judged by the smooth value at the *origin*. So it is
        # always too high without an L1 penalty, and never with a large one.
        if count == 0 and line.is_too_high(step, line.origin.smooth_value):
            step *= shrinking
        else:
            trial = line.at(step)
            if count and line.is_too_high(step, trial.value):
                step *= shrinking
            elif line.is_flat(trial):
                break
            else:
                step *= 2.1 if trial.slope < 0 else shrinking
        if not _SHORTEST_STEP <= step <= _LONGEST_STEP:
            raise NoStepError
    return trial
