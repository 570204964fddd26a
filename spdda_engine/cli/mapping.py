"""The commands that run a model over a scene: classify and augment."""

import sys
import time
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import spdda_engine as engine
from spdda_engine.cli.options import Device, Json, ModelFile, Overwrite, SceneFile, Seed, Variable, Wavelengths
from spdda_engine.cli.terminal import answer, tell, watched

if TYPE_CHECKING:
    from spdda_engine.mapping.batch import Batch

Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster of this scheduler, such as tcp://HOST:8786.")
]


def _layer(description: str) -> Any:
    panel = "Layers, as .tif or .img; in a folder of maps, each scene's is NAME_FILE"
    return Option(metavar="FILE", help=description, rich_help_panel=panel)


def _cleanup(metavar: str, description: str) -> Any:
    panel = "Clean-up; the raw map is kept as NAME_raw"
    return Option(metavar=metavar, help=description, rich_help_panel=panel, show_default=False)


def classify(
    model_path: ModelFile,
    paths: Annotated[list[Path], Argument(metavar="SCENE...", help="The scenes to map, or folders of them.")],
    out: Annotated[Path, Option(help="The map: .tif, .img, .gpkg or .png. For several scenes, a folder.")],
    confidence: Annotated[Path | None, _layer("The chosen class's probability, in percent.")] = None,
    unknown: Annotated[Path | None, _layer("The distance from the training data. Above 100 is unknown ground.")] = None,
    probabilities: Annotated[Path | None, _layer("A band for each class, from 0 to 1.")] = None,
    min_confidence: Annotated[int, _cleanup("PERCENT", "Leave pixels of less confidence unclassified.")] = 0,
    majority: Annotated[int, _cleanup("SIDE", "A majority filter with a window of 3, 5, 7… pixels a side.")] = 1,
    min_pixels: Annotated[int, _cleanup("N", "Merge patches of fewer pixels into their largest neighbour.")] = 1,
    min_hectares: Annotated[float, _cleanup("HA", "The same, for patches of less area.")] = 0.0,
    variable: Variable = None,
    wavelengths: Wavelengths = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Map scenes with a model. Give a stopped command again, and it goes on after the last finished map."""
    from spdda_engine.mapping.batch import classify_files
    from spdda_engine.mapping.cleanup import Cleanup
    from spdda_engine.mapping.delivery import Order

    began = time.perf_counter()
    cleanup = Cleanup(
        min_confidence=min_confidence, majority=majority, min_pixels=min_pixels, min_hectares=min_hectares
    )
    order = Order(out, confidence, unknown, probabilities, cleanup, variable, wavelengths, overwrite)
    with watched() as job:
        # Printed plainly, a note appears above the progress bar.
        note = partial(print, file=sys.stderr)
        batch = classify_files(model_path, paths, order, device=device, scheduler=scheduler, job=job, note=note)
    _summarise(batch, time.perf_counter() - began, as_json)


def _summarise(batch: "Batch", seconds: float, as_json: bool) -> None:
    maps = [*batch.made, *batch.kept]
    result = {
        "pixels": batch.pixels,
        "seconds": seconds,
        "maps": [str(files["map"]) for files in maps],
        "raw_maps": [str(files.get("raw", files["map"])) for files in maps],
        "already_made": [str(files["map"]) for files in batch.kept],
        "passed_over": list(map(str, batch.passed_over)),
        "failures": [{"scene": str(scene), "error": error} for scene, error in batch.failures.items()],
    }
    answer(
        result,
        as_json,
        f"Classified {batch.pixels:,} pixels in {seconds:.1f} s",
        *(f"Saved {file}" for files in batch.made for file in files.values()),
        *(f"Already made: {files['map']}" for files in batch.kept),
        *(f"Not a scene: {file}" for file in batch.passed_over),
    )
    if batch.failures:
        tell([f"{len(batch.failures)} of {len(batch.failures) + len(maps)} scenes could not be mapped:"])
        tell(f"  {scene}: {error}" for scene, error in batch.failures.items())
        raise Exit(1)


def augment(
    model_path: ModelFile,
    path: SceneFile,
    out: Annotated[Path, Option(help="The extended-domain scene: .img or .tif.")],
    keep: Annotated[int | None, Option(help="K, the number of bands that the mask keeps. Random if unset.")] = None,
    variable: Variable = None,
    wavelengths: Wavelengths = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write a scene as the model's generator alters it, and measure its realism and diversity."""
    from spdda_engine.assessment.realism import realism
    from spdda_engine.export.cubes import check_cube_output

    scene = engine.open_scene(path, variable=variable, wavelengths=wavelengths)
    check_cube_output(out, overwrite=overwrite, inputs=[model_path, *scene.files])
    tell(scene.notes)
    with watched() as job:
        made = engine.augment(engine.load_model(model_path), scene, seed=seed, keep=keep)
        found = realism(made.kept_source, made.extended, job)
        engine.save_cube(made.extended, out, overwrite=overwrite, job=job)
    bands = len(made.extended.bands)
    line = (
        f"{bands} bands, PSNR {found.psnr_db:.1f} dB, spectral angle {found.sam_mean:.4f} +/- {found.sam_std:.4f} rad"
    )
    answer({"bands": bands, **asdict(found)}, as_json, line, f"Saved {out}")
