"""Finding the scene among the variables of a file, by their shapes."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from spdda_engine.arrays import Floats
from spdda_engine.errors import ChoiceNeeded, SpddaError
from spdda_engine.limits import MOST_BANDS
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.formats.band_fields import with_wavelengths
from spdda_engine.scene.formats.variables import Variable
from spdda_engine.scene.formats.windows import INTERLEAVES, Axes
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.scene import Scene

Variables = Mapping[str, Variable]
FEW_BANDS = 12  # as pictures and abundances have
MANY_BANDS = range(FEW_BANDS + 1, MOST_BANDS)
ACROSS_FIRST = (1, 0, 2)  # swaps rows and columns
WAVELENGTH_NAMES = r"(?!good).*(wave|wvl|lambda|cent(er|re)).*|wls?|wv|bands?"
COORDINATE_NAMES = r"x|y|lat.*|lon.*|easting|northing|time|.*(fwhm|width).*"
SIDE_NAMES = r"(n|num)?_?(rows?|lines?|lin)|h|height|nl|nr", r"(n|num)?_?(cols?|columns?|samples?)|w|width|ns|nc"


def choose_cube(path: Path, variables: Variables, choice: str | None) -> tuple[str, str]:
    """A variable's name and its layout, if `choice` gives one: `cube:bsq`, or `Y:100x120` for a flat matrix."""
    name, _, layout = (choice, "", "") if choice and choice in variables else (choice or "").partition(":")
    if name in variables and (len(variables[name].shape) == 2 or name in _cubes(variables)):
        return name, layout
    if name and (fits := _cubes(variables) or _matrices(variables)):
        raise ChoiceNeeded(f"{path.name} has no cube called {name}. Choose a variable.", "variable", fits)
    return _find_cube(path, variables), layout


def open_container(path: Path, variables: Variables, name: str, layout: str) -> Scene:
    cube, notes = variables[name], []
    if len(cube.shape) == 2:
        cube, layout = _folded(path, variables, name, layout), "bip"
        notes.append(f"The flat matrix {name} was folded to {cube.shape[0]} rows and {cube.shape[1]} columns.")
    elif len(cube.shape) > 3:
        cube = Variable.of(cube.load().reshape(_sides(cube)))
    if layout and layout.lower() not in INTERLEAVES:
        raise ChoiceNeeded(f"{layout} is no layout of {name}. Choose one.", "variable", _layouts(name))
    axes = INTERLEAVES[layout.lower() or _interleave(path, variables, name, cube)]
    if cube.dimensions and re.fullmatch(r"x|lon.*|easting", short_name(cube.dimensions[axes.index(0)])):
        axes = (ACROSS_FIRST[axes[0]], ACROSS_FIRST[axes[1]], ACROSS_FIRST[axes[2]])
    scene = replace(cube_scene(path, cube, axes), notes=tuple(notes))
    return with_band_table(scene, variables)


def cube_scene(path: Path, cube: Variable, axes: Axes) -> Scene:
    """A variable as a scene, with the fill value and scale that its attributes give in netCDF's terms."""
    order, reader, stated = np.argsort(axes), cube.reader(axes), cube.attributes
    rows, cols, count = (cube.shape[axis] for axis in order)
    fill = next((stated[key] for key in ("_fillvalue", "missing_value", "data_ignore_value") if key in stated), None)
    return Scene(
        path,
        Grid(rows, cols),
        Bands(np.ones(count, bool)),
        reader(slice(0, 0, 1), slice(0, 0, 1), np.arange(1)).dtype,
        reader,
        None if fill is None else float(fill),
        stated.get("scale_factor", 1.0),
        stated.get("add_offset", 0.0),
        files=(path,),
        block=(cube.chunks[order[0]], cube.chunks[order[1]]) if cube.chunks else None,
    )


def short_name(name: str) -> str:
    return re.split(r"[/.@]", name)[-1].lower()


def _sides(variable: Variable) -> tuple[int, ...]:
    return variable.shape if len(variable.shape) <= 3 else tuple(side for side in variable.shape if side != 1)


def _cubes(variables: Variables) -> list[str]:
    return [name for name, cube in variables.items() if len(_sides(cube)) == 3 and sorted(cube.shape)[-2] > 1]


def _matrices(variables: Variables) -> list[str]:
    """Those that could be bands × pixels, or pixels × bands."""
    images = {variables[name].shape[:2] for name in _cubes(variables)}  # labels have the size of a cube
    shapes = {name: sorted(v.shape) for name, v in variables.items() if len(v.shape) == 2 and v.shape not in images}
    return [
        name
        for name, (bands, pixels) in shapes.items()
        if bands >= 4 and (pixels > MOST_BANDS or _size(variables, pixels))
    ]


def _find_cube(path: Path, variables: Variables) -> str:
    names = _cubes(variables) + _matrices(variables)
    if not names:
        raise SpddaError(
            f"{path.name} holds no cube of rows, columns and bands. If it holds labels, open a scene and import them."
        )
    for telling in (
        {
            name
            for name in names
            if min(_sides(variables[name])) > FEW_BANDS or _sides(variables[name])[-1] in MANY_BANDS
        },
        {name for name in names if any(_wavelengths(variables, side) for side in variables[name].shape)},
        set(_cubes(variables)),
    ):
        names = [name for name in names if name in telling] or names
    if len(names) > 1:
        raise ChoiceNeeded(f"{path.name} holds several cubes. Choose a variable.", "variable", names)
    return names[0]


