"""A scene as a model sees it: on the model's bands, at unit length, and mirrored beyond its edges."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from spdda_engine.adaptation.calibration import gain_to_source
from spdda_engine.adaptation.matching import Match, ModelBands, match_bands
from spdda_engine.arrays import Array, Integers
from spdda_engine.errors import SpddaError
from spdda_engine.model.filling import fill_bands, principal_spectra
from spdda_engine.scene.scene import Reader, Scene

SAMPLE_SIZE = 1500
FAINTEST, BRIGHTEST = 1e-15, 1e17  # beyond these, squares leave the range of float32


class Tile(NamedTuple):
    spectra: Tensor  # rows × columns × bands; zero where there is no data
    lengths: Tensor  # rows × columns × 1: what the spectra were divided by


@dataclass(frozen=True, eq=False)
class Feed:
    scene: Scene
    match: Match
    matrix: Tensor  # resampling, calibration and the filling of missing bands, in one product
    reader: Reader
    correction: float = 0.0  # the most that calibration changes a band by, as a share

    @classmethod
    def of(cls, scene: Scene, bands: ModelBands, library: Tensor | None = None, calibrate: bool = False) -> "Feed":
        """The library holds spectra of the training scene. That scene itself needs none."""
        if not len(scene.sample):
            raise SpddaError(f"{scene.name} has no pixel with data. Check its nodata value, or choose another scene.")
        if not FAINTEST < (usual := np.median(np.abs(scene.sample).max(axis=1))) < BRIGHTEST:
            raise SpddaError(
                f"{scene.name} has values around {usual:.0e}, which are too extreme to compute with. "
                "Check its data type and byte order, or rescale it."
            )
        match = match_bands(scene, bands)
        feed = cls(scene, match, torch.from_numpy(match.matrix), scene.read_stored)
        if library is None:
            return feed
        matrix, covered = feed.matrix.clone(), torch.from_numpy(match.covered)
        if calibrate:
            gain = gain_to_source(feed.sample()[:, covered], library[:, covered], torch.tensor(bands.centres)[covered])
            matrix[:, covered] *= gain
            feed = replace(feed, correction=float((gain - 1).abs().max()))
        return replace(feed, matrix=fill_bands(matrix[None], covered.float()[None], principal_spectra(library))[0])

    def sample(self) -> Tensor:
        """Spectra from all over the scene."""
        chosen = np.random.default_rng(0).permutation(len(self.scene.sample))[:SAMPLE_SIZE]
        values = self.scene.sample[np.ix_(chosen, np.searchsorted(self.scene.usable, self.match.bands))]
        return _at_unit_length(torch.from_numpy(values) @ self.matrix).spectra

    def preloaded(self, rows: range, cols: range) -> "Feed":
        """The feed for this window only, read in one piece: most formats give a wide strip as fast as a tile of it."""
        down, across = self._within(rows, cols)
        stored = self.scene.read_stored(_span(down), _span(across), self.match.bands)

        def reader(rows: slice, cols: slice, bands: Integers) -> Array:
            top, left = rows.start - down.min(), cols.start - across.min()
            return stored[top : top + rows.stop - rows.start, left : left + cols.stop - cols.start]

        return replace(self, reader=reader)

    def read(self, rows: range, cols: range) -> Tile:
        """The ranges may reach beyond the scene."""
        down, across = self._within(rows, cols)
        stored = self.reader(_span(down), _span(across), self.match.bands)
        spectra = torch.from_numpy(self.scene.decode(stored, self.match.bands).values) @ self.matrix
        if spectra.shape[:2] != (len(down), len(across)):
            spectra = spectra[torch.from_numpy(down - down.min())[:, None], torch.from_numpy(across - across.min())]
        return _at_unit_length(spectra)

    def _within(self, rows: range, cols: range) -> tuple[Integers, Integers]:
        return _mirrored(rows, self.scene.grid.rows), _mirrored(cols, self.scene.grid.cols)


def _span(places: Integers) -> slice:
    return slice(int(places.min()), int(places.max()) + 1)


def _mirrored(span: range, size: int) -> Integers:
    folded = np.arange(span.start, span.stop) % (2 * size)
    return np.asarray(np.minimum(folded, 2 * size - 1 - folded))


def _at_unit_length(spectra: Tensor) -> Tile:
    lengths = torch.linalg.vector_norm(spectra, dim=-1, keepdim=True)
    return Tile(spectra.div_(lengths.clamp_min(1e-30)), lengths)
