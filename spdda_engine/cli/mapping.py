"""The commands that run a model over a scene: classify and augment."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import spdda_engine as engine
from spdda_engine.cli.options import Device, Json, ModelFile, Overwrite, SceneFile, Seed, Variable, Wavelengths
from spdda_engine.cli.terminal import answer, tell, watched
from spdda_engine.errors import SpddaError


def _cleanup(metavar: str, description: str) -> Any:
    panel = "Clean-up; the raw map is kept as NAME_raw"
    return Option(metavar=metavar, help=description, rich_help_panel=panel, show_default=False)


def classify(
    model_path: ModelFile,
    paths: Annotated[list[Path], Argument(metavar="SCENE...", help="The scenes to map.")],
    out: Annotated[Path, Option(help="The map: .tif, .img, .gpkg or .png. For several scenes, a folder.")],
    confidence: Annotated[Path | None, Option(help="Also write the chosen class's probability, in percent.")] = None,
    min_confidence: Annotated[int, _cleanup("PERCENT", "Leave pixels of less confidence unclassified.")] = 0,
    majority: Annotated[int, _cleanup("SIDE", "A majority filter with a window of 3, 5, 7… pixels a side.")] = 1,
    min_pixels: Annotated[int, _cleanup("N", "Merge patches of fewer pixels into their largest neighbour.")] = 1,
    min_hectares: Annotated[float, _cleanup("HA", "The same, for patches of less area.")] = 0.0,
    variable: Variable = None,
    wavelengths: Wavelengths = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Map scenes with a model."""
    from spdda_engine.export.cubes import check_cube_output
    from spdda_engine.export.maps import check_map_output
    from spdda_engine.mapping.cautions import pixel_size_caution
    from spdda_engine.mapping.cleanup import Cleanup, clean

    began = time.perf_counter()
    cleanup = Cleanup(
        min_confidence=min_confidence, majority=majority, min_pixels=min_pixels, min_hectares=min_hectares
    )
    scenes = [engine.open_scene(path, variable=variable, wavelengths=wavelengths) for path in paths]
    maps = [out / f"{path.stem}_map.tif" for path in paths] if len(paths) > 1 or out.is_dir() else [out]
    if len(set(maps)) < len(maps):
        raise SpddaError("Two of the scenes have the same name, and so would their maps. Map them in separate runs.")
    raw_maps = maps if cleanup == Cleanup() else [path.with_name(_raw_name(path)) for path in maps]
    written = list(dict.fromkeys([*maps, *raw_maps]))
    stems = [path.resolve().with_suffix("") for path in written]
    if confidence and (len(maps) > 1 or confidence.resolve().with_suffix("") in stems):
        raise SpddaError("--confidence takes one scene at a time, and needs a name of its own beside the map's.")
    inputs = [model_path, *(file for scene in scenes for file in scene.files)]
    for path in written:
        check_map_output(path, overwrite=overwrite, inputs=inputs)
    for scene in scenes:
        cleanup.smallest_patch(scene.grid)
    if confidence:
        check_cube_output(confidence, overwrite=overwrite, inputs=inputs)

    model = engine.load_model(model_path)
    for scene, path, raw_path in zip(scenes, maps, raw_maps, strict=True):
        early = pixel_size_caution(model.card.pixel_metres, scene)
        tell([*scene.notes, *early])
        with watched() as job:
            prediction = engine.classify(model, scene, device=device, job=job)
            notes = engine.save_map(prediction, raw_path, overwrite=overwrite, inputs=inputs, job=job)
            if path != raw_path:
                cleaned = clean(prediction, cleanup, prediction.confidence, job)
                notes = engine.save_map(cleaned, path, overwrite=overwrite, inputs=inputs, job=job)
            if confidence:
                engine.save_cube(prediction.confidence_layer(), confidence, overwrite=overwrite, job=job)
        tell(note for note in (*prediction.notes, *notes) if note not in early)
    pixels, seconds = sum(scene.grid.rows * scene.grid.cols for scene in scenes), time.perf_counter() - began
    result = {"pixels": pixels, "seconds": seconds, "maps": list(map(str, maps)), "raw_maps": list(map(str, raw_maps))}
    answer(result, as_json, f"Classified {pixels:,} pixels in {seconds:.1f} s", *(f"Saved {path}" for path in written))


def _raw_name(path: Path) -> str:
    """ENVI's header may be asked for as NAME.img.hdr."""
    named = Path(path.stem) if path.suffix.lower() == ".hdr" else path
    return f"{named.stem}_raw{path.name.removeprefix(named.stem)}"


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
