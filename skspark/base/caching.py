"""Values that a stage works out once, and keeps until one of its attributes is set."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from skspark.table import Column, VectorColumn

CACHE = "_cache"
"""The attribute that holds them. It is neither pickled nor copied."""


class cached[Value]:
    """A property that depends on nothing but parameters and fitted attributes."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute, self._key, self.__doc__ = compute, compute.__qualname__, compute.__doc__

    def __get__(self, stage: object, owner: type | None = None) -> Value:
        if stage is None:
            return self  # type: ignore[return-value]
        cache = vars(stage).setdefault(CACHE, {})
        if self._key not in cache:
            cache[self._key] = self._compute(stage)
        return cache[self._key]


def cached_method[Value](method: Callable[..., Value]) -> Callable[..., Value]:
    """A method whose result depends only on parameters, fitted attributes and few arguments."""

    @functools.wraps(method)
    def reuse(stage: object, *arguments: object) -> Value:
        cache, key = vars(stage).setdefault(CACHE, {}), (method.__qualname__, *arguments)
        if key not in cache:
            cache[key] = method(stage, *arguments)
        return cache[key]

    return reuse


def once_per_schema[Owner, Value](
    describe: Callable[[Owner, Sequence[Column]], Value],
) -> Callable[[Owner, Sequence[Column]], Value]:
    """A method that reads only its columns' names and attributes, and is rerun only for others.

    Attributes are compared by identity, since a stage hands the same objects to every batch.
    """

    @functools.wraps(describe)
    def reuse(stage: Owner, columns: Sequence[Column]) -> Value:
        names, known = [], list[object]()
        for column in columns:
            names.append(column.name)
            known.append(column.slots if isinstance(column, VectorColumn) else column.attribute)
        cache = vars(stage).setdefault(CACHE, {})
        last = cache.get(describe.__qualname__)
        if last is None or last[0] != names or not all(map(operator.is_, last[1], known)):
            last = cache[describe.__qualname__] = names, known, describe(stage, columns)
        return last[2]

    return reuse
