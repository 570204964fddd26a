"""How fast each format is read, at 100 MB and 1 GB.

    python benchmarks/reading.py [--megabytes 100 1000] [--only envi.bsq ...] [--folder SCRATCH]

Each file is read in a process of its own, from the page cache: opening, the sample of spectra, a three-band overview
of about 1000 pixels a side, one pixel's spectrum, and the whole scene in strips with the usable bands.
"""

import argparse
import gzip
import multiprocessing
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import rasterio
import scipy.io
from affine import Affine

from spdda_engine.export.cubes import save_cube
from spdda_engine.scene.open import open_scene
from spdda_engine.scene.scene import Scene

COLS, BANDS, STRIP_ROWS = 1000, 224, 64
STAGES = ("open", "sample", "overview", "pixel", "stream")


def make_cube(megabytes):
    """Smooth spectra with noise, which compress about as well as real ones. Six bands are empty, as in EnMAP's."""
    rng = np.random.default_rng(0)
    spectra = (2500 + rng.normal(0, 40, (40, BANDS)).cumsum(axis=1)).astype("int16")
    cube = np.empty((megabytes * 10**6 // (COLS * BANDS * 2), COLS, BANDS), "int16")
    for line in cube:
        line[:] = spectra[rng.integers(0, 40, COLS // 20).repeat(20)] + rng.integers(0, 30, line.shape, "int16")
    cube[:, :, 130:136] = 0
    return cube


def envi(path, cube):
    save_cube(Scene.from_array(cube), path)


def envi_gzip(path, cube):
    envi(path, cube)
    path.write_bytes(gzip.compress(path.read_bytes(), 1))


def geotiff(path, cube, **options):
    rows, cols, bands = cube.shape
    with rasterio.open(
        path, "w", "GTiff", cols, rows, bands, "EPSG:32633", Affine.scale(30, -30), "int16", **options
    ) as raster:
        raster.write(cube.transpose(2, 0, 1))


def hdf5(path, cube, **options):
    with h5py.File(path, "w") as file:
        file.create_dataset("cube", data=cube, **options)


def matlab_73(path, cube):
    with h5py.File(path, "w", userblock_size=512) as file:
        stored = file.create_dataset("cube", data=cube.T, chunks=(8, 64, 64), compression=3)
        stored.attrs["MATLAB_class"] = np.bytes_("int16")


def emit(path, cube):
    """A swath at 30 degrees to the map."""
    rows, cols = cube.shape[:2]
    y, x = np.indices((int(0.87 * rows + 0.5 * cols), int(0.5 * rows + 0.87 * cols)))
    x = x - rows / 2
    lines, samples = (0.866 * y - 0.5 * x).astype("i4"), (0.5 * y + 0.866 * x).astype("i4")
    inside = (lines > 0) & (lines <= rows) & (samples > 0) & (samples <= cols)
    with h5py.File(path, "w") as file:
        file.update({"reflectance": cube, "location/glt_y": lines * inside, "location/glt_x": samples * inside})


TILES = {"tiled": True, "compress": "deflate", "zlevel": 1, "predictor": 2}
WRITERS = {
    "envi.bsq": envi,
    "envi.bil": envi,
    "envi.bip": envi,
    "gzip.bsq": envi_gzip,
    "strips.tif": geotiff,
    "tiles.tif": partial(geotiff, tiled=True),
    "deflate-band.tif": partial(geotiff, interleave="band", **TILES),
    "deflate-pixel.tif": partial(geotiff, **TILES),
    "v5.mat": lambda path, cube: scipy.io.savemat(path, {"cube": cube}),
    "v7.3.mat": matlab_73,
    "numpy.npy": np.save,
    "plain.h5": hdf5,
    "gzip.h5": partial(hdf5, chunks=(100, 27, 14), compression=1),
    "emit.nc": emit,
}


def measure(path, clock):
    """Seconds for each stage, and the peak resident memory in MB where the system tells it."""
    marks = [clock()]
    scene = open_scene(path)
    marks.append(clock())
    bands = scene.usable
    marks.append(clock())
    every = slice(None, None, -(-max(scene.grid.shape) // 1000))
    scene.read_stored(every, every, bands[[40, 25, 10]])
    marks.append(clock())
    scene.read_stored(*(slice(side // 2, side // 2 + 1) for side in scene.grid.shape))
    marks.append(clock())
    for top in range(0, scene.grid.rows, STRIP_ROWS):
        scene.read_stored(slice(top, top + STRIP_ROWS), bands=bands)
    marks.append(clock())
    status = Path("/proc/self/status")
    return np.diff(marks), int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) // 1000 if status.exists() else "?"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--only", nargs="+", choices=WRITERS, default=WRITERS)
    parser.add_argument("--folder", help="where to write the files, one at a time")
    parser.add_argument("--cpu", action="store_true", help="give processor time, which suits a busy machine")
    options = parser.parse_args()
    clock = time.process_time if options.cpu else time.perf_counter
    print(f"| File | MB | {' | '.join(f'{stage}, s' for stage in STAGES)} | MB/s in all | peak MB |")
    print("|---" * (len(STAGES) + 4) + "|")
    for megabytes in options.megabytes:
        cube = make_cube(megabytes)
        for name in options.only:
            with tempfile.TemporaryDirectory(dir=options.folder) as folder:
                WRITERS[name](Path(folder, name), cube)
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    seconds, peak = process.submit(measure, Path(folder, name), clock).result()
            times = " | ".join(f"{stage:.3f}" for stage in seconds)
            print(f"| {name} | {megabytes} | {times} | {megabytes / seconds.sum():.0f} | {peak} |", flush=True)


if __name__ == "__main__":
    main()
