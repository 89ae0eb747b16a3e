"""PySpark's classes, made from the declarations and docstrings of skspark's estimators."""

import functools
import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any

from skspark import evaluation, models, stages
from skspark.base import Stage, TableStage, camel_case, snake_case
from skspark.base.read_only import own_copy
from skspark.evaluation.base import Evaluator
from skspark.ml.evaluator import WrappedEvaluator
from skspark.ml.linalg import spark_value
from skspark.ml.param import Param, whole_to_int, wholes_to_ints
from skspark.ml.predictor import mixins_of
from skspark.ml.summarised import SUMMARIES, SummarisingEstimator
from skspark.ml.wrapper import Wrapped, WrappedEstimator, WrappedModel, WrappedTransformer

# Public members that belong to scikit-learn's way of calling, or to saving.
_NOT_PYSPARKS = {"binary_threshold", "decision_function", "get_support", "inverse_transform"}
_NOT_PYSPARKS |= {"output_params", "predict_proba", "score"}
_NOT_PYSPARKS |= {"classes_", "coef_", "n_iter_", "pvalues_", "scores_", "tree_"}
_NOT_PYSPARKS |= {"fit_predict", "training_cost_"}
_NOT_PYSPARKS |= {"objective_history_", "unscaled_variances_"}
_HOMES = {"feature": "skspark", "evaluation": "skspark.evaluation"}
_CONVERTERS = {"int": whole_to_int, "long": whole_to_int, "array<int>": wholes_to_ints}
_SELF = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)


def derive(classes: Iterable[type[TableStage]], module: str) -> dict[str, Any]:
    """A transformer for each stage or, for one that learns, an estimator and its model."""
    made = []
    for stage in classes:
        name, members = stage.__name__, _parameters(stage, module)
        shared, of_model = mixins_of(stage)
        if not stage.learns:
            made.append(type(name, (WrappedTransformer,), members | _extras(stage)))
            continue
        estimator = SummarisingEstimator if stage in SUMMARIES else WrappedEstimator
        made.append(type(name, (*shared, estimator), _besides(members, shared)))
        if stage.as_spark_model is TableStage.as_spark_model:
            mixins = *of_model, *shared
            own = _besides(members | _extras(stage), mixins)
            made.append(type(stage.spark_name(True), (*mixins, WrappedModel), own))
    return {cls.__name__: cls for cls in made}


def derive_package(package: str, module: str) -> dict[str, Any]:
    """The classes for the exported stages and predictors that are in one of Spark's packages."""
    exported = [getattr(ours, name) for ours in (stages, models) for name in ours.__all__]
    return derive((stage for stage in exported if stage.spark_package == package), module)


def derive_evaluators(module: str) -> dict[str, Any]:
    """A class for each of the exported evaluators."""
    exported = {name: getattr(evaluation, name) for name in evaluation.__all__}
    return {
        name: type(name, (WrappedEvaluator,), _parameters(cls, module))
        for name, cls in exported.items()
        if cls in Evaluator.__subclasses__()
    }


def _besides(members: dict[str, Any], mixins: tuple[type, ...]) -> dict[str, Any]:
    """The members that none of the mixins defines in its own way."""
    taken = {name for mixin in mixins for name in vars(mixin) if not name.startswith("_")}
    return {name: member for name, member in members.items() if name not in taken}


def _parameters(stage: type[TableStage | Evaluator], module: str) -> dict[str, Any]:
    declared = {camel_case(n): p for n, p in stage.param_specs.items() if p.saved != "never"}
    kind, docs = inspect.Parameter.KEYWORD_ONLY, _parameter_docs(stage)
    keywords = [inspect.Parameter(n, kind, default=p.spark_default) for n, p in declared.items()]

    def __init__(self: Wrapped, **params: Any) -> None:
        Wrapped.__init__(self)
        self._set(**params)

    def setParams(self: Wrapped, **params: Any) -> Wrapped:
        """Set parameters by name."""
        return self._set(**params)

    for function in (__init__, setParams):
        function.__signature__ = inspect.Signature([_SELF, *keywords])  # type: ignore[union-attr]
    summary = (stage.__doc__ or "").partition("\n")[0]
    home = _HOMES.get(stage.spark_package, "skspark.models")
    members = {
        "__module__": module,
        "__doc__": f"{summary}\n\nPySpark's spelling of :class:`{home}.{stage.__name__}`.",
        "__init__": __init__,
        "setParams": setParams,
        "_stage_class": stage,
    }
    for name, parameter in declared.items():
        doc, converter = docs.get(snake_case(name), ""), _CONVERTERS.get(parameter.type.spark)
        members |= _accessors(Param("undefined", name, doc, converter))
    return members


