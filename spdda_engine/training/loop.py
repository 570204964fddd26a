"""The one training loop.

It trains first without the held-out labels, validating as it goes, and then on all labels, so that none is wasted.
"""

import itertools
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from spdda_engine.assessment.scores import Scores, confusion_matrix
from spdda_engine.bundle import Model, Outcome
from spdda_engine.devices import CPU, halved
from spdda_engine.errors import SpddaError, Stopped
from spdda_engine.model.dice import Dice
from spdda_engine.progress import Job, Progress
from spdda_engine.training.curves import LOSSES, Curves
from spdda_engine.training.recipes import RECIPES
from spdda_engine.training.samples import Samples
from spdda_engine.training.split import Part
from spdda_engine.training.step import Learner

VALIDATED_SHARE = 0.6  # of the steps
CHECKS, LONGEST_UNCHECKED = 16, 100
QUICK_CHECK = 500  # patches
WARM_UP = 0.1
LEAST_TRUST = 0.7  # a few held-out regions can be unlucky
RARE_CLASS = 50  # balancing treats a class as this much larger, or a few pixels would claim all that is strange
REPORT_SECONDS = 0.2


@dataclass(frozen=True, eq=False)
class Update:
    """A running training, as another thread may keep it."""

    step: int
    steps: int
    seconds_left: float
    curves: Curves
    model: Model | None  # a copy from the latest check: the same object until the next


