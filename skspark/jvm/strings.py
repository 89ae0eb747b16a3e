"""Java's rules for text, applied to the bytes of Arrow string arrays."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

TOKEN_LISTS = pa.large_list(pa.large_string())

_BLOCK_BYTES = 1 << 19


def as_large_strings(texts: pa.Array | pa.ChunkedArray) -> pa.LargeStringArray:
    """Any Arrow text column as one ``large_string`` array."""
    texts = texts.cast(pa.large_string())
    return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts


def utf8_buffers(texts: pa.LargeStringArray) -> tuple[np.ndarray, np.ndarray]:
    """The offsets, from 0, and a view of the bytes that they index."""
    if not len(texts):
        return np.zeros(1, np.int64), np.empty(0, np.uint8)
    _, offsets, data = texts.buffers()
    offsets = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
    data = np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]
    return (offsets - offsets[0] if offsets[0] else offsets), data


def from_utf8_buffers(offsets: np.ndarray, data: np.ndarray) -> pa.LargeStringArray:
    """The inverse of `utf8_buffers`, without a copy."""
    n_rows = len(offsets) - 1
    return pa.LargeStringArray.from_buffers(n_rows, pa.py_buffer(offsets), pa.py_buffer(data))


def row_ranges(offsets: np.ndarray, size: int) -> list[tuple[int, int]]:
    """Split the rows into one or more ranges, each spanning about `size` in `offsets`."""
    n_rows = len(offsets) - 1
    if offsets[-1] - offsets[0] <= size:
        return [(0, n_rows)]
    cuts = np.searchsorted(offsets, np.arange(offsets[0] + size, offsets[-1], size))
    return list(pairwise(sorted({0, n_rows, *cuts.tolist()})))


def text_blocks(texts: pa.LargeStringArray) -> Iterator[pa.LargeStringArray]:
    """Slices whose per-byte temporaries fit the processor's cache."""
    for start, stop in row_ranges(utf8_buffers(texts)[0], _BLOCK_BYTES):
        yield texts.slice(start, stop - start)


def hash_code(text: str) -> int:
    """Java's ``hashCode()`` of a text without characters above U+FFFF."""
    code = sum(ord(character) * 31**power for power, character in enumerate(reversed(text)))
    return (code + (1 << 31)) % (1 << 32) - (1 << 31)


def utf16_lengths(texts: pa.LargeStringArray) -> np.ndarray:
    """Java's ``length()`` of each text, in which a character above U+FFFF counts twice."""
    offsets, data = utf8_buffers(texts)
    if data.max(initial=0) < 0x80:
        return np.diff(offsets)
    four_byte_leads = np.searchsorted(np.flatnonzero(data >= 0xF0), offsets)
    return pc.utf8_length(texts).fill_null(0).to_numpy() + np.diff(four_byte_leads)


def utf16_sort_keys(texts: pa.LargeStringArray) -> pa.LargeBinaryArray:
    """Bytes that sort as Java sorts the texts: U+E000 to U+FFFF after all that is above them."""
    offsets, data = utf8_buffers(texts)
    moved = np.where((data == 0xEE) | (data == 0xEF), data + 8, data)
    return from_utf8_buffers(offsets, moved).view(pa.large_binary())