def _parameter_docs(stage: type) -> dict[str, str]:
    entries = re.findall(r"^(\w[\w, ]*) : .*\n((?:    .*\n?)+)", inspect.getdoc(stage) or "", re.M)
    return {name: " ".join(text.split()) for names, text in entries for name in names.split(", ")}


def _accessors(param: Param) -> dict[str, Any]:
    name = param.name

    def get(self: Wrapped) -> Any:
        return self.getOrDefault(name)

    def set(self: Wrapped, value: Any) -> Wrapped:
        return self.set(name, value)

    members: dict[str, Any] = {name: param}
    for accessor in (get, set):
        accessor.__doc__ = f"{accessor.__name__.title()} ``{name}``. {param.doc}"
        accessor.__name__ += name[0].upper() + name[1:]
        members[accessor.__name__] = accessor
    return members


def _extras(stage: type[TableStage]) -> dict[str, Any]:
    """The stage's fitted attributes and its own methods."""
    members: dict[str, Any] = {}
    own = {*dir(stage), *stage.learns} - {*dir(Stage), *stage.param_specs, *_NOT_PYSPARKS}
    for name in (name for name in own if not name.startswith(("_", "set_"))):
        member = inspect.getattr_static(stage, name, None)
        if name.endswith("_"):
            members[camel_case(name)] = _fitted_attribute(name)
        elif name.startswith("from_"):
            members[name] = _factory(getattr(stage, name))
        elif isinstance(member, staticmethod | classmethod):
            members[camel_case(name)] = staticmethod(getattr(stage, name))
        elif inspect.isfunction(member):
            members[camel_case(name)] = _method(member)
    return members


def _fitted_attribute(name: str) -> property:
    return property(
        lambda self: spark_value(own_copy(getattr(self._stage, name))), doc=f"See ``{name}``."
    )


def _respelled(function: Callable[..., Any], like: Callable[..., Any]) -> Any:
    signature = inspect.signature(like)
    parameters = [p.replace(name=camel_case(p.name)) for p in signature.parameters.values()]
    functools.update_wrapper(function, like)
    function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return function


def _method(method: Callable[..., Any]) -> Any:
    def call(self: Wrapped, *args: Any, **kwargs: Any) -> Any:
        return method(self._stage, *args, **{snake_case(k): v for k, v in kwargs.items()})

    return _respelled(call, method)


def _factory(make: Any) -> Any:
    """PySpark's ``from_...(learned, inputCol, outputCol=None, ...)``."""
    learned = camel_case(next(iter(inspect.signature(make).parameters)))
    plural = "s" if learned.startswith("array") else ""
    others = [camel_case(name) for name in ("handle_invalid", "min_tf", "binary")]
    others = [name for name in others if snake_case(name) in make.__self__.param_specs]
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    needed = [inspect.Parameter(name, kind) for name in ("cls", learned, f"inputCol{plural}")]
    optional = [inspect.Parameter(n, kind, default=None) for n in (f"outputCol{plural}", *others)]
    signature = inspect.Signature(needed + optional)

    def build(*args: Any, **kwargs: Any) -> Wrapped:
        params = signature.bind(*args, **kwargs).arguments
        return params.pop("cls")._around(make(params.pop(learned)))._set(**params)

    build.__doc__, build.__signature__ = make.__doc__, signature  # type: ignore[attr-defined]
    return classmethod(build)
