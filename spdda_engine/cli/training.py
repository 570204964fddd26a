"""The commands that make a model: train and refine."""

import time
from pathlib import Path
from typing import Annotated

from typer import Context, Exit, Option

import spdda_engine as engine
from spdda_engine.cli.options import (
    ClassField,
    Device,
    Json,
    LabelsFile,
    ModelFile,
    ModelOut,
    Overwrite,
    SceneFile,
    Seed,
    Variable,
    Wavelengths,
    setting,
)  # fmt: skip
from spdda_engine.cli.terminal import answer, tell, watched
from spdda_engine.errors import ChoiceNeeded
from spdda_engine.files import check_output, discard
from spdda_engine.settings import RecipeName, Schedule, Settings

METHOD = "The method's switches"


def train(
    context: Context,
    path: SceneFile,
    labels: LabelsFile,
    out: ModelOut,
    meant_for: Annotated[
        list[Path] | None, Option("--for", help="A scene to be mapped. Only its band table is read.")
    ] = None,
    variable: Variable = None,
    wavelengths: Wavelengths = None,
    class_field: ClassField = None,
    device: Device = "auto",
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
    recipe: Annotated[RecipeName | None, setting("recipe")] = None,
    steps: Annotated[int | None, setting("steps")] = None,
    epochs: Annotated[int | None, setting("epochs")] = None,
    batch_size: Annotated[int | None, setting("batch_size")] = None,
    learning_rate: Annotated[float | None, setting("learning_rate")] = None,
    casm: Annotated[bool | None, setting("casm", METHOD)] = None,
    spatial_fidelity: Annotated[bool | None, setting("spatial_fidelity", METHOD)] = None,
    spectral_continuity: Annotated[bool | None, setting("spectral_continuity", METHOD)] = None,
    schedule: Annotated[Schedule | None, setting("schedule", METHOD)] = None,
    fixed_lambda: Annotated[float | None, setting("fixed_lambda", METHOD)] = None,
    generator_ce_weight: Annotated[float | None, setting("generator_ce_weight", METHOD)] = None,
) -> None:
    """Train a model on a labelled scene. Ctrl+C saves the best model so far."""
    from spdda_engine.mapping.cautions import training_cautions

    settings = Settings.from_user(context.params)
    scene = engine.open_scene(path, variable=variable, wavelengths=wavelengths)
    known = engine.open_labels(labels, scene, class_field=class_field)
    targets = []
    for target in meant_for or ():
        try:
            targets.append(engine.open_scene(target))
        except ChoiceNeeded:
            targets.append(engine.open_scene(target, variable=variable))
    check_output(out, overwrite=overwrite, inputs=sum((one.files for one in targets), scene.files + known.files))
    tell([*scene.notes, *known.notes, *training_cautions(scene, targets)])
    readings = {"--variable": variable, "--wavelengths": wavelengths and wavelengths.name, "--class-field": class_field}
    checkpoint, train_model = out.with_name(f"{out.name}.checkpoint"), engine.train  # Ctrl+C still works as torch loads
    with watched() as job:
        model = train_model(scene, known, settings, meant_for=targets, checkpoint=checkpoint, job=job)
        command = (*model.card.command, *(word for pair in readings.items() if pair[1] for word in pair))
        model.with_card(command=command).save(out, overwrite=overwrite)
        discard(checkpoint)
    tell(model.card.notes)
    answer(model.card.outcome.model_dump(), as_json, *model.card.summary(), f"Saved {out}")
    if model.card.outcome.stopped:
        raise Exit(130)


def refine(
    model_path: ModelFile,
    path: SceneFile,
    labels: LabelsFile,
    out: ModelOut,
    variable: Variable = None,
    wavelengths: Wavelengths = None,
    class_field: ClassField = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Adapt a model to a few labels on a new scene. The original model stays as it is."""
    scene = engine.open_scene(path, variable=variable, wavelengths=wavelengths)
    known = engine.open_labels(labels, scene, class_field=class_field)
    check_output(out, overwrite=overwrite, inputs=[model_path, *scene.files, *known.files])
    tell([*scene.notes, *known.notes])
    model, began = engine.load_model(model_path), time.perf_counter()
    with watched() as job:
        refined = engine.refine(model, scene, known, seed=seed, job=job)
    refined.save(out, overwrite=overwrite)
    added = [entry.title for entry in refined.card.classes[len(model.card.classes) :]]
    result = {"seconds": time.perf_counter() - began, "new_classes": added}
    answer(result, as_json, *([f"New classes: {', '.join(added)}"] if added else []), f"Saved {out}")
