"""The named arrays in MAT, NumPy, HDF5 and netCDF-4 files, listed without reading them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from spdda_engine.arrays import Array
from spdda_engine.scene.formats.raw import Layout, raw_reader
from spdda_engine.scene.formats.windows import Axes, array_reader
from spdda_engine.scene.scene import Reader

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
MATLAB_NUMBERS = {"double", "single", "logical"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


@dataclass(frozen=True)
class Variable:
    """An array of real numbers. Its axes are in the order that the program which wrote it shows."""

    shape: tuple[int, ...]
    load: Callable[[], Array]
    stream: Callable[[Axes], Reader] | None = None  # where a cube can be read by window
    chunks: tuple[int, ...] | None = None
    attributes: Mapping[str, Any] = field(default_factory=dict)
    dimensions: tuple[str, ...] = ()  # the names of the axes, in netCDF

    @classmethod
    def of(cls, array: Array) -> "Variable":
        return cls(array.shape, lambda: array)

    def reader(self, axes: Axes) -> Reader:
        return self.stream(axes) if self.stream else array_reader(self.load().transpose(np.argsort(axes)))


def reverse(axes: Axes) -> Axes:
    return axes[2], axes[1], axes[0]


def is_hdf5(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(520)
    return HDF5_SIGNATURE in (start[:8], start[512:])


def holds_variables(path: Path) -> bool:
    return path.suffix.lower() in (".mat", ".npy", ".npz") or is_hdf5(path)


def list_variables(path: Path) -> dict[str, Variable]:
    if is_hdf5(path):
        from spdda_engine.scene.formats.hdf5 import hdf5_variables, open_hdf5

        return hdf5_variables(path, open_hdf5(path))
    return dict({".mat": _matlab, ".npy": _npy, ".npz": _npz}[path.suffix.lower()](path))


def _matlab(path: Path) -> Iterator[tuple[str, Variable]]:
    import scipy.io

    def load(name: str, kind: str) -> Array:
        stored = np.asarray(scipy.io.loadmat(path, variable_names=[name])[name])
        return stored.astype(kind, copy=False) if kind in MATLAB_NUMBERS - {"logical"} else stored  # MATLAB packs them

    try:
        listed = scipy.io.whosmat(path)
    except TypeError:  # SciPy cannot list a file that has strings, tables or dates in it, though it can load one
        for name, value in scipy.io.loadmat(path, mat_dtype=True).items():
            yield from _members(name, np.asarray(value))
        return
    for name, shape, kind in listed:
        if kind in MATLAB_NUMBERS:
            yield name, Variable(shape, partial(load, name, kind))
        elif kind == "struct":
            yield from _members(name, load(name, kind))


def _members(name: str, value: Array) -> Iterator[tuple[str, Variable]]:
    if value.dtype.names and value.size == 1 and name != "None":
        for member in value.dtype.names:
            yield from _members(f"{name}.{member}", np.asarray(value[member].item()))
    elif value.dtype.kind in "biuf" and not name.startswith("__"):
        yield name, Variable.of(value)


def _npy(path: Path) -> Iterator[tuple[str, Variable]]:
    with path.open("rb") as file:
        shape, column_major, dtype = _npy_header(file)
        offset = file.tell()

    def stream(axes: Axes) -> Reader:
        stored = (shape[::-1], reverse(axes)) if column_major else (shape, axes)
        return raw_reader(path, Layout(*stored, dtype, offset))

    if dtype.kind in "biuf":
        yield path.stem, Variable(shape, partial(np.load, path), stream)


def _npz(path: Path) -> Iterator[tuple[str, Variable]]:
    def load(name: str) -> Array:
        with np.load(path) as archive:
            return np.asarray(archive[name])

    with np.load(path) as archive:
        for name in archive.files:
            with archive.zip.open(f"{name}.npy") as file:
                shape, _, dtype = _npy_header(file)
            if dtype.kind in "biuf":
                yield name, Variable(shape, partial(load, name))


def _npy_header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    old = np.lib.format.read_magic(file) == (1, 0)
    return np.lib.format.read_array_header_1_0(file) if old else np.lib.format.read_array_header_2_0(file)
