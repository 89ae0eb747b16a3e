"""Name resolution, and the state that is gathered while a statement is compiled.

DuckDB never sees a user's names. Every column has a name of ours that is unique in the statement,
so each step is ``SELECT *`` plus new columns, and DuckDB drops those that nothing uses.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from skspark.exceptions import InputError, LimitError, MissingColumnError
from skspark.sql import datatypes as dt, limits
from skspark.sql.values import Value

_COLUMN_NAME = re.compile(r"\bv\d\w*")  # as DuckDB sees it
_FAILURE_MESSAGE = re.compile(r"error\('(?:[^']|'')*'")


@dataclass(frozen=True)
class Field:
    """A column of a relation.

    A column that is only passed through is never sent to DuckDB. `source` is its index in the
    input, `row` is the SQL for its row number there, and its `type` is None.
    """

    name: str
    sql: str
    type: dt.Type | None = None
    source: int | None = None
    row: str = ""
    table: str = ""
    auto_named: bool | None = None  # None leaves it as the input has it
    hidden: bool = False  # replaced by a USING column, but still there under its table's name


@dataclass(frozen=True)
class Relation:
    """Rows, as an item for DuckDB's FROM.

    Attributes
    ----------
    position : str
        The column by which the rows are in order.
    row : str or None
        The column that says which input row each row stands for, unless they were regrouped.
    intact : bool
        Whether the rows are known to be the input's, in its order.
    degree : int
        With n input rows, there are at least n ** degree rows. It is 0 if that is not known.
    """

    sql: str
    fields: Sequence[Field]
    position: str
    row: str | None = None
    intact: bool = False
    degree: int = 0

    def with_columns(self, columns: Mapping[str, str]) -> Relation:
        added = ", ".join(f"{sql} AS {name}" for name, sql in columns.items())
        return replace(self, sql=f"(SELECT *, {added} FROM {self.sql})") if columns else self

    def filtered(self, clause: str) -> Relation:
        return replace(self, sql=f"(SELECT * FROM {self.sql} {clause})", intact=False, degree=0)


@dataclass
class Workload:
    """What the engine has to know about a statement's work, to run it within the limits."""

    degree: int = 1  # the highest of any `Relation`
    needs_time_limit: bool = False  # because the work can outgrow the input
    sums_floats: bool = False


@dataclass
class Compilation:
    """What is gathered while one statement is compiled.

    Queries and expressions nest in each other, so their compilers are passed in, not imported.
    """

    names: Sequence[str]
    type_of: Callable[[int], dt.Type]
    query: Callable[[exp.Expr, Scope], Relation]
    expression: Callable[[exp.Expr, Scope], Value]
    reads: dict[int, dt.Type] = field(default_factory=dict)
    scans: list[str] = field(default_factory=list)
    work: Workload = field(default_factory=Workload)
    _name_count: int = 0
    _steps: int = 0

    def new_name(self) -> str:
        self._name_count += 1
        return f"v{self._name_count}"

    def count_step(self, size: int = 0) -> None:
        self._steps += 1
        too_many = self._steps > limits.COMPILE_STEPS or len(self.scans) > limits.SCANS
        if too_many or size > limits.COMPILED_CHARACTERS:
            raise LimitError(limits.TOO_COMPLEX)

    def read(self, column: Field) -> Value:
        if column.source is None:
            return Value(column.sql, column.type, column.name)
        if column.source not in self.reads:
            self.reads[column.source] = self.type_of(column.source)
        return Value(column.sql, self.reads[column.source], column.name, is_input=True)

    def renumbered(self, relation: Relation, *keys: str) -> Relation:
        """The same rows, with a new position column that orders them by `keys`."""
        position = self.new_name()
        order = ", ".join(keys)
        numbered = relation.with_columns({position: f"row_number() OVER (ORDER BY {order})"})
        return replace(numbered, position=position, intact=False)


