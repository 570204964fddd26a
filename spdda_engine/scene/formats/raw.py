"""Uncompressed cubes, read from the file piece by piece.

Nothing is memory-mapped: mapped pages count as resident memory, and a mapped file that shrinks kills the process.
"""

import io
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from isal import igzip

from spdda_engine.arrays import Array, Integers
from spdda_engine.errors import SpddaError
from spdda_engine.files import watch
from spdda_engine.scene.formats.windows import Axes, indexes, pick, runs, selector, stretches
from spdda_engine.scene.scene import Reader

CHEAPER_THAN_A_SEEK = 16 * 2**10  # bytes
BUFFER = 2**20  # bytes: small enough to stay in the processor's cache

Opener = Callable[[], AbstractContextManager[io.FileIO]]


@dataclass(frozen=True, slots=True)
class Layout:
    shape: tuple[int, ...]  # as stored, slowest axis first
    axes: Axes
    dtype: np.dtype[Any]  # in the file's byte order
    offset: int = 0
    padding: int = 0  # bytes between one step of the slowest axis and the next

    @property
    def line_bytes(self) -> int:
        return self.shape[2] * self.dtype.itemsize

    @property
    def frame_bytes(self) -> int:
        return self.shape[1] * self.line_bytes + self.padding

    @property
    def end(self) -> int:
        return self.offset + self.shape[0] * self.frame_bytes - self.padding


def raw_reader(path: Path, layout: Layout, *, zipped: bool = False) -> Reader:
    opener, size = _unpacked(path, layout.end) if zipped else (_opener(path), path.stat().st_size)
    if size < layout.end:
        raise SpddaError(
            f"{path.name} {'unpacks to' if zipped else 'has'} {size} bytes, but its header describes {layout.end}. "
            "It is cut off, or the header is wrong: copy it again, or check the header's size and data type."
        )

    def read(rows: slice, cols: slice, bands: Integers) -> Array:
        wanted = indexes(rows), indexes(cols), np.asarray(bands)
        with opener() as file:
            stored = _read(file, layout, *(wanted[axis] for axis in layout.axes))
        if not stored.dtype.isnative:
            stored = stored.byteswap(inplace=True).view(stored.dtype.newbyteorder("="))
        return stored.transpose(np.argsort(layout.axes))

    return read


def _read(file: io.FileIO, layout: Layout, frames: Integers, lines: Integers, items: Integers) -> Array:
    out = np.empty((len(frames), len(lines), len(items)), layout.dtype)
    if not out.size:
        return out
    line_bytes, width, size = layout.line_bytes, layout.shape[2], layout.dtype.itemsize
    first, last = int(items.min()), int(items.max())
    whole_lines = np.array_equal(items, np.arange(width))
    gap = (CHEAPER_THAN_A_SEEK + (last + 1 - first) * size) // line_bytes
    buffer = np.empty((max(1, BUFFER // line_bytes), width), layout.dtype)
    starts = (layout.offset + first * size + frames * layout.frame_bytes).tolist()
    along = stretches(items)
    for run in runs(lines, gap, len(buffer)):
        top, count = int(lines[run][0]), int(lines[run][-1] - lines[run][0]) + 1
        direct = whole_lines and count == run.stop - run.start
        needed, down = buffer.reshape(-1)[first : (count - 1) * width + last + 1], selector(lines[run] - top)
        for start, target in zip(starts, out[:, run], strict=True):
            file.seek(start + top * line_bytes)
            into = target if direct else needed
            if file.readinto(into.data) != into.nbytes:
                raise EOFError("it ends too early")
            if not direct:
                pick(buffer[down], along, target)
    return out


def _opener(path: Path) -> Opener:
    unchanged = watch(path)

    @contextmanager
    def opened() -> Iterator[io.FileIO]:
        with unchanged(), io.FileIO(path) as file:
            yield file

    return opened


def _unpacked(path: Path, limit: int) -> tuple[Opener, int]:
    """Unpack gzip data once, into a file without a name, which even a killed process does not leave behind."""
    file, lock = tempfile.TemporaryFile(buffering=0), threading.Lock()  # noqa: SIM115

    @contextmanager
    def opened() -> Iterator[io.FileIO]:
        with lock:
            yield file

    weakref.finalize(opened, file.close)
    with igzip.open(path) as packed:  # type: ignore[no-untyped-call]
        while file.tell() <= limit and (piece := packed.read(BUFFER)):  # past the limit, to reach the checksum
            if file.write(piece) != len(piece):
                raise SpddaError(f"There is no room to unpack {path.name} in {tempfile.gettempdir()}. Free some space.")
    return opened, file.tell()
