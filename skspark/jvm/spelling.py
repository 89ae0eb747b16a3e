"""Values as text, spelled as Spark's ``CAST(x AS STRING)`` spells them."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Java writes magnitudes in this range positionally, and all others with an exponent.
_POSITIONAL = (1e-3, 1e7)
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


def spell_float(value: float | np.floating) -> str:
    """Java's spelling of a double, or of a float when given a ``numpy.float32``.

    >>> [spell_float(x) for x in (1.0, 1e7, 0.00012345, -0.0, np.float32(0.1))]
    ['1.0', '1.0E7', '1.2345E-4', '-0.0', '0.1']
    """
    if not math.isfinite(value):
        return _NOT_FINITE[str(value)]
    if value == 0 or _POSITIONAL[0] <= abs(float(value)) < _POSITIONAL[1]:
        return repr(value) if type(value) is float else np.format_float_positional(value, trim="0")
    digits, exponent = np.format_float_scientific(value, min_digits=1).split("e")
    return f"{digits}E{int(exponent)}"


def spell(values: pa.Array) -> pa.Array:
    """Text, numbers, booleans, dates or timestamps as a ``large_string`` array; nulls stay."""
    if pa.types.is_floating(values.type):
        values = _spell_floats(values)
    elif pa.types.is_decimal(values.type):  # Arrow would give tiny decimals an exponent
        values = pa.array([None if v is None else f"{v:f}" for v in values.to_pylist()])
    elif pa.types.is_timestamp(values.type):
        text = values.cast(pa.timestamp("us"), safe=False).cast(pa.string())  # in UTC
        values = pc.utf8_rtrim(pc.utf8_rtrim(text, "0"), ".")
    return values.cast(pa.large_string())


def _spell_floats(values: pa.Array) -> pa.Array:
    # Arrow finds the same shortest digits, and in the positional range omits only the ".0".
    text = values.cast(pa.string())
    whole = pc.binary_join_element_wise(text, ".0", "")
    text = pc.if_else(pc.match_substring(text, "."), text, whole)
    numbers = values.fill_null(0).to_numpy()
    size = np.abs(numbers, dtype=np.float64)
    other = (size != 0) & ~((size >= _POSITIONAL[0]) & (size < _POSITIONAL[1]))
    respelled = pa.array([spell_float(x) for x in numbers[other]], pa.string())
    return pc.replace_with_mask(text, other, respelled)
