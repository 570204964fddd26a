"""Regions: the pieces of labelling that an analyst draws, selects and edits."""

import base64
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from spdda_engine.arrays import Array, Floats, Integers
from spdda_engine.limits import MOST_PIXELS

Role = Literal["training", "left out", "reference", "correction"]
ROLES: tuple[Role, ...] = get_args(Role)
Shape = tuple[int, int]
Point = tuple[float, float]  # column and row, with (0, 0) at the first pixel's outer corner

MOST_FIELDS = 20_000  # labels in more pieces than this become one region for each class


def _pack(pixels: Integers) -> str:
    steps = np.diff(pixels, prepend=np.uint32(0)).astype("<u4")
    return base64.b64encode(zlib.compress(steps.tobytes(), level=1)).decode()


def _unpack(text: str) -> Integers:
    steps = zlib.decompressobj().decompress(base64.b64decode(text), 4 * MOST_PIXELS)
    return np.frombuffer(steps, "<u4").cumsum(dtype=np.uint32)


@dataclass(frozen=True, eq=False)
class Region:
    """Pixels of one class. Where regions overlap, the later one counts, but nothing covers a correction.

    The role says what the pixels are for. Training pixels train, reference pixels score maps, and corrections refine a
    model for their own scene; none does another's work, and those left out do none.
    """

    class_id: int
    pixels: Annotated[Array, PlainValidator(_unpack), PlainSerializer(_pack)]  # row × columns + column, ascending
    role: Role = "training"
    corners: tuple[Point, ...] = ()  # where the region is a polygon


def rasterise(regions: Sequence[Region], shape: Shape, roles: Sequence[Role] = ROLES) -> Integers:
    """The class of each pixel whose uppermost region has one of the roles."""
    ids = np.zeros(shape, np.uint8 if all(region.class_id < 256 for region in regions) else np.uint16)
    flat = ids.reshape(-1)
    if any(region.role in roles for region in regions):
        for region in _bottom_up(regions):
            flat[region.pixels] = region.class_id if region.role in roles else 0
    return ids


def region_at(regions: Sequence[Region], shape: Shape, row: int, col: int) -> Region | None:
    pixel = np.uint32(row * shape[1] + col)
    for region in reversed(_bottom_up(regions)):
        pixels = region.pixels
        if pixels[0] <= pixel <= pixels[-1] and pixels[pixels.searchsorted(pixel)] == pixel:
            return region
    return None


def touching(regions: Sequence[Region], shape: Shape, pixels: Integers) -> list[Region]:
    """The regions that hold any of the pixels."""
    if not len(pixels):
        return []
    chosen = np.zeros(shape[0] * shape[1], bool)
    chosen[pixels] = True
    first, last = pixels[0], pixels[-1]
    return [one for one in regions if one.pixels[0] <= last and first <= one.pixels[-1] and chosen[one.pixels].any()]


def erased(region: Region, pixels: Integers) -> Region:
    return replace(region, pixels=region.pixels[~np.isin(region.pixels, pixels)], corners=())


def moved(region: Region, shape: Shape, down: int, right: int) -> Region:
    if region.corners:
        return reshaped(region, shape, [(x + right, y + down) for x, y in region.corners])
    rows, cols = np.divmod(region.pixels.astype(np.int64), shape[1])
    return replace(region, pixels=pixel_numbers(rows + down, cols + right, shape))


def reshaped(region: Region, shape: Shape, corners: Sequence[Point]) -> Region:
    return replace(region, pixels=polygon_pixels(corners, shape), corners=tuple(corners))


def pixel_numbers(rows: Integers, cols: Integers, shape: Shape) -> Integers:
    """Number the positions that lie inside the scene."""
    inside = (rows >= 0) & (rows < shape[0]) & (cols >= 0) & (cols < shape[1])
    return (rows[inside] * shape[1] + cols[inside]).astype(np.uint32)


def polygon_pixels(corners: Sequence[Point], shape: Shape) -> Integers:
    """The pixels whose centres lie inside."""
    return _inside([[*corners, corners[0]]], shape)


def stroke_pixels(path: Sequence[Point], width: int, shape: Shape) -> Integers:
    """The pixels that a round brush covers on its way through the pixels of the path."""
    import shapely

    centres = np.floor([*path, path[-1]]) + 0.5
    return _inside(shapely.LineString(centres).buffer(width / 2).__geo_interface__["coordinates"], shape)


def split_into_fields(ids: Integers) -> tuple[Region, ...]:
    """One region for each connected field of a label raster, so that each can be edited alone."""
    from scipy import ndimage

    classes: list[Region] = []
    fields: list[Region] = []
    count = 0
    for class_id, window in enumerate(ndimage.find_objects(ids), start=1):
        if window is None:
            continue
        inside = ids[window] == class_id
        rows, cols = np.nonzero(inside)
        pixels = pixel_numbers(rows + window[0].start, cols + window[1].start, ids.shape)
        classes.append(Region(class_id, pixels))
        if count <= MOST_FIELDS:
            numbered, found = ndimage.label(inside, structure=np.ones((3, 3)))
            count += found
        if count <= MOST_FIELDS:
            numbers = numbered[inside]
            parts = np.split(pixels[np.argsort(numbers, kind="stable")], np.bincount(numbers).cumsum()[1:-1])
            fields += (Region(class_id, part) for part in parts)
    return tuple(fields if count <= MOST_FIELDS else classes)


def outline(regions: Sequence[Region], shape: Shape) -> Floats:
    """The pixel edges around the regions, as lines × (column, row, column, row)."""
    rows, cols = np.divmod(np.concatenate([region.pixels for region in regions]), shape[1])
    top, left = rows.min(), cols.min()
    inside = np.zeros((rows.max() - top + 3, cols.max() - left + 3), bool)
    inside[rows - top + 1, cols - left + 1] = True
    level = np.argwhere((inside[1:] != inside[:-1])[:, 1:])[:, [1, 0, 1, 0]] + np.array([0, 0, 1, 0])
    upright = np.argwhere((inside[:, 1:] != inside[:, :-1])[1:])[:, [1, 0, 1, 0]] + np.array([0, 0, 0, 1])
    return np.asarray(np.concatenate([level, upright]) + np.array([left, top, left, top]), np.float64)


def _bottom_up(regions: Sequence[Region]) -> list[Region]:
    return sorted(regions, key=lambda region: region.role == "correction")


def _inside(rings: Sequence[Sequence[Point]], shape: Shape) -> Integers:
    from affine import Affine
    from rasterio.features import rasterize

    left, top = np.floor(np.min(rings[0], axis=0)).clip(0).astype(int)
    right, bottom = np.minimum(np.ceil(np.max(rings[0], axis=0)), shape[::-1]).astype(int)
    if right <= left or bottom <= top:
        return np.empty(0, np.uint32)
    polygon = {"type": "Polygon", "coordinates": [[(x, -y) for x, y in ring] for ring in rings]}
    north_up = Affine(1, 0, left, 0, -1, -top)
    rows, cols = np.nonzero(rasterize([polygon], (bottom - top, right - left), transform=north_up, dtype=np.uint8))
    return pixel_numbers(rows + top, cols + left, shape)
