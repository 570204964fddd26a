"""One step of training. Nothing in it waits for the device, and no shape depends on K."""

import torch
import torch.nn.functional as F
from torch import Tensor

from spdda_engine.curves import LOSSES
from spdda_engine.devices import computing_in, fast_type
from spdda_engine.model import sscom
from spdda_engine.model.classifier import Classifier
from spdda_engine.model.contrastive import supervised_contrastive
from spdda_engine.model.dice import Dice
from spdda_engine.model.generator import Extended, Generator
from spdda_engine.recipes import Recipe
from spdda_engine.settings import Settings
from spdda_engine.training.adam import Adam

EARLY_LAMBDA, LATE_LAMBDA, FIDELITY_THRESHOLD = 0.1, 2.0, 0.08


class Learner:
    def __init__(
        self, classifier: Classifier, generator: Generator | None, recipe: Recipe, settings: Settings, dice: Dice
    ) -> None:
        self.classifier, self.generator = classifier, generator
        self.recipe, self.settings, self.dice = recipe, settings, dice
        self.networks = torch.nn.ModuleList(filter(None, [classifier, generator]))
        self.networks.to(dice.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimiser = Adam(self.networks.parameters(), recipe.weight_decay)
        self.dtype = fast_type(dice.device) if recipe.heavy else torch.float32
        self.faithful = torch.zeros((), dtype=torch.bool, device=dice.device)

    def learn(self, source: Tensor, labels: Tensor, rate: float, progress: float) -> Tensor:
        """Returns the `LOSSES`. Progress runs from 0 to 1 over the training."""
        losses = self.backpropagate(source, labels, progress)
        self.optimiser.step(rate)
        absent = source.new_full((), torch.nan)
        return torch.stack([losses.get(name, absent).detach() for name in LOSSES])

    def backpropagate(self, source: Tensor, labels: Tensor, progress: float) -> dict[str, Tensor]:
        """Each network gets the gradient of its own objective, from one forward pass."""
        losses: dict[str, Tensor] = {}
        with computing_in(self.dtype, source.device):
            patches = source.to(self.dtype)
            outputs = {"source": self.classifier(patches, source.shape[-1])}
            if self.generator:
                extended: Extended = self.generator(patches, self.generator.draw(len(source), self.dice))
                share = self.dice.uniform(len(source), 1, 1, 1).to(self.dtype)
                between = torch.lerp(extended.source, extended.patches.detach(), share)
                outputs["extended"] = self.classifier(extended.patches, extended.channels)
                outputs["intermediate"] = self.classifier(between, extended.channels)
        losses |= {domain: F.cross_entropy(scores, labels) for domain, (scores, _) in outputs.items()}
        objective = sum(losses.values())
        projections = torch.cat([projection for _, projection in outputs.values()])
        losses["contrastive"] = supervised_contrastive(projections, labels.repeat(len(outputs)))
        objective += self.recipe.contrastive_weight * losses["contrastive"]
        if self.generator:
            losses |= self._realism(source, extended, self.generator.contrast, progress)
            self._generator_objective(losses).backward(inputs=list(self.generator.parameters()), retain_graph=True)
        objective.backward(inputs=list(self.classifier.parameters()))
        return losses

    def _realism(self, source: Tensor, extended: Extended, contrast: float, progress: float) -> dict[str, Tensor]:
        patches = extended.patches if contrast == 1 else contrast * extended.patches
        fidelity = sscom.spatial_fidelity(
            contrast * source.mean(dim=-1), patches.sum(dim=-1).float() / extended.channels
        )
        continuity = sscom.spectral_continuity(patches, extended.channels)
        weight = self._weight(fidelity.detach(), continuity.detach(), progress)
        return {"spatial_fidelity": fidelity, "spectral_continuity": continuity, "lambda": weight}

    def _weight(self, fidelity: Tensor, continuity: Tensor, progress: float) -> Tensor:
        match self.settings.schedule:
            case "adaptive":
                return sscom.adaptive_weight(fidelity, continuity)
            case "fixed":
                return torch.full_like(fidelity, self.settings.fixed_lambda)
            case "halfway":
                return torch.full_like(fidelity, EARLY_LAMBDA if progress < 0.5 else LATE_LAMBDA)
            case "threshold":
                self.faithful |= fidelity <= FIDELITY_THRESHOLD
                return torch.where(self.faithful, LATE_LAMBDA, EARLY_LAMBDA)

    def _generator_objective(self, losses: dict[str, Tensor]) -> Tensor:
        """Eq. 8, with L_SS from Eq. 4."""
        settings = self.settings
        fidelity = settings.spatial_fidelity * losses["spatial_fidelity"]
        continuity = settings.spectral_continuity * losses["lambda"] * losses["spectral_continuity"]
        return fidelity + continuity + self.recipe.class_loss * settings.generator_ce_weight * losses["extended"]
