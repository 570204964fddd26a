"""What a model's generator makes of a scene, ready to be looked at."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

import spdda_engine as engine
from spdda_engine.arrays import Array, Floats, Integers, Mask
from spdda_engine.assessment.realism import Realism, realism, spectral_angles
from spdda_engine.errors import SpddaError
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.picture import Look, Painter, Picture, ramp_painter
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.spectra import Spectrum, positions
from spdda_engine.scene.tiles import Window, grown

if TYPE_CHECKING:
    from spdda_engine.bundle import Model
    from spdda_engine.mapping.extended import Augmentation

DRAWS = 8
PLACES, REACH = 6, 5  # a class is sampled so many pixels around so many of its own
ENVELOPE = (5, 95)  # percentiles
MOST_ALIKE = 30
MOST_HELD_BYTES = 2**28
MOST_PAINTED = 2**21  # pixels: the generator works on all of them, however few the screen shows

_in_memory: WeakKeyDictionary[Scene, Scene] = WeakKeyDictionary()


class Spot(NamedTuple):
    """Some pixels within a window."""

    window: Window
    chosen: Mask


def pixel_spots(row: int, col: int) -> list[Spot]:
    return [Spot((slice(row, row + 1, 1), slice(col, col + 1, 1)), np.ones((1, 1), bool))]


def class_spots(ids: Integers, class_id: int) -> list[Spot]:
    pixels = np.flatnonzero(ids == class_id)
    spots = []
    for pixel in np.random.default_rng(0).choice(pixels, min(PLACES, len(pixels)), replace=False).tolist():
        rows, cols = (
            slice(max(0, middle - REACH), min(length, middle + REACH + 1), 1)
            for middle, length in zip(divmod(pixel, ids.shape[1]), ids.shape, strict=True)
        )
        spots.append(Spot((rows, cols), ids[rows, cols] == class_id))
    return spots


class Spectra(NamedTuple):
    """At the unit length at which the model sees them."""

    source: Spectrum
    drawn: Spectrum  # the draw on show, on the bands that it keeps
    reach: Spectrum  # over all draws


class Painters(NamedTuple):
    source: Painter
    extended: Painter  # with the source's bands and stretch
    angle: Painter


@dataclass(frozen=True, eq=False)
class Inspection:
    model: "Model"
    draws: tuple["Augmentation", ...]  # the first is on show; the others tell how far the generator reaches
    realism: Realism
    source_picture: Picture

    @classmethod
    def of(cls, model: "Model", scene: Scene, seed: int = 0, keep: int | None = None) -> "Inspection":
        """K is cut to the number of the model's bands."""
        scene, keep = _held(scene), keep and min(keep, len(model.card.bands.centres))
        draws = tuple(engine.augment(model, scene, seed=seed * DRAWS + number, keep=keep) for number in range(DRAWS))
        source = draws[0].kept_source
        return cls(model, draws, realism(source, draws[0].extended), Picture(source))

    @property
    def shown(self) -> "Augmentation":
        return self.draws[0]

    @property
    def bands(self) -> Bands:
        return self.shown.source.bands

    @property
    def masked_spans(self) -> Floats:
        """For each masked band, the wavelengths between which it lies. They do not reach across a gap."""
        places = positions(self.bands)
        steps = np.diff(places)
        halves = np.pad(np.minimum(steps, 2 * np.median(steps)), 1, "edge") / 2
        return np.column_stack([places - halves[:-1], places + halves[1:]])[~self.shown.kept]

    @property
    def widest_angle(self) -> float:
        """The top of the angle map's colour scale."""
        return max(self.realism.sam_mean + 3 * self.realism.sam_std, 1e-6)

    @cached_property
    def painters(self) -> Painters:
        scenes = self.source_picture.scene, self.shown.extended

        def angles(rows: slice, cols: slice) -> Floats:
            return spectral_angles(*(scene.read_stored(rows, cols) for scene in scenes))

        extended = Picture(scenes[1], Look(self.source_picture.bands), self.source_picture)
        angle = ramp_painter(angles, 0, self.widest_angle)
        return Painters(_from_close_by(self.source_picture), _from_close_by(extended), _from_close_by(angle))

    def spectra(self, spots: Sequence[Spot]) -> Spectra | None:
        """None where no chosen pixel has data."""
        if not spots:
            return None
        source = _read(self.shown.source, spots)
        lengths = np.linalg.norm(source, axis=1, keepdims=True)
        has_data = lengths[:, 0] > 0
        if not has_data.any():
            return None
        made = np.full((DRAWS, *source.shape), np.nan, np.float32)
        for spectra, draw in zip(made, self.draws, strict=True):
            spectra[:, draw.kept] = _read(draw.extended, spots)
        source, made = source[has_data] / lengths[has_data], made[:, has_data] / lengths[has_data]
        return Spectra(self._summary(source), self._summary(made[0])._replace(spread=None), self._summary(made))

    def target_spectrum(self, target: Scene, spots: Sequence[Spot], like: Spectrum) -> Spectrum | None:
        """The target as the model is given it: at the spots or, without any, where it is most like a spectrum."""
        feed = self.model.feed(target)
        if spots:
            tiles = ((feed.read(*(grown(span, 0) for span in window)).spectra, chosen) for window, chosen in spots)
            spectra = np.concatenate([tile.numpy()[chosen] for tile, chosen in tiles])
        else:
            spectra = feed.sample().numpy()
            spectra = spectra[np.argsort(spectral_angles(spectra, like.values))[:MOST_ALIKE]]
        spectra = spectra[spectra.any(axis=1)]
        return self._summary(np.where(feed.match.covered, spectra, np.nan)) if len(spectra) else None

    def _summary(self, spectra: Floats) -> Spectrum:
        """The mean and the envelope, on the bands that any of the spectra has."""
        spectra = spectra.reshape(-1, len(self.bands))
        numbers = np.flatnonzero(np.isfinite(spectra).any(axis=0))
        low, high = np.nanpercentile(spectra[:, numbers], ENVELOPE, axis=0)
        return Spectrum(self.bands, numbers, np.nanmean(spectra[:, numbers], axis=0), (low, high))


def less(spectrum: Spectrum, source: Spectrum) -> Spectrum:
    """The source has every band."""
    base = source.values[spectrum.numbers]
    spread = spectrum.spread and (spectrum.spread[0] - base, spectrum.spread[1] - base)
    return spectrum._replace(values=spectrum.values - base, spread=spread)


def _held(scene: Scene) -> Scene:
    """Each draw reads the scene anew, so one that is small enough is decoded once."""
    if scene.grid.rows * scene.grid.cols * len(scene.bands) * scene.dtype.itemsize > MOST_HELD_BYTES:
        return scene
    if not (held := _in_memory.get(scene)):
        _in_memory.clear()
        held = replace(scene, reader=Scene.from_array(np.ascontiguousarray(scene.read_stored())).reader)
        _in_memory[scene] = held
    return held


def _from_close_by(paint: Painter) -> Painter:
    def limited(rows: slice, cols: slice) -> Array:
        if (rows.stop - rows.start) * (cols.stop - cols.start) > MOST_PAINTED:
            raise SpddaError("Zoom in to compare the two scenes.")
        return paint(rows, cols)

    return limited


def _read(scene: Scene, spots: Sequence[Spot]) -> Floats:
    return np.concatenate([scene.read_stored(*window)[chosen] for window, chosen in spots])
