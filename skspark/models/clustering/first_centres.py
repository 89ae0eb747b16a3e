"""Where KMeans starts: at random rows, or by k-means|| (Bahmani et al., 2012).

The weights of the rows play no part in either, as in Spark.
"""

import hashlib
import math
from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from skspark.jvm.random import JavaRandom
from skspark.jvm.xorshift import XorShiftRandom, sampled_rows
from skspark.models.clustering.centres import Centres, EuclideanCentres
from skspark.models.clustering.lloyd import cluster_means
from skspark.models.clustering.points import Points, squared_lengths
from skspark.numerics import to_dense

# The chance that Spark allows a sample to come out smaller than it needs.
_TOO_FEW = 1e-4
_CANDIDATE_SEED, _CANDIDATE_ROUNDS = 0, 30


def random_centres(points: Points, k: int, seed: int) -> np.ndarray:
    """The distinct ones of ``k`` random rows."""
    return _distinct(points, _take_sample(points.n_rows, k, XorShiftRandom(seed).next_int()))


def spread_centres(
    points: Points,
    k: int,
    seed: int,
    steps: int,
    kind: type[Centres],
    advance: Callable[[int], None],
) -> np.ndarray:
    """At most ``k`` centres, from candidates that are each likely to lie far from earlier ones."""
    seed = XorShiftRandom(seed).next_int()
    rows = newest = _take_sample(points.n_rows, 1, seed)
    costs = np.full(points.n_rows, np.inf)
    for step in range(steps):
        if len(newest):
            np.minimum(costs, kind(to_dense(points.matrix[newest])).costs(points), out=costs)
        if not (total := costs.sum()):
            break  # every row is a candidate
        draws = XorShiftRandom(seed ^ step << 16).next_doubles(points.n_rows)
        newest = np.flatnonzero(draws < 2 * costs * k / total)
        rows = np.append(rows, newest)
        advance(1)
    candidates = _distinct(points, rows)
    if len(candidates) <= k:
        return candidates
    followers = np.bincount(kind(candidates).nearest(points), minlength=len(candidates))
    used = np.flatnonzero(candidates.any(axis=0))  # a few sparse rows leave most slots empty
    centres = np.zeros((k, candidates.shape[1]))
    centres[:, used] = _cluster_candidates(candidates.take(used, axis=1), followers * 1.0, k)
    return centres


def _take_sample(n_rows: int, count: int, seed: int) -> np.ndarray:
    """The positions that ``rdd.takeSample(False, count, seed)`` gives of one partition."""
    generator = JavaRandom(seed)
    rows = np.arange(n_rows if count >= n_rows else 0)
    share, margin = count / n_rows, -math.log(_TOO_FEW) / n_rows
    fraction = share + margin + math.sqrt(margin * margin + 2 * margin * share)
    while len(rows) < min(count, n_rows):
        rows = sampled_rows(n_rows, fraction, generator.next_int())
    for last in range(len(rows) - 1, 0, -1):
        other = generator.next_int(last + 1)
        rows[last], rows[other] = rows[other], rows[last]
    return rows[:count]


def _distinct(points: Points, rows: np.ndarray) -> np.ndarray:
    """Those rows as an array, without the ones that repeat an earlier one."""
    vectors = to_dense(points.matrix[rows])
    firsts: dict[bytes, int] = {}
    for position, vector in enumerate(np.ascontiguousarray(vectors)):
        firsts.setdefault(hashlib.sha256(vector).digest(), position)  # wide rows make large keys
    return vectors if len(firsts) == len(vectors) else vectors[list(firsts.values())]


def _cluster_candidates(candidates: np.ndarray, weights: np.ndarray, k: int) -> np.ndarray:
    """Weighted k-means. Spark's is Euclidean and has a fixed seed, whatever the parameters."""
    generator = JavaRandom(_CANDIDATE_SEED)
    vectors = _k_means_plus_plus(candidates, weights, generator.next_doubles(k))
    points = Points(candidates, squared_lengths(candidates), np.zeros(len(candidates), bool))
    clusters = np.full(len(candidates), -1)
    for _ in range(_CANDIDATE_ROUNDS):
        earlier, clusters = clusters, EuclideanCentres(vectors).nearest(points)
        filled, means = cluster_means(candidates, clusters, k, weights, weights)
        vectors[filled] = means
        for empty in np.flatnonzero(~filled):
            vectors[empty] = candidates[generator.next_int(len(candidates))]
        if np.array_equal(clusters, earlier):
            break
    return vectors


def _k_means_plus_plus(rows: np.ndarray, weights: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """One row for each draw: by its weight, times its squared distance from those before it."""
    chosen, chances, costs = [], weights, np.full(len(rows), np.inf)
    for draw in draws:
        running = chances.cumsum()
        chosen.append(rows[running.searchsorted(draw * running[-1])])
        np.minimum(costs, cdist(rows, [chosen[-1]], "sqeuclidean")[:, 0], out=costs)
        chances = weights * costs
    return np.array(chosen)
