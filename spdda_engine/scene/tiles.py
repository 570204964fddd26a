"""Working through a scene tile by tile."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import numpy as np

from spdda_engine.arrays import Array, Integers
from spdda_engine.progress import Job
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.scene import Scene

Window = tuple[slice, slice]
T = TypeVar("T")
Part = TypeVar("Part")

COMPUTED_SIDE = 256
READERS = 2  # threads that read scattered windows


def windows(grid: Grid, rows: int, cols: int) -> list[Window]:
    """Row by row, in even parts of at most this size."""
    return [(down, across) for down in parts(slice(0, grid.rows), rows) for across in parts(slice(0, grid.cols), cols)]


def parts(span: slice, most: int) -> list[slice]:
    length = span.stop - span.start
    size = -(-length // -(-length // most))
    return [slice(start, min(start + size, span.stop)) for start in range(span.start, span.stop, size)]


def grown(span: slice, halo: int) -> range:
    return range(span.start - halo, span.stop + halo)


def ahead(work: Callable[[Part], T], over: Sequence[Part], workers: int) -> Generator[T, None, None]:
    """The results in order. Unlike `Executor.map`, it holds only a few at a time."""
    with ThreadPoolExecutor(workers) as pool:
        pending: deque[Future[T]] = deque()
        for part in over:
            pending.append(pool.submit(work, part))
            if len(pending) > workers:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def tracked_ahead(
    stage: str, work: Callable[[Part], T], over: Sequence[Part], workers: int, job: Job
) -> Generator[tuple[Part, T], None, None]:
    """Each part with its result, as a stage of the job."""
    with closing(ahead(work, over, workers)) as results:
        for part in job.track(stage, over):
            yield part, next(results)


def computed_scene(
    source: Scene, bands: Bands, compute: Callable[[slice, slice], Array | None], files: Sequence[Path]
) -> Scene:
    """A scene on the source's grid, made tile by tile as it is read. `compute` gives NaN, or None, for no data."""

    def read(rows: slice, cols: slice, wanted: Integers) -> Array:
        down, across = (range(span.start, span.stop, span.step) for span in (rows, cols))
        cube = np.full((len(down), len(across), len(wanted)), np.nan, np.float32)
        sides = (-(-COMPUTED_SIDE // axis.step) for axis in (down, across))
        for part in windows(Grid(len(down), len(across)), *sides) if cube.size else ():
            values = compute(*(slice(axis[0], axis[-1] + 1, axis.step) for axis in (down[part[0]], across[part[1]])))
            if values is not None:
                cube[part] = values[..., wanted]
        return cube

    return Scene(source.path, source.grid, bands, np.dtype(np.float32), read, np.nan, files=(*source.files, *files))
