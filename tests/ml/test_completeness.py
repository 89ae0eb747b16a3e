"""Nothing of the installed ``pyspark.ml.feature`` or ``linalg`` is missing or different."""

import inspect

import pytest

from skspark.ml import feature, linalg
from tests.parity.answers import plain

pytestmark = pytest.mark.spark


@pytest.fixture(scope="module")
def classes(spark):
    from pyspark.ml import feature as theirs

    return [(getattr(theirs, name), getattr(feature, name, None)) for name in theirs.__all__]


def test_every_stage_and_member(classes):
    assert sum(not theirs.__name__.endswith("Model") for theirs, _ in classes) == 38
    missing = [
        f"{theirs.__name__}.{name}"
        for theirs, ours in classes
        for name in dir(theirs)
        if not name.startswith("_") and not hasattr(ours, name)
    ]
    assert missing == []


def test_every_default(classes):
    def defaults(stage):
        values = {param.name: plain(value) for param, value in stage.extractParamMap().items()}
        # PySpark's seed changes with the process, and its locale with the machine.
        return {
            k: str(v).replace(stage.uid, "")
            for k, v in values.items()
            if k not in ("seed", "locale")
        }

    for theirs, ours in classes:
        if not theirs.__name__.endswith("Model"):
            assert defaults(ours()) == defaults(theirs()), theirs


def test_every_model_methods_arguments(classes):
    for theirs, ours in classes:
        for name in dir(theirs):
            if name.startswith(("from_", "approx", "find", "indexOf", "loadDefault")):
                wanted = list(inspect.signature(getattr(theirs, name)).parameters)
                assert list(inspect.signature(getattr(ours, name)).parameters) == wanted


def test_vectors_print_as_sparks():
    from pyspark.ml.linalg import Vectors

    for make in (
        lambda v: v.dense(1, -0.0, 1e-7, 0.123456, 1e20, float("nan")),
        lambda v: v.sparse(5, {3: 2.5, 1: 1 / 3}),
        lambda v: v.sparse(2, []),
    ):
        ours, theirs = make(linalg.Vectors), make(Vectors)
        assert (str(ours), repr(ours)) == (str(theirs), repr(theirs))
