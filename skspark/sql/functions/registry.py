"""The registry of functions: how an entry is declared, and how a call is checked against it."""

import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from skspark.exceptions import InputError
from skspark.sql import datatypes as dt
from skspark.sql.callbacks import in_python, per_distinct
from skspark.sql.casts import cast
from skspark.sql.functions.aggregate_input import RowSet
from skspark.sql.values import Value, fill_as, let_all, literal

# For each family of types: a test for its members, and what a string or a bare NULL is cast to.
_FAMILIES: dict[str, tuple[Callable[[dt.Type], bool], dt.Type]] = {
    "number": (dt.is_numeric, dt.DOUBLE),
    "integer": (dt.is_integral, dt.INT),
    "array": (dt.is_array, dt.array(dt.NULL)),
    "map": (dt.is_map, dt.NULL),
    "orderable": (dt.is_orderable, dt.NULL),
    "any": (lambda kind: kind != dt.OPAQUE, dt.NULL),
    "anything": (lambda kind: True, dt.NULL),
}
_ALTERNATIVES = {
    "approx_count_distinct": "use count(DISTINCT ...)",
    "monotonically_increasing_id": "use row_number()",
    "rand": "add a column of random numbers to the input",
    "randn": "add a column of random numbers to the input",
}


@dataclass(frozen=True)
class Function:
    parameters: tuple[str, ...]
    defaults: tuple[Value, ...]
    rule: Callable[..., Value]
    display: str | Callable[..., str]
    role: str

    @property
    def variadic(self) -> bool:
        return bool(self.parameters) and self.parameters[-1].endswith("*")

    def takes(self, count: int) -> bool:
        fewest = len(self.parameters) - len(self.defaults) - self.variadic
        return count >= fewest and (self.variadic or count <= len(self.parameters))


FUNCTIONS: dict[str, list[Function]] = {}


def function[Rule: Callable[..., Value]](
    names: str,
    parameters: str,
    *,
    defaults: Sequence[object] = (),
    display: str | Callable[..., str] = "{name}({args})",
    role: str = "scalar",
    bind: bool = False,
) -> Callable[[Rule], Rule]:
    """Declare a rule, which gets its arguments already cast to `parameters`.

    A parameter is a type, a family of types or ``lambda``. After it, ``!`` asks for a literal and
    ``*`` for any number of arguments. `display` is Spark's name for the result. The rule of an
    ``aggregate`` or ``window`` function first gets the rows that it works on. With `bind`, long
    arguments are evaluated once however often the rule uses them; see `values.let`.
    """
    literals = tuple(map(literal, defaults))

    def declare(rule: Rule) -> Rule:
        body = (lambda *values: let_all(values, rule)) if bind else rule
        entry = Function(tuple(parameters.split()), literals, body, display, role)
        for name in names.split():
            FUNCTIONS.setdefault(name, []).append(entry)
        return rule

    return declare


def define(
    names: str, parameters: str, result: dt.Type | None, template: str, **options: Any
) -> None:
    """Declare a function that is one template. With no `result`, it has its argument's type."""

    def rule(*arguments: Value) -> Value:
        return fill_as(arguments[0].type if result is None else result, template, *arguments)

    function(names, parameters, **options)(rule)


def python_function(names: str, parameters: str, result: dt.Type) -> Callable[..., object]:
    """Declare a Python function of one value, which any further parameters follow as constants."""

    def declare(body: Callable[..., object]) -> None:
        callback = per_distinct(body)
        function(names, parameters)(lambda x, *rest: in_python(result, callback, [x], *rest))

    return declare


def role_of(name: str) -> str:
    if name not in FUNCTIONS:
        close = difflib.get_close_matches(name, FUNCTIONS, n=1, cutoff=0.8)
        remedy = f"did you mean {close[0]}?" if close else "the manual lists those that are"
        raise InputError(f"the function {name} is not supported; {_ALTERNATIVES.get(name, remedy)}")
    return FUNCTIONS[name][0].role


def find(name: str, count: int) -> Function:
    """The overload of a function that takes `count` arguments."""
    for entry in FUNCTIONS[name]:
        if entry.takes(count):
            return entry
    forms = " or ".join(f"({', '.join(entry.parameters)})" for entry in FUNCTIONS[name])
    forms = forms.replace("!", "").replace("*", " ...")
    raise InputError(f"{name} takes {forms}, not {count} arguments")


def call(name: str, *arguments: Any, rows: RowSet | None = None) -> Value:
    entry = find(name, len(arguments))
    missing = len(entry.parameters) - entry.variadic - len(arguments)
    arguments += entry.defaults[-missing:] if missing > 0 else ()
    wanted = [*entry.parameters, *entry.parameters[-1:] * len(arguments)]
    coerced = [coerce(argument, parameter, name) for argument, parameter in zip(arguments, wanted)]
    result = entry.rule(*coerced) if entry.role == "scalar" else entry.rule(rows, *coerced)
    if callable(entry.display):
        return result.named(entry.display(*arguments))
    names = [argument.name for argument in arguments]
    listed = "DISTINCT " * bool(rows and rows.distinct) + ", ".join(names)
    return result.named(entry.display.format(*names, name=name, NAME=name.upper(), args=listed))


def coerce(value: Any, parameter: str, caller: str) -> Value:
    """Apply Spark's implicit cast to an argument of `caller`, or refuse its type."""
    wanted = parameter.rstrip("!*")
    if (wanted == "lambda") == isinstance(value, Value):
        raise InputError(f"{caller} {'needs a' if wanted == 'lambda' else 'takes no'} lambda there")
    if wanted == "lambda":
        return value
    if wanted in dt.ATOMIC_BY_NAME:
        kind = dt.ATOMIC_BY_NAME[wanted]
        fits = _is_assignable(value.type, kind)
    else:
        belongs, fallback = _FAMILIES[wanted]
        kind = value.type if belongs(value.type) else fallback
        fits = belongs(kind) and _is_assignable(value.type, kind)
        fits &= wanted != "integer" or value.type in (kind, dt.NULL)
    if not fits:
        found = f"{value.label} is of type {dt.spark_name(value.type)}"
        needs = "cannot look into it" if value.type == dt.OPAQUE else f"needs the type {wanted}"
        raise InputError(f"{found}, and {caller} {needs}")
    value = cast(value, kind)
    if "!" in parameter and (not value.is_constant or value.constant is None):
        raise InputError(f"{caller} supports only a literal {wanted} in the place of {value.label}")
    return value


def _is_assignable(source: dt.Type, target: dt.Type) -> bool:
    return (
        source in (target, dt.NULL)
        or (dt.STRING in (source, target) and dt.is_atomic(source) and dt.is_atomic(target))
        or (dt.is_numeric(source) and dt.is_numeric(target))
        or {source, target} == {dt.DATE, dt.TIMESTAMP}
    )
