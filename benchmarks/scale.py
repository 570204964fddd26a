"""The command line from file to file, beside the baseline and a random forest, and on a 9 GB scene.

python benchmarks/scale.py BASELINE.py SCENE LABELS [--rows 10000] [--folder SCRATCH]

The large scenes are a real labelled scene, resampled and repeated. Peak memory needs Linux.
"""

import argparse
import contextlib
import runpy
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from spdda_engine import open_labels, open_scene, save_cube, save_map
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.scene import Scene

COLS, SCATTERED = 2000, 2000
# A process inherits its parent's peak, so each command is started by a small one of its own.
MEASURED = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def spdda(*arguments):
    """Seconds, and the peak resident memory in MB."""
    command = [sys.executable, "-S", "-c", MEASURED, Path(sys.executable).with_name("spdda"), *arguments]
    began = time.perf_counter()
    kilobytes = int(subprocess.check_output(command))
    return time.perf_counter() - began, kilobytes / 1024


def repeated(source, labels, rows, cols, bands):
    """The source on so many bands and without gaps, as a scene that repeats it, and its labels likewise."""
    values, valid = source.read()
    values[~valid] = values[valid][np.random.default_rng(0).integers(valid.sum(), size=(~valid).sum())]
    places = np.linspace(0, len(source.usable) - 1, bands).round().astype(int)
    centres = np.sort(source.bands.wavelengths[source.usable])
    cube = values[..., np.argsort(source.bands.wavelengths[source.usable])[places]]
    cube = (cube * (10000 / np.abs(cube).max())).astype(np.int16)

    def read(down, across, wanted):
        return cube[np.ix_(np.r_[down] % cube.shape[0], np.r_[across] % cube.shape[1])].take(wanted, axis=2)

    table = Bands(np.ones(bands, bool), np.interp(np.linspace(0, 1, bands), np.linspace(0, 1, len(centres)), centres))
    grid = Grid(rows, cols)
    ids = (labels.ids * valid)[np.ix_(np.arange(rows) % cube.shape[0], np.arange(cols) % cube.shape[1])]
    return Scene(Path("repeated"), grid, table, cube.dtype, read, -9999), replace(labels, grid=grid, ids=ids)


def trained(source, labels, bands, name):
    scene, known = repeated(source, labels, *source.grid.shape, bands)
    save_cube(scene, f"{name}.bil")
    save_map(known, f"{name}_labels.tif")
    spdda("train", f"{name}.bil", "--labels", f"{name}_labels.tif", "--out", f"{name}.spdda")
    return scene, known


def against_peers(baseline, source, labels):
    small, known = trained(source, labels, 102, "small")
    large, _ = repeated(source, labels, COLS, COLS, 102)
    save_cube(large, "square.bil")
    forest = RandomForestClassifier(100, n_jobs=-1, random_state=0)
    forest.fit(small.read().values[known.ids > 0], known.ids[known.ids > 0])
    spectra, began = large.read().values.reshape(-1, 102), time.perf_counter()
    forest.predict(spectra)
    forest_rate = COLS**2 / (time.perf_counter() - began)
    patch_rate = baseline(102, 1, "cpu")["classify_px_per_s"]
    runs = [spdda("classify", "small.spdda", "square.bil", "--out", "map.tif", "--overwrite")[0] for _ in range(3)]
    rate = COLS**2 / np.median(runs)
    print(f"classify, {COLS} x {COLS} x 102: {np.median(runs):.1f} s, {rate:,.0f} pixels/s")
    print(f"  baseline {patch_rate:,.0f} pixels/s: {rate / patch_rate:,.0f}x")
    print(f"  forest {forest_rate:,.0f} pixels/s: {rate / forest_rate:.1f}x")
    for arguments in (["--help"], ["info", "square.bil"]):
        print(f"spdda {arguments[0]}: {np.median([spdda(*arguments)[0] for _ in range(3)]):.2f} s")


def large_scenes(source, labels, rows):
    trained(source, labels, 224, "wide")
    for suffix in ("bsq", "bip", "tif", "bil"):
        for length in (rows // 10, rows):
            scene, known = repeated(source, labels, length, COLS, 224)
            path = Path(f"line_{suffix}.{suffix}")
            save_cube(scene, path, overwrite=True)
            seconds, megabytes = spdda("classify", "wide.spdda", path, "--out", "map.tif", "--overwrite")
            print(f"classify, {length} x {COLS} x 224, {suffix}: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)
        if suffix != "bil":
            path.unlink()
    for name, ids in (("wide.bil", open_labels("wide_labels.tif")), (path, known)):
        chosen = np.zeros(ids.grid.shape, bool)
        chosen.flat[np.random.default_rng(0).choice(np.flatnonzero(ids.ids), SCATTERED, replace=False)] = True
        save_map(replace(ids, ids=ids.ids * chosen, files=()), "scattered.tif", overwrite=True)
        seconds, megabytes = spdda("train", name, "--labels", "scattered.tif", "--out", "m.spdda", "--overwrite")
        print(f"train, {SCATTERED} labels over {ids.grid.rows} x {ids.grid.cols}: {seconds:.1f} s, {megabytes:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("baseline", "scene", "labels"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--rows", type=int, default=10000, help="of the large scene; 0 leaves it out")
    parser.add_argument("--folder", type=Path)
    args = parser.parse_args()
    baseline, source = runpy.run_path(str(args.baseline))["measure"], open_scene(args.scene)
    labels = open_labels(args.labels, source)
    with tempfile.TemporaryDirectory(dir=args.folder) as folder, contextlib.chdir(folder):
        against_peers(baseline, source, labels)
        if args.rows:
            large_scenes(source, labels, args.rows)


if __name__ == "__main__":
    main()
