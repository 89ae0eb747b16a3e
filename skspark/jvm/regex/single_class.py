"""Patterns that are one character class, matched by array operations on UTF-8 bytes."""

from collections.abc import Callable
from math import inf
from typing import Self

import numpy as np
import pyarrow as pa

from skspark.jvm.regex.translate import ascii_members, compile_class
from skspark.jvm.regex.tree import CharClass, Group, Node, Repeat
from skspark.jvm.strings import from_utf8_buffers, text_blocks, utf8_buffers

# Row offsets into the pieces, piece offsets into the bytes, and the bytes.
_Pieces = tuple[np.ndarray, np.ndarray, np.ndarray]


class SingleClass:
    """The matches of a class: single characters or, if `repeated`, whole runs of them."""

    def __init__(self, members: CharClass, repeated: bool) -> None:
        self._members = members
        self._repeated = repeated
        in_class = ascii_members(members)
        self._byte_table = bytes(byte in in_class for byte in range(256))

    @classmethod
    def of(cls, node: Node) -> Self | None:
        """The matcher for a pattern such as ``[a-z]`` or ``[a-z]+``; None for any other."""
        match node:
            case CharClass():
                return cls(node, repeated=False)
            case Repeat(CharClass() as members, 1, most, "" | "+") if most == inf:
                return cls(members, repeated=True)
            case Group(body) if not node.looks_around:
                return cls.of(body)
        return None

    def find_all(self, texts: pa.LargeStringArray) -> pa.LargeListArray:
        return _by_block(self._matches, texts)

    def split(self, texts: pa.LargeStringArray, keep_trailing: bool) -> pa.LargeListArray:
        return _by_block(lambda rows, data: self._gaps(rows, data, keep_trailing), texts)

    def _matches(self, rows: np.ndarray, data: np.ndarray) -> _Pieces:
        inside, starts, offsets = self._scan(rows, data)
        return np.searchsorted(starts, rows), offsets, np.compress(inside, data)

    def _gaps(self, rows: np.ndarray, data: np.ndarray, keep_trailing: bool) -> _Pieces:
        inside, starts, matched_before = self._scan(rows, data)
        matches_before = np.searchsorted(starts, rows)
        # A piece begins with each row and after each match.
        row_offsets = matches_before + np.arange(len(rows))
        offsets = np.empty(row_offsets[-1] + 1, np.int64)
        follows_match = np.ones(len(offsets), bool)
        follows_match[row_offsets] = False
        offsets[row_offsets] = rows - matched_before[matches_before]
        offsets[follows_match] = starts - matched_before[:-1]
        if not keep_trailing:
            row_offsets, offsets = _drop_trailing_empty(row_offsets, offsets)
        return row_offsets, offsets, np.compress(~inside, data)

    def _scan(self, rows: np.ndarray, data: np.ndarray) -> tuple[np.ndarray, ...]:
        """A mask of matched bytes, the start of each match, and a running total of their sizes."""
        raw = data.tobytes()
        inside = np.frombuffer(raw.translate(self._byte_table), bool)
        is_ascii = raw.isascii()
        if not is_ascii:
            inside = inside.copy()
            beyond_ascii = np.flatnonzero(data >= 0x80)
            inside[beyond_ascii] = self._classify(data[beyond_ascii].tobytes().decode())
        if is_ascii and not self._repeated:
            starts = np.flatnonzero(inside)
            return inside, starts, np.arange(len(starts) + 1)

        continues = np.zeros(len(data) + 1, bool)
        if self._repeated:
            np.logical_and(inside[1:], inside[:-1], out=continues[1:-1])
            continues[rows] = False
        else:
            np.equal(data & 0xC0, 0x80, out=continues[:-1])
        starts = np.flatnonzero(inside > continues[:-1])
        lasts = np.flatnonzero(inside > continues[1:])
        matched_before = np.zeros(len(starts) + 1, np.int64)
        np.cumsum(lasts - starts + 1, out=matched_before[1:])
        return inside, starts, matched_before

    def _classify(self, chars: str) -> np.ndarray:
        """For each UTF-8 byte of these non-ASCII characters, whether it is in the class."""
        codes = _code_points(chars)
        in_class = np.zeros(codes.max() + 1, bool)
        in_class[codes] = True
        distinct = np.flatnonzero(in_class).astype("<u4").tobytes().decode("utf-32-le")
        in_class[codes] = False
        in_class[_code_points("".join(compile_class(self._members).findall(distinct)))] = True
        return np.repeat(in_class[codes], 2 + (codes >= 0x800) + (codes >= 0x10000))


def _code_points(chars: str) -> np.ndarray:
    return np.frombuffer(chars.encode("utf-32-le"), "<u4")


def _drop_trailing_empty(rows: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Drop each row's last pieces while they are empty, unless the row was never cut."""
    counts = np.diff(rows)
    first_trailing = np.maximum(np.searchsorted(offsets, offsets[rows[1:]]), rows[:-1])
    dropped = np.where(counts > 1, rows[1:] - first_trailing, 0)
    if not dropped.any():
        return rows, offsets
    dropped_before = np.concatenate([[0], np.cumsum(dropped)])
    positions = np.repeat(first_trailing - dropped_before[:-1], dropped)
    return rows - dropped_before, np.delete(offsets, positions + np.arange(len(positions)))


def _by_block(cut: Callable[..., _Pieces], texts: pa.LargeStringArray) -> pa.LargeListArray:
    lists = []
    for block in text_blocks(texts):
        nulls = block.is_null() if block.null_count else None
        rows, offsets, data = cut(*utf8_buffers(block if nulls is None else block.fill_null("")))
        pieces = pa.LargeListArray.from_arrays(rows, from_utf8_buffers(offsets, data))
        if nulls is not None:
            pieces = pieces.take(pa.array(np.arange(len(block)), mask=np.asarray(nulls)))
        lists.append(pieces)
    return lists[0] if len(lists) == 1 else pa.concat_arrays(lists)
