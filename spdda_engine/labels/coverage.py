"""Which labels lie on pixels that have data."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from spdda_engine.labels.class_map import ClassMap
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.tiles import READERS, Window, tracked_ahead, windows

TILE = 64


def labels_with_data(scene: Scene, labels: ClassMap, job: Job = UNWATCHED) -> ClassMap:
    """The labels without those on pixels that have no data. Only windows that hold labels are read."""
    ids, boxes = labels.ids.copy(), list(_labelled_windows(labels))
    for box, valid in tracked_ahead("Checking the labels", lambda box: scene.read(*box).valid, boxes, READERS, job):
        ids[box][~valid] = 0
    lost = np.count_nonzero(labels.ids) - np.count_nonzero(ids)
    if not lost:
        return labels
    note = f"Labelled pixels left out because {scene.name} has no data there: {lost}."
    return replace(labels, ids=ids, notes=(*labels.notes, note))


def _labelled_windows(labels: ClassMap) -> Iterator[Window]:
    for down, across in windows(labels.grid, TILE, TILE):
        rows, cols = np.nonzero(labels.ids[down, across])
        if len(rows):
            top, left = down.start, across.start
            yield slice(top + rows.min(), top + rows.max() + 1), slice(left + cols.min(), left + cols.max() + 1)