class Loop:
    def __init__(self, model: Model, samples: Samples, device: torch.device) -> None:
        self.model, self.samples = model, samples.to(device)
        self.settings, self.recipe = model.card.settings, RECIPES[model.card.settings.recipe]
        self.dice = Dice(self.settings.seed, device)
        self.learner = Learner(model.classifier, model.generator, self.recipe, self.settings, self.dice)
        wavelengths = torch.tensor(model.card.bands.centres, device=device)
        self.perturb = self.recipe.perturbation(wavelengths, model.library.to(device), self.dice)
        self.batch_size = self.settings.batch_size or self.recipe.batch_size
        self.steps = self._length()
        held_out = torch.nonzero(self.samples.parts == Part.HELD_OUT)[:, 0]
        self.held_out = held_out[self.dice.permutation(len(held_out))]
        self.validated_steps = math.ceil(VALIDATED_SHARE * self.steps) if len(held_out) else 0
        self.losses = torch.empty(self.steps, len(LOSSES), device=device)
        self.checks: list[tuple[int, float, float]] = []
        self.step, self.patches_seen, self.seconds, self.checking_seconds = 0, 0, 0.0, 0.0
        self.latest: Model | None = None
        self.best: tuple[float, Model] | None = None
        self.validated = Outcome()

    def run(self, job: Job, watch: Callable[[Update], None]) -> Model:
        """Stopped early, it returns the model that validated best, or the latest once validation is over."""
        interval = min(math.ceil(self.steps / CHECKS), LONGEST_UNCHECKED)
        resumed = time.perf_counter()
        for chosen, rate in self._schedule():
            if job.stop.is_set():
                break
            self._learn(chosen, rate)
            if self.step % interval == 0 or self.step == self.validated_steps:
                self._check()
            if time.perf_counter() - resumed > REPORT_SECONDS or self.step in (1, self.steps):
                curves = self._curves()
                self.seconds += time.perf_counter() - resumed
                watch(Update(self.step, self.steps, self.seconds * (self.steps / self.step - 1), curves, self.latest))
                job.report(Progress("Training", self.step, self.steps))
                resumed = time.perf_counter()  # a pause in the report is no training time
        if not self.step:
            raise Stopped
        self.seconds += time.perf_counter() - resumed
        return self._result()

    def _length(self) -> int:
        patches = len(self.samples.classes)
        if self.settings.epochs:
            return self.settings.epochs * math.ceil(patches / self.batch_size)
        return self.settings.steps or self.recipe.steps(patches, len(self.model.card.classes), self.batch_size)

    def _schedule(self) -> Iterator[tuple[Tensor, float]]:
        """Each step's patches and learning rate."""
        parts, peak = self.samples.parts, self.settings.learning_rate or self.recipe.learning_rate
        phases = (parts == Part.TRAINING, self.validated_steps), (parts > 0, self.steps - self.validated_steps)
        for allowed, steps in phases:
            for step, chosen in enumerate(itertools.islice(self._batches(torch.nonzero(allowed)[:, 0]), steps)):
                done = (step + 0.5) / steps
                yield chosen, peak * (min(done / WARM_UP, (1 - done) / (1 - WARM_UP)) if self.recipe.anneals else 1)

    def _batches(self, among: Tensor) -> Iterator[Tensor]:
        classes, weights = self.samples.classes[among], self.samples.weights[among]
        sizes = weights.new_zeros(len(self.model.card.classes)).index_add_(0, classes, weights)
        odds = weights / (sizes[classes] + RARE_CLASS) ** (self.recipe.balance or 0)
        queue = among[:0]
        while True:
            if self.recipe.balance is None:
                drawn = self.dice.permutation(len(among))
            else:
                drawn = torch.multinomial(odds, 64 * self.batch_size, replacement=True, generator=self.dice.source)
            *batches, queue = torch.cat([queue, among[drawn]]).split(self.batch_size)
            yield from batches

    def _learn(self, chosen: Tensor, rate: float) -> None:
        """A batch that the GPU has no room for is halved, for good."""
        while True:
            chosen = chosen[: self.batch_size]
            try:
                patches = self.samples.patches(chosen, self.recipe.side, flips=self.dice.uniform(len(chosen), 2) < 0.5)
                labels = self.samples.classes[chosen]
                self.losses[self.step] = self.learner.learn(self.perturb(patches), labels, rate, self.step / self.steps)
                break
            except torch.OutOfMemoryError:
                self.learner.networks.zero_grad()
                self.batch_size = halved(self.batch_size, least=2)
        self.step, self.patches_seen = self.step + 1, self.patches_seen + len(chosen)

    def _check(self) -> None:
        self._curves()  # waits for the device, so that the steps' time is not counted here
        began = time.perf_counter()
        self.latest = self._snapshot()
        if self.step <= self.validated_steps:
            scores, _ = self._validate(self.model, self.held_out[:QUICK_CHECK])
            self.checks.append((self.step, scores.oa, scores.aa))
            if not self.best or scores.oa + scores.aa >= self.best[0]:
                self.best = scores.oa + scores.aa, self.latest
        if self.step == self.validated_steps:
            self._validate_fully(self.model)
        self.checking_seconds += time.perf_counter() - began

    def _validate_fully(self, model: Model) -> None:
        scores, confidence = self._validate(model, self.held_out)
        chance = 1 / len(model.card.classes)
        trust = np.clip((scores.oa - chance) / max(confidence - chance, 1e-6), LEAST_TRUST, 1)
        self.validated = Outcome(validation=scores, trust=trust)

    @torch.no_grad()
    def _validate(self, model: Model, chosen: Tensor) -> tuple[Scores, float]:
        """The scores, and the classifier's mean confidence."""
        batches = (self.samples.patches(batch) for batch in chosen.split(self.batch_size))
        votes = torch.cat([model.classifier.probabilities(patches).flatten(1) for patches in batches]).cpu().numpy()
        truth, weights = (column[chosen].cpu().numpy() for column in (self.samples.classes, self.samples.weights))
        confusion = confusion_matrix(truth, votes.argmax(axis=1), len(model.card.classes), weights)
        return Scores.of(confusion), float(np.average(votes.max(axis=1), weights=weights))

    def _curves(self) -> Curves:
        curves = Curves(self.losses[: self.step].to(CPU, copy=True).numpy(), np.reshape(self.checks, (-1, 3)))
        if not np.isfinite(curves["source"]).all():
            raise SpddaError(
                f"Training on {self.model.card.source} diverged: its loss is no longer a number. "
                "Lower the learning rate, or check the scene for extreme values."
            )
        return curves

    def _snapshot(self) -> Model:
        card = self.model.card.model_copy(
            update={"outcome": Outcome(steps=self.step, epochs=self.patches_seen / len(self.samples.classes))}
        )
        return replace(self.model.copy_to(CPU), card=card)

    def _result(self) -> Model:
        model = self._snapshot()
        if self.step < self.validated_steps:
            model = self.best[1] if self.best else model
            self._validate_fully(model.copy_to(self.dice.device))
        validated = set(self.samples.classes[self.held_out].tolist())
        outcome = Outcome(
            steps=model.card.outcome.steps,
            epochs=model.card.outcome.epochs,
            stopped=self.step < self.steps,
            seconds=self.seconds,
            patches_per_s=self.patches_seen / (self.seconds - self.checking_seconds),
            validation=self.validated.validation,
            trust=self.validated.trust,
            not_validated=tuple(entry.id for n, entry in enumerate(model.card.classes) if n not in validated),
        )
        return replace(model, card=model.card.model_copy(update={"outcome": outcome}), curves=self._curves())
