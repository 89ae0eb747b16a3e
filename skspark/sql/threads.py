"""Work on a thread of its own, whose stack and depth of recursion owe nothing to the caller's."""

import contextvars
import math
import os
import sys
import threading
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from skspark.exceptions import LimitError
from skspark.sql import limits

# DuckDB recurses over a query in C++. Only the pages that are touched take memory.
_STACK_BYTES = 64 << 20
# Well within Python's default limit of 1,000. sqlglot takes 20 frames for a level of brackets.
_FRAMES_PER_THREAD = 400
_MAX_CHAINED_THREADS = 20

_stack_size_lock = threading.Lock()
_chained_threads = contextvars.ContextVar("chained_threads", default=0)

if hasattr(os, "register_at_fork"):  # a child would inherit the lock without its holder
    os.register_at_fork(
        before=_stack_size_lock.acquire,
        after_in_parent=_stack_size_lock.release,
        after_in_child=_stack_size_lock.release,
    )


class Task[Result]:
    """A call on a new thread. Whoever waits for it still gets Ctrl-C, and may exit without it."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._work = work
        self._error: BaseException | None = None
        self._done = threading.Event()
        context = contextvars.copy_context()
        thread = threading.Thread(target=context.run, args=[self._run], daemon=True)
        with _stack_size_lock:  # Python has one setting for all new threads
            usual = threading.stack_size(_STACK_BYTES)
            try:
                thread.start()
            finally:
                threading.stack_size(usual)

    def _run(self) -> None:
        _chained_threads.set(_chained_threads.get() + 1)
        try:
            self._result = self._work()
        except BaseException as error:
            self._error = error
        finally:
            self._done.set()

    def wait(self, seconds: float = math.inf) -> bool:
        """Whether the call ended in time. It waits in spells: on Windows, Ctrl-C ends no wait."""
        deadline = time.monotonic() + seconds
        while not self._done.wait(min(deadline - time.monotonic(), 0.1)):
            if time.monotonic() >= deadline:
                return False
        return True

    def result(self) -> Result:
        self.wait()
        if self._error is not None:
            raise self._error
        return self._result


def recursive[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Let a function recurse as deep as a statement nests, on a chain of threads.

    Each thread counts its frames from zero. Raising Python's recursion limit would instead change
    it for every thread of the process, and could overflow a caller's small stack.
    """

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Result:
        if _chained_threads.get() and not _is_deep():
            return function(*args, **kwargs)
        if _chained_threads.get() == _MAX_CHAINED_THREADS:
            raise LimitError(limits.TOO_DEEP)
        return Task(lambda: function(*args, **kwargs)).result()

    return call


def _is_deep() -> bool:
    try:
        sys._getframe(_FRAMES_PER_THREAD)
    except ValueError:
        return False
    return True
