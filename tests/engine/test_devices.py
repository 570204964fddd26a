"""What a GPU needs of the code, as far as a CPU can show it."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from spdda_engine import Settings, SpddaError, classify, train
from spdda_engine.model.spectral_net import SpectralNet
from spdda_engine.training.loop import Loop
from spdda_engine.training.step import Learner


class Operations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **kwargs or {})
        self.seen.append((operation, getattr(result, "shape", None)))
        return result


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_a_step_never_waits_for_a_value_and_has_the_same_shapes_whatever_k_is(source, recipe, monkeypatch):
    steps, learn = [], Loop._learn

    def recorded(*arguments):
        with Operations() as operations:
            learn(*arguments)
        steps.append(operations.seen)

    monkeypatch.setattr(Loop, "_learn", recorded)
    train(*source, Settings(recipe=recipe, steps=6, batch_size=8, device="cpu"))
    waiting = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
    by_numbers = torch.ops.aten.index.Tensor  # tagged for the sake of masks, which would show as changing shapes
    assert {operation for operation, _ in steps[1] if waiting & set(operation.tags)} <= {by_numbers}
    assert all(step == steps[1] for step in steps[2:])


def with_room_for(most, method, size):
    def limited(self, tensor, *arguments):
        if size(tensor) > most:
            raise torch.OutOfMemoryError
        return method(self, tensor, *arguments)

    return limited


def test_a_batch_that_does_not_fit_is_halved(source, monkeypatch):
    monkeypatch.setattr(Learner, "backpropagate", with_room_for(40, Learner.backpropagate, len))
    outcome = train(*source, Settings(recipe="plain", steps=80, batch_size=128)).card.outcome
    assert outcome.epochs == 80 * 32 / np.count_nonzero(source[1].ids)
    assert outcome.validation.oa > 0.95


def test_a_tile_that_does_not_fit_is_halved_until_nothing_fits(source, model, monkeypatch):
    whole, probabilities = classify(model, source[0]), SpectralNet.probabilities
    monkeypatch.setattr(SpectralNet, "probabilities", with_room_for(17, probabilities, lambda tile: tile.shape[1]))
    assert np.array_equal(classify(model, source[0]).ids, whole.ids)
    monkeypatch.setattr(SpectralNet, "probabilities", with_room_for(0, probabilities, len))
    with pytest.raises(SpddaError, match="out of memory"):
        classify(model, source[0])


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_asking_for_a_missing_gpu_names_the_remedy(source):
    with pytest.raises(SpddaError, match="CUDA build"):
        train(*source, Settings(device="cuda"))
