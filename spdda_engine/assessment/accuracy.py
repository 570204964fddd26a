"""A map against reference labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from spdda_engine.arrays import Integers
from spdda_engine.assessment.scores import Scores, confusion_matrix
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.pairing import pair_classes

STRIP_PIXELS = 2**20


@dataclass(frozen=True, eq=False)
class Assessment:
    classes: tuple[LabelClass, ...]  # the map's, then those that only the reference has
    confusion: Integers  # rows are the reference
    unmapped: int  # reference pixels where the map has no data, which are in no figure
    notes: tuple[str, ...] = ()

    @property
    def scores(self) -> Scores:
        return Scores.of(self.confusion)


def assess(class_map: ClassMap, reference: ClassMap, pairing: Mapping[int, int] | None = None) -> Assessment:
    """The reference is on the map's grid. `pairing` takes its ids to the map's: by default by name, else by id."""
    map_name = class_map.files[0].name if class_map.files else "the map"
    labels_name = reference.files[0].name if reference.files else "the reference"
    if reference.grid.shape != class_map.grid.shape:
        raise SpddaError(f"The grids of {map_name} and {labels_name} differ. Open the labels onto the map's grid.")
    used = [entry for entry, pixels in reference.counts().items() if pixels]
    pairing = pair_classes(used, class_map.classes) if pairing is None else pairing
    if used and not pairing:
        raise SpddaError(
            f"No class of {labels_name} ({_titles(used)}) is a class of {map_name} ({_titles(class_map.classes)}). "
            "Give them the same names, or choose another class field."
        )
    unpaired = [entry for entry in used if entry.id not in pairing]
    classes = (*class_map.classes, *unpaired)

    size = len(classes) + 1  # place 0 is no data
    map_place, reference_place = np.zeros((2, 2**16), np.int32)
    map_place[[entry.id for entry in class_map.classes]] = 1 + np.arange(len(class_map.classes))
    reference_place[list(pairing)] = map_place[list(pairing.values())]
    reference_place[[entry.id for entry in unpaired]] = np.arange(size - len(unpaired), size)
    counts = np.zeros((size, size), np.int64)
    strips = -(-class_map.ids.size // STRIP_PIXELS)
    for truth, mapped in zip(*(np.array_split(raster.ids, strips) for raster in (reference, class_map)), strict=True):
        counts += confusion_matrix(reference_place[truth[truth > 0]], map_place[mapped[truth > 0]], size)
    if not counts[1:, 1:].any():
        raise SpddaError(
            f"No label of {labels_name} lies where {map_name} has data. Check that they show the same ground."
        )

    unmapped = int(counts[:, 0].sum())
    notes = [f"Only in the reference, and so always wrong: {_titles(unpaired)}."] if unpaired else []
    notes += [f"Reference pixels left out because the map has no data there: {unmapped}."] if unmapped else []
    return Assessment(classes, counts[1:, 1:], unmapped, tuple(notes))


def _titles(classes: Sequence[LabelClass]) -> str:
    return ", ".join(entry.title for entry in classes[:8]) + ("…" if len(classes) > 8 else "")
