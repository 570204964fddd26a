import pickle

import numpy as np
import pytest
import safetensors.torch
import torch

from spdda_engine import SpddaError, augment, classify, load_model
from tests.synthetic import field_ids, scene_of


def test_a_saved_model_comes_back_whole(either_model, tmp_path):
    either_model.save(tmp_path / "model.spdda")
    loaded, scene = load_model(tmp_path / "model.spdda"), scene_of(field_ids(seed=1))
    assert loaded.card == either_model.card
    assert np.array_equal(loaded.curves.losses, either_model.curves.losses)
    assert np.array_equal(loaded.curves.validation, either_model.curves.validation)
    assert np.array_equal(classify(loaded, scene).confidence, classify(either_model, scene).confidence)
    assert np.allclose(*(augment(one, scene).extended.read_stored() for one in (loaded, either_model)), atol=1e-5)


def test_an_existing_file_is_replaced_only_on_request(model, tmp_path):
    path = tmp_path / "model.spdda"
    path.write_text("mine")
    with pytest.raises(SpddaError, match="already exists"):
        model.save(path)
    assert path.read_text() == "mine"
    model.save(path, overwrite=True)
    assert load_model(path).card == model.card


@pytest.mark.parametrize("fault", ["cut off", "pickle", "other tensors"])
def test_a_file_that_is_no_whole_model_gets_a_message(model, tmp_path, fault):
    path = tmp_path / "model.spdda"
    model.save(path)
    others = {"cut off": path.read_bytes()[:-100], "pickle": pickle.dumps({"weights": [1.0]})}
    path.write_bytes(others.get(fault) or safetensors.torch.save({"weight": torch.ones(2)}))
    with pytest.raises(SpddaError, match=r"model\.spdda is not an SPDDA model, or is cut off"):
        load_model(path)


def test_a_file_that_is_damaged_inside_is_refused(model, tmp_path):
    path = tmp_path / "model.spdda"
    model.save(path)
    path.write_bytes(path.read_bytes()[:-64] + 64 * b"\xff")
    with pytest.raises(SpddaError, match="damaged"):
        load_model(path)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    safetensors.torch.save_file({}, tmp_path / "new.spdda", {"spdda_model_format": "99", "card": "{}"})
    with pytest.raises(SpddaError, match="newer SPDDA"):
        load_model(tmp_path / "new.spdda")
