"""Which class of a map each class of a reference stands for."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from spdda_engine.labels.classes import LabelClass


def name_key(name: str) -> str:
    """What stays of a name whoever types it, and whichever format has stored it."""
    plain = unicodedata.normalize("NFKC", name).casefold().translate(str.maketrans("{},", "();", "_"))
    return "".join(plain.split())


def pair_classes(reference: Sequence[LabelClass], mapped: Sequence[LabelClass]) -> dict[int, int]:
    """Reference id to map id: by name where both classes have one, else by id. Unpaired classes are left out."""
    pairs, named = {}, defaultdict(list)
    for other in mapped:
        named[other.name and name_key(other.name)].append(other)
    for entry in reference:
        if entry.name and (namesakes := named[name_key(entry.name)]):
            pairs[entry.id] = max(namesakes, key=lambda other: (other.name == entry.name, other.id == entry.id)).id
    free = {other.id: other for other in mapped if other.id not in pairs.values()}
    for entry in reference:
        if entry.id not in pairs and entry.id in free and not (entry.name and free[entry.id].name):
            pairs[entry.id] = entry.id
    return pairs
