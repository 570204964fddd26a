"""A class table from whatever values, names and colours a file has."""

from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from spdda_engine.errors import SpddaError
from spdda_engine.labels.classes import LabelClass, default_colour, is_colour
from spdda_engine.limits import LARGEST_ID

Value = int | str


class Style(NamedTuple):
    name: str | None = None
    colour: str | None = None


def class_table(path: Path, styles: Mapping[Value, Style]) -> tuple[dict[Value, LabelClass], list[str]]:
    """A class for each value. A number stays its id if it can; other values get the lowest free ids."""
    if len(styles) > LARGEST_ID:
        raise SpddaError(f"{path.name} has {len(styles)} different values, too many to be classes. Check the file.")
    kept = {value for value in styles if isinstance(value, int) and 0 < value <= LARGEST_ID}
    free = (number for number in count(1) if number not in kept)
    ids = {value: int(value) if value in kept else next(free) for value in styles}
    classes, notes = {}, []
    for position, value in enumerate(sorted(ids, key=ids.__getitem__)):
        name, colour = styles[value]
        if value not in kept:
            name = name or str(value)
            if isinstance(value, int):
                notes.append(f"Class {value} was given the id {ids[value]}, since ids run from 1 to {LARGEST_ID}.")
        name = None if value in kept and name == str(value) else name or None
        colour = colour if colour and is_colour(colour) else default_colour(position)
        classes[value] = LabelClass(ids[value], name, colour)
    return classes, notes[:10]


def id_type(classes: Iterable[LabelClass]) -> np.dtype[Any]:
    return np.min_scalar_type(max((entry.id for entry in classes), default=0))


def hex_colour(parts: Iterable[object]) -> str:
    """From red, green and blue, each 0 to 255. Anything after them is ignored."""
    return "#" + bytes(min(255, max(0, round(float(str(part))))) for part in list(parts)[:3]).hex()


def rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:7]))
