"""Timing two calls side by side, and the memory that one of them takes."""

import ctypes
import gc
import re
import sys
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

_BUDGET = 0.3  # seconds of repeats for each side
_LONG = 2.0  # a call that takes longer is not repeated


@dataclass
class Job:
    """Our call and its peer. The target is the least ratio of the peer's time to ours."""

    name: str
    rows: int
    ours: Callable
    peer_name: str
    peer: Callable
    target: float
    given: Collection[str] = ()
    """The input's columns, which do not count as output."""
    input_bytes: int | None = None
    """The size of the input, where memory is judged by that and not by the output."""
    is_peer_warm: bool = False
    """Whether earlier jobs have run Spark's code for this one, so that its first turn counts."""


def _seconds(call):
    start = time.perf_counter()
    result = call()
    elapsed = time.perf_counter() - start
    del result
    return elapsed


def best_times(job):
    """Each side's best time over turns taken alternately."""
    times = [[_seconds(job.ours)], [_seconds(job.peer)]]
    warms_up = [False, job.peer_name == "Spark" and not job.is_peer_warm]
    for turn in range(5):
        for call, found, jit in zip((job.ours, job.peer), times, warms_up):
            if (min(found) < _LONG and (turn < 2 or min(found) < _BUDGET)) or (jit and turn == 0):
                repeats = int(np.clip(_BUDGET / 5 / min(found), 1, 200))
                found += [_seconds(call) for _ in range(repeats)]
    return min(times[0]), min(times[1])


def _status(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024


def memory(job):
    """The growth of peak resident memory during our call, and its result's size, in bytes."""
    if sys.platform != "linux":
        return np.nan, np.nan
    gc.collect()
    pa.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _status("VmRSS")
    result = job.ours()
    return max(_status("VmHWM") - before, 0), size_of(result, job.given)


def size_of(result, given=()):
    """The bytes of a matrix, or of a frame without the ``given`` columns."""
    if sparse.issparse(result):
        return result.data.nbytes + result.indices.nbytes + result.indptr.nbytes
    if isinstance(result, pd.DataFrame):
        return sum(result[name].nbytes for name in result if name not in given)
    return getattr(result, "nbytes", 0)
