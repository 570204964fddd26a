"""TIFFs whose pixels lie in the file just as a raw cube's do. Read that way, they are many times faster."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import TiffImagePlugin as tiff  # noqa: N813

from spdda_engine.scene.formats.raw import Layout
from spdda_engine.scene.formats.windows import INTERLEAVES


def raw_layout(path: Path, dataset: Any) -> Layout | None:
    """For an uncompressed GeoTIFF. None unless it has whole-byte samples in strips that follow each other."""
    with path.open("rb") as file:
        start = file.read(16)
        if start[:4] not in (b"II*\0", b"MM\0*", b"II+\0"):
            return None
        directory = tiff.ImageFileDirectory_v2(start if start[2:3] == b"+" else start[:8])
        file.seek(directory.next)
        directory.load(file)
        tags = {tag: directory[tag] for tag in directory if tag <= tiff.TILEWIDTH}  # the layout, without the metadata
    dtype = np.dtype(dataset.dtypes[0]).newbyteorder("<" if start[:2] == b"II" else ">")
    unusual = tags.get(tiff.FILLORDER, 1) != 1 or tags.get(tiff.PHOTOMETRIC_INTERPRETATION, 1) > 3
    if unusual or tiff.TILEWIDTH in tags or set(tags.get(tiff.BITSPERSAMPLE, ())) != {8 * dtype.itemsize}:
        return None
    planes = dataset.count if tags.get(tiff.PLANAR_CONFIGURATION) == 2 else 1
    tops = np.arange(0, dataset.height, tags.get(tiff.ROWSPERSTRIP, dataset.height))
    lines = (np.arange(planes)[:, None] * dataset.height + tops).ravel()
    offsets = np.array(tags[tiff.STRIPOFFSETS])
    line_bytes = dataset.width * dataset.count // planes * dtype.itemsize
    if not (offsets[0] and np.array_equal(offsets, offsets[0] + lines * line_bytes)):
        return None
    axes = INTERLEAVES["bsq" if planes == dataset.count else "bip"]
    return Layout(tuple((*dataset.shape, dataset.count)[axis] for axis in axes), axes, dtype, int(offsets[0]))
