"""What analysts use today: spectral angle, SVM and random forest, on single pixels.

They get an expert's help: the bands that both scenes have, none of water vapour, unit length and balanced classes.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from spdda_engine.adaptation.matching import Match, choose_bands, match_bands
from spdda_engine.arrays import Floats, Integers, Mask
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.tiles import windows

PeerName = Literal["angle", "svm", "forest"]
PEERS: dict[PeerName, str] = {"angle": "Spectral angle", "svm": "SVM", "forest": "Random forest"}
MOST_PIXELS = 5000  # of a class, since an SVM's time grows with their square
TILE, BATCH = 128, 4096


@dataclass(frozen=True, eq=False)
class Peer:
    estimator: Any  # scikit-learn's
    classes: tuple[LabelClass, ...]
    target: Scene
    match: Match  # of the target's bands

    def predict(self, where: Mask, job: Job = UNWATCHED) -> ClassMap:
        """The target's map at these pixels, and 0 elsewhere."""
        spectra, rows, cols = _spectra(self.target, self.match, where, job)
        ids = np.zeros(where.shape, np.uint16)
        for start in job.track("Classifying", range(0, len(rows), BATCH)):
            batch = slice(start, start + BATCH)
            ids[rows[batch], cols[batch]] = self.estimator.predict(spectra[batch])
        return ClassMap(self.target.grid, ids, self.classes, self.target.files)


def fit(name: PeerName, source: Scene, labels: ClassMap, target: Scene, seed: int = 0, job: Job = UNWATCHED) -> Peer:
    """The target decides only which bands are used. The seed matters to the forest alone."""
    bands = choose_bands(source, [target])
    matches = [match_bands(scene, bands) for scene in (source, target)]
    common = matches[0].covered & matches[1].covered
    known, unseen = (match._replace(matrix=match.matrix[:, common]) for match in matches)
    spectra, rows, cols = _spectra(source, known, _thinned(labels), job)
    ids = labels.ids[rows, cols]
    classes = tuple(entry for entry in labels.classes if entry.id in ids)
    if len(classes) < 2:
        raise SpddaError(f"The labels give {source.name} fewer than two classes on pixels with data. Label more.")
    if name == "angle":
        spectra = _at_unit_length(np.array([spectra[ids == entry.id].mean(axis=0) for entry in classes]))
        ids = np.array([entry.id for entry in classes])
    return Peer(job.wait_for(lambda: _estimator(name, seed).fit(spectra, ids)), classes, target, unseen)


def _estimator(name: PeerName, seed: int) -> Any:
    from sklearn import ensemble, neighbors, pipeline, preprocessing, svm

    match name:
        case "angle":  # at unit length, the nearest class mean is the one at the smallest angle
            return neighbors.KNeighborsClassifier(1)
        case "svm":
            return pipeline.make_pipeline(preprocessing.StandardScaler(), svm.SVC(C=10, class_weight="balanced"))
        case "forest":
            return ensemble.RandomForestClassifier(100, class_weight="balanced", n_jobs=-1, random_state=seed)


def _thinned(labels: ClassMap) -> Mask:
    where, random = np.zeros(labels.grid.shape, bool), np.random.default_rng(0)
    for entry in labels.classes:
        where.flat[random.permutation(np.flatnonzero(labels.ids == entry.id))[:MOST_PIXELS]] = True
    return where


def _spectra(scene: Scene, match: Match, where: Mask, job: Job) -> tuple[Floats, Integers, Integers]:
    """Of those pixels that have data, with their rows and columns."""
    found: list[tuple[Floats, Integers, Integers]] = [
        (np.empty((0, match.matrix.shape[1]), np.float32), np.empty(0, int), np.empty(0, int))
    ]
    for down, across in job.track("Reading the labelled pixels", windows(scene.grid, TILE, TILE)):
        if where[down, across].any():
            values, valid = scene.read(down, across, match.bands)
            rows, cols = np.nonzero(where[down, across] & valid)
            found.append((values[rows, cols] @ match.matrix, rows + down.start, cols + across.start))
    spectra, rows, cols = map(np.concatenate, zip(*found, strict=True))
    return _at_unit_length(spectra), rows, cols


def _at_unit_length(spectra: Floats) -> Floats:
    return np.asarray(spectra / np.linalg.norm(spectra, axis=1, keepdims=True).clip(1e-30))
