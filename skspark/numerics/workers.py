"""Long tasks on threads, which stop together at an error or at Ctrl-C."""

import ctypes
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager

from sklearn import config_context, get_config


@contextmanager
def running_on_threads[Task, Result](
    work: Callable[[Task], Result], tasks: Iterable[Task], n_threads: int
) -> Iterator[Iterator[Result]]:
    """Give each task's result once it is ready. Leaving the block stops the unfinished ones."""
    if n_threads == 1:
        yield map(work, tasks)
        return
    config, lock, busy, stopped = get_config(), threading.Lock(), set[int](), False

    def run(task: Task) -> Result:
        try:
            with lock:
                if stopped:
                    raise KeyboardInterrupt
                busy.add(threading.get_ident())
            with config_context(**config):  # scikit-learn keeps one for each thread
                return work(task)
        finally:
            with lock:
                busy.discard(threading.get_ident())

    pool = ThreadPoolExecutor(n_threads)
    try:
        yield map(Future.result, as_completed([pool.submit(run, task) for task in tasks]))
    finally:
        with lock:
            stopped = True
            for thread in busy:
                _interrupt(thread)
        # A thread that is inside another library's compiled code stops only once that returns.
        pool.shutdown(wait=False, cancel_futures=True)


def _interrupt(thread: int) -> None:
    """Do to a thread what Ctrl-C does to the main one alone."""
    error = ctypes.py_object(KeyboardInterrupt)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), error)
