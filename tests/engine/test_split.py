import numpy as np
import pytest
from scipy import ndimage

from spdda_engine import Settings, train
from spdda_engine.scene.scene import Scene
from spdda_engine.training.split import Part, split_labels
from tests.synthetic import WAVELENGTHS, field_ids, interiors, labels_of, scene_of

LAYOUTS = {
    "fields": interiors(field_ids(4, (6, 6))),
    "wall to wall": field_ids(4, (9, 9)),
    "mixed town": np.random.default_rng(0).integers(1, 5, (90, 90)).astype(np.uint8),
    "points": np.random.default_rng(0).choice(5, (90, 90), p=[0.98, *4 * [0.005]]).astype(np.uint8),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_class_is_on_both_sides_and_no_training_patch_holds_a_validation_pixel(layout, seed):
    ids = LAYOUTS[layout]
    parts = split_labels(ids, seed)
    training, held = parts == Part.TRAINING, parts == Part.HELD_OUT
    assert set(ids[training]) == set(ids[held]) == {1, 2, 3, 4}
    assert not (ndimage.binary_dilation(training, np.ones((13, 13))) & held).any()
    assert np.array_equal(parts > 0, ids > 0)
    assert 0.08 < held.sum() / (ids > 0).sum() < 0.35


def test_fields_are_held_out_whole():
    ids = LAYOUTS["fields"]
    held = split_labels(ids, 0) == Part.HELD_OUT
    regions, count = ndimage.label(ids)
    assert set(ndimage.mean(held, regions, range(1, count + 1))) == {0, 1}


def test_a_class_with_one_region_trains_and_is_reported_as_not_validated():
    ids = field_ids(2, (4, 4))
    ids[:12, :12] = 3
    scene = scene_of(ids)
    model = train(scene, labels_of(scene, interiors(ids)), Settings(recipe="plain", steps=20))
    assert model.card.outcome.not_validated == (3,)
    assert [entry.id for entry in model.card.classes] == [1, 2, 3]
    assert "Not validated" in model.card.summary()[-1]


def test_there_is_no_validation_where_nothing_can_be_held_out():
    ids = field_ids(2, (1, 2))
    scene = scene_of(ids)
    assert train(scene, labels_of(scene, ids), Settings(recipe="plain", steps=5)).card.outcome.validation is None


def test_validation_is_near_chance_where_fields_have_random_classes():
    random = np.random.default_rng(0)
    own_spectra = random.uniform(0.1, 0.5, (14, 14, len(WAVELENGTHS))).repeat(12, axis=0).repeat(12, axis=1)
    scene = Scene.from_array(own_spectra + 0.003 * random.normal(size=own_spectra.shape), WAVELENGTHS)
    model = train(scene, labels_of(scene, field_ids(4, (14, 14))), Settings(recipe="plain", steps=500))
    assert model.curves["source"][280:300].mean() < 0.3  # it knows the training fields by heart
    assert model.card.outcome.validation.aa < 0.45
