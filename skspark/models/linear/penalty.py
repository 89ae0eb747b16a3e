"""The elastic-net penalty on the coefficients of standardised features."""

from typing import NamedTuple

import numpy as np

from skspark.numerics.optimisers import LBFGS, OWLQN, Objective


class Penalty(NamedTuple):
    """``l1 @ abs(x) + l2 @ x**2 / 2``, where ``l1`` is None if no L1 penalty was asked for."""

    l1: np.ndarray | None
    l2: np.ndarray

    @classmethod
    def of(cls, strength: float, l1_share: float, factors: np.ndarray) -> Penalty:
        """The penalty on ``factors * x``. See `penalised_sizes`."""
        l1 = strength * l1_share
        return cls(l1 * factors if l1 else None, strength * (1 - l1_share) * factors * factors)

    def with_l2(self, loss: Objective) -> Objective:
        """``loss`` plus the smooth part of the penalty."""

        def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = loss(x)
            penalised = np.where(self.l2 > 0, x, 0.0)  # an intercept may be infinite
            slopes = self.l2 * penalised
            return value + slopes @ penalised / 2, gradient + slopes

        return objective if self.l2.any() else loss

    def optimiser(self, loss: Objective) -> LBFGS:
        """What Spark uses to minimise ``loss`` plus the penalty."""
        smooth = self.with_l2(loss)
        return LBFGS(smooth) if self.l1 is None else OWLQN(smooth, self.l1)


def penalised_sizes(deviation: np.ndarray, standardization: bool) -> np.ndarray:
    """What a scaled coefficient of 1 counts for: itself, or the coefficient that it stands for."""
    if standardization:
        return np.ones(len(deviation))
    return reciprocal_or_zero(deviation)


def reciprocal_or_zero(deviation: np.ndarray) -> np.ndarray:
    """The factor that standardises each feature. A constant one is wiped out."""
    return np.divide(1, deviation, out=np.zeros(len(deviation)), where=deviation > 0)
