"""What sets the recipes apart. One loop runs them all."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from spdda_engine.model.classifier import PATCH, Classifier
from spdda_engine.model.dice import Dice
from spdda_engine.model.generator import Generator
from spdda_engine.model.lenet import LeNet
from spdda_engine.model.paper_generator import PaperGenerator
from spdda_engine.model.perturbations import Perturbation, paper_noise, smooth_errors
from spdda_engine.model.sensor_generator import SensorGenerator
from spdda_engine.model.spectral_net import SpectralNet
from spdda_engine.settings import RecipeName, Settings

_seeding = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Recipe:
    classifier: Callable[[Tensor, int], Classifier]  # from example spectra and the number of classes
    generator: Callable[[Tensor, Tensor, bool], Generator] | None  # from wavelengths, a library and the CASM switch
    perturbation: Callable[[Tensor, Tensor, Dice], Perturbation]
    steps: Callable[[int, int, int], int]  # from the numbers of patches and classes, and the batch size
    most_bands: int | None
    side: int  # of the patches that train
    batch_size: int
    learning_rate: float
    weight_decay: float
    anneals: bool
    balance: float | None  # 1 draws every class equally often; None passes over the labels in epochs
    contrastive_weight: float
    class_loss: float  # its factor in the generator's loss; below 0, that seeks what the classifier gets wrong
    calibrates: bool  # whether a target's gain curve is matched to the source's
    heavy: bool  # whether its operations are large enough to gain from bfloat16, and from every core

    def networks(
        self, settings: Settings, wavelengths: Tensor, library: Tensor, examples: Tensor, classes: int
    ) -> tuple[Classifier, Generator | None]:
        # Layers draw their first weights from torch's global generator.
        with _seeding, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(settings.seed)
            classifier = self.classifier(examples, classes)
            return classifier, self.generator(wavelengths, library, settings.casm) if self.generator else None


PAPER = Recipe(
    classifier=lambda examples, classes: LeNet(examples.shape[1], classes),
    generator=lambda wavelengths, library, casm: PaperGenerator(len(wavelengths), casm),
    perturbation=paper_noise,
    steps=lambda patches, classes, batch_size: 400 * math.ceil(patches / batch_size),
    most_bands=None,
    side=PATCH,
    batch_size=256,
    learning_rate=1e-4,
    weight_decay=0.0,
    anneals=False,
    balance=None,
    contrastive_weight=1.0,
    class_loss=1.0,
    calibrates=False,
    heavy=True,
)
DEFAULT = Recipe(
    classifier=SpectralNet,
    generator=SensorGenerator,
    perturbation=smooth_errors,
    steps=lambda patches, classes, batch_size: min(300 + round(0.3 * classes**2 * math.sqrt(patches)), 2500),
    most_bands=64,
    side=3,
    batch_size=128,
    learning_rate=3e-3,
    weight_decay=0.1,
    anneals=True,
    balance=0.6,
    contrastive_weight=0.02,
    class_loss=-0.2,
    calibrates=True,
    heavy=False,
)
RECIPES: dict[RecipeName, Recipe] = {"default": DEFAULT, "paper": PAPER, "plain": replace(DEFAULT, generator=None)}
