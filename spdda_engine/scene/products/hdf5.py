"""Telling which product an HDF5 file is."""

import re
from pathlib import Path

from spdda_engine.scene.formats.containers import choose_cube, open_container
from spdda_engine.scene.formats.hdf5 import hdf5_variables, open_hdf5
from spdda_engine.scene.formats.netcdf import placed
from spdda_engine.scene.products import jpl, neon, prisma, tanager
from spdda_engine.scene.scene import Scene

PRODUCTS = (  # each known by the name of its cube
    (prisma.CUBE, prisma.open_prisma),
    (neon.CUBE, neon.open_neon),
    (tanager.CUBE, tanager.open_tanager),
    (jpl.AVIRIS_CUBE, jpl.open_aviris),
)


def open_hdf5_scene(path: Path, choice: str | None) -> Scene:
    file, choice = open_hdf5(path), choice and choice.strip("/")
    variables = hdf5_variables(path, file)
    if jpl.is_emit(file):
        return jpl.open_emit(path, file, variables, choice)
    for pattern, open_product in PRODUCTS:
        for name in variables:
            if re.fullmatch(pattern, name) and choice in (None, name):
                return open_product(path, file, variables, name)
    name, layout = choose_cube(path, variables, choice)
    return placed(open_container(path, variables, name, layout), file, name)
