"""What is known about the slots of a vector column. Names are built only when asked for."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from skspark.numerics import MAX_SLOTS, require_within
from skspark.table.attributes import BLANK, NUMERIC, Attribute, Fingerprinted


@dataclass(eq=False)
class Recipe(Fingerprinted):
    """A call put off until its result is needed.

    It is stored and compared, so ``function`` stands at module level, and ``arguments`` are
    attributes, slots, label arrays and plain values: never a column's data.
    """

    function: Callable[..., Sequence[Any]]
    arguments: tuple[Any, ...]


RECIPE_NAMES: dict[Callable[..., Sequence[Any]], str] = {list: "listed"}
"""The only functions that a stored recipe can call. Pickles hold these names: change none."""


def stored_as[Function: Callable[..., Sequence[Any]]](name: str) -> Callable[[Function], Function]:
    """Let a recipe of this function be stored as it is, and not as an entry for each slot."""

    def register(function: Function) -> Function:
        RECIPE_NAMES[function] = name
        return function

    return register


def deferred(function: Callable[..., Sequence[Any]], *arguments: Any) -> Recipe:
    return Recipe(function, arguments)


@dataclass(eq=False)
class Slots(Fingerprinted):
    """The slots of a vector column.

    Attributes
    ----------
    size : int
        The vector's width.
    describe : Recipe or None
        Makes one `Attribute` for each slot. Without it, Spark knows the size at most.
    name : Recipe or None
        Makes the names for ``get_feature_names_out``, which outlive Spark's attributes.
        Without it they are those of the attributes.
    declared : bool
        Whether Spark's metadata states the size.
    """

    size: int
    describe: Recipe | None = None
    name: Recipe | None = None
    declared: bool = True

    @classmethod
    def of(cls, attributes: Sequence[Attribute]) -> Slots:
        return cls(len(attributes), deferred(list, attributes))

    @classmethod
    def all_alike(cls, attribute: Attribute, size: int, name: Recipe | None) -> Slots:
        return cls(size, deferred(_repeated, attribute, size), name)

    @property
    def described(self) -> bool:
        return self.describe is not None

    @cached_property
    def attributes(self) -> Sequence[Attribute]:
        return self._evaluate(self.describe, BLANK)

    @cached_property
    def names(self) -> Sequence[str | None]:
        if self.name is None and self.described:
            return [attribute.name for attribute in self.attributes]
        return self._evaluate(self.name, None)

    def feature_names(self, column: str = "") -> list[str]:
        """`names`, with a slot that has none called after its column and position."""
        stem = f"{column}_" if column else "x"
        return [f"{stem}{i}" if name is None else name for i, name in enumerate(self.names)]

    def _evaluate(self, recipe: Recipe | None, blank: Any) -> Sequence[Any]:
        require_within(self.size, MAX_SLOTS, "slots to name", "Use a narrower vector.")
        return [blank] * self.size if recipe is None else recipe.function(*recipe.arguments)

    def without_attributes(self, declared: bool = True) -> Slots:
        """The slots of recomputed values: the attributes end, and the feature names stay."""
        name = self.name or (deferred(_names_of, self) if self.described else None)
        return Slots(self.size, None, name, declared)

    def select(self, positions: np.ndarray, column: str = "") -> Slots:
        """The slots at ``positions``, renumbered but named as they were in ``column``."""
        describe = deferred(_select_attributes, self, positions) if self.described else None
        return Slots(len(positions), describe, deferred(_select_names, self, positions, column))

    def with_names(self, names: Recipe) -> Slots:
        return Slots(self.size, self.describe, names, self.declared)

    def has_same_metadata(self, other: Slots) -> bool:
        """Whether the metadata and the names are equal, even if they came about in another way."""
        if self == other:
            return True
        if (self.size, self.described) != (other.size, other.described):
            return False  # without building what may be millions of names
        is_named = self.name is not None or other.name is not None
        return self.to_metadata() == other.to_metadata() and (
            not is_named or self.names == other.names
        )

    def to_metadata(self) -> dict[str, Any]:
        """What Spark keeps in the schema of a vector column."""
        if not self.described:
            return {"ml_attr": {"num_attrs": self.size}} if self.declared else {}
        groups: dict[str, list[dict[str, Any]]] = {}
        for position, attribute in enumerate(self.attributes):
            if attribute.kind != NUMERIC or attribute.name is not None:
                entry = {**attribute.to_dict(), "idx": position}
                groups.setdefault(attribute.kind, []).append(entry)
        return {"ml_attr": {"num_attrs": self.size, "attrs": groups}}


@stored_as("repeated")
def _repeated(attribute: Attribute, size: int) -> list[Attribute]:
    return [attribute] * size


@stored_as("names")
def _names_of(slots: Slots) -> Sequence[str | None]:
    return slots.names


@stored_as("selected")
def _select_attributes(slots: Slots, positions: Sequence[int]) -> list[Attribute]:
    return [slots.attributes[position] for position in positions]


@stored_as("selected names")
def _select_names(slots: Slots, positions: Sequence[int], column: str) -> list[str]:
    names = slots.feature_names(column)
    return [names[position] for position in positions]


@lru_cache(maxsize=32)
def to_json(description: Attribute | Slots, compact: bool = False, sparse: bool = False) -> str:
    """A column's description, for containers that carry only text.

    A vector's also says whether its rows follow the compact rule, and whether its matrix is CSR.
    """
    fields = description.to_metadata()
    if isinstance(description, Slots):
        names = description.names if description.name else None
        fields.update(size=description.size, names=names, compact=compact, sparse=sparse)
    return json.dumps(fields)


@lru_cache(maxsize=32)
def from_json(text: str | bytes) -> tuple[Attribute | Slots, bool, bool]:
    """The arguments that `to_json` was given."""
    fields = json.loads(text)
    spark = fields.get("ml_attr", {})
    if "size" not in fields:
        return Attribute.from_dict(spark.get("type", NUMERIC), spark), False, False
    size = fields["size"]
    describe = deferred(_from_groups, size, spark["attrs"]) if "attrs" in spark else None
    name = deferred(list, fields["names"]) if fields["names"] else None
    return Slots(size, describe, name, bool(spark)), fields["compact"], fields.get("sparse", False)


@stored_as("grouped")
def _from_groups(size: int, groups: dict[str, list[dict[str, Any]]]) -> list[Attribute]:
    attributes = [BLANK] * size
    for kind, entries in groups.items():
        for entry in entries:
            attributes[entry["idx"]] = Attribute.from_dict(kind, entry)
    return attributes
