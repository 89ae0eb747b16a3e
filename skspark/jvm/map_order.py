"""The order in which Scala 2.13's immutable maps give their keys."""

import numpy as np

_LARGEST_LISTED, _LEVELS, _BITS = 4, 7, 5


def map_order(keys: np.ndarray) -> np.ndarray:
    """The positions of distinct small integers, in the order of ``mutableMap.toMap``.

    >>> map_order(np.arange(7)).tolist()
    [0, 5, 1, 6, 2, 3, 4]
    """
    if len(keys) <= _LARGEST_LISTED:  # it keeps the order of the mutable map's 16 buckets
        return np.lexsort((keys, (keys ^ keys >> 16) % 16))
    hashes = keys.astype(np.uint32)
    hashes += ~(hashes << 9)
    hashes ^= hashes >> 14
    hashes += hashes << 4
    hashes ^= hashes >> 10
    # A larger map is a trie on the hash. Each node gives its own keys first, and then its children.
    ranks = np.zeros(len(keys), np.int64)
    for level in range(_LEVELS):
        digits = hashes >> _BITS * level & (1 << _BITS) - 1
        paths = ranks << _BITS | digits
        ordered = np.sort(paths)
        is_shared = ordered.searchsorted(paths, "right") - ordered.searchsorted(paths) > 1
        ranks = (2 * ranks + is_shared) << _BITS | digits
        if not is_shared.any():
            break
    return ranks.argsort()
