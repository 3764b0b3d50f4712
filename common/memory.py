"""Keeps Python's garbage collector from slowing work that builds something large."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Trees, programs and graphs keep nearly all that they make, so looking for garbage meanwhile doubles the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            if gc.get_count()[0] > 10 * gc.get_threshold()[0] > 0:
                gc.collect(1)  # Left to itself, it would search all that was made twice: as young, and as middle-aged.
            gc.enable()
