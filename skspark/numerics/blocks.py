"""Array work on threads, in blocks that do not depend on the number of threads."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from skspark._sklearn import openmp_threads

# A block of doubles and its result stay in a core's cache between the passes over them.
BLOCK_CELLS = 1 << 16
# Below this, starting threads costs more than it saves.
_THREADED_CELLS = 1 << 19
# Below this for each item, threads mostly wait for the GIL.
THREADED_ITEM_CELLS = 1 << 14
_FOLDED_WIDTH = 1024


def thread_count() -> int:
    """The threads to use, within ``OMP_NUM_THREADS`` and joblib's and threadpoolctl's limits."""
    if threading.current_thread() is not threading.main_thread():
        return 1  # whoever started this thread is already spreading the work
    limit = os.environ.get("OMP_NUM_THREADS", "")
    available = openmp_threads()
    return max(1, min(available, int(limit))) if limit.isdigit() else available


def parallel_map[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], cells: int
) -> list[Result]:
    """``[work(item) for item in items]``, on threads if the job has enough ``cells``."""
    is_large = cells >= max(_THREADED_CELLS, len(items) * THREADED_ITEM_CELLS)
    threads = min(thread_count(), len(items)) if is_large and len(items) > 1 else 1
    if threads <= 1:
        return list(map(work, items))
    errors = np.geterr()

    def run(share: Sequence[Item]) -> list[Result]:
        with np.errstate(**errors):  # type: ignore[arg-type]
            return [work(item) for item in share]

    step = max(1, len(items) // (4 * threads))
    shares = [items[start : start + step] for start in range(0, len(items), step)]
    # A pool that lives for one call leaves nothing behind for ``fork`` to break.
    with ThreadPoolExecutor(threads) as pool:
        return [result for share in pool.map(run, shares) for result in share]


def map_in_waves[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], cells: int
) -> Iterator[Result]:
    """`parallel_map` on a few items at a time, for results that are too large to keep."""
    step = 1 if len(items) == 1 or thread_count() == 1 else 8 * thread_count()
    for start in range(0, len(items), step):
        yield from parallel_map(work, items[start : start + step], cells)


def map_row_blocks[Result](
    work: Callable[[slice], Result], n_rows: int, width: int = 1, block_cells: int = BLOCK_CELLS
) -> list[Result]:
    """Call ``work`` on each cache-sized slice of rows, and return its results in row order."""
    step = max(1, block_cells // max(width, 1))
    if n_rows <= step:
        return [work(slice(0, n_rows))]
    blocks = [slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step)]
    return parallel_map(work, blocks, n_rows * width)


def as_doubles(block: np.ndarray) -> np.ndarray:
    return block.astype(np.float64, copy=False)


def fold_rows(matrix: np.ndarray) -> list[np.ndarray]:
    """Views of the matrix with several rows joined into one, since NumPy is slow on short rows.

    The rows that are left over make a second view.
    """
    n_rows, width = matrix.shape
    fold = min(_FOLDED_WIDTH // max(width, 1), n_rows // 16)
    if fold < 2 or not matrix.flags.c_contiguous:
        return [matrix]
    whole = n_rows // fold * fold
    return [matrix[:whole].reshape(whole // fold, fold * width), matrix[whole:]]


def map_tiles(work: Callable[[slice, slice], object], matrix: np.ndarray) -> None:
    """Call ``work(rows, columns)`` on cache-sized tiles that follow the matrix's memory order."""
    n_rows, width = matrix.shape
    if matrix.size <= BLOCK_CELLS or not matrix.flags.f_contiguous:
        map_row_blocks(lambda rows: work(rows, slice(0, width)), n_rows, width)
        return
    across = max(1, BLOCK_CELLS // n_rows)
    tiles = [
        (slice(top, top + BLOCK_CELLS), slice(left, left + across))
        for left in range(0, width, across)
        for top in range(0, n_rows, BLOCK_CELLS)
    ]
    parallel_map(lambda tile: work(*tile), tiles, matrix.size)


def take_rows(array: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
    """``array[rows]``, which is several times slower than ``take`` on short rows."""
    return array[rows] if isinstance(rows, slice) else array.take(rows, axis=0)


def take_slots(matrix: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """``matrix[:, positions]``, in the matrix's memory order."""
    if matrix.flags.f_contiguous:
        result = np.empty((len(matrix), len(positions)), matrix.dtype, order="F")
        copy = lambda s: matrix.T.take(positions[s], 0, result.T[s], "clip")  # noqa: E731
        map_row_blocks(copy, len(positions), len(matrix))
    else:
        result = np.empty((len(matrix), len(positions)), matrix.dtype)
        map_row_blocks(lambda r: matrix[r].take(positions, 1, result[r], "clip"), *matrix.shape)
    return result
