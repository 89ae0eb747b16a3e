"""The optimisers on problems with known answers. Their paths are in the differential tests."""

import numpy as np
import pytest
from scipy import optimize

from skspark.numerics.optimisers import LBFGS, LBFGSB, OWLQN


def least_squares(A, b):
    return lambda x: (np.sum((A @ x - b) ** 2) / 2, A.T @ (A @ x - b))


def test_lbfgs_finds_the_end_of_a_curved_valley():
    optimiser = LBFGS(lambda x: (optimize.rosen(x), optimize.rosen_der(x)))
    x, history = optimiser.minimise(np.full(6, -1.0), 500, 0.0, "")
    np.testing.assert_allclose(x, 1, atol=1e-7)
    assert (np.diff(history) <= 0).all()


def test_owlqn_shrinks_towards_zero_and_stops_there():
    b, l1 = np.array([3.0, -2.0, 0.5, -0.5, 0.2]), np.array([1.0, 1.0, 1.0, 1.0, 0.0])
    x, _ = OWLQN(least_squares(np.eye(5), b), l1).minimise(np.ones(5), 100, 0.0, "")
    np.testing.assert_allclose(x, [2, -1, 0, 0, 0.2], rtol=1e-7)


@pytest.mark.parametrize("seed", range(10))
def test_lbfgsb_agrees_with_bounded_least_squares(seed):
    random = np.random.default_rng(seed)
    A, b = random.normal(size=(40, 12)), random.normal(0, 3, 40)
    lower, upper = random.choice([-np.inf, -0.2, 0], 12), random.choice([np.inf, 0.1, 0.4], 12)
    x, _ = LBFGSB(least_squares(A, b), lower, upper).minimise(np.zeros(12), 100, 0.0, "")
    np.testing.assert_allclose(x, optimize.lsq_linear(A, b, (lower, upper), "bvls").x, atol=1e-5)
    assert (np.clip(x, lower, upper) == x).all()


def test_a_step_into_infinity_is_halved():
    barrier = LBFGS(lambda x: (np.sum(20 * x - np.log(x)), 20 - 1 / x))
    np.testing.assert_allclose(barrier.minimise(np.array([0.3]), 100, 0.0, "").x, 0.05)


def test_two_failed_searches_end_the_descent():
    wrong_gradient = LBFGS(lambda x: (x @ x, -2 * x))
    x, history = wrong_gradient.minimise(np.array([2.0]), 100, 0.0, "")
    assert (x.tolist(), history.tolist()) == ([2], [4, 4, 4])
