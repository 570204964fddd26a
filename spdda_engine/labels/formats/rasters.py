"""Label rasters: which of their values are classes."""

import re
from collections.abc import Collection

import numpy as np

from spdda_engine.arrays import Array
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.formats.legends import Legend
from spdda_engine.labels.formats.resample import values_on
from spdda_engine.labels.formats.table import Style, Value, class_table, id_type
from spdda_engine.limits import LARGEST_ID, check_size
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.scene import Scene

NO_CLASS = r"(un|not?|non)[ _-]?(class|label|def|known|assign|data|value).*|background|mask.*|ignore.*|none|null|0"
STRIP = 2**22  # pixels that are counted at once, since counting widens each to eight bytes


def raster_labels(raster: Scene, legend: Legend, onto: Grid | None, unlabelled: Collection[int] | None) -> ClassMap:
    if len(raster.bands) != 1:
        raise SpddaError(
            f"{raster.name} has {len(raster.bands)} bands, so it is a scene or a picture. "
            "Labels need one band of class numbers."
        )
    check_size(raster.name, (onto or raster.grid).shape)
    values, covered, notes = values_on(raster, onto or raster.grid)
    values = _whole(raster, values)
    present = _distinct(values)
    named = {value for value, style in legend.items() if style.name}
    if unlabelled is None:
        unlabelled, guesses = _unlabelled(raster, legend, present)
        notes += guesses
    styles: dict[Value, Style] = {
        value: legend.get(value, Style()) for value in sorted((present | named) - {*unlabelled, raster.nodata, _GAP})
    }
    classes, renumbered = class_table(raster.path, styles)
    ids = _as_ids(values, {value: classes[value].id if value in classes else 0 for value in present})
    ids = ids.astype(id_type(classes.values()), copy=False)
    if covered is not None:
        ids[~covered] = 0
    return ClassMap(onto or raster.grid, ids, tuple(classes.values()), raster.files, (*notes, *renumbered))


_GAP = np.iinfo(np.int32).min  # stands for NaN and the like, once floats are whole numbers


def _whole(raster: Scene, values: Array) -> Array:
    if values.dtype.kind != "f":
        return values.view(np.uint8) if values.dtype.kind == "b" else values
    gaps = ~(np.abs(values) < -float(_GAP)) | (values == raster.nodata)
    values = np.where(gaps, 0, values)
    whole = values.astype(np.int32)
    if (fractions := values[whole != values]).size:
        raise SpddaError(
            f"{raster.name} holds fractions, such as {fractions[0]:g}, but classes are whole numbers. "
            "If it was resampled, do that again with the nearest neighbour."
        )
    whole[gaps] = _GAP
    return whole


def _distinct(values: Array) -> set[int]:
    flat, found = values.ravel(order="K"), set[int]()
    for start in range(0, flat.size, STRIP):
        strip = flat[start : start + STRIP]
        found.update(np.unique(strip[np.r_[True, strip[1:] != strip[:-1]]]).tolist())  # labels come in long runs
    return found


def _as_ids(values: Array, ids: dict[int, int]) -> Array:
    changed = {value: new for value, new in ids.items() if new != value}
    if len(changed) <= 4:
        out = values.astype(np.min_scalar_type(max(ids.values())))
        for value, new in changed.items():
            out[values == value] = new
        return out
    olds = sorted(ids)
    return np.array([ids[old] for old in olds], np.uint16)[np.searchsorted(olds, values)]


def _unlabelled(raster: Scene, legend: Legend, present: set[int]) -> tuple[set[int], list[str]]:
    """0 is unlabelled unless the legend makes a class of it. So are fill values that the file fails to declare."""
    name, colour = legend.get(0, Style())
    zero_is_class = name and colour != "#000000" and not re.fullmatch(NO_CLASS, name.strip(), re.I)
    fills = {value for value in present if value < 0}
    if raster.nodata is None:
        fills |= {top for top in present & {255, LARGEST_ID} if top - 1 not in present and present - {0, top}}
    fills = {
        value
        for value in fills - {raster.nodata, _GAP}
        if not (title := legend.get(value, Style()).name) or re.fullmatch(NO_CLASS, title, re.I)
    }
    notes = [f"The value {value} was taken to mean unlabelled." for value in sorted(fills)[:5]]
    return fills | (set() if zero_is_class else {0}), notes
