"""The XXH64 hash."""

import struct

import numpy as np

_P1, _P2, _P3 = 0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9
_P4, _P5 = 0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5
_MASK = 2**64 - 1


def xxhash_words(words: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Hash the bytes of each 32-bit or 64-bit integer."""
    state = seeds.astype(np.uint64) + (_P5 + words.itemsize)
    absorb = _absorb_long if words.itemsize == 8 else _absorb_int
    return _finish(absorb(state, words.view(f"u{words.itemsize}").astype(np.uint64))).view(np.int64)


def xxhash_bytes(data: bytes, seed: int) -> int:
    """
    >>> hex(xxhash_bytes(b"", 0))
    '0xef46db3751d8e999'
    """
    striped, longs, ints = (len(data) // size * size for size in (32, 8, 4))
    state = _stripes(data[:striped], seed) if striped else seed + _P5
    state = state + len(data) & _MASK
    for (word,) in struct.iter_unpack("<Q", data[striped:longs]):
        state = _absorb_long(state, word)
    if ints > longs:
        state = _absorb_int(state, int.from_bytes(data[longs:ints], "little"))
    for byte in data[ints:]:
        state = _rotate(state ^ byte * _P5 & _MASK, 11) * _P1 & _MASK
    return _finish(state)


def _stripes(data: bytes, seed: int) -> int:
    lanes = [seed + offset & _MASK for offset in (_P1 + _P2, _P2, 0, -_P1)]
    for words in struct.iter_unpack("<4Q", data):
        lanes = [_round(word, lane) for word, lane in zip(words, lanes)]
    state = sum(_rotate(lane, bits) for lane, bits in zip(lanes, (1, 7, 12, 18))) & _MASK
    for lane in lanes:
        state = (state ^ _round(lane)) * _P1 + _P4 & _MASK
    return state


# The arithmetic below is written once, for a Python integer or an array of uint64.
def _rotate[Word: (int, np.ndarray)](word: Word, bits: int) -> Word:
    return (word << bits | word >> 64 - bits) & _MASK


def _round[Word: (int, np.ndarray)](word: Word, lane: int = 0) -> Word:
    return _rotate(word * _P2 + lane & _MASK, 31) * _P1 & _MASK


def _absorb_long[Word: (int, np.ndarray)](state: Word, word: Word) -> Word:
    return _rotate(state ^ _round(word), 27) * _P1 + _P4 & _MASK


def _absorb_int[Word: (int, np.ndarray)](state: Word, word: Word) -> Word:
    return _rotate(state ^ word * _P1 & _MASK, 23) * _P2 + _P3 & _MASK


def _finish[Word: (int, np.ndarray)](state: Word) -> Word:
    state = (state ^ state >> 33) * _P2 & _MASK
    state = (state ^ state >> 29) * _P3 & _MASK
    return state ^ state >> 32
