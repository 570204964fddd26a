"""What can be laid over a scene in place of its map's classes, each with its legend."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from spdda_engine.arrays import Floats, Integers
from spdda_engine.assessment.accuracy import OUTCOMES, Assessment
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.coverage import labels_with_data
from spdda_engine.project.project import Project, StoredMap
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.scene.picture import VIRIDIS, Painter, class_colours, class_painter, ramp_painter
from spdda_engine.scene.scene import Scene

LIT, UNKNOWN = "#ffe600", "#ff2fb3"
SHADE = (0, 0, 0, 110)  # over all that is not lit
MOST_COMPUTED = 2 * 10**6  # pixels whose probabilities are worked out for one picture
LIKELIEST = 3  # classes that are named under the cursor


class Overlay(NamedTuple):
    title: str
    paint: Painter
    keys: Sequence[tuple[str, str]]  # each line's colour and text


def classes_overlay(title: str, class_map: ClassMap) -> Overlay:
    """With the pixels of each class."""
    keys = [(entry.colour, f"{entry.title}: {pixels:,}") for entry, pixels in class_map.counts().items()]
    return Overlay(title, class_painter(class_map.ids, class_map.classes), keys)


def confidence_overlay(stored: StoredMap) -> Overlay:
    percents = stored.layers["confidence"].array()
    return _shares("Confidence", lambda rows, cols: np.where(percents[rows, cols], percents[rows, cols] / 100, np.nan))


def unknown_overlay(stored: StoredMap) -> Overlay:
    from spdda_engine.mapping.classify import UNKNOWN_ABOVE

    distances = stored.layers["unknown"].array()
    unknown = distances > UNKNOWN_ABOVE
    share = np.count_nonzero(unknown) / (np.count_nonzero(distances) or 1)
    paint = class_painter(unknown.view(np.uint8), [LabelClass(1, None, UNKNOWN)])
    return Overlay("Unknown ground", paint, [(UNKNOWN, f"Unlike the training data: {share:.0%}")])


def probability_overlay(classes: Sequence[LabelClass], cube: Scene, class_id: int) -> Overlay | None:
    """Of what `probabilities_of` gives. None for a class that the model does not know."""
    bands = np.flatnonzero([entry.id == class_id for entry in classes])
    if not len(bands):
        return None

    def read(rows: slice, cols: slice) -> Floats:
        if (rows.stop - rows.start) * (cols.stop - cols.start) > MOST_COMPUTED:
            raise SpddaError("Zoom in to see the probabilities, or export them for the whole scene.")
        return cube.read_stored(rows, cols, bands)[..., 0]

    return _shares(f"Probability of {classes[bands[0]].title}", read)


def likeliest_classes(classes: Sequence[LabelClass], cube: Scene, row: int, col: int) -> str:
    shares = cube.read_stored(slice(row, row + 1), slice(col, col + 1))[0, 0]
    best = np.argsort(-shares)[:LIKELIEST]
    return ", ".join(f"{classes[band].title} {shares[band]:.0%}" for band in best if np.isfinite(shares[band]))


def errors_overlay(assessment: Assessment) -> Overlay:
    colours, right = class_colours(OUTCOMES), int(assessment.confusion.trace())
    counts = right, int(assessment.confusion.sum()) - right - assessment.unclassified, assessment.unclassified
    keys = [(entry.colour, f"{entry.title}: {pixels:,}") for entry, pixels in zip(OUTCOMES, counts, strict=True)]
    return Overlay("Errors", lambda rows, cols: colours[assessment.outcomes((rows, cols))], keys)


def cell_overlay(assessment: Assessment, row: int, column: int) -> Overlay:
    """Lights the pixels that a cell of the confusion matrix counts, and shades the rest."""
    colours = class_colours([LabelClass(1, None, LIT)])[:2]
    colours[0] = SHADE

    def paint(rows: slice, cols: slice) -> Integers:
        lit = assessment.cell(row, column, (slice(rows.start, rows.stop), slice(cols.start, cols.stop)))
        for axis, step in enumerate((rows.step, cols.step)):  # from afar, a lone pixel must still show
            lit = np.logical_or.reduceat(lit, np.arange(0, lit.shape[axis], step), axis)
        return colours.take(lit.view(np.uint8), axis=0)

    truth, mapped = assessment.classes[row].title, assessment.classes[column].title
    keys = [(LIT, f"Pixels: {assessment.confusion[row, column]:,}")]
    return Overlay(f"{truth}, mapped as {mapped}", paint, keys)


def validation_split(project: Project, entry: SceneEntry, scene: Scene) -> ClassMap:
    """What a training with the project's seed does with each of the scene's training pixels."""
    from spdda_engine.training.split import Part, split_labels

    labels = labels_with_data(scene, project.labels(entry, scene.grid, "training"))
    parts = (
        LabelClass(Part.TRAINING.value, "Trains", "#56b4e9"),
        LabelClass(Part.GUARD.value, "Too near to train while validating", "#f0e442"),
        LabelClass(Part.HELD_OUT.value, "Held out", "#d55e00"),
    )
    return ClassMap(scene.grid, split_labels(labels.ids, project.settings.seed), parts)


def _shares(title: str, read: Callable[[slice, slice], Floats]) -> Overlay:
    keys = [(colour, f"{place / (len(VIRIDIS) - 1):.0%}") for place, colour in enumerate(VIRIDIS)]
    return Overlay(title, ramp_painter(read, 0, 1), keys[::-1])
