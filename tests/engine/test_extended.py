import numpy as np
import pytest

from spdda_engine import Settings, SpddaError, augment, train
from spdda_engine.assessment.realism import realism
from spdda_engine.scene import tiles
from spdda_engine.scene.scene import Scene
from tests.synthetic import WAVELENGTHS, cube_of, field_ids


@pytest.fixture(scope="module")
def scene():
    cube = 1e4 * cube_of(field_ids(fields=(3, 3)))
    cube[0, 0] = np.nan
    return Scene.from_array(cube, WAVELENGTHS)


def test_the_extended_scene_has_no_seams(either_model, scene, monkeypatch):
    made = augment(either_model, scene, keep=15).extended
    whole = made.read_stored()
    monkeypatch.setattr(tiles, "COMPUTED_SIDE", 20)
    assert np.allclose(made.read_stored(), whole, rtol=1e-3, atol=0.5, equal_nan=True)
    assert np.allclose(made.read_stored(slice(3, 30, 4), slice(5, 36, 3)), whole[3:30:4, 5:36:3], rtol=1e-3, atol=0.5)


def test_it_has_the_kept_bands_and_the_sources_units_and_gaps(model, scene):
    made = augment(model, scene, keep=15)
    assert made.extended.bands.wavelengths == pytest.approx(WAVELENGTHS[made.kept])
    assert made.kept.sum() == 15
    assert made.scores[made.kept].min() >= made.scores[~made.kept].max()
    values, valid = made.extended.read()
    assert np.argwhere(~valid).tolist() == [[0, 0]]
    assert values.mean() == pytest.approx(scene.read().values[..., made.kept].mean(), rel=0.1)
    assert np.allclose(made.kept_source.read().values, scene.read().values[..., made.kept], rtol=1e-4)


def test_the_seed_draws_the_augmentation(model, scene):
    first, again, other = (augment(model, scene, seed=seed, keep=12).extended.read().values for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_realism_is_the_angles_mean_and_deviation_and_the_pictures_psnr():
    random = np.random.default_rng(0)
    before = random.uniform(1, 2, (40, 40, 6))
    after = before + random.normal(0, 0.01, before.shape)
    found = realism(Scene.from_array(before), Scene.from_array(after))
    angles = np.arccos((before * after).sum(-1) / np.linalg.norm(before, axis=-1) / np.linalg.norm(after, axis=-1))
    assert (found.sam_mean, found.sam_std) == pytest.approx((angles.mean(), angles.std()), rel=1e-3)
    assert found.psnr_db == pytest.approx(20 * np.log10(0.96 / 0.01), abs=0.5)


def test_the_plain_recipe_has_nothing_to_show(source):
    with pytest.raises(SpddaError, match="no generator"):
        augment(train(*source, Settings(recipe="plain", steps=1)), source[0])
