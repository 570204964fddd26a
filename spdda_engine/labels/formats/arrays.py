"""Labels among the variables of MAT, NumPy and HDF5 files."""

import re
from pathlib import Path

import numpy as np

from spdda_engine.errors import ChoiceNeeded, SpddaError
from spdda_engine.scene.formats.containers import Variables, short_name
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.scene import Scene

LABEL_NAMES = r"map|.*(label|class|truth).*|(.*_)?gt(_.*)?"


def label_variables(variables: Variables, shape: tuple[int, int] | None) -> list[str]:
    """Those that hold an image of whole numbers, of this shape if one is given."""
    names = []
    for name, variable in variables.items():
        sides = tuple(side for side in variable.shape if side != 1)
        if (len(sides) == 2 and shape in (None, sides)) or variable.shape == shape:
            values = variable.load()
            if values.dtype.kind != "f" or not (values[np.isfinite(values)] % 1).any():
                names.append(name)
    return names


def label_array(path: Path, variables: Variables, onto: Grid | None, name: str | None) -> Scene:
    """The chosen variable, or the only one that fits, as a one-band raster."""
    if name not in variables:
        planes = [name for name, variable in variables.items() if len(variable.shape) == 2 and min(variable.shape) > 1]
        fitting = label_variables(variables, onto.shape if onto else None) or planes[:1]
        if not fitting:
            raise SpddaError(f"{path.name} holds no image of class numbers. Choose a file with labels.")
        likely = [name for name in fitting if re.fullmatch(LABEL_NAMES, short_name(name))] or fitting
        if len(likely) > 1 or (name and len(fitting) > 1):
            raise ChoiceNeeded(f"{path.name} holds several label images. Choose one.", "class_field", fitting)
        name = likely[0]
    assert name
    values = variables[name].load()
    values = values.squeeze() if values.ndim > 2 else values
    if values.ndim != 2:
        raise SpddaError(f"{name} in {path.name} is not an image of class numbers. Choose another variable.")
    raster = Scene.from_array(values[:, :, None])
    fill = variables[name].attributes.get("_fillvalue")
    return Scene(path, raster.grid, raster.bands, raster.dtype, raster.reader, fill, files=(path,))
