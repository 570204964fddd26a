"""Which labels lie on pixels that have data."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import product

import numpy as np

from spdda_engine.labels.class_map import ClassMap
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.tiles import READERS, Window, ahead

TILE = 64


def labels_with_data(scene: Scene, labels: ClassMap, job: Job = UNWATCHED) -> ClassMap:
    """The labels without those on pixels that have no data. Only windows that hold labels are read."""
    ids, boxes = labels.ids.copy(), list(_labelled_windows(labels))
    with closing(ahead(lambda window: scene.read(*window).valid, boxes, READERS)) as valid:
        for window in job.track("Checking the labels", boxes):
            ids[window][~next(valid)] = 0
    lost = np.count_nonzero(labels.ids) - np.count_nonzero(ids)
    if not lost:
        return labels
    note = f"Labelled pixels left out because {scene.name} has no data there: {lost}."
    return replace(labels, ids=ids, notes=(*labels.notes, note))


def _labelled_windows(labels: ClassMap) -> Iterator[Window]:
    for top, left in product(*(range(0, side, TILE) for side in labels.grid.shape)):
        rows, cols = np.nonzero(labels.ids[top : top + TILE, left : left + TILE])
        if len(rows):
            yield slice(top + rows.min(), top + rows.max() + 1), slice(left + cols.min(), left + cols.max() + 1)
