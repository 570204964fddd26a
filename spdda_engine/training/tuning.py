"""A short second training of the classifier, from the examples that a model keeps."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from spdda_engine.arrays import Mask
from spdda_engine.bundle import Model
from spdda_engine.devices import CPU
from spdda_engine.model.classifier import Classifier
from spdda_engine.model.dice import Dice
from spdda_engine.model.filling import fill_bands, principal_spectra
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.recipes import RECIPES
from spdda_engine.training.adam import Adam

STEPS, BATCH = 200, 96
HEAVY_STEPS, HEAVY_BATCH = 50, 32  # for a network of the paper's size, to take as long


class Pool(NamedTuple):
    patches: Tensor
    classes: Tensor
    weights: Tensor  # of each class, shared among its patches


def tune(model: Model, covered: Mask, pools: Sequence[Pool], seed: int = 0, job: Job = UNWATCHED) -> Classifier:
    """A copy of the classifier, trained on the patches as a scene with the covered bands would show them."""
    recipe, dice = RECIPES[model.card.settings.recipe], Dice(seed, CPU)
    steps, batch = (HEAVY_STEPS, HEAVY_BATCH) if recipe.heavy else (STEPS, BATCH)
    classifier, bands = model.copy_to(CPU).classifier, len(covered)
    classifier.add_classes(len(pools[0].weights) - len(model.card.classes))
    optimiser = Adam(classifier.parameters(), recipe.weight_decay)
    perturb = recipe.perturbation(torch.tensor(model.card.bands.centres), model.library, dice)
    view = fill_bands(torch.eye(bands)[None], torch.tensor(covered).float()[None], principal_spectra(model.library))[0]
    patches = [patch for pool in pools for patch in pool.patches]
    classes = torch.cat([pool.classes for pool in pools])
    odds = torch.cat([pool.weights[pool.classes] / pool.classes.bincount()[pool.classes] for pool in pools])
    for step in job.track("Refining", range(steps)):
        drawn = torch.multinomial(odds, batch, replacement=True, generator=dice.source)
        seen = perturb(torch.stack([patches[n] for n in drawn.tolist()])) @ view
        F.cross_entropy(classifier(seen, bands)[0], classes[drawn]).backward()
        optimiser.step(recipe.learning_rate * (1 - step / steps))
    return classifier


def as_patches(model: Model, spectra: Tensor) -> Tensor:
    """Each spectrum as a uniform patch, without copying it."""
    side = RECIPES[model.card.settings.recipe].side
    return spectra[:, None, None].expand(-1, side, side, -1)
