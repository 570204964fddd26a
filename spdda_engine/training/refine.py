"""Adapting a trained model to a few labels on a new scene."""

import itertools
from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from spdda_engine.bundle import Model
from spdda_engine.devices import CPU
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.coverage import labels_with_data
from spdda_engine.labels.pairing import pair_classes
from spdda_engine.model.classifier import Classifier
from spdda_engine.model.dice import Dice
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.scene import Scene
from spdda_engine.training.adam import Adam
from spdda_engine.training.recipes import RECIPES
from spdda_engine.training.samples import gather_samples

STEPS, BATCH = 200, 48
RATE_SHARE = 1.0  # of the recipe's learning rate
REMEMBERED = 0.1  # the weight of the source's examples, in a class that has new labels
KEPT = 0.3  # the weight of the present map, in a class that has none
KEPT_EXAMPLES = 200


def refine(model: Model, scene: Scene, labels: ClassMap, *, seed: int = 0, job: Job = UNWATCHED) -> Model:
    """A new model that has also learnt these labels. They meet its classes by name, else by id; others are added."""
    labels = labels_with_data(scene, labels)
    if not labels.ids.any():
        raise SpddaError(f"No label lies on a pixel of {scene.name} that has data. Check that they belong to it.")
    classes, numbers = _joined_classes(model.card.classes, labels)
    recipe, feed, dice = RECIPES[model.card.settings.recipe], model.feed(scene), Dice(seed, CPU)
    samples = gather_samples([(feed, numbers[labels.ids], np.sign(labels.ids))], range(1, len(classes) + 1), seed, job)
    refined = model.copy_to(CPU)
    classifier, sizes = refined.classifier, samples.classes.bincount(minlength=len(classes))

    def as_patches(spectra: Tensor) -> Tensor:
        return spectra[:, None, None].expand(-1, recipe.side, recipe.side, -1)

    # Without the present map to hold on to, a model corrected in one class takes the whole new scene for that class.
    unlabelled = feed.sample()
    with torch.no_grad():
        mapped = classifier(as_patches(unlabelled), unlabelled.shape[1])[0].argmax(dim=1)
    memory, memory_classes = torch.cat([model.examples, unlabelled]), torch.cat([model.example_classes, mapped])
    memory_weights = torch.cat([
        _per_class(model.example_classes) * torch.where(sizes > 0, REMEMBERED, 1.0)[model.example_classes],
        _per_class(mapped) * torch.where(sizes > 0, 0.0, KEPT)[mapped],
    ])  # fmt: skip

    classifier.add_classes(len(classes) - len(model.card.classes))
    optimiser = Adam(classifier.parameters(), recipe.weight_decay)
    perturb = recipe.perturbation(torch.tensor(model.card.bands.centres), model.library, dice)
    weights = torch.cat([_per_class(samples.classes), memory_weights])
    for step in job.track("Refining", range(STEPS)):
        drawn = torch.multinomial(weights, 2 * BATCH, replacement=True, generator=dice.source)
        new, old = drawn[drawn < len(samples.classes)], drawn[drawn >= len(samples.classes)] - len(samples.classes)
        patches = perturb(torch.cat([samples.patches(new, recipe.side), as_patches(memory[old])]))
        _learn(classifier, patches, torch.cat([samples.classes[new], memory_classes[old]]))
        optimiser.step(RATE_SHARE * recipe.learning_rate * (1 - step / STEPS))

    kept = samples.balanced_choice(KEPT_EXAMPLES)
    return replace(
        refined,
        card=model.card.model_copy(update={"classes": classes, "refined_on": (*model.card.refined_on, scene.name)}),
        examples=torch.cat([model.examples, samples.centres(kept)]),
        example_classes=torch.cat([model.example_classes, samples.classes[kept]]),
        files=(*model.files, *scene.files, *labels.files),
    )


def _learn(classifier: Classifier, patches: Tensor, classes: Tensor) -> None:
    F.cross_entropy(classifier(patches, patches.shape[-1])[0], classes).backward()


def _per_class(classes: Tensor) -> Tensor:
    """Weights that sum to 1 in each class."""
    return 1 / classes.bincount()[classes]


def _joined_classes(known: tuple[LabelClass, ...], labels: ClassMap) -> tuple[tuple[LabelClass, ...], np.ndarray]:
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
