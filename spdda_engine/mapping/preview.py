"""The live preview: a linear discriminant that is fitted and applied between two strokes of the brush."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache, partial

import numpy as np

from spdda_engine.arrays import Array, Floats, Integers, Mask
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.samples import Features
from spdda_engine.scene.picture import Painter, class_colours
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.spectra import bands_in_use

MOST_PIXELS = 720**2  # a larger view is predicted at a coarser step
STRIP_VALUES = 2**21
LEAST_SHRINKAGE = 0.002


class Discriminant:
    """Linear discriminant analysis with equal weight for each class, shrunk the more the fewer samples there are."""

    def __init__(self, samples: Mapping[int, Floats]) -> None:
        means = np.array([one.mean(axis=0) for one in samples.values()])
        within = np.mean([np.cov(one.T, bias=True) for one in samples.values()], axis=0)
        size = len(within)
        shrinkage = max(LEAST_SHRINKAGE, (size / (size + sum(map(len, samples.values())))) ** 2)
        within = (1 - shrinkage) * within + (shrinkage * within.trace() / size + 1e-10) * np.eye(size)
        self._ids, self._centre = np.array(list(samples), np.uint16), means.mean(axis=0).astype(np.float32)
        weights = np.linalg.solve(within, (means - self._centre).T)
        self._biases = (-0.5 * ((means - self._centre) * weights.T).sum(axis=1)).astype(np.float32)
        self._weights = weights.astype(np.float32)

    def predict(self, features: Floats) -> Integers:
        return np.asarray(self._ids[((features - self._centre) @ self._weights + self._biases).argmax(axis=-1)])


class Preview:
    """Predicts on the first of the scenes, from the labels of any of them.

    It remembers the last window's features, so that a new stroke reads nothing again.
    """

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._scenes = scenes
        self._window = lru_cache(maxsize=1)(self._read)

    @cached_property
    def features(self) -> Features:
        return Features(self._scenes)

    def painter(self, samples: Mapping[int, Floats], shown: Sequence[LabelClass]) -> Painter:
        return partial(self._paint, Discriminant(samples), class_colours(shown))

    def _paint(self, model: Discriminant, colours: Array, rows: slice, cols: slice) -> Array:
        wanted = [range(span.start, span.stop, span.step) for span in (rows, cols)]
        coarser = int(np.ceil(np.sqrt(len(wanted[0]) * len(wanted[1]) / MOST_PIXELS)))
        features, valid = self._window(*(span[::coarser] for span in wanted))
        ids = np.array([model.predict(line) for line in features]) * valid
        return colours.take(ids.repeat(coarser, 0).repeat(coarser, 1)[: len(wanted[0]), : len(wanted[1])], axis=0)

    def _read(self, rows: range, cols: range) -> tuple[Floats, Mask]:
        scene, bands = self._scenes[0], bands_in_use(self._scenes[0])
        height = max(1, STRIP_VALUES // (len(cols) * len(bands)))
        strips = (rows[top : top + height] for top in range(0, len(rows), height))
        read = (scene.read(_slice(strip), _slice(cols), bands) for strip in strips)
        features, valid = zip(*((self.features.of(scene, values), valid) for values, valid in read), strict=True)
        return np.concatenate(features), np.concatenate(valid)


def _slice(span: range) -> slice:
    return slice(span.start, span.stop, span.step)
