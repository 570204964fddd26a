"""Training and classification beside the baseline, in one run.

python benchmarks/speed.py BASELINE.py [--bands 48 102 176] [--device cuda]
"""

import argparse
import runpy
import time
from pathlib import Path

import numpy as np

from spdda_engine import Settings, classify, train
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass, default_colour
from spdda_engine.scene.scene import Scene

CLASSES, SIDE, FIELD = 7, 512, 32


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


def measure(bands: int, device: str, steps: int) -> tuple[float, float]:
    """The paper recipe's patches a second in training, and pixels a second in classification."""
    scene, labels = fields(bands)
    train(scene, labels, Settings(recipe="paper", steps=1, device=device))  # the baseline warms up too
    model = train(scene, labels, Settings(recipe="paper", steps=steps, device=device))
    seconds = []
    for _ in range(3):
        began = time.perf_counter()
        classify(model, scene, device=device)
        seconds.append(time.perf_counter() - began)
    return model.card.outcome.patches_per_s, SIDE**2 / float(np.median(seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=Path)
    parser.add_argument("--bands", type=int, nargs="+", default=[48, 102, 176])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--steps", type=int, default=20)
    args = parser.parse_args()
    baseline = runpy.run_path(str(args.baseline))["measure"]
    print("| Bands | Training, patches/s | Baseline | Ratio | Classification, pixels/s | Baseline | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for bands in args.bands:
        theirs = baseline(bands, 3, args.device)
        pairs = zip(
            measure(bands, args.device, args.steps),
            (theirs["train_patches_per_s"], theirs["classify_px_per_s"]),
            strict=True,
        )
        print(
            f"| {bands}",
            *(f"{ours:,.0f} | {base:,.0f} | {ours / base:.1f}x" for ours, base in pairs),
            sep=" | ",
            end=" |\n",
        )


if __name__ == "__main__":
    main()
