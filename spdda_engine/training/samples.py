"""The patches around labelled pixels, resident on the device."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial

import numpy as np
import torch
from torch import Tensor

from spdda_engine.adaptation.feed import Feed
from spdda_engine.arrays import Floats, Integers
from spdda_engine.devices import cpu_threads
from spdda_engine.model.classifier import HALO, PATCH
from spdda_engine.model.layers import crop
from spdda_engine.progress import Job
from spdda_engine.scene.tiles import READERS, tracked_ahead

CELL = 64  # labels are read in windows of at most this side
MOST_PATCHES, MOST_VALUES = 100_000, 2**27


@dataclass(frozen=True, eq=False)
class Samples:
    """Patches overlap, so each pixel is stored once and a patch is a table of row numbers."""

    spectra: Tensor  # pixels × bands
    layouts: Tensor  # patches × rows × columns
    classes: Tensor  # numbered from 0
    parts: Tensor  # of the validation split
    weights: Tensor  # the labelled pixels that each patch stands for

    def patches(self, chosen: Tensor, side: int = PATCH, flips: Tensor | None = None) -> Tensor:
        """`flips` is patches × 2: whether each is turned upside down, and left to right."""
        layouts = crop(self.layouts[chosen], (PATCH - side) // 2)
        if flips is not None:
            for axis in (1, 2):
                layouts = torch.where(flips[:, axis - 1, None, None], layouts.flip(axis), layouts)
        return self.spectra.index_select(0, layouts.flatten()).view(*layouts.shape, self.spectra.shape[1])

    def centres(self, chosen: Tensor) -> Tensor:
        return self.spectra[self.layouts[chosen, HALO, HALO]]

    def balanced_choice(self, count: int) -> Tensor:
        """About so many patches, the same number from each class."""
        random = torch.Generator().manual_seed(0)
        members = [torch.nonzero(self.classes == number)[:, 0] for number in self.classes.unique()]
        each = torch.arange(-(-count // len(members)))
        return torch.cat([some[torch.randperm(len(some), generator=random)[each % len(some)]] for some in members])

    def to(self, device: torch.device) -> "Samples":
        return Samples(*(getattr(self, field.name).to(device) for field in fields(self)))


def gather_samples(
    sources: Sequence[tuple[Feed, Integers, Integers]], class_ids: Sequence[int], seed: int, job: Job
) -> Samples:
    """Takes each scene with its labels and their parts. Of very many labels, a random share of each class is used."""
    spectra, layouts, classes, parts, weights = [], [], [], [], []
    stored = 0
    for feed, ids, part_of in sources:
        rows, cols = np.nonzero(ids)
        most = _room(rows, cols, feed.matrix.shape[1] * len(sources))
        chosen, weight = _thin(4 * ids[rows, cols].astype(int) + part_of[rows, cols], most, seed)
        rows, cols = rows[chosen], cols[chosen]
        read, cells = partial(_read_cell, feed, rows, cols), by_cell(rows, cols)
        for cell, (pixels, layout) in tracked_ahead("Reading the labelled pixels", read, cells, READERS, job):
            has_data = pixels[layout[:, HALO, HALO]].any(dim=1).numpy()
            cell = cell[has_data]
            spectra.append(pixels)
            layouts.append(layout[has_data] + stored)
            classes.append(np.searchsorted(class_ids, ids[rows[cell], cols[cell]]))
            parts.append(part_of[rows[cell], cols[cell]])
            weights.append(weight[cell])
            stored += len(pixels)
    labels = (torch.from_numpy(np.concatenate(column)) for column in (classes, parts, weights))
    return Samples(torch.cat(spectra), torch.cat(layouts), *labels)


@cpu_threads(1)
def _read_cell(feed: Feed, rows: Integers, cols: Integers, cell: Integers) -> tuple[Tensor, Tensor]:
    return read_patches(feed, rows[cell], cols[cell])


def by_cell(rows: Integers, cols: Integers) -> list[Integers]:
    """The positions of the pixels that lie near each other."""
    cells = rows // CELL * (cols.max() // CELL + 1) + cols // CELL
    order = np.argsort(cells, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(cells[order])) + 1)


def read_patches(feed: Feed, rows: Integers, cols: Integers) -> tuple[Tensor, Tensor]:
    """The spectra that these pixels' patches need, and the patches' layouts in them."""
    down, across = (range(axis.min() - HALO, axis.max() + HALO + 1) for axis in (rows, cols))
    tile = feed.read(down, across).spectra.flatten(0, 1)
    places = torch.arange(len(tile)).view(len(down), len(across)).unfold(0, PATCH, 1).unfold(1, PATCH, 1)
    layouts = places[rows - rows.min(), cols - cols.min()]
    needed = torch.zeros(len(tile), dtype=torch.bool)
    needed[layouts] = True
    return tile[needed], (needed.cumsum(0, dtype=torch.int32) - 1)[layouts]


def _room(rows: Integers, cols: Integers, bands: int) -> int:
    """How many patches fit in memory: all of them where they overlap enough."""
    squares = len(np.unique(rows // PATCH * (cols.max() + 1) + cols // PATCH))
    fits = 2 * squares * PATCH**2 * bands <= MOST_VALUES
    return MOST_PATCHES if fits else MOST_VALUES // (PATCH**2 * bands)


def _thin(strata: Integers, most: int, seed: int) -> tuple[Integers, Floats]:
    """At most so many positions, taken from the largest strata only, and how many each stands for."""
    sizes = np.bincount(strata)
    caps = np.unique(np.geomspace(1, sizes.max(), 200).round().astype(int))
    cap = max((cap for cap in caps if np.minimum(sizes, cap).sum() <= most), default=1)
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    shuffled = shuffled[np.argsort(strata[shuffled], kind="stable")]
    ranks = np.arange(len(strata)) - (sizes.cumsum() - sizes)[strata[shuffled]]
    chosen = np.sort(shuffled[ranks < cap])
    return chosen, np.maximum(sizes / cap, 1)[strata[chosen]].astype(np.float32)
