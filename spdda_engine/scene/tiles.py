"""Cutting a scene into tiles that are read ahead of the network."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from spdda_engine.scene.grid import Grid

Window = tuple[slice, slice]
T = TypeVar("T")


def windows(grid: Grid, rows: int, cols: int) -> list[Window]:
    """Row by row, in even parts of at most this size."""
    return [(down, across) for down in _parts(grid.rows, rows) for across in _parts(grid.cols, cols)]


def grown(span: slice, halo: int) -> range:
    return range(span.start - halo, span.stop + halo)


def ahead(work: Callable[[Window], T], over: Sequence[Window], workers: int) -> Generator[T, None, None]:
    """The results in order. Unlike `Executor.map`, it holds only a few at a time."""
    with ThreadPoolExecutor(workers) as pool:
        pending: deque[Future[T]] = deque()
        for window in over:
            pending.append(pool.submit(work, window))
            if len(pending) > workers:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _parts(length: int, most: int) -> list[slice]:
    size = -(-length // -(-length // most))
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
