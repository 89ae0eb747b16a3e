"""Spark's ML attributes: what a scalar column, or one slot of a vector, is known to hold."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

NUMERIC, NOMINAL, BINARY = "numeric", "nominal", "binary"


def text_array(values: Iterable[str]) -> pa.Array:
    """``values`` in the one Arrow type that holds text here."""
    return pa.array(values, pa.large_string())


class Fingerprinted:
    """Compared by a digest of its fields, so that a long list of labels is read once."""

    __dataclass_fields__: dict[str, Any]

    @cached_property
    def digest(self) -> bytes:
        return _digest([getattr(self, name) for name in self.__dataclass_fields__])

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Fingerprinted) and self.digest == other.digest)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __reduce__(self) -> tuple[Any, ...]:  # leaves the caches behind
        return type(self), tuple(getattr(self, name) for name in self.__dataclass_fields__)


def _digest(value: Any) -> bytes:
    if isinstance(value, Fingerprinted):
        return value.digest
    parts: list[Any]
    if isinstance(value, list | tuple) and not all(type(item) is str for item in value):
        parts = [_digest(item) for item in value]
    elif isinstance(value, pa.Array) and len(value):
        _, offsets, text = value.buffers()
        ends = np.frombuffer(offsets, np.int64, len(value) + 1, 8 * value.offset)
        parts = [ends - ends[0], text[ends[0] : ends[-1]]]
    elif isinstance(value, np.ndarray):
        parts = [value.tobytes()]
    else:
        parts = [ascii(getattr(value, "__qualname__", value)).encode()]
    digest = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        digest.update(part)
    return digest.digest()


@dataclass(frozen=True, eq=False)
class Attribute(Fingerprinted):
    """One attribute. ``values`` are its labels, as made by `text_array`."""

    kind: str = NUMERIC
    name: str | None = None
    values: pa.Array | None = None
    ordinal: bool | None = None
    num_values: int | None = None

    @property
    def count(self) -> int | None:
        """How many categories it declares, if any."""
        if self.kind == BINARY:
            return 2
        return self.num_values if self.values is None else len(self.values)

    def named(self, name: str | None) -> Self:
        return self if name == self.name else replace(self, name=name)

    def to_dict(self) -> dict[str, Any]:
        """Spark's description, without the kind."""
        fields = {
            "name": self.name,
            "vals": None if self.values is None else self.values.to_pylist(),
            "ord": self.ordinal,
            "num_vals": self.num_values,
        }
        return {key: value for key, value in fields.items() if value is not None}

    @classmethod
    def from_dict(cls, kind: str, fields: dict[str, Any]) -> Self:
        values = text_array(fields["vals"]) if "vals" in fields else None
        return cls(kind, fields.get("name"), values, fields.get("ord"), fields.get("num_vals"))

    def to_metadata(self) -> dict[str, Any]:
        """What Spark keeps in the schema of a scalar column."""
        return {"ml_attr": {**self.to_dict(), "type": self.kind}}


BLANK = Attribute()
