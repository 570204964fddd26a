"""The command that does a saved project's work without the window."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option

import spdda_engine as engine
from spdda_engine.cli.options import Json, Overwrite
from spdda_engine.cli.terminal import answer, tell, watched
from spdda_engine.errors import SpddaError, Stopped
from spdda_engine.files import check_output, discard

if TYPE_CHECKING:
    from spdda_engine.project.project import Project, Run
    from spdda_engine.project.scenes import SceneEntry
    from spdda_engine.scene.scene import Scene


def run(
    path: Annotated[Path, Argument(metavar="PROJECT", help="A project that the window saved. It is not changed.")],
    out: Annotated[Path | None, Option(help="The folder for the model and the maps. The project's if unset.")] = None,
    use: Annotated[str | None, Option(help="Map with the project's run of this name, and train none.")] = None,
    suffix: Annotated[Literal["tif", "img", "gpkg", "png"], Option("--format", help="The maps' format.")] = "tif",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train on a project's labels, and map its other scenes with their corrections."""
    from spdda_engine.export.maps import check_map_output
    from spdda_engine.project import edits, work
    from spdda_engine.project.plan import plan_training
    from spdda_engine.project.scenes import file_stem
    from spdda_engine.project.storage import load_project

    project, scenes, failures = _opened(load_project(path, any_share=True))
    folder = out or path.parent
    inputs = [path, *project.files, *(file for scene in scenes.values() for file in scene.files)]
    maps: dict[SceneEntry, Path] = {}
    for entry in project.targets or project.scenes:
        stem = file_stem(entry.name) + "_map"
        maps[entry] = folder / f"{edits.unused_name(stem, [one.stem for one in maps.values()])}.{suffix}"
        for file in (maps[entry], *_raw_path(project, maps[entry])):
            check_map_output(file, overwrite=overwrite, inputs=inputs)

    result: dict[str, Any] = {"model": None, "maps": [], "failures": []}
    lines: list[str] = []
    if use is None:
        model_path = folder / (path.stem + work.MODEL_SUFFIX)
        check_output(model_path, overwrite=overwrite, inputs=inputs)
        plan = plan_training(project, scenes)
        tell(plan.notes)
        checkpoint = model_path.with_name(f"{model_path.name}.checkpoint")
        with watched() as job:
            chosen = work.train_project(plan, job, checkpoint=checkpoint)
        model = work.model_of(project, chosen)
        model.save(model_path, overwrite=overwrite)
        discard(checkpoint)
        if model.card.outcome.stopped:
            tell([*model.card.summary(), f"Saved {model_path}"])
            raise Stopped
        tell(model.card.notes)
        result |= {"model": str(model_path), **model.card.outcome.model_dump()}
        lines += [*model.card.summary(), f"Saved {model_path}"]
    else:
        chosen = _run_named(project, use, path)

    for entry, map_path in maps.items():
        try:
            if entry in failures:
                raise failures[entry]
            result["maps"].append(_export(project, chosen, entry, scenes[entry], map_path, overwrite, lines))
        except SpddaError as error:
            tell([f"{entry.name}: {error}"])
            result["failures"].append({"scene": entry.name, "error": str(error)})
    answer(result, as_json, *lines)
    if result["failures"]:
        raise Exit(1)


def _opened(project: "Project") -> tuple["Project", dict["SceneEntry", "Scene"], dict["SceneEntry", SpddaError]]:
    """The project as its files are now, its scenes, and why the others cannot be opened."""
    entries, scenes, failures = list(project.scenes), {}, {}
    for place, entry in enumerate(project.scenes):
        try:
            entries[place], scene = entry.open_afresh()
            scenes[entries[place]] = scene
        except SpddaError as error:
            failures[entry] = error
    return replace(project, scenes=tuple(entries)), scenes, failures


def _raw_path(project: "Project", path: Path) -> list[Path]:
    """Where the map before clean-up is kept, if the project has a clean-up."""
    from spdda_engine.mapping.cleanup import Cleanup

    return [] if project.cleanup == Cleanup() else [path.with_stem(f"{path.stem}_raw")]


def _run_named(project: "Project", name: str, path: Path) -> "Run":
    runs = {run.name: run for run in project.runs}
    if name not in runs:
        raise SpddaError(f"{path.name} has no run called {name}. Its runs: {', '.join(runs) or 'none'}.")
    if project.is_out_of_date(runs[name]):
        tell([f"{name} is out of date: its scenes, labels or bands have changed since it was trained."])
    return runs[name]


def _export(
    project: "Project", run: "Run", entry: "SceneEntry", scene: "Scene", path: Path, overwrite: bool, lines: list[str]
) -> dict[str, Any]:
    """Map, save and score one scene. Returns its part of the JSON answer, and adds its part of the text to `lines`."""
    from spdda_engine.project import work

    with watched() as job:
        stored = work.map_scene(project, run, entry, scene, job)
        for raw in _raw_path(project, path):
            engine.save_map(project.raw_map(stored, scene.grid), raw, overwrite=overwrite, job=job)
        notes = engine.save_map(project.class_map(stored, scene.grid, job), path, overwrite=overwrite, job=job)
    tell([*stored.notes, *notes])
    lines.append(f"Saved {path}")
    result: dict[str, Any] = {"scene": entry.name, "map": str(path), "source_only": None, "corrected": None}
    if scoring := work.score_map(project, stored, scene.grid):
        for key, found in scoring._asdict().items():
            if found:
                result[key] = found.scores.model_dump()
                lines.append(f"  {key.replace('_', ' ').capitalize()}: {found.scores}")
    return result
