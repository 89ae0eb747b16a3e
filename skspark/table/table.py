"""The one table type that every stage sees."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn import get_config

from skspark.exceptions import InputError, MissingColumnError, require_type
from skspark.table.column import union_masks
from skspark.table.scalar_column import Column
from skspark.table.slots import deferred
from skspark.table.source import Source
from skspark.table.stacking import stack, unstack
from skspark.table.vector_column import VectorColumn

Entry = Column | int
"""A column of the table's own, or the position of one in its source."""


class Places(NamedTuple):
    """Where new columns go in any table with the same names, and how its fields then change."""

    positions: list[int]
    fields: dict[str, Any]


class Table:
    """Named columns of equal length. Methods return new tables, and change no column but `put`.

    Attributes
    ----------
    rows : ndarray or None
        The position in the source of each row, or None if the rows are the source's.
    is_source : bool
        Whether it has just the source's rows and columns.
    return_as_matrix : bool
        Whether it is a result alone, to be returned as a matrix and not as a frame.
    regrouped : bool
        Whether rows were merged or multiplied, so that none stands for a source row.
    set_output : str or None
        The container that the last stage's ``set_output`` chose. None leaves it to scikit-learn's
        configuration.
    matrix : VectorColumn or None
        All the columns as one, when they are held that way.
    """

    rows: np.ndarray | None = None
    is_source = False
    return_as_matrix = False
    regrouped = False
    set_output: str | None = "default"
    matrix: VectorColumn | None = None

    def __init__(self, source: Source, n_rows: int, names: list[str] | None = None) -> None:
        self.source, self.n_rows = source, n_rows
        if names is not None:
            self.names, self.entries = names, list[Entry](range(len(names)))
            self.is_source = True

    @classmethod
    def of(cls, columns: Sequence[Column], n_rows: int | None = None) -> Table:
        """A table of ``columns`` that comes from no container."""
        table = cls(Source(), len(columns[0]) if n_rows is None else n_rows)
        return table.select([(column.name, column) for column in columns])

    # A matrix can be very wide, so its columns are listed only when one is asked for.
    @cached_property
    def names(self) -> list[str]:
        assert self.matrix is not None
        return self.matrix.feature_names()

    @cached_property
    def entries(self) -> list[Entry]:
        assert self.matrix is not None
        return list(unstack(self.matrix))

    @cached_property
    def _positions(self) -> dict[str, int]:
        """The position of each name; -1 for one that stands twice."""
        positions: dict[str, int] = {}
        for position, name in enumerate(self.names):
            positions[name] = -1 if name in positions else position
        return positions

    @property
    def width(self) -> int:
        return len(self.names) if self.matrix is None else self.matrix.width

    @property
    def output(self) -> str:
        """The container to write it to: "pandas", "polars", or "default" for its source's kind."""
        return self.set_output or get_config()["transform_output"]

    @property
    def named(self) -> bool:
        """Whether scikit-learn would see column names here."""
        return self.source.named if not self.return_as_matrix else self.output != "default"

    @property
    def has_labels(self) -> bool:
        """Whether its columns have labels of the user's, even if not all are strings."""
        return self.named if self.return_as_matrix else self.source.has_labels

    def replace(self, **fields: Any) -> Table:
        table = object.__new__(Table)
        table.__dict__ = {**self.__dict__, "is_source": False, **fields}
        return table

    def find(self, name: str) -> int | None:
        """The position of a column: by its exact name, else without backticks or case."""
        position = self._positions.get(name)
        if position is None and name.startswith("`") and name.endswith("`"):
            name = name[1:-1].replace("``", "`")
            position = self._positions.get(name)
        if position is not None and position >= 0:
            return position
        found = [i for i, other in enumerate(self.names) if other.lower() == name.lower()]
        if len(found) > 1:
            twins = [self.names[i] for i in found]
            raise InputError(f"column {name!r} could be any of {twins}. Rename all but one.")
        return found[0] if found else None

    def __getitem__(self, name: str) -> Column:
        require_type("the column's name", name, str, "a string")
        if (position := self.find(name)) is None:
            raise MissingColumnError.among(self.names, name)
        return self.column(position)

    def column(self, position: int) -> Column:
        return self.columns([position])[0]

    def columns(self, positions: Iterable[int] | None = None) -> list[Column]:
        """The columns at some ``positions``, or all of them."""
        columns, converted = [], self.source.converted
        for position in range(self.width) if positions is None else positions:
            entry, name = self.entries[position], self.names[position]
            if isinstance(entry, int):
                if entry not in converted:
                    converted[entry] = self.source.convert(entry)
                entry = converted[entry] if self.rows is None else converted[entry].take(self.rows)
            columns.append(entry if entry.name == name else entry.replace(name=name))
        return columns

    @property
    def states_types(self) -> bool:
        """Whether its `dtypes` are Arrow's."""
        return self.matrix is None and self.source.states_types

    def dtypes(self) -> list[np.dtype] | None:
        """If X is plain numbers, the dtype of each column, or a matrix's one for all of them."""
        if self.matrix is not None:
            return [self.matrix.dtype]
        return self.source.dtypes() if self.is_source else None

    def as_matrix(self, widen: bool = True) -> VectorColumn | None:
        """All the columns as one vector, if they need no converting one by one."""
        if self.matrix is None and self.is_source:
            return self.source.as_matrix(widen)
        return self.matrix

    def as_vector(self) -> VectorColumn:
        """All the columns as one vector."""
        if (matrix := self.as_matrix()) is not None:
            return matrix
        columns = self.columns()
        if len(columns) == 1 and columns[0].is_nested:
            return columns[0].as_vector()
        return stack(columns, self.n_rows)

    def select(self, entries: Sequence[tuple[str, Entry]]) -> Table:
        """The same rows under new names: each with a column, or one of this table's ``entries``."""
        names = [name for name, _ in entries]
        table = self.replace(names=names, entries=[entry for _, entry in entries], matrix=None)
        table.__dict__.pop("_positions", None)
        return table

    def renamed(self, names: list[str]) -> Table:
        if self.matrix is None:
            return self.select(list(zip(names, self.entries)))
        slots = self.matrix.slots.with_names(deferred(list, names))
        return self.with_matrix(self.matrix.replace(slots=slots))

    def place(self, new: Sequence[str], overwrite: bool) -> Places:
        """Where columns with the ``new`` names would go."""
        names, positions, places = list(self.names), dict(self._positions), []
        for name in new:
            if name not in positions:
                positions[name] = len(names)
                names.append(name)
            elif not overwrite or positions[name] < 0:
                raise InputError(f"output column {name!r} already exists. Choose another name.")
            places.append(positions[name])
        fields = {"matrix": None, "return_as_matrix": False, "is_source": False}
        return Places(places, fields | {"names": names, "_positions": positions})

    def put(self, columns: Sequence[Column], places: Places) -> Table:
        """With new ``columns``, which are renamed in place, and without the rows that they drop."""
        table, skipped = object.__new__(Table), None
        table.__dict__ = {**self.__dict__, **places.fields, "entries": list(self.entries)}
        for place, column in zip(places.positions, columns):
            column.name, table.entries[place : place + 1] = table.names[place], [column]
            if column.drop is not None:
                skipped = union_masks(skipped, column.drop)
        return table if skipped is None else table.without(skipped)

    def append(self, columns: Sequence[Column], overwrite: bool = False) -> Table:
        """With ``columns`` added last or, if they may ``overwrite``, where their names stand."""
        return self.put(columns, self.place([column.name for column in columns], overwrite))

    def with_matrix(self, vector: VectorColumn, **fields: Any) -> Table:
        """The same rows, with the slots of ``vector`` as the only columns."""
        table = self.replace(matrix=vector, **fields)
        for stale in ("names", "entries", "_positions"):
            table.__dict__.pop(stale, None)
        return table

    def take(self, rows: np.ndarray) -> Table:
        """The rows at the given positions."""
        table = self.replace(n_rows=len(rows), rows=rows if self.rows is None else self.rows[rows])
        if self.matrix is not None and "entries" not in self.__dict__:
            return table.with_matrix(self.matrix.take(rows))
        entries = [e if isinstance(e, int) else e.take(rows) for e in self.entries]
        return table.replace(names=self.names, entries=entries, matrix=None)

    def without(self, rows: np.ndarray | None) -> Table:
        """All but the ``rows``, which are a mask."""
        return self if rows is None or not rows.any() else self.take(np.flatnonzero(~rows))

    def regroup(self, columns: Sequence[Column], n_rows: int) -> Table:
        """A table of other rows altogether, to be returned in this one's kind of container."""
        table = self.select([(column.name, column) for column in columns])
        return table.replace(n_rows=n_rows, rows=None, regrouped=True)

    def source_rows(self) -> np.ndarray | None:
        """`rows`, unless they were regrouped."""
        if self.regrouped:
            raise InputError(
                "a statement regroups or multiplies the rows, so they no longer match the input "
                "or y. Run it before the pipeline, and take y from its result."
            )
        return self.rows
