"""What each engine makes of a linear model's case, and whether the two answers are one.

Record Spark's answers anew with ``python -m tests.differential.linear``.
"""

import numpy as np
import pytest

from skspark import models
from skspark.base.spark_names import snake_case
from skspark.exceptions import InputError
from tests.differential.linear_cases import chosen_cases, draw_case
from tests.differential.training import find, record

RECORDED_SEEDS = range(64)
CHOSEN = chosen_cases()

# The verdicts. All but the first two are rounding's work, and `judge` demands proof of that.
SAME = "the same fit"
REFUSED = "refused by both"
IDLE_STEPS = "the same fit, after another number of steps that gain nothing"
PARTED = "the same path, until rounding alone makes paths part"
COLLINEAR = "the same fitted values, from collinear features that Spark's Cholesky let through"

HISTORY_TOLERANCE = 1e-10
SOLUTION_TOLERANCE = 1e-7


def case_of(key):
    """A chosen case by its title, or a random one by its seed."""
    return CHOSEN[key] if isinstance(key, str) else draw_case(key)


def spark_answer(spark, case):
    from pyspark.errors import IllegalArgumentException, SparkRuntimeException
    from pyspark.ml.linalg import DenseMatrix, DenseVector

    def converted(value):
        if np.ndim(value) == 2:
            return DenseMatrix(*value.shape, value.ravel("F"))
        return DenseVector(value) if np.ndim(value) == 1 else value

    params = {key: converted(value) for key, value in case.params.items()}
    try:
        model = find("pyspark", case.name)(**params).fit(case.rows.spark_frame(spark))
    except (IllegalArgumentException, SparkRuntimeException) as error:
        return {"error": str(error)}
    summary = model.summary() if case.name == "LinearSVC" else model.summary
    answer = {"history": summary.objectiveHistory}
    if case.name == "LogisticRegression":
        parts = [model.coefficientMatrix.toArray(), model.interceptVector.toArray()]
        return answer | {"solution": np.column_stack(parts).tolist()}
    answer["solution"] = [[*model.coefficients.toArray().tolist(), model.intercept]]
    if case.name == "LinearRegression":
        variances = list(summary._java_obj.diagInvAtWA())
        answer |= {"scale": model.scale, "variances": [] if variances == [0] else variances}
    return answer


def fit_ours(case):
    params = {snake_case(key): value for key, value in case.params.items()}
    model = getattr(models, case.name)(features_col="features", label_col="label", **params)
    return model.fit(case.rows.our_frame())


def our_answer(case):
    model = fit_ours(case)
    solution = np.column_stack([np.atleast_2d(model.coef_), model.intercept_])
    answer = {"history": model.objective_history_, "solution": solution}
    if case.name == "LinearRegression":
        answer |= {"scale": model.scale_, "variances": model.unscaled_variances_}
    return answer


def shaken(case, seed):
    """The same problem to other rounding: the rows shuffled, and their last digits changed."""
    random, (X, columns, *_) = np.random.RandomState(seed), case.rows
    order, varies = random.permutation(len(X)), np.ptp(X, axis=0) > 0
    X = X * (1 + 1e-15 * varies * random.normal(size=X.shape))
    columns = {name: values[order] for name, values in columns.items()}
    return case._replace(rows=case.rows._replace(X=X[order], columns=columns))


def history_gaps(answer, other, length=0):
    """At each iteration, as a share of the first value. One that has ended keeps its last value."""
    histories = [np.asarray(item["history"]) for item in (answer, other)]
    length = max(length, *map(len, histories))
    first, second = (np.pad(history, (0, length - len(history)), "edge") for history in histories)
    return abs(first - second) / (abs(second[0]) or 1)


def solution_gap(case, answer, other):
    """As a share of the largest entry, with each coefficient times its feature's deviation."""
    X = case.rows.X
    sizes = np.append(np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1), 1)
    first, second = (
        np.append(item["solution"] * sizes, item.get("scale", 0)) for item in (answer, other)
    )
    differs = first != second  # an intercept may be infinite
    largest = abs(second[np.isfinite(second)]).max() or 1
    return abs(first[differs] - second[differs]).max(initial=0) / largest


def judge(case, expect, spark=None):
    """The verdict on our fit, given Spark's. It fails where the two differ without excuse."""
    if "error" in expect:
        with pytest.raises(InputError):
            fit_ours(case)
        return REFUSED
    ours = our_answer(case)
    if expect.get("variances") and not len(ours["variances"]):
        assert_collinear_with_the_same_fitted_values(case, expect)
        return COLLINEAR
    np.testing.assert_allclose(ours.get("variances", []), expect.get("variances", []), rtol=1e-7)
    gaps = history_gaps(ours, expect)
    if gaps.max() <= HISTORY_TOLERANCE and solution_gap(case, ours, expect) <= SOLUTION_TOLERANCE:
        if len(ours["history"]) == len(expect["history"]):
            return SAME
        if gaps.max() <= 1e-13:
            return IDLE_STEPS
    reruns = [(our_answer(shaken(case, seed)), ours) for seed in range(6)]
    if spark is not None and not is_within_scatter(case, ours, expect, reruns):
        reruns += [(spark_answer(spark, shaken(case, seed)), expect) for seed in range(3)]
    assert is_within_scatter(case, ours, expect, reruns)
    return PARTED


def is_within_scatter(case, ours, expect, reruns):
    """Whether the engines are no further apart than each is from its reruns on `shaken` rows.

    A path can amplify rounding until it is another path. The gap between the engines is held
    against the scatter at each iteration, so it must be tiny for as long as the scatter is. Both
    grow by leaps, hence the factor between them.
    """
    length = max(len(answer["history"]) for pair in [(ours, expect), *reruns] for answer in pair)
    scatter = np.max([history_gaps(*pair, length) for pair in reruns], axis=0)
    allowed = HISTORY_TOLERANCE + 100 * np.maximum.accumulate(scatter)
    furthest = max(solution_gap(case, *pair) for pair in reruns)
    follows = (history_gaps(ours, expect, length) <= allowed).all()
    return follows and solution_gap(case, ours, expect) <= 100 * furthest


def assert_collinear_with_the_same_fitted_values(case, expect):
    """Any of many solutions is then the best, and rounding picked Spark's."""
    X = case.rows.X[case.rows.columns.get("weight", np.ones(len(case.rows.X))) > 0]
    design = np.column_stack([X, np.ones(len(X))])
    used = design if case.params.get("fitIntercept", True) else X
    assert np.linalg.matrix_rank(used / np.linalg.norm(used, axis=0)) < used.shape[1]
    converged = our_answer(case._replace(params=case.params | {"maxIter": 5000, "tol": 0.0}))
    got, want = (design @ answer["solution"][0] for answer in (converged, expect))
    np.testing.assert_allclose(got, want, atol=1e-5 * abs(want).max())


if __name__ == "__main__":
    record("linear", [*RECORDED_SEEDS, *CHOSEN], lambda spark, k: spark_answer(spark, case_of(k)))
