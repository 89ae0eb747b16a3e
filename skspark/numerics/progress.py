"""A progress bar for long work, shown only where a person is watching."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_DELAY_SECONDS = 2.0


@contextmanager
def progress(name: str, total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """Give a function to call with the number of units that were done since its last call."""
    shown_from = time.monotonic() + _DELAY_SECONDS if _is_watched() else float("inf")
    bar: Any = None
    done = 0

    def advance(count: int) -> None:
        nonlocal bar, done
        done += count
        if bar is not None:
            bar.update(count)
        elif time.monotonic() >= shown_from:  # short work should not pay for importing tqdm
            from tqdm import tqdm

            bar = tqdm(desc=name, total=total, unit=f" {unit}", initial=done, leave=False)
            stack.enter_context(bar)

    with ExitStack() as stack:
        yield advance


def _is_watched() -> bool:
    """Whether this is the main thread, on a terminal or in a notebook."""
    is_terminal = sys.stderr is not None and sys.stderr.isatty()
    is_main = threading.current_thread() is threading.main_thread()
    return is_main and (is_terminal or "ipykernel" in sys.modules)
