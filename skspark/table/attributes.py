"""Spark's ML attributes: what a scalar column, or one slot of a vector, is known to hold."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from skspark.jvm.strings import utf8_buffers

NUMERIC, NOMINAL, BINARY = "numeric", "nominal", "binary"
UNKNOWN = "__unknown"
"""The last label, where an index stands for every value that was not seen in ``fit``."""


def text_array(values: Iterable[str]) -> pa.Array:
    """``values`` in the one Arrow type that holds text here."""
    return pa.array(values, pa.large_string())


class Fingerprinted:
    """An immutable dataclass that compares by a digest, so that long labels are read only once."""

    __dataclass_fields__: dict[str, Any]

    @cached_property
    def digest(self) -> bytes:
        return _digest([getattr(self, name) for name in self.__dataclass_fields__])

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Fingerprinted) and self.digest == other.digest)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __reduce__(self) -> tuple[Any, ...]:  # the fields alone, without cached values
        return type(self), tuple(getattr(self, name) for name in self.__dataclass_fields__)


def _digest(value: Any) -> bytes:
    parts: list[bytes] = []
    _describe(value, parts)
    return hashlib.sha1(b"\0".join(parts), usedforsecurity=False).digest()


def _describe(value: Any, parts: list[bytes]) -> None:
    if isinstance(value, Fingerprinted):
        parts.append(value.digest)
    elif isinstance(value, list | tuple):
        parts.append(b"[%d" % len(value))
        for item in value:
            _describe(item, parts)
    elif isinstance(value, np.ndarray):
        parts.append(value.tobytes())
    elif isinstance(value, pa.Array):
        parts += [part.tobytes() for part in utf8_buffers(value)]
    else:
        parts.append(ascii(value.__qualname__ if callable(value) else value).encode())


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
        return {"ml_attr": self.to_dict() | ({} if self.kind == NUMERIC else {"type": self.kind})}


BLANK = Attribute()
