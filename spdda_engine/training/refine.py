"""Adapting a trained model to a few labels on a new scene."""

import itertools
from dataclasses import replace

import numpy as np
import torch

from spdda_engine.arrays import Integers
from spdda_engine.bundle import Model
from spdda_engine.devices import cpu_threads
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.coverage import labels_with_data
from spdda_engine.labels.pairing import pair_classes
from spdda_engine.limits import check_classes
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.scene import Scene
from spdda_engine.training.samples import gather_samples
from spdda_engine.training.tuning import Pool, as_patches, tune

# Against 1 for a class's new labels, which must win where they contradict what the model knew:
REMEMBERED = 0.1  # the weight of the source's examples
KEPT = 0.1  # the weight of the present map, in a class without new labels
MOST_PATCHES, KEPT_EXAMPLES = 2000, 200


def refine(model: Model, scene: Scene, labels: ClassMap, *, seed: int = 0, job: Job = UNWATCHED) -> Model:
    """A new model that has also learnt these labels. They meet its classes by name, else by id; others are added."""
    labels = labels_with_data(scene, labels)
    if not labels.ids.any():
        raise SpddaError(f"No label lies on a pixel of {scene.name} that has data. Check that they belong to it.")
    classes, numbers = _joined_classes(model.card.classes, labels)
    check_classes(f"the labels of {scene.name}", len(classes))
    with cpu_threads(1):
        feed = model.feed(scene)
        samples = gather_samples(
            [(feed, numbers[labels.ids], np.sign(labels.ids))], range(1, len(classes) + 1), seed, job
        )
        new = samples.balanced_choice(MOST_PATCHES)
        taught = samples.classes.bincount(minlength=len(classes)) > 0

        # Without the present map to hold on to, a model corrected in one class takes the whole new scene for it.
        unlabelled = as_patches(model, feed.sample())
        with torch.no_grad():
            mapped = model.classifier(unlabelled, unlabelled.shape[-1])[0].argmax(dim=1)
        pools = [
            Pool(samples.patches(new, unlabelled.shape[1]), samples.classes[new], torch.ones(len(classes))),
            Pool(as_patches(model, model.examples), model.example_classes, torch.full((len(classes),), REMEMBERED)),
            Pool(unlabelled, mapped, torch.where(taught, 0.0, KEPT)),
        ]
        classifier = tune(model, feed.match.covered, pools, seed, job)

    kept = samples.balanced_choice(KEPT_EXAMPLES)
    return replace(
        model,
        card=model.card.model_copy(update={"classes": classes, "refined_on": (*model.card.refined_on, scene.name)}),
        classifier=classifier,
        examples=torch.cat([model.examples, samples.centres(kept)]),
        example_classes=torch.cat([model.example_classes, samples.classes[kept]]),
        files=(*model.files, *scene.files, *labels.files),
    )


def _joined_classes(known: tuple[LabelClass, ...], labels: ClassMap) -> tuple[tuple[LabelClass, ...], Integers]:
    """The model's classes with the new ones after them, and each label id's place among those, from 1."""
    used = [entry for entry, pixels in labels.counts().items() if pixels]
    pairs, classes = pair_classes(used, known), list(known)
    for entry in used:
        if entry.id not in pairs:
            taken = {other.id for other in classes}
            pairs[entry.id] = next(n for n in itertools.chain([entry.id], itertools.count(1)) if n not in taken)
            classes.append(replace(entry, id=pairs[entry.id]))
    numbers = np.zeros(max(pairs) + 1, np.uint16)
    numbers[list(pairs)] = [1 + [entry.id for entry in classes].index(value) for value in pairs.values()]
    return tuple(classes), numbers
