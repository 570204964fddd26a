"""A trained model, and its one file: safetensors, with a JSON card in the metadata."""

import copy
import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import safetensors
import safetensors.torch
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn

from spdda_engine.adaptation.feed import Feed
from spdda_engine.adaptation.matching import ModelBands
from spdda_engine.adaptation.quantity import Quantity, check_quantity
from spdda_engine.assessment.realism import Realism
from spdda_engine.assessment.scores import Scores
from spdda_engine.curves import LOSSES, Curves
from spdda_engine.errors import SpddaError
from spdda_engine.files import atomic, check_input, check_output, reading
from spdda_engine.labels.classes import LabelClass
from spdda_engine.limits import LARGEST_MODEL, MOST_CLASSES
from spdda_engine.model.classifier import Classifier
from spdda_engine.model.generator import Generator
from spdda_engine.recipes import RECIPES
from spdda_engine.scene.scene import Scene
from spdda_engine.settings import Settings

FORMAT_VERSION = 1
VERSION_KEY, CARD_KEY, CHECKSUM_KEY = "spdda_model_format", "card", "sha256"


class Outcome(BaseModel):
    """How far a training came."""

    model_config = ConfigDict(frozen=True)

    steps: int = 0  # that the weights have had
    epochs: float = 0.0
    stopped: bool = False
    seconds: float = 0.0
    patches_per_s: float = 0.0
    validation: Scores | None = None  # on held-out regions of the source; None where nothing could be held out
    trust: float = 0.8  # the share of the classifier's confidence that validation bore out; this without any
    not_validated: tuple[int, ...] = ()  # class ids


class Card(BaseModel):
    model_config = ConfigDict(frozen=True)

    settings: Settings
    classes: tuple[LabelClass, ...] = Field(min_length=2, max_length=MOST_CLASSES)  # as the classifier orders them
    bands: ModelBands
    source: str  # the training scene's file name
    quantity: Quantity | None
    pixel_metres: float | None
    outcome: Outcome = Outcome()
    realism: Realism | None = None  # of the extended source, with the training's seed
    command: tuple[str, ...] = ()  # the arguments of `spdda` that repeat the training, with file names for paths
    refined_on: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def summary(self) -> list[str]:
        """The outcome, in sentences."""
        outcome = self.outcome
        length = f"{outcome.steps} steps ({outcome.epochs:.1f} epochs)"
        lines = [
            f"Stopped early; kept the best model, after {length}."
            if outcome.stopped
            else f"Trained for {length} in {outcome.seconds:.0f} s."
        ]
        if outcome.validation is None:
            return [*lines, "Not validated: no class has a second region that could be held out."]
        lines.append(f"On held-out regions, which speak for the source scene only: {outcome.validation}.")
        if missed := [entry.title for entry in self.classes if entry.id in outcome.not_validated]:
            lines.append(f"Not validated, having no region to spare: {', '.join(missed)}.")
        return lines


@dataclass(frozen=True, eq=False)
class Model:
    card: Card
    classifier: Classifier
    generator: Generator | None
    library: Tensor  # spectra from all over the source, which targets are calibrated against
    examples: Tensor  # labelled spectra, as many of each class, which a refinement keeps remembering
    example_classes: Tensor
    curves: Curves
    files: tuple[Path, ...] = ()  # all that it was made or read from; no export may replace one

    @classmethod
    def untrained(cls, card: Card, library: Tensor, examples: Tensor, example_classes: Tensor) -> "Model":
        networks = RECIPES[card.settings.recipe].networks(
            card.settings, torch.tensor(card.bands.centres), library, examples, len(card.classes)
        )
        return cls(
            card, *networks, library, examples, example_classes, Curves(np.empty((0, len(LOSSES))), np.empty((0, 3)))
        )

    def with_card(self, **changes: object) -> "Model":
        return replace(self, card=self.card.model_copy(update=changes))

    def copy_to(self, device: torch.device) -> "Model":
        """A model whose networks can be run, or trained, without touching this one's."""
        classifier, generator = copy.deepcopy((self.classifier, self.generator))
        return replace(self, classifier=classifier.to(device), generator=generator and generator.to(device))

    def feed(self, scene: Scene) -> Feed:
        """Refuses a scene that the model would map badly."""
        feed = Feed.of(scene, self.card.bands, self.library, RECIPES[self.card.settings.recipe].calibrates)
        check_quantity(scene, self.card.quantity)
        return feed

    def save(self, path: Path | str, *, overwrite: bool = False, inputs: Iterable[Path] = ()) -> None:
        check_output(path, overwrite=overwrite, inputs=[*self.files, *inputs])
        with atomic(path) as draft:
            draft.write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        tensors = self._networks().state_dict() | {
            "library": self.library,
            "examples": self.examples,
            "example_classes": self.example_classes,
            "losses": torch.tensor(self.curves.losses),
            "validation": torch.tensor(self.curves.validation),
        }
        tensors, card = {name: tensor.contiguous() for name, tensor in tensors.items()}, self.card.model_dump_json()
        metadata = {VERSION_KEY: str(FORMAT_VERSION), CARD_KEY: card, CHECKSUM_KEY: _checksum(card, tensors)}
        return safetensors.torch.save(tensors, metadata)

    def _networks(self) -> nn.Module:
        networks = {"classifier": self.classifier, "generator": self.generator}
        return nn.ModuleDict({name: network for name, network in networks.items() if network})


def load_model(path: Path | str) -> Model:
    path = Path(path)
    check_input(path)
    with reading(path):
        if path.stat().st_size > LARGEST_MODEL:
            raise _not_a_model(path.name)
        return replace(model_from_bytes(path.read_bytes(), path.name), files=(path,))


def model_from_bytes(content: bytes, name: str) -> Model:
    with reading(Path(name)):
        card, tensors = _unpacked(content, name)
        model = Model.untrained(card, *(tensors.pop(key) for key in ("library", "examples", "example_classes")))
        curves = Curves(tensors.pop("losses").numpy(), tensors.pop("validation").numpy())
        model._networks().load_state_dict(tensors)
    return replace(model, curves=curves)


def _unpacked(content: bytes, name: str) -> tuple[Card, dict[str, Tensor]]:
    try:
        tensors = safetensors.torch.load(content)
        # The library gives the metadata of files only. It is in the JSON header, which follows its own length.
        metadata = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])["__metadata__"]
        version = int(metadata[VERSION_KEY])
    except (safetensors.SafetensorError, KeyError) as error:
        raise _not_a_model(name) from error
    if version > FORMAT_VERSION:
        raise SpddaError(f"{name} was saved by a newer SPDDA (model format {version}). Upgrade SPDDA to open it.")
    if _checksum(metadata[CARD_KEY], tensors) != metadata[CHECKSUM_KEY]:
        raise SpddaError(f"{name} is damaged: its content does not match its checksum. Copy it again.")
    return Card.model_validate_json(metadata[CARD_KEY]), tensors


def _not_a_model(name: str) -> SpddaError:
    return SpddaError(
        f"{name} is not an SPDDA model, or is cut off. Choose a file that a training saved, or copy it again."
    )


def _checksum(card: str, tensors: dict[str, Tensor]) -> str:
    return hashlib.sha256(
        b"".join([card.encode(), *(tensors[name].numpy().tobytes() for name in sorted(tensors))])
    ).hexdigest()
