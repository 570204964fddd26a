"""A long training's latest model on disk, from which the same training goes on after a crash."""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import torch

from spdda_engine.bundle import Model, load_model
from spdda_engine.errors import SpddaError
from spdda_engine.files import make_folder
from spdda_engine.training.loop import Update, Watch

INTERVAL_SECONDS = 60.0


def resumable(fresh: Model, watch: Watch, path: Path) -> tuple[Model, Watch]:
    """The model to start from, and a watcher that also saves. The optimiser starts afresh."""
    saved_at = time.monotonic()

    def saving(update: Update) -> None:
        nonlocal saved_at
        if update.model and update.step < update.steps and time.monotonic() - saved_at >= INTERVAL_SECONDS:
            with suppress(SpddaError):  # a full disk must not end the training
                make_folder(path.parent)
                update.model.save(path, overwrite=True)
            saved_at = time.monotonic()
        watch(update)

    with suppress(SpddaError):
        saved = load_model(path)
        same_card = saved.with_card(outcome=fresh.card.outcome, notes=fresh.card.notes).card == fresh.card
        if same_card and torch.equal(saved.examples, fresh.examples):
            note = f"Went on from step {saved.card.outcome.steps} of an interrupted training."
            return replace(saved, files=fresh.files).with_card(notes=(*fresh.card.notes, note)), saving
    return fresh, saving
