"""HDF5, which is also what netCDF-4 and MAT v7.3 files are."""

from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from spdda_engine.arrays import Array, Integers
from spdda_engine.files import watch
from spdda_engine.scene.formats.chunks import window_reader
from spdda_engine.scene.formats.raw import Layout, raw_reader
from spdda_engine.scene.formats.variables import MATLAB_NUMBERS, Variable, reverse
from spdda_engine.scene.formats.windows import Axes, pick, runs, stretches, strided_reader
from spdda_engine.scene.scene import Reader

CACHE_BYTES = 384 * 2**20


def open_hdf5(path: Path) -> Any:
    return h5py.File(path, locking=False, rdcc_nbytes=CACHE_BYTES, rdcc_nslots=100_003)


def plain(value: Any) -> Any:
    """An attribute or a small dataset as text, a number or an array. Writers differ in how they wrap them."""
    array = np.asarray(value[()] if isinstance(value, h5py.Dataset) else value)
    single = array.item() if array.size == 1 else array
    return single.decode(errors="replace") if isinstance(single, bytes) else single


def attributes(item: Any) -> dict[str, Any]:
    """By lower-case name, without HDF5's own lists of references."""
    return {key.lower(): plain(item.attrs[key]) for key in item.attrs if not key.endswith("_LIST")}


def hdf5_variables(path: Path, file: Any) -> dict[str, Variable]:
    variables = {}

    def add(name: str, item: Any) -> None:
        if name.startswith("#"):  # MATLAB's own bookkeeping
            return
        stated = attributes(item)
        for key, value in stated.items():
            if isinstance(value, np.ndarray) and value.dtype.kind in "iuf":
                variables[f"{name}@{key}"] = Variable.of(value)
        if isinstance(item, h5py.Dataset) and _holds_numbers(item, stated):
            variables[name] = _variable(path, item, stated)

    add("", file)
    file.visititems(add)
    return variables


def _holds_numbers(dataset: Any, stated: dict[str, Any]) -> bool:
    if dataset.external or dataset.shape is None or "matlab_empty" in stated:
        return False
    return dataset.dtype.kind in "biuf" and stated.get("matlab_class", "double") in MATLAB_NUMBERS


def _variable(path: Path, dataset: Any, stated: dict[str, Any]) -> Variable:
    if "matlab_class" not in stated:
        names = (
            tuple(axis[0].name[1:] if len(axis) else axis.label for axis in dataset.dims) if dataset.ndim > 2 else ()
        )
        return Variable(
            dataset.shape,
            lambda: np.asarray(dataset),
            partial(hdf5_reader, path, dataset),
            dataset.chunks,
            stated,
            names,
        )
    return Variable(  # MATLAB stores its first axis fastest
        dataset.shape[::-1],
        lambda: np.asarray(dataset).T,
        lambda axes: hdf5_reader(path, dataset, reverse(axes)),
        dataset.chunks and dataset.chunks[::-1],
    )


def hdf5_reader(path: Path, dataset: Any, axes: Axes) -> Reader:
    if (offset := dataset.id.get_offset()) is not None and dataset.id.get_storage_size() == dataset.nbytes:
        return raw_reader(path, Layout(dataset.shape, axes, dataset.dtype, offset))
    order, native, unchanged = np.argsort(axes), dataset.dtype.newbyteorder("="), watch(path)
    height, width, depth = ((dataset.chunks or dataset.shape)[axis] for axis in order)

    read = window_reader(dataset, CACHE_BYTES)

    def dense(rows: slice, cols: slice, bands: Integers) -> Array:
        shape = rows.stop - rows.start, cols.stop - cols.start, len(bands)
        out = np.empty([shape[axis] for axis in axes], native).transpose(order)
        for run in runs(bands, depth):
            wanted = bands[run]
            window = rows, cols, slice(int(wanted[0]), int(wanted[-1]) + 1)
            with unchanged():
                stored = read(tuple(window[axis] for axis in axes))
            pick(stored.transpose(order), stretches(wanted - wanted[0]), out[:, :, run])
        return out

    return strided_reader(dense, native, (height, width))
