"""A class for each pixel of a grid: training labels, a reference, or a finished map."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from spdda_engine.arrays import Integers
from spdda_engine.labels.classes import LabelClass
from spdda_engine.scene.grid import Grid


@dataclass(frozen=True, eq=False)
class ClassMap:
    grid: Grid
    ids: Integers  # rows × columns, uint8 or uint16; 0 is unlabelled, or no data
    classes: tuple[LabelClass, ...]  # every id in use, and maybe more
    files: tuple[Path, ...] = ()  # all that it was made from; no export may replace one
    notes: tuple[str, ...] = ()  # what the user should know of how it was made

    def counts(self) -> dict[LabelClass, int]:
        strips = np.array_split(self.ids, 1 + self.ids.size // 2**20)  # counting widens each id to 8 bytes
        pixels = np.sum([np.bincount(strip[strip > 0], minlength=2**16) for strip in strips], axis=0)
        return {entry: int(pixels[entry.id]) for entry in self.classes}
