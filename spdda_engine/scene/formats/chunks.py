"""Deflated HDF5 chunks, unpacked on all cores. HDF5 itself does that on one, with a slower inflater."""

import itertools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numpy as np
from h5py import h5z
from isal import isal_zlib

from spdda_engine.arrays import Array

SMALLEST_CHUNK = 32 * 2**10  # bytes: below this, HDF5's own loop is the faster
KNOWN_FILTERS = ([h5z.FILTER_DEFLATE], [h5z.FILTER_SHUFFLE, h5z.FILTER_DEFLATE])


def window_reader(dataset: Any, cache_bytes: int) -> Callable[[tuple[slice, ...]], Array]:
    """Reads like `dataset[window]`, for slices with a start and a stop."""
    properties, shape, dtype = dataset.id.get_create_plist(), dataset.chunks, dataset.dtype
    filters = [properties.get_filter(place)[0] for place in range(properties.get_nfilters())]
    if filters not in KNOWN_FILTERS or (size := int(np.prod(shape)) * dtype.itemsize) < SMALLEST_CHUNK:
        return lambda window: dataset[window]

    @lru_cache(max(1, cache_bytes // size))
    def chunk(corner: tuple[int, ...]) -> Array:
        try:
            skipped, packed = dataset.id.read_direct_chunk(corner)
        except RuntimeError:  # never written
            skipped = True
        if skipped:
            return np.asarray(dataset[tuple(slice(at, at + side) for at, side in zip(corner, shape, strict=True))])
        unpacked = np.frombuffer(isal_zlib.decompress(packed, bufsize=size), np.uint8)
        if h5z.FILTER_SHUFFLE in filters:
            unpacked = np.stack(list(unpacked.reshape(dtype.itemsize, -1)), axis=1)
        return np.ndarray(shape, dtype, unpacked)

    def read(window: tuple[slice, ...]) -> Array:
        out = np.empty([part.stop - part.start for part in window], dtype)

        def copy(pieces: tuple[tuple[int, slice, slice], ...]) -> None:
            corner, source, target = zip(*pieces, strict=True)
            out[target] = chunk(corner)[source]

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(copy, itertools.product(*map(_pieces, window, shape))))
        return out

    return read


def _pieces(part: slice, side: int) -> list[tuple[int, slice, slice]]:
    """Along one axis: where each chunk starts, what is wanted of it, and where that goes."""
    spans = [
        (at, max(at, part.start), min(at + side, part.stop)) for at in range(part.start // side * side, part.stop, side)
    ]
    return [(at, slice(first - at, end - at), slice(first - part.start, end - part.start)) for at, first, end in spans]