def _interleave(path: Path, variables: Variables, name: str, cube: Variable) -> str:
    """Which axis holds the bands: the last, unless the file shows otherwise."""
    first, middle, last = cube.shape
    planes = {variable.shape for variable in variables.values()}
    for fits in (
        [bool(re.fullmatch(WAVELENGTH_NAMES, short_name(axis))) for axis in cube.dimensions],
        [bool(_wavelengths(variables, side)) for side in cube.shape],
        [plane in planes for plane in ((middle, last), (first, last), (first, middle))],
    ):
        if any(fits):
            return "bip" if fits[2] else "bsq" if fits[0] else "bil"
    if last > MOST_BANDS or (path.suffix.lower() != ".mat" and middle == last != first):
        raise ChoiceNeeded(
            f"{name} in {path.name} is {first} × {middle} × {last}, and the file does not say which are the bands. "
            "Choose bsq if they come first, bil if second, or bip if last.",
            "variable",
            _layouts(name),
        )
    return "bip"


def _layouts(name: str) -> list[str]:
    return [f"{name}:{interleave}" for interleave in sorted(INTERLEAVES, reverse=True)]


def _folded(path: Path, variables: Variables, name: str, layout: str) -> Variable:
    matrix = variables[name]
    stated = re.fullmatch(r"(\d+)[x×](\d+)", layout)
    size = (
        (int(stated[1]), int(stated[2]))
        if stated
        else _size(variables, max(matrix.shape)) or _size(variables, min(matrix.shape))
    )
    if size is None or math.prod(size) not in matrix.shape:
        pixels = max(matrix.shape)
        heights = [rows for rows in range(math.isqrt(pixels), 0, -1) if pixels % rows == 0][:10]
        sizes = dict.fromkeys(size for rows in heights for size in ((rows, pixels // rows), (pixels // rows, rows)))
        raise ChoiceNeeded(
            f"{name} in {path.name} is a flat matrix of {pixels} pixels. Choose the image's rows and columns.",
            "variable",
            [f"{name}:{rows}x{cols}" for rows, cols in sizes],
        )
    spectra = matrix.load().T if matrix.shape[1] == math.prod(size) else matrix.load()
    return Variable.of(spectra.reshape((*size, -1), order="F" if path.suffix.lower() == ".mat" else "C"))


def _size(variables: Variables, pixels: int) -> tuple[int, int] | None:
    """An image size with this many pixels, from named numbers or from the shape of the labels."""
    numbers = {name: variable for name, variable in variables.items() if math.prod(variable.shape) == 1}
    heights, widths = (
        [int(number.load().item()) for name, number in numbers.items() if re.fullmatch(pattern, short_name(name))]
        for pattern in SIDE_NAMES
    )
    sizes = [(rows, cols) for rows in heights for cols in widths]
    sizes += [(v.shape[0], v.shape[1]) for v in variables.values() if len(v.shape) > 1]
    return next((size for size in sizes if math.prod(size) == pixels and min(size) > 1), None)


def _vectors(variables: Variables, length: int, pattern: str) -> dict[str, Floats]:
    return {
        name: variable.load().astype(float).ravel()
        for name, variable in variables.items()
        if math.prod(variable.shape) == length in variable.shape and re.fullmatch(pattern, short_name(name))
    }


def _wavelengths(variables: Variables, count: int) -> dict[str, Floats]:
    """Vectors that look like a spectrometer's band centres, under any name, but a telling name comes first."""
    if count > MOST_BANDS:
        return {}
    for pattern in (WAVELENGTH_NAMES, f"(?!(?:{COORDINATE_NAMES})$).*"):
        named = pattern == WAVELENGTH_NAMES
        found = {
            name: values
            for name, values in _vectors(variables, count, pattern).items()
            if _in_optical_range(values) and (named or (np.diff(values) > 0).mean() > 0.9)
        }
        if found:
            return found
    return {}


def _in_optical_range(values: Floats) -> bool:
    micrometres = values.min() > 0.2 and values.max() < 20 and (values % 1).any()
    return len(values) > 1 and bool(micrometres or (values.min() > 200 and values.max() < 20_000))


def with_band_table(scene: Scene, variables: Variables) -> Scene:
    count = len(scene.bands)
    for flags in _vectors(variables, count, r"bbl|good_(wavelengths|bands)").values():
        scene = replace(scene, bands=Bands(flags == 1))
    for name, centres in _wavelengths(variables, count).items():
        fwhm = next(iter(_vectors(variables, count, r".*fwhm.*").values()), None)
        unit = str(variables[name].attributes.get("units", "nm" if centres.min() > 100 else ""))
        scene = with_wavelengths(scene, centres, fwhm, unit)
        if not re.fullmatch(WAVELENGTH_NAMES, short_name(name)):
            scene = replace(scene, notes=(*scene.notes, f"The wavelengths were taken from the variable {name}."))
        break
    return scene
