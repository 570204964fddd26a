"""Training, mapping and scoring within a project, for the window and for `spdda run`.

All of it is slow enough for a worker, and torch is loaded only by the functions that need it.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

import spdda_engine as engine
from spdda_engine.assessment.accuracy import Assessment, assess
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.pairing import pair_classes
from spdda_engine.mapping.cautions import cautions
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.project import edits
from spdda_engine.project.blob import Blob
from spdda_engine.project.plan import Plan
from spdda_engine.project.project import Project, Run, StoredMap
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.scene import Scene

if TYPE_CHECKING:
    from spdda_engine.bundle import Model
    from spdda_engine.mapping.classify import Prediction
    from spdda_engine.training.loop import Update

MODEL_SUFFIX = ".spdda"
LAYERS = ("confidence", "unknown")  # of a `Prediction`, which are stored with its map

_loaded: "WeakKeyDictionary[Blob, Model]" = WeakKeyDictionary()


class Scoring(NamedTuple):
    """Both are on the same pixels, none of which is a correction."""

    source_only: Assessment
    corrected: Assessment | None


def train_project(
    plan: Plan,
    job: Job = UNWATCHED,
    watch: Callable[["Update"], None] = lambda update: None,
    checkpoint: Path | None = None,
) -> Run:
    """The caller discards the checkpoint once the run is safe."""
    project = plan.project
    first, *also = ((scene, project.labels(entry, scene.grid, "training")) for entry, scene in plan.sources.items())
    model = engine.train(
        *first, project.settings, meant_for=plan.meant_for, also=also, checkpoint=checkpoint, job=job, watch=watch
    )
    taken = {run.name for run in project.runs}
    name = next(name for number in count(len(taken) + 1) if (name := f"Run {number}") not in taken)
    return _run_of(model, name, project.training_fingerprint)


def adopt_model(project: Project, model: "Model", name: str) -> Project:
    """Add a model from elsewhere as the last run. Its classes join the project's of the same name, or are added."""
    ids = pair_classes(model.card.classes, project.classes)
    for entry in model.card.classes:
        if entry.id not in ids:
            project = edits.add_class(project, entry)
            ids[entry.id] = project.classes[-1].id
    model = _with_classes(model, tuple(replace(entry, id=ids[entry.id]) for entry in model.card.classes))
    name = edits.unused_name(name, [run.name for run in project.runs])
    return edits.put_run(project, _run_of(model, name, None))


def model_of(project: Project, run: Run) -> "Model":
    """A run's model, with the names and colours that its classes have now."""
    from spdda_engine.bundle import model_from_bytes

    if run.model not in _loaded:
        _loaded[run.model] = model_from_bytes(run.model.content, run.name)
    model = _loaded[run.model]
    return _with_classes(model, tuple(project.label_class(entry.id) or entry for entry in model.card.classes))


def mapping_cautions(project: Project, run: Run, scene: Scene) -> tuple[str, ...]:
    """What to know before a scene is mapped. Raises what `map_scene` would, if the model refuses it."""
    model = model_of(project, run)
    return cautions(model.card.pixel_metres, model.feed(scene))


def map_scene(project: Project, run: Run, entry: SceneEntry, scene: Scene, job: Job = UNWATCHED) -> StoredMap:
    """Corrections refine a copy of the model, for this scene alone. The map without them is kept, and used again."""
    model, bare, device = model_of(project, run), replace(entry, regions=()), project.settings.device
    earlier = project.map(entry.id, run.id)
    plain = earlier and (earlier.uncorrected or earlier)
    if not plain or plain.fingerprint != bare.mapping_fingerprint:
        plain = _stored(engine.classify(model, scene, device=device, job=job), bare, run)
    if not entry.class_ids("correction"):
        return plain
    corrections = project.labels(entry, scene.grid, "correction")
    made = engine.classify(engine.refine(model, scene, corrections, job=job), scene, device=device, job=job)
    _stamp(corrections, made)
    stored = _stored(made, entry, run)
    return replace(stored, layers={**stored.layers, "corrections": Blob.of_array(corrections.ids)}, uncorrected=plain)


def prediction_of(project: Project, stored: StoredMap, grid: Grid) -> "Prediction":
    from spdda_engine.mapping.classify import Prediction

    class_map, layers = project.raw_map(stored, grid), {name: stored.layers[name].array() for name in LAYERS}
    return Prediction(grid, class_map.ids, class_map.classes, (), stored.notes, **layers)


def probabilities_of(project: Project, run: Run, scene: Scene) -> tuple[tuple[LabelClass, ...], Scene]:
    """The run's classes, and a band for each that is computed as it is read. Corrections have no part in it."""
    from spdda_engine.mapping.classify import class_probabilities

    model = model_of(project, run)
    return model.card.classes, class_probabilities(model, scene, device=project.settings.device)


def score_map(project: Project, stored: StoredMap, grid: Grid) -> Scoring | None:
    """Against the scene's reference regions. None where it has none."""
    entry = project.scene(stored.scene_id)
    if not entry or not entry.class_ids("reference"):
        return None
    reference = project.reference(grid, stored)
    if not stored.uncorrected:
        return Scoring(assess(project.class_map(stored, grid), reference), None)
    return Scoring(*(assess(project.class_map(one, grid), reference) for one in (stored.uncorrected, stored)))


def _stored(made: "Prediction", entry: SceneEntry, run: Run) -> StoredMap:
    layers = {name: Blob.of_array(getattr(made, name)) for name in LAYERS}
    return replace(StoredMap.of(made, entry, run), layers=layers, notes=made.notes)


def _stamp(corrections: ClassMap, made: "Prediction") -> None:
    """The corrected pixels themselves get their class, whatever the refined model makes of them."""
    painted = np.nonzero((corrections.ids > 0) & (made.ids > 0))
    for own, mapped in pair_classes(corrections.classes, made.classes).items():
        pixels = tuple(axis[corrections.ids[painted] == own] for axis in painted)
        made.ids[pixels], made.confidence[pixels] = mapped, 100


def _run_of(model: "Model", name: str, fingerprint: str | None) -> Run:
    run = Run(name, Blob(model.to_bytes()), fingerprint, classes=model.card.classes)
    _loaded[run.model] = replace(model, files=())
    return run


def _with_classes(model: "Model", classes: tuple[LabelClass, ...]) -> "Model":
    """The same classes, in the same order, under other ids, names or colours."""
    if classes == model.card.classes:
        return model
    ids = {old.id: new.id for old, new in zip(model.card.classes, classes, strict=True)}
    outcome = model.card.outcome
    outcome = outcome.model_copy(update={"not_validated": tuple(ids[old] for old in outcome.not_validated)})
    return replace(model, card=model.card.model_copy(update={"classes": classes, "outcome": outcome}))
