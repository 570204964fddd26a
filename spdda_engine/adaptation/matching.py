"""The bands that a model works on, and how a scene's bands are matched to them by wavelength."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import BaseModel, ConfigDict

from spdda_engine.arrays import Floats, Integers, Mask
from spdda_engine.errors import SpddaError
from spdda_engine.scene.noise import clean_bands, clear_bands, noisy_bands
from spdda_engine.scene.scene import Scene

FEWEST_BANDS, LEAST_OVERLAP = 4, 0.25
NOMINAL_RANGE_NM = (400.0, 2400.0)  # stands in where a source has no wavelengths
FWHM_PER_DEVIATION = 2.355
REACH = 0.75  # a band stands for the wavelengths within this many of its widths


class ModelBands(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    centres: tuple[float, ...]  # nm, rising
    widths: tuple[float, ...]
    source_centres: tuple[float, ...]  # every band of the source, in stored order
    source_noise: tuple[int, ...]  # those of them that only their pixels showed to be noise
    has_wavelengths: bool  # if not, all of the above are nominal


class Match(NamedTuple):
    bands: Integers  # the scene's bands that are used
    matrix: Floats  # those bands × the model's
    covered: Mask  # the model's bands that the scene has
    by_position: bool  # because one side has no wavelengths


class _Table(NamedTuple):
    """Some bands of a scene, by rising wavelength."""

    bands: Integers
    centres: Floats
    widths: Floats

    @classmethod
    def of(cls, scene: Scene, bands: Integers, stand_in: Floats | None) -> "_Table":
        if len(bands) < FEWEST_BANDS:
            raise SpddaError(
                f"{scene.name} has {len(bands)} usable bands, and at least {FEWEST_BANDS} are needed. "
                "Choose a hyperspectral scene, or check its list of bad bands."
            )
        centres = np.asarray(scene.bands.wavelengths if stand_in is None else stand_in, float)
        bands = bands[np.argsort(centres[bands], kind="stable")]
        if scene.bands.fwhm is not None and stand_in is None and (scene.bands.fwhm[bands] > 0).all():
            return cls(bands, centres[bands], scene.bands.fwhm[bands])
        every = np.unique(centres)
        if len(every) < FEWEST_BANDS:
            raise SpddaError(f"The bands of {scene.name} share their wavelengths. Give it the right ones.")
        return cls(bands, centres[bands], np.interp(centres[bands], every, _spacing(every)))

    def covers(self, centres: Floats) -> Mask:
        reach = REACH * np.maximum(self.widths, _spacing(self.centres))
        return np.asarray((np.abs(centres[:, None] - self.centres) <= reach).any(axis=1))


def choose_bands(source: Scene, meant_for: Sequence[Scene] = (), most: int | None = None) -> ModelBands:
    """The coarsest scene's bands, where every scene has some. Of `meant_for`, only the band tables are read."""
    known = source.bands.wavelengths is not None
    stored = np.linspace(*NOMINAL_RANGE_NM, len(source.bands)) if not known else np.asarray(source.bands.wavelengths)
    tables = [_Table.of(source, clean_bands(source), None if known else stored)]
    tables += [_Table.of(scene, clear_bands(scene.bands), _stand_in(scene, stored, known)) for scene in meant_for]
    coarsest = max(tables, key=lambda table: float(np.median(_spacing(table.centres))))
    centres = np.unique(coarsest.centres)
    for scene, table in zip([source, *meant_for], tables, strict=True):
        centres = centres[table.covers(centres)]
        if len(centres) < FEWEST_BANDS:
            raise _too_little_overlap(scene, table, tables[0].centres)
    widths: list[Floats] = []
    if most is not None and len(centres) > most:
        centres = np.interp(np.linspace(0, len(centres) - 1, most), np.arange(len(centres)), centres)
        centres = centres[np.all([table.covers(centres) for table in tables], axis=0)]
        widths = [1.3 * _spacing(centres)]
    widths += [np.interp(centres, table.centres, table.widths) for table in tables]
    return ModelBands(
        centres=centres.tolist(),
        widths=np.max(widths, axis=0).tolist(),
        source_centres=stored.tolist(),
        source_noise=noisy_bands(source).tolist(),
        has_wavelengths=known,
    )


def match_bands(scene: Scene, model: ModelBands) -> Match:
    stand_in = _stand_in(scene, np.array(model.source_centres), model.has_wavelengths)
    same_sensor = stand_in is not None or np.array_equal(np.asarray(scene.bands.wavelengths), model.source_centres)
    table = _Table.of(
        scene, np.setdiff1d(clean_bands(scene), np.array(model.source_noise if same_sensor else (), int)), stand_in
    )
    centres = np.array(model.centres)
    covered = table.covers(centres)
    if covered.sum() < max(FEWEST_BANDS, LEAST_OVERLAP * len(centres)):
        raise _too_little_overlap(scene, table, centres)
    matrix = _resampling(table, centres, np.array(model.widths)) * covered
    used = np.flatnonzero(matrix.any(axis=1))
    used = used[np.argsort(table.bands[used])]
    return Match(table.bands[used], matrix[used].astype(np.float32), covered, stand_in is not None)


def _resampling(table: _Table, centres: Floats, widths: Floats) -> Floats:
    """Join the bands by straight lines, and blur those by whatever width the new bands have over the old.

    Spectral Python's resampler takes each band as a flat step and blurs by the whole new width, so it alters even
    a scene that has the model's own bands, and turns a coarser one into stairs.
    """
    excess = np.sqrt(np.maximum(widths**2 - np.interp(centres, table.centres, table.widths) ** 2, 0))
    deviates = np.linspace(-2.5, 2.5, 101)
    bell = np.exp(-0.5 * deviates**2)
    points = centres[:, None] + excess[:, None] / FWHM_PER_DEVIATION * deviates
    places = np.interp(points, table.centres, np.arange(len(table.centres)))
    below = np.minimum(places.astype(int), len(table.centres) - 2)
    matrix = np.zeros((len(table.centres), len(centres)))
    for band, share in ((below, 1 - (places - below)), (below + 1, places - below)):
        np.add.at(matrix, (band, np.arange(len(centres))[:, None]), share * bell / bell.sum())
    return matrix


def _spacing(centres: Floats) -> Floats:
    """The usual step around each band, whatever the gaps and overlapping detectors."""
    steps = np.pad(np.diff(centres), (3, 2), "symmetric")
    return np.asarray(np.median(sliding_window_view(steps, 5), axis=1))


def _stand_in(scene: Scene, source_centres: Floats, source_has_wavelengths: bool) -> Floats | None:
    """The source's centres, for a scene that can only be matched band for band."""
    if source_has_wavelengths and scene.bands.wavelengths is not None:
        return None
    if len(scene.bands) == len(source_centres):
        return source_centres
    lacking = scene.name if source_has_wavelengths else "the training scene"
    raise SpddaError(
        f"{scene.name} has {len(scene.bands)} bands and the training scene has {len(source_centres)}, but {lacking} "
        f"has no wavelengths to match them by. Give it them when you train on it or classify it (--wavelengths), and "
        "train without --for, or use scenes of the same sensor."
    )


def _too_little_overlap(scene: Scene, table: _Table, needed: Floats) -> SpddaError:
    return SpddaError(
        f"{scene.name} ({table.centres[0]:.0f} to {table.centres[-1]:.0f} nm) has too few of the model's bands "
        f"({needed[0]:.0f} to {needed[-1]:.0f} nm). Check its wavelengths and their unit. If they are right, train "
        "for this scene (--for), on a source that covers its range."
    )
