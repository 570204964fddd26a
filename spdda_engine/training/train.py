"""From labelled scenes to a model."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from spdda_engine.adaptation.feed import Feed
from spdda_engine.adaptation.matching import choose_bands
from spdda_engine.adaptation.quantity import check_quantity, quantity_of
from spdda_engine.assessment.realism import realism
from spdda_engine.bundle import Card, Model
from spdda_engine.devices import CORES, choose_device, cpu_threads
from spdda_engine.errors import SpddaError, Stopped
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.coverage import labels_with_data
from spdda_engine.limits import check_classes
from spdda_engine.mapping.extended import augment
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.recipes import RECIPES
from spdda_engine.scene.picture import metres_per_pixel
from spdda_engine.scene.scene import Scene
from spdda_engine.settings import Settings
from spdda_engine.training.checkpoint import resumable
from spdda_engine.training.loop import Loop, Watch
from spdda_engine.training.samples import gather_samples
from spdda_engine.training.split import coherence, split_labels

EXAMPLES = 2000
MIXED, FIELDS = 0.65, 0.9  # the coherence of labels that get no smoothing, and full smoothing


def train(
    scene: Scene,
    labels: ClassMap,
    settings: Settings | None = None,
    *,
    meant_for: Sequence[Scene] = (),
    also: Sequence[tuple[Scene, ClassMap]] = (),
    checkpoint: Path | None = None,
    job: Job = UNWATCHED,
    watch: Watch = lambda update: None,
) -> Model:
    """Train on a scene, and on those in `also`, whose labels use the same class ids.

    Of the scenes that the model is `meant_for`, only the band tables are read. A stop returns the best model so far.
    A long training saves itself to `checkpoint` now and then, and goes on from there. The caller deletes that file.
    """
    settings = settings or Settings()
    recipe, device = RECIPES[settings.recipe], choose_device(settings.device)
    bands = choose_bands(scene, [*meant_for, *(other for other, _ in also)], recipe.most_bands)
    feeds, quantity = [Feed.of(scene, bands)], quantity_of(scene)
    library = feeds[0].sample()
    for other, _ in also:
        check_quantity(other, quantity)
        feeds.append(Feed.of(other, bands, library, recipe.calibrates))

    labelled = [labels_with_data(*pair, job) for pair in [(scene, labels), *also]]
    classes, notes = _classes_in(labelled, scene)
    if noise := ", ".join(str(band + 1) for band in bands.source_noise):
        notes += (f"Bands of {scene.name} left out as noise, counted from 1: {noise}.",)
    sources = [
        (feed, known.ids, split_labels(known.ids, settings.seed))
        for feed, known in zip(feeds, labelled, strict=True)
        if known.ids.any()
    ]
    samples = gather_samples(sources, [entry.id for entry in classes], settings.seed, job)

    card = Card(
        settings=settings,
        classes=classes,
        bands=bands,
        source=scene.name,
        quantity=quantity,
        pixel_metres=metres_per_pixel(scene.grid),
        command=() if also else _command(scene, labels, meant_for, settings),
        notes=notes,
    )
    chosen = samples.balanced_choice(EXAMPLES)
    model = Model.untrained(card, library, samples.centres(chosen), samples.classes[chosen])
    field_like = np.mean([np.interp(coherence(ids), [MIXED, FIELDS], [0, 1]) for _, ids, _ in sources])
    model.classifier.fit_smoothing(samples.patches(chosen, side=3), float(field_like))
    scenes = [*meant_for, *(feed.scene for feed in feeds)]
    files = sum([one.files for one in scenes] + [known.files for known in labelled], ())
    model = replace(model, files=files)
    if checkpoint:
        model, watch = resumable(model, watch, checkpoint)
    with cpu_threads(CORES if recipe.heavy else 1):
        model = Loop(model, samples, device).run(job, watch)
        if not model.generator or model.card.outcome.stopped:
            return model
        made = augment(model, scene, seed=settings.seed)
        with suppress(Stopped):
            model = model.with_card(realism=realism(made.kept_source, made.extended, Job(stop=job.stop)))
    return model


def _command(scene: Scene, labels: ClassMap, meant_for: Sequence[Scene], settings: Settings) -> tuple[str, ...]:
    targets = [word for target in meant_for for word in ("--for", target.name)]
    labels_name = labels.files[0].name if labels.files else "LABELS"
    return "train", scene.name, "--labels", labels_name, *targets, *settings.flags(), "--out", "model.spdda"


def _classes_in(labelled: Sequence[ClassMap], scene: Scene) -> tuple[tuple[LabelClass, ...], tuple[str, ...]]:
    """The classes that have pixels, by rising id, and a note on the others."""
    known = {entry.id: entry for labels in labelled for entry in labels.classes}
    present = sorted({entry.id for labels in labelled for entry, pixels in labels.counts().items() if pixels})
    if len(present) < 2:
        raise SpddaError(
            f"The labels give {scene.name} {'only one class' if present else 'no class'} on pixels with data, and "
            "training needs two. Label more classes, and check that the labels belong to this scene."
        )
    check_classes(f"the labels of {scene.name}", len(present))
    empty = ", ".join(entry.title for entry in known.values() if entry.id not in present)
    notes = (f"Left out, having no labelled pixel with data: {empty}.",) if empty else ()
    return tuple(known[number] for number in present), notes