class SelectBlock:
    """The aggregates of one SELECT, and the layers of columns that are computed after them."""

    def __init__(self, compilation: Compilation, position: str, keys: Sequence[Value]) -> None:
        self.position = position
        self.aggregates: dict[str, str] = {}
        self.layers: list[dict[str, str]] = [{}]
        self.ungrouped: list[str] = []  # columns used outside every aggregate and GROUP BY key
        self._compilation = compilation
        self._keys = {_fingerprint(key) for key in keys}
        self._names: dict[str, str] = {}

    def is_key(self, value: Value) -> bool:
        return bool(self._keys) and _fingerprint(value) in self._keys

    def column(self, value: Value) -> Value:
        """Compute a value once, as a column; in a new layer if it reads the last one."""
        used = _COLUMN_NAME.findall(value.sql)
        if value.sql not in self._names and self.layers[-1].keys() & used:
            self.layers.append({})
        return self.hoist(value, self.layers[-1])

    def hoist(self, value: Value, columns: dict[str, str]) -> Value:
        if value.sql not in self._names:
            self._names[value.sql] = self._compilation.new_name()
            columns[self._names[value.sql]] = value.sql
        return Value(self._names[value.sql], value.type, value.name)


def _fingerprint(value: Value) -> str:
    """The SQL without its error messages, which quote column names as the user spelled them."""
    return _FAILURE_MESSAGE.sub("", value.sql)


@dataclass(frozen=True)
class Scope:
    """The visible names. `variables` hide `outputs`, which hide `fields`, which hide `lateral`.

    Attributes
    ----------
    variables : mapping
        A lambda's parameters, or the aliases that GROUP BY and HAVING may use.
    outputs, lateral : sequence of Field
        The SELECT list as ORDER BY sees it, and the aliases that its later items may use.
    block : SelectBlock or None
        None where aggregates and windows are not allowed.
    outer_columns : list of Field
        Collects the columns that a subquery takes from the query around it.
    """

    compilation: Compilation
    fields: Sequence[Field] = ()
    variables: Mapping[str, Callable[[], Value]] = field(default_factory=dict)
    outputs: Sequence[Field] = ()
    lateral: Sequence[Field] = ()
    block: SelectBlock | None = None
    windows: Mapping[str, exp.Expr] | None = None
    tables: Mapping[str, Callable[[], Relation]] = field(default_factory=dict)
    outer: Scope | None = None
    outer_columns: list[Field] = field(default_factory=list)
    lambdas: int = 0

    def compile(self, node: exp.Expr) -> Value:
        return self.compilation.expression(node, self)

    def find(self, name: str, table: str = "") -> Field:
        if found := match(self.outputs, name, table):
            return found
        if found := match(self.fields, name, table):
            self.record_use(found)
            return found
        if found := match(self.lateral, name, table):
            return found
        if self.outer is not None:
            found = self.outer.find(name, table)
            self.outer_columns.append(replace(found, name=name))
            return Field(found.name, found.sql, self.compilation.read(found).type)
        names = [column.name for column in self.fields]
        raise MissingColumnError.among(names, f"{table}.{name}" if table else name)

    def aggregate(self, value: Value) -> Value:
        """Add an aggregate to this SELECT, unless DuckDB would hand it to the query around it."""
        assert self.block is not None
        outer = {name for column in self.outer_columns for name in _COLUMN_NAME.findall(column.sql)}
        if (used := set(_COLUMN_NAME.findall(value.sql))) and used <= outer:
            raise InputError("a subquery's aggregate of only outer columns is not supported")
        self.compilation.work.sums_floats |= value.type == dt.DOUBLE
        return self.block.hoist(value, self.block.aggregates)

    def is_lateral(self, name: str) -> bool:
        return bool(match(self.lateral, name)) and not match(self.fields, name)

    def record_use(self, column: Field) -> None:
        if self.block is not None and not self.block.is_key(Value(column.sql, dt.NULL)):
            self.block.ungrouped.append(column.name)


def match(fields: Sequence[Field], name: str, table: str = "") -> Field | None:
    """The column of this exact name, or else of this name in another case."""
    name_lower, table_lower = name.lower(), table.lower()
    alike = [column for column in fields if column.name.lower() == name_lower]
    alike = [c for c in alike if (c.table == table_lower if table else not c.hidden)]
    alike = [column for column in alike if column.name == name] or alike
    if len({column.sql for column in alike}) > 1:
        remedy = "put a table's name before it, or rename one"
        raise InputError(f"column {name!r} is ambiguous; {remedy}")
    return alike[0] if alike else None
