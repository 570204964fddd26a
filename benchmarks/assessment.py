"""Time and peak memory of assessment, clean-up and exports on a large map. Each job has a process of its own.

python benchmarks/assessment.py [--side 4473]
"""

import argparse
import contextlib
import io
import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from affine import Affine

from spdda_engine import open_labels, save_map
from spdda_engine.cli.app import app
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass, default_colour
from spdda_engine.mapping.cleanup import Cleanup, clean, clean_window
from spdda_engine.scene.grid import Grid

CLASSES, FIELD, SPECKLE = 12, 40, 0.2
UTM = "EPSG:32633", Affine(10, 0, 380000, 0, -10, 5820000)
DEGREES = "EPSG:4326", Affine(1e-4, 0, 13, 0, -1e-4, 52.5)
COMMANDS = {
    "Assess, with every pixel labelled": "assess map.tif --labels truth.tif",
    "The same with a second map, error map, tables and report": "assess map.tif --labels truth.tif "
    "--against other.tif --errors errors.tif --csv tables --report report.html",
    "Areas, in degrees": "areas degrees.tif",
    "Draw a sample": "sample map.tif --out sample.csv",
}
CLEANUPS = {
    "Confidence threshold": Cleanup(min_confidence=50),
    "Majority filter, 3 x 3": Cleanup(majority=3),
    "Majority filter, 9 x 9": Cleanup(majority=9),
    "Minimum mapping unit, 25 pixels": Cleanup(min_pixels=25),
    "All three (3 x 3)": Cleanup(min_confidence=20, majority=3, min_pixels=25),
}
EXPORTS = {f"Export the true fields as {suffix}": suffix for suffix in (".tif", ".img", ".gpkg", ".png")}
WORST = "Minimum mapping unit, 10 pixels, on pure noise"
PREVIEW = "Preview of all three, 1000 x 1000"


def write_maps(folder: Path, side: int) -> None:
    """Square fields, with a fifth of the mapped pixels random."""
    random = np.random.default_rng(0)
    fields = random.integers(1, CLASSES + 1, (side // FIELD + 1,) * 2, np.uint8)
    truth = fields.repeat(FIELD, 0).repeat(FIELD, 1)[:side, :side]
    classes = tuple(LabelClass(number + 1, None, default_colour(number)) for number in range(CLASSES))
    for name, place, share in (
        ("truth", UTM, 0),
        ("map", UTM, SPECKLE),
        ("other", UTM, SPECKLE),
        ("degrees", DEGREES, SPECKLE),
    ):
        noise = random.integers(1, CLASSES + 1, truth.shape, np.uint8)
        ids = np.where(random.random(truth.shape, np.float32) < share, noise, truth)
        save_map(ClassMap(Grid(side, side, *place), ids, classes), folder / f"{name}.tif")


def measure(folder: Path, job: str) -> tuple[float, float, float]:
    """Seconds, seconds of processor time, and the process's peak in MB. Commands are timed from file to file."""
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        if job in COMMANDS:
            work = partial(app, COMMANDS[job].split(), standalone_mode=False)
        elif job in EXPORTS:
            work = partial(save_map, open_labels("truth.tif"), f"exported{EXPORTS[job]}")
        else:
            class_map = open_labels("map.tif")
            confidence = np.random.default_rng(0).integers(1, 101, class_map.grid.shape, np.uint8)
            if job == PREVIEW:
                work = partial(clean_window, class_map, [*CLEANUPS.values()][-1], np.s_[500:1500, 500:1500], confidence)
            elif job == WORST:
                work = partial(clean, replace(class_map, ids=confidence % CLASSES + 1), Cleanup(min_pixels=10))
            else:
                work = partial(clean, class_map, CLEANUPS[job], confidence)
        began, spent = time.perf_counter(), time.process_time()
        work()
        return time.perf_counter() - began, time.process_time() - spent, peak_megabytes()


def peak_megabytes() -> float:
    if sys.platform == "win32":
        return float("nan")
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=4473, help="20 million pixels by default")
    side = parser.parse_args().side
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        pool.submit(write_maps, Path(folder), side).result()
        print("| Work | Seconds | Processor seconds | Peak MB |\n|---|---|---|---|")
        for job in (*COMMANDS, *CLEANUPS, WORST, PREVIEW, *EXPORTS):
            print(
                "| {} | {:.2f} | {:.2f} | {:.0f} |".format(job, *pool.submit(measure, Path(folder), job).result()),
                flush=True,
            )


if __name__ == "__main__":
    main()
