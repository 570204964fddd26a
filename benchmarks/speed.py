"""The paper recipe's training and classification beside the baseline, in one run.

python benchmarks/speed.py BASELINE.py [--bands 48 102 176] [--device cuda]

Each side works in a fresh process. Memory is how far its resident peak rises during training, and needs Linux.
"""

import argparse
import re
import runpy
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from spdda_engine import Settings, classify, train
from spdda_engine.devices import fast_type
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass, default_colour
from spdda_engine.mapping.classify import TILE
from spdda_engine.mapping.mapper import Mapper
from spdda_engine.scene.scene import Scene

CLASSES, SIDE, FIELD, BATCH = 7, 512, 32, 256


def fields(bands: int, side: int = SIDE) -> tuple[Scene, ClassMap]:
    """A noisy scene of square fields, with labels in one corner."""
    random = np.random.default_rng(0)
    spectra = 3000 + 150 * random.normal(size=(CLASSES, bands)).cumsum(axis=1)
    classes = random.integers(CLASSES, size=(side // FIELD, side // FIELD)).repeat(FIELD, 0).repeat(FIELD, 1)
    cube = spectra.astype(np.int16)[classes] + random.integers(-60, 60, (side, side, bands), np.int16)
    ids = np.zeros((side, side), np.uint8)
    ids[:256:3, :256:3] = classes[:256:3, :256:3] + 1
    scene = Scene.from_array(cube)
    return scene, ClassMap(scene.grid, ids, tuple(LabelClass(n + 1, None, default_colour(n)) for n in range(CLASSES)))


def megabytes(key):
    return int(re.search(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def operations(work):
    """The floating-point operations of its matrix products and convolutions."""
    with FlopCounterMode(display=False) as counter:
        work()
    return counter.get_total_flops()


def ceiling(device):
    """Operations a second in one large matrix product, of the type that the paper recipe computes in."""
    square = torch.rand(2048, 2048, device=device).to(fast_type(torch.device(device)))
    return 2 * 2048**3 / min(timeit.repeat(lambda: (square @ square)[0, 0].item(), number=1, repeat=10))


def theirs(baseline, bands, device):
    measure, before = runpy.run_path(str(baseline))["measure"], megabytes("VmRSS")
    found = measure(bands, 3, device)
    return found["train_patches_per_s"], found["classify_px_per_s"], megabytes("VmHWM") - before


def ours(bands, device, steps):
    """The same three figures, and the operations for a patch in training and for a pixel in classification."""
    (scene, labels), before = fields(bands), megabytes("VmRSS")

    def trained(steps):
        return train(scene, labels, Settings(recipe="paper", steps=steps, device=device))

    trained(1)  # the baseline warms up too
    model = trained(steps)
    memory, seconds = megabytes("VmHWM") - before, []
    for _ in range(3):
        began = time.perf_counter()
        classify(model, scene, device=device)
        seconds.append(time.perf_counter() - began)
    mapper = Mapper(model, scene, device)
    a_pixel = operations(lambda: mapper.verdict(mapper.feed, *map(slice, (0, 0), TILE))) / np.prod(TILE)
    counts = []  # the least between two reports is that of plain steps, without validation
    with FlopCounterMode(display=False) as counter:
        settings = Settings(recipe="paper", steps=6, device=device)
        train(scene, labels, settings, watch=lambda update: counts.append((update.step, counter.get_total_flops())))
    done, counted = np.diff(counts, axis=0).T
    a_patch = (counted[done > 0] / done[done > 0]).min() / BATCH
    return model.card.outcome.patches_per_s, SIDE**2 / np.median(seconds), memory, a_patch, a_pixel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=Path)
    parser.add_argument("--bands", type=int, nargs="+", default=[48, 102, 176])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--steps", type=int, default=20)
    args = parser.parse_args()
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        most = pool.submit(ceiling, args.device).result()
        print(f"Matrix product: {most / 1e9:,.0f} GFLOP/s\n")
        print("| Bands | Work | Ours | Baseline | Ratio | Share of the matrix product |\n|---|---|---|---|---|---|")
        for bands in args.bands:
            base = pool.submit(theirs, args.baseline, bands, args.device).result()
            *figures, a_patch, a_pixel = pool.submit(ours, bands, args.device, args.steps).result()
            shares = f"{figures[0] * a_patch / most:.0%}", f"{figures[1] * a_pixel / most:.0%}", ""
            titles = "Training, patches/s", "Classification, pixels/s", "Training, MB"
            for title, own, other, share in zip(titles, figures, base, shares, strict=True):
                print(f"| {bands} | {title} | {own:,.0f} | {other:,.0f} | {own / other:.2f} | {share} |", flush=True)


if __name__ == "__main__":
    main()
