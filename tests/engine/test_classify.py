from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.lib.stride_tricks import sliding_window_view

from spdda_engine import Settings, class_probabilities, classify, train
from spdda_engine.errors import Stopped
from spdda_engine.model import lenet
from spdda_engine.progress import Job
from spdda_engine.scene.scene import Scene
from tests.synthetic import WAVELENGTHS, cube_of, field_ids, labels_of, scene_of


@pytest.fixture(scope="module")
def target():
    """Noisy, so that many pixels are in doubt."""
    return Scene.from_array(cube_of(field_ids(3, (5, 6), side=5, seed=3), noise=0.08), WAVELENGTHS)


@torch.no_grad()
def patch_by_patch(model, scene):
    spectra = model.feed(scene).read(*map(range, scene.grid.shape)).spectra.numpy()
    windows = sliding_window_view(np.pad(spectra, ((6, 6), (6, 6), (0, 0)), "symmetric"), (13, 13), axis=(0, 1))
    patches = torch.tensor(windows).flatten(0, 1).permute(0, 2, 3, 1)
    if model.card.settings.recipe == "paper":
        return model.classifier(patches, patches.shape[-1])[0].softmax(1).view(*scene.grid.shape, -1).numpy()
    return model.classifier.probabilities(patches).view(*scene.grid.shape, -1).numpy()


@pytest.mark.parametrize("tile", [(512, 512), (7, 11), (1, 30)])
def test_the_dense_map_equals_the_patch_wise_one_at_seams_and_edges(either_model, target, tile):
    expected, prediction = patch_by_patch(either_model, target), classify(either_model, target, tile=tile, device="cpu")
    assert np.array_equal(prediction.ids, expected.argmax(axis=-1) + 1)
    assert len(np.unique(prediction.ids)) > 1
    assert (
        np.abs(prediction.confidence - classify(either_model, target, device="cpu").confidence.astype(int)).max() <= 1
    )


def test_pixels_without_data_are_0_and_spoil_no_neighbour(model):
    ids = field_ids(seed=5)
    cube = cube_of(ids)
    cube[:20], cube[30, 30], cube[31, 31], cube[32, 32] = np.nan, np.inf, 0, -9999
    cube[40, 40, 3] = np.nan  # one band alone is bridged
    prediction = classify(model, replace(Scene.from_array(cube, WAVELENGTHS), nodata=-9999), tile=(10, 16))
    ids[:20] = ids[30, 30] = ids[31, 31] = ids[32, 32] = 0
    assert np.array_equal(prediction.ids, ids)
    assert np.array_equal(prediction.confidence > 0, ids > 0)


def test_the_map_keeps_the_labels_ids(source):
    scene, labels = source
    ids = np.array([0, 300, 7, 41], np.uint16)
    model = train(scene, labels_of(scene, ids[labels.ids]), Settings(recipe="plain", steps=60))
    assert np.array_equal(classify(model, scene).ids, ids[field_ids()])


def test_smoothing_cleans_fields_and_spares_a_road(model):
    ids = field_ids(seed=2)
    ids[20] = 1
    scene = Scene.from_array(cube_of(ids, noise=0.01), WAVELENGTHS)
    assert np.array_equal(classify(model, scene).ids, ids)


def test_mixed_labels_switch_smoothing_off(model):
    ids = np.random.default_rng(0).integers(1, 4, (30, 30)).astype(np.uint8)
    scene = scene_of(ids)
    assert train(scene, labels_of(scene, ids), Settings(recipe="plain", steps=1)).classifier.smoothing == 0
    assert model.classifier.smoothing == 1


def test_a_material_left_out_of_training_is_unknown_ground_and_doubted(model):
    ids = field_ids(4, (5, 5))
    prediction = classify(model, scene_of(ids))
    assert (prediction.unknown[ids == 4] > 100).all()
    assert (prediction.unknown[ids < 4] > 100).mean() < 0.05
    assert prediction.confidence[ids == 4].max() < 50 < np.percentile(prediction.confidence[ids < 4], 1)
    assert prediction.notes[-1].startswith(f"{(prediction.unknown > 100).mean():.0%} of scene is unlike")


def test_the_probabilities_sum_to_1_and_agree_with_the_map(model, target):
    probabilities, prediction = class_probabilities(model, target).read_stored(), classify(model, target)
    assert np.allclose(probabilities.sum(axis=-1), 1, atol=1e-5)
    assert np.array_equal(probabilities.argmax(axis=-1) + 1, prediction.ids)
    assert np.allclose(100 * probabilities.max(axis=-1), prediction.confidence, atol=0.51)


def test_stop_ends_a_classification(model, target):
    job = Job(lambda progress: progress.done == 2 and job.stop.set())
    with pytest.raises(Stopped):
        classify(model, target, job=job, tile=(5, 5))


def test_bfloat16_changes_no_class_even_where_many_are_close_calls(monkeypatch):
    torch.manual_seed(0)
    network, tile, winners = lenet.LeNet(24, 7), 20 * torch.randn(1, 72, 72, 24), []
    for dtype in (torch.float32, torch.bfloat16):
        monkeypatch.setattr(lenet, "fast_type", lambda device, dtype=dtype: dtype)
        with torch.no_grad():
            winners.append(network.probabilities(tile).argmax(dim=1))
    assert torch.equal(*winners)
    monkeypatch.setattr(lenet, "CLOSE_CALL", 0)
    assert not torch.equal(network.probabilities(tile).argmax(dim=1), winners[0])
