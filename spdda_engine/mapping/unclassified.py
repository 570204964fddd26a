"""The entry for pixels that have data but were given no class."""

from collections.abc import Sequence

from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.pairing import name_key

NAME, UNCLASSIFIED_COLOUR = "Unclassified", "#808080"


def is_unclassified(entry: LabelClass) -> bool:
    return name_key(entry.title) == name_key(NAME)


def unclassified_entry(classes: Sequence[LabelClass]) -> LabelClass:
    """The one that these classes have, or else a new one with the id after theirs."""
    taken = {entry.id for entry in classes}
    free = max(taken, default=0) + 1 if 2**16 - 1 not in taken else min(set(range(1, 2**16)) - taken)
    return next(filter(is_unclassified, classes), LabelClass(free, NAME, UNCLASSIFIED_COLOUR))
