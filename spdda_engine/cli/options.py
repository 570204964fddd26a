"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from spdda_engine.settings import DeviceName, Settings


def setting(name: str, panel: str = "Training") -> Any:
    return Option(help=Settings.model_fields[name].description, rich_help_panel=panel, show_default=False)


SceneFile = Annotated[Path, Argument(metavar="SCENE", help="ENVI, GeoTIFF, MAT, HDF5 or a mission's product.")]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model that train or refine saved.")]
LabelsFile = Annotated[Path, Option("--labels", help="A class raster, polygons, points or ENVI regions.")]
ModelOut = Annotated[Path, Option(help="The model file to write.")]
Variable = Annotated[str | None, Option(help="The array that holds the scene, where a file has several.")]
Wavelengths = Annotated[Path | None, Option(help="A file with the scene's wavelengths, in place of its own.")]
ClassField = Annotated[str | None, Option(help="The field, column or array of the labels that holds the classes.")]
Device = Annotated[DeviceName, Option(help=Settings.model_fields["device"].description)]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help=Settings.model_fields["seed"].description)]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an existing output.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
