"""Parameters as PySpark has them: set or defaulted, and keys of param maps."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NoReturn, Self

import numpy as np

from skspark.base import new_uid
from skspark.base.read_only import own_copies, own_copy
from skspark.exceptions import InputError, InputTypeError


@dataclass(frozen=True)
class Param:
    """One parameter of one stage. On a class it stands for that of each instance.

    As in PySpark, each value that it is given goes through its ``typeConverter``, if it has one.
    """

    parent: str
    name: str
    doc: str = field(default="", compare=False)
    typeConverter: Callable[[Any], Any] | None = field(default=None, compare=False, repr=False)

    def __get__(self, stage: Params | None, owner: Any = None) -> Param:
        return self if stage is None else replace(self, parent=stage.uid)

    def __str__(self) -> str:
        return f"{self.parent}__{self.name}"

    def _convert(self, value: Any) -> Any:
        return value if value is None or self.typeConverter is None else self.typeConverter(value)


ParamMap = dict[Param, Any]


def whole_to_int(value: Any) -> Any:
    """An integer for a whole float such as 5.0. Anything else is left for validation to judge."""
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return int(value) if is_whole else value


def wholes_to_ints(values: Any) -> Any:
    """`whole_to_int` for each item of a list."""
    if isinstance(values, np.ndarray) and values.dtype.kind == "f":
        values = values.tolist()
    return list(map(whole_to_int, values)) if isinstance(values, list | tuple) else values


def _find_param_names(cls: type) -> list[str]:
    return [name for name in dir(cls) if isinstance(getattr(cls, name, None), Param)]


# The annotation hides the argument's type, because mypy does not know that a class is hashable.
_param_names: Callable[..., list[str]] = cache(_find_param_names)


class Params:
    """Something with a uid and parameters."""

    _default_values: dict[str, Any] = {}

    def __init__(self) -> None:
        self.uid = new_uid(type(self).__name__)
        self._values: dict[str, Any] = {}

    def __repr__(self) -> str:
        return self.uid

    def __sklearn_tags__(self) -> NoReturn:
        raise InputTypeError(f"{self} is from skspark.ml. Give scikit-learn its to_sklearn().")

    @staticmethod
    def _dummy() -> str:
        """The parent of a `Param` that a class of your own declares, as in PySpark."""
        return "undefined"

    def _setDefault(self, **values: Any) -> Self:
        """Give defaults to the parameters of a class of your own."""
        self._default_values = self._default_values | own_copies(values)
        return self

    def _defaults(self) -> dict[str, Any]:
        return self._default_values

    def _inner_stages(self) -> Sequence[Any]:
        """The stages that it holds, to which `copy` passes a param map on."""
        return ()

    def _set(self, **values: Any) -> Self:
        """Set parameters by name. None unsets one."""
        for name in values:
            if not self.hasParam(name):
                known = [param.name for param in self.params]
                raise InputTypeError(
                    f"{type(self).__name__} has no parameter {name!r}. Use {known}."
                )
        values = {name: self.getParam(name)._convert(value) for name, value in values.items()}
        self._values = {
            k: v for k, v in (self._values | own_copies(values)).items() if v is not None
        }
        return self

    def _name(self, param: Param | str) -> str:
        if isinstance(param, Param) and param.parent != self.uid:
            raise InputError(f"{self} does not own the parameter {param}. Use one of its own.")
        return self.getParam(param if isinstance(param, str) else param.name).name

    @property
    def params(self) -> list[Param]:
        """All the parameters, by name."""
        return [self.getParam(name) for name in _param_names(type(self))]

    def hasParam(self, paramName: str) -> bool:
        """Whether there is a parameter of that name."""
        return isinstance(getattr(type(self), paramName, None), Param)

    def getParam(self, paramName: str) -> Param:
        """The parameter of that name."""
        if not self.hasParam(paramName):
            raise InputError(f"{self} has no parameter {paramName!r}. See explainParams().")
        return getattr(self, paramName)

    def isSet(self, param: Param | str) -> bool:
        """Whether the parameter was given a value."""
        return self._name(param) in self._values

    def hasDefault(self, param: Param | str) -> bool:
        """Whether the parameter has a default."""
        return self._name(param) in self._defaults()

    def isDefined(self, param: Param | str) -> bool:
        """Whether the parameter has a value or a default."""
        return self.isSet(param) or self.hasDefault(param)

    def getOrDefault(self, param: Param | str) -> Any:
        """The parameter's value, else its default, else a KeyError."""
        if not self.isDefined(param):
            raise KeyError(f"{self}: {self._name(param)} is not set and has no default.")
        return own_copy((self._defaults() | self._values)[self._name(param)])

    def set(self, param: Param | str, value: Any) -> Self:
        """Give the parameter a value."""
        return self._set(**{self._name(param): value})

    def clear(self, param: Param | str) -> Self:
        """Take the parameter's value away."""
        return self.set(param, None)

    def setParams(self, **params: Any) -> Self:
        """Set parameters by name."""
        return self._set(**params)

    def extractParamMap(self, extra: ParamMap | None = None) -> ParamMap:
        """The defaults, overridden by the values, overridden by ``extra``."""
        values = own_copies(self._defaults() | self._values)
        return {self.getParam(name): value for name, value in values.items()} | (extra or {})

    def explainParam(self, param: Param | str) -> str:
        """The parameter's name, meaning, default and value."""
        name = self._name(param)
        sources = {"default": self._defaults(), "current": self._values}
        state = [f"{kind}: {values[name]}" for kind, values in sources.items() if name in values]
        return f"{name}: {self.getParam(name).doc} ({', '.join(state) or 'undefined'})"

    def explainParams(self) -> str:
        """`explainParam` for each parameter, a line each."""
        return "\n".join(map(self.explainParam, self.params))

    def copy(self, extra: ParamMap | None = None) -> Self:
        """A copy with the same uid, and with those of the ``extra`` values that are its own."""
        if not all(isinstance(key, Param) for key in extra or {}):
            raise InputTypeError(
                f"{self}: a param map's keys are parameters, as in {{stage.inputCol: 'a'}}."
            )
        own = {key.name: value for key, value in (extra or {}).items() if key.parent == self.uid}
        return copy.copy(self)._set(**own)
