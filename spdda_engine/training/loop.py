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

from spdda_engine.bundle import Model
from spdda_engine.curves import LOSSES, Curves
from spdda_engine.devices import CPU, halved
from spdda_engine.errors import SpddaError, Stopped
from spdda_engine.model.dice import Dice
from spdda_engine.progress import Job, Progress
from spdda_engine.recipes import RECIPES
from spdda_engine.training.samples import Samples
from spdda_engine.training.split import Part
from spdda_engine.training.step import Learner
from spdda_engine.training.validation import validate

VALIDATED_SHARE = 0.6  # of the steps
CHECKS, LONGEST_UNCHECKED = 16, 100
QUICK_CHECK = 500  # patches
WARM_UP = 0.1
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


Watch = Callable[[Update], None]


class _Diverged(Exception):
    pass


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
        validated = set(self.samples.classes[held_out].tolist())
        missed = tuple(entry.id for number, entry in enumerate(model.card.classes) if number not in validated)
        self.outcome = model.card.outcome.model_copy(update={"not_validated": missed})

        # A model from a checkpoint has steps behind it.
        self.step, self.checks = self.outcome.steps, model.curves.validation.tolist()
        self.losses = torch.empty(self.steps, len(LOSSES), device=device)
        self.losses[: self.step] = torch.from_numpy(model.curves.losses)
        self.latest = self.best = model.copy_to(CPU) if self.step else None
        self.patches_seen, self.seconds, self.checking_seconds = 0, 0.0, 0.0

    def run(self, job: Job, watch: Watch) -> Model:
        """Stopped early, it returns the model that validated best, or the latest once validation is over."""
        notes = self.model.card.notes
        try:
            self._train(job, watch)
        except _Diverged:
            fault = (
                f"Training on {self.model.card.source} diverged: its loss is no longer a number. "
                "Lower the learning rate, or check the scene for extreme values."
            )
            if not self.best:
                raise SpddaError(fault) from None
            self.step, notes = self.best.card.outcome.steps, (*notes, fault)
        if not self.best:
            raise Stopped
        if self.batch_size != (self.settings.batch_size or self.recipe.batch_size):
            notes += (f"The GPU had room only for batches of {self.batch_size}, so the model saw fewer patches.",)
        rate = self.patches_seen / max(self.seconds - self.checking_seconds, 1e-9)
        ending = {"stopped": self.step < self.steps, "seconds": self.seconds, "patches_per_s": rate}
        best = self.best.with_card(outcome=self.best.card.outcome.model_copy(update=ending), notes=notes)
        return replace(best, curves=self._curves())

    def _train(self, job: Job, watch: Watch) -> None:
        interval, first = min(math.ceil(self.steps / CHECKS), LONGEST_UNCHECKED), self.step
        resumed = time.perf_counter()
        job.check()
        for chosen, rate in itertools.islice(self._schedule(), first, None):
            self._learn(chosen, rate)
            stopping = job.stop.is_set()
            if stopping or self.step % interval == 0 or self.step in (self.validated_steps, self.steps):
                self._check()
            if stopping or self.step in (first + 1, self.steps) or time.perf_counter() - resumed > REPORT_SECONDS:
                curves = self._curves()
                self.seconds += time.perf_counter() - resumed
                left = self.seconds * (self.steps - self.step) / (self.step - first)
                watch(Update(self.step, self.steps, left, curves, self.latest))
                job.report(Progress("Training", self.step, self.steps))
                resumed = time.perf_counter()  # a pause in the report is no training time
            if stopping:
                return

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
        """Validate, while labels are held out, and take a copy."""
        if not all(parameter.isfinite().all() for parameter in self.learner.networks.parameters()):
            raise _Diverged
        began = time.perf_counter()
        epochs = self.model.card.outcome.epochs + self.patches_seen / len(self.samples.classes)
        found: dict[str, object] = {"steps": self.step, "epochs": epochs}
        if self.step <= self.validated_steps:
            chosen = self.held_out if self.step == self.validated_steps else self.held_out[:QUICK_CHECK]
            scores, trust = validate(self.model.classifier, self.samples, chosen, self.batch_size)
            found |= {"validation": scores, "trust": trust}
            self.checks.append([self.step, scores.oa, scores.aa])
        self.outcome = self.outcome.model_copy(update=found)
        self.latest = replace(self.model.copy_to(CPU), curves=self._curves()).with_card(outcome=self.outcome)
        if self.step >= self.validated_steps or sum(self.checks[-1][1:]) == max(sum(row[1:]) for row in self.checks):
            self.best = self.latest
        self.checking_seconds += time.perf_counter() - began

    def _curves(self) -> Curves:
        return Curves(self.losses[: self.step].to(CPU, copy=True).numpy(), np.reshape(self.checks, (-1, 3)))
