"""A few hundred spectra of each class, quickly enough to follow a brush."""

from collections import defaultdict
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from spdda_engine.arrays import Floats, Integers, Mask
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.spectra import bands_in_use, positions, usual_length

TILE = 128
MOST_TILES, MOST_SPECTRA = 48, 600  # for each class
MOST_REMEMBERED = 50_000
BINS, FEWEST_BINS = 48, 4
DARK = 0.05  # of the usual brightness: scaling darker spectra up to unit length would only magnify their noise

_read_before: WeakKeyDictionary[Scene, dict[int, Floats | None]] = WeakKeyDictionary()


def class_spectra(scene: Scene, ids: Integers) -> dict[int, Floats]:
    """Spectra with data, on the bands in use, by class id.

    The choice of pixels hardly changes when a few labels do, so after the first call only new pixels are read.
    """
    cols, chosen = scene.grid.cols, _choose(ids)
    if len(known := _read_before.setdefault(scene, {})) > MOST_REMEMBERED + 2 * MOST_SPECTRA * len(chosen):
        known = _read_before[scene] = {}
    new = np.array([pixel for pixels in chosen.values() for pixel in pixels if pixel not in known], np.int64)
    tiles = _tile_numbers(new, cols)
    for tile in np.unique(tiles):
        known.update(_read(scene, new[tiles == tile]))
    found = {one: [known[pixel] for pixel in pixels if known[pixel] is not None] for one, pixels in chosen.items()}
    return {one: np.array(spectra) for one, spectra in found.items() if spectra}


class Features:
    """Spectra as unit-length means over the bins of wavelength that the scenes share.

    Scenes that share too little with the first are left out. Brightness joins in where only one scene is left, since
    it does not carry over between scenes.
    """

    def __init__(self, scenes: Sequence[Scene]) -> None:
        first = scenes[0]
        centres = positions(first.bands)[bands_in_use(first)]
        edges = np.histogram_bin_edges(centres, BINS) if len(centres) else np.zeros(BINS + 1)
        edges[-1] += 1e-6
        members, shared = {}, np.ones(BINS, bool)
        for scene in scenes:
            if _comparable(first, scene):
                member = np.digitize(positions(scene.bands)[bands_in_use(scene)], edges)[:, None] - 1 == np.arange(BINS)
                if scene is first or (shared & member.any(axis=0)).sum() >= FEWEST_BINS:
                    members[scene], shared = member, shared & member.any(axis=0)
        self._weights = {
            scene: (member[:, shared] / member[:, shared].sum(axis=0)).astype(np.float32)
            for scene, member in members.items()
        }
        self._floors = {scene: DARK * usual_length(scene) * _share(scene, shared) for scene in members}

    def of(self, scene: Scene, spectra: Floats) -> Floats:
        binned = spectra @ self._weights[scene]
        length = np.linalg.norm(binned, axis=-1, keepdims=True) + self._floors[scene]
        return np.concatenate([binned / length, np.log(length) / 10 * (len(self._weights) == 1)], axis=-1)

    def by_class(self, labelled: Sequence[tuple[Scene, Integers]]) -> dict[int, Floats]:
        parts = defaultdict(list)
        for scene, ids in labelled:
            if scene in self._weights:
                for class_id, spectra in class_spectra(scene, ids).items():
                    parts[class_id].append(self.of(scene, spectra))
        return {class_id: np.concatenate(found, dtype=np.float64) for class_id, found in parts.items()}


def _share(scene: Scene, bins: Mask) -> float:
    """How much shorter a spectrum is on the bins than on its bands."""
    return float(np.sqrt(bins.sum() / max(1, len(bands_in_use(scene)))))


def _comparable(first: Scene, other: Scene) -> bool:
    known = [scene.bands.wavelengths is not None for scene in (first, other)]
    return all(known) or (not any(known) and len(first.bands) == len(other.bands))


def _choose(ids: Integers) -> dict[int, list[int]]:
    """For each class, some pixels of some tiles, both drawn by lot."""
    tiles = np.arange(-(-ids.shape[0] // TILE) * (across := ids.shape[1] // TILE + 1))
    parts: dict[int, list[Integers]] = defaultdict(list)
    for top, left in np.transpose(np.divmod(tiles[np.argsort(_lots(tiles))], across)) * TILE:
        tile = ids[top : top + TILE, left : left + TILE]
        for class_id in np.flatnonzero(np.bincount(tile[tile > 0])).tolist():
            if len(parts[class_id]) < MOST_TILES:
                rows, cols = np.nonzero(tile == class_id)
                parts[class_id].append((rows + top) * ids.shape[1] + cols + left)
    pixels = {class_id: np.concatenate(found) for class_id, found in parts.items()}
    return {class_id: one[np.argsort(_lots(one))[:MOST_SPECTRA]].tolist() for class_id, one in pixels.items()}


def _lots(numbers: Integers) -> Integers:
    """Each number always draws the same lot."""
    return numbers.astype(np.uint32) * np.uint32(2654435761)


def _tile_numbers(pixels: Integers, cols: int) -> Integers:
    row, col = np.divmod(pixels, cols)
    return np.asarray(row // TILE * (cols // TILE + 1) + col // TILE)


def _read(scene: Scene, pixels: Integers) -> dict[int, Floats | None]:
    rows, cols = np.divmod(pixels, scene.grid.cols)
    window = slice(rows.min(), rows.max() + 1), slice(cols.min(), cols.max() + 1)
    values, valid = (part[rows - rows.min(), cols - cols.min()] for part in scene.read(*window, bands_in_use(scene)))
    return {
        pixel: row if has_data else None for pixel, row, has_data in zip(pixels.tolist(), values, valid, strict=True)
    }
