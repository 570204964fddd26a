"""A map against reference labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from spdda_engine.arrays import Array, Floats, Integers, Mask
from spdda_engine.assessment.scores import Scores
from spdda_engine.assessment.tally import EVERYWHERE, cross_counts, name_of, places
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.pairing import pair_classes
from spdda_engine.mapping.unclassified import UNCLASSIFIED_COLOUR, is_unclassified
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.tiles import Window

RIGHT, WRONG, UNDECIDED = OUTCOMES = (
    LabelClass(1, "Right", "#56b4e9"),
    LabelClass(2, "Wrong", "#d55e00"),
    LabelClass(3, "Unclassified", UNCLASSIFIED_COLOUR),
)


@dataclass(frozen=True, eq=False)
class Assessment:
    classes: tuple[LabelClass, ...]  # the map's, then those that only the reference has
    confusion: Integers  # rows are the reference
    unmapped: int  # reference pixels where the map has no data, which are in no figure
    class_map: ClassMap
    reference: ClassMap
    row_of: Mapping[LabelClass, int]  # for each class of the reference that has pixels

    @property
    def scores(self) -> Scores:
        return Scores.of(self.confusion)

    @property
    def producers(self) -> Floats:
        """Of each class's reference pixels, the share that the map has right. NaN where there are none."""
        return ratio(self.confusion.diagonal(), self.confusion.sum(axis=1))

    @property
    def users(self) -> Floats:
        """Of the reference pixels that the map gives to each class, the share that is right. NaN likewise."""
        return ratio(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def pairing(self) -> dict[LabelClass, LabelClass | None]:
        """The map's class for each of the reference's."""
        mapped = self.class_map.classes
        return {entry: mapped[row] if row < len(mapped) else None for entry, row in self.row_of.items()}

    @property
    def only_in_reference(self) -> tuple[LabelClass, ...]:
        return self.classes[len(self.class_map.classes) :]

    @property
    def only_in_map(self) -> tuple[LabelClass, ...]:
        checked = self.confusion.sum(axis=1)
        return tuple(one for at, one in enumerate(self.class_map.classes) if not (checked[at] or is_unclassified(one)))

    @property
    def unclassified(self) -> int:
        """The reference pixels that the map leaves unclassified, which count as wrong."""
        return int((self.confusion.sum(axis=0) - self.confusion.diagonal())[self._undecided].sum())

    @property
    def notes(self) -> tuple[str, ...]:
        notes = []
        pairs = [(one, other) for one, other in self.pairing.items() if other and one.id == other.id]
        if guessed := [one if one.name else other for one, other in pairs if bool(one.name) != bool(other.name)]:
            notes.append(f"Paired by id, since only one side names them: {_titles(guessed)}. Check the pairing.")
        if missing := self.only_in_reference:
            notes.append(f"Only in the reference, and so always wrong: {_titles(missing)}.")
        if unchecked := self.only_in_map:
            notes.append(f"Only in the map, with no reference pixel to check them: {_titles(unchecked)}.")
        if self.unclassified:
            others = self.confusion.sum() - self.unclassified
            rest = f" Of the others, {self.confusion.trace() / others:.1%} are right." if others else ""
            notes.append(f"Reference pixels left unclassified, and counted as wrong: {self.unclassified}.{rest}")
        if self.unmapped:
            notes.append(f"Reference pixels left out because the map has no data there: {self.unmapped}.")
        return tuple(notes)

    def cell(self, row: int, column: int, window: Window = EVERYWHERE) -> Mask:
        """The pixels that a cell of the confusion matrix counts."""
        truth, mapped = self._places()
        return np.asarray(
            (truth == row + 1)[self.reference.ids[window]] & (mapped == column + 1)[self.class_map.ids[window]]
        )

    def outcomes(self, window: Window = EVERYWHERE) -> Integers:
        """The ids of `OUTCOMES`, and 0 where nothing was assessed."""
        size = len(self.classes)
        verdicts = np.zeros((size + 1, size + 1), np.uint8)
        verdicts[1:, 1:] = np.where(np.eye(size), RIGHT.id, np.where(self._undecided, UNDECIDED.id, WRONG.id))
        truth, mapped = (found.astype(np.min_scalar_type(size)) for found in self._places())
        return np.asarray(verdicts[truth[self.reference.ids[window]], mapped[self.class_map.ids[window]]])

    def error_map(self) -> ClassMap:
        return ClassMap(self.class_map.grid, self.outcomes(), OUTCOMES, self.class_map.files + self.reference.files)

    @property
    def _undecided(self) -> Mask:
        return np.array([is_unclassified(entry) for entry in self.classes])

    def _places(self) -> tuple[Integers, Integers]:
        """For each id of the reference its row, and for each of the map its column, from 1."""
        truth = np.zeros(2**16, np.int32)
        truth[[entry.id for entry in self.row_of]] = [row + 1 for row in self.row_of.values()]
        return truth, places(self.class_map.classes)


def assess(
    class_map: ClassMap, reference: ClassMap, pairing: Mapping[int, int] | None = None, *, job: Job = UNWATCHED
) -> Assessment:
    """The reference is on the map's grid. `pairing` takes its ids to the map's, and is `usual_pairing` by default."""
    map_name, labels_name = name_of(class_map), name_of(reference, "the reference")
    if reference.grid.shape != class_map.grid.shape:
        raise SpddaError(f"The grids of {map_name} and {labels_name} differ. Open the labels onto the map's grid.")
    counts = cross_counts(reference, class_map, job)
    used = {entry: row for entry, row in zip(reference.classes, counts, strict=True) if row.any()}
    if not used:
        raise SpddaError(f"There is no labelled pixel in {labels_name} on {map_name}. Choose labels of this ground.")
    if not counts[:, 1:].any():
        raise SpddaError(
            f"No label of {labels_name} lies where {map_name} has data. Check that they show the same ground."
        )
    pairing = usual_pairing(list(used), class_map.classes) if pairing is None else pairing
    columns = {entry.id: column for column, entry in enumerate(class_map.classes)}
    row_of = {entry: columns[pairing[entry.id]] for entry in used if pairing.get(entry.id) in columns}
    if not row_of:
        raise SpddaError(
            f"No class of {labels_name} ({_titles(list(used))}) is a class of {map_name} "
            f"({_titles(class_map.classes)}). Pair them (--pair), name them alike, or choose another class field."
        )
    unpaired = [entry for entry in used if entry not in row_of]
    row_of |= {entry: row for row, entry in enumerate(unpaired, len(columns))}
    classes = (*class_map.classes, *unpaired)
    confusion = np.zeros((len(classes), len(classes)), np.int64)
    for entry, row in row_of.items():
        confusion[row, : len(columns)] += used[entry][1:]
    return Assessment(classes, confusion, int(counts[:, 0].sum()), class_map, reference, row_of)


def usual_pairing(reference: Sequence[LabelClass], mapped: Sequence[LabelClass]) -> dict[int, int]:
    """By name, else by id; but the id that unclassified pixels happen to have says nothing."""
    stand_ins = {entry.id for entry in mapped if is_unclassified(entry)}
    named = {entry.id for entry in reference if entry.name}
    return {
        one: other for one, other in pair_classes(reference, mapped).items() if one in named or other not in stand_ins
    }


def ratio(part: Array, whole: Array) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


def _titles(classes: Sequence[LabelClass]) -> str:
    titles = (entry.name or f"class {entry.id}" for entry in classes[:8])
    return ", ".join(titles) + (f" and {len(classes) - 8} more" if classes[8:] else "")
