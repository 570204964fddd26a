"""The command that writes the demo as files."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import spdda_engine as engine
from spdda_engine.cli.options import Overwrite
from spdda_engine.cli.terminal import console
from spdda_engine.files import make_folder


def demo(folder: Annotated[Path, Argument(help="Where to write them.")], overwrite: Overwrite = False) -> None:
    """Write the demo's two scenes and their labels, to try the commands on."""
    from spdda_engine.demo import demo_project

    make_folder(folder)
    project = demo_project(folder)
    for entry, name in zip(project.scenes, ("labels.tif", "reference.tif"), strict=True):
        labels = project.labels(entry, entry.open().grid, "training", "reference")
        engine.save_map(labels, folder / name, overwrite=overwrite)
        console().print(f"{entry.name}: {entry.path}, with {folder / name}")
