"""The only classes that a folder can name, and Spark's name for each."""

from typing import NoReturn

from skspark import evaluation, models, stages
from skspark.base import TableStage
from skspark.evaluation.base import Evaluator
from skspark.exceptions import InputError
from skspark.persistence.format import spark2
from skspark.persistence.format.layouts import INNER_STAGES
from skspark.persistence.format.metadata import PACKAGE

_PUBLIC = [getattr(package, name) for package in (stages, models) for name in package.__all__]
_SAVED = [cls for cls in (*_PUBLIC, *INNER_STAGES) if not cls.in_spark.replacement]


def _spark_name(cls: type[TableStage], can_transform: bool) -> str:
    return f"{PACKAGE}{cls.spark_package}.{cls.spark_name(can_transform)}"


# A stage whose model is another stage, as QuantileDiscretizer's is, loads as that other stage.
_CLASSES = {_spark_name(cls, True): (cls, True) for cls in _SAVED if cls.learns}
_CLASSES |= {_spark_name(cls, False): (cls, not cls.learns) for cls in _SAVED}
_CLASSES |= {PACKAGE + old: _CLASSES[PACKAGE + new] for old, new in spark2.RENAMED_CLASSES.items()}
_SPARK2_CLASSES = _CLASSES | {_spark_name(cls, True): (cls, True) for cls in spark2.REMOVED_STAGES}
_OWN = {cls.__name__: cls for cls in (*_SAVED, *spark2.REMOVED_STAGES)}

_EXPORTED = {name: getattr(evaluation, name) for name in evaluation.__all__}
EVALUATORS: dict[str, type[Evaluator]] = {
    f"{PACKAGE}evaluation.{name}": cls
    for name, cls in _EXPORTED.items()
    if cls in Evaluator.__subclasses__()
}


def find_class(name: str, major_version: int) -> tuple[type[TableStage], bool] | None:
    """Our class for one of Spark's, and whether that can transform; None if we have none."""
    return (_SPARK2_CLASSES if major_version < 3 else _CLASSES).get(name)


def own_class(name: str) -> type[TableStage]:
    if name not in _OWN:
        raise InputError(f"{name!r:.80} is none of skspark's stages. Upgrade skspark.")
    return _OWN[name]


def spark_class(stage: TableStage) -> str:
    """The full name of Spark's class for the stage as it is now."""
    if type(stage) not in _OWN.values():
        refuse(stage)
    return _spark_name(type(stage), stage.can_transform)


def evaluator_class(evaluator: Evaluator) -> str:
    """The full name of Spark's class for the evaluator."""
    names = [name for name, cls in EVALUATORS.items() if cls is type(evaluator)]
    return names[0] if names else refuse(evaluator, "use one of skspark's own evaluators.")


def refuse(estimator: object, problem: str | None = None) -> NoReturn:
    """Say that Spark has no form for `estimator`, and why."""
    if isinstance(estimator, TableStage):  # of a wrapper, name the estimator inside
        wrapped = [name for name, p in estimator.param_specs.items() if p.type.spark == "object"]
        estimator = getattr(estimator, wrapped[0]) if wrapped else estimator
    cls = type(estimator)
    if problem is not None:
        raise InputError(f"{cls.__name__} has no form in Spark here: {problem}")
    package = cls.__module__.partition(".")[0]
    if hasattr(estimator, "best_estimator_"):
        remedy = "Pass its best_estimator_."
    elif isinstance(estimator, TableStage) and estimator.in_spark.replacement:
        remedy = f"Use {estimator.in_spark.replacement} in its place."
    elif cls.__name__ in _OWN:
        remedy = f"Use skspark.{cls.__name__} in its place."
    else:
        remedy = (
            "Pickle the model, use a stage of skspark's, or leave it out, as with pipeline[:-1]."
        )
    raise InputError(f"{cls.__name__}, from {package}, has no form in Spark. {remedy}")
