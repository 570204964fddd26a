"""Which labels lie on pixels that have data."""

from dataclasses import replace

import numpy as np

from spdda_engine.labels.class_map import ClassMap
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.scene import Scene

TILE = 128


def labels_with_data(scene: Scene, labels: ClassMap, job: Job = UNWATCHED) -> ClassMap:
    """The labels without those on pixels that have no data. Only windows that hold labels are read."""
    ids = labels.ids.copy()
    for top in job.track("Checking the labels", range(0, labels.grid.rows, TILE)):
        for left in range(0, labels.grid.cols, TILE):
            rows, cols = np.nonzero(ids[top : top + TILE, left : left + TILE])
            if len(rows):
                window = slice(top + rows.min(), top + rows.max() + 1), slice(left + cols.min(), left + cols.max() + 1)
                ids[window][~scene.read(*window).valid] = 0
    lost = np.count_nonzero(labels.ids) - np.count_nonzero(ids)
    if not lost:
        return labels
    note = f"Labelled pixels left out because {scene.name} has no data there: {lost}."
    return replace(labels, ids=ids, notes=(*labels.notes, note))
