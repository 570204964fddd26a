"""One model, scenes of other sensors."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from affine import Affine

from spdda_engine import Settings, SpddaError, classify, open_labels, open_scene, train
from spdda_engine.adaptation.calibration import gain_to_source
from spdda_engine.adaptation.matching import choose_bands, match_bands
from spdda_engine.adaptation.quantity import quantity_of
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.noise import clean_bands
from spdda_engine.scene.scene import Scene
from tests.synthetic import WAVELENGTHS, cube_of, field_ids, labels_of, reflectance, scene_of

IDS = field_ids(seed=4)
FINE = np.arange(420.0, 2400, 10)


def sunlit(wavelengths):
    lines = sum(np.exp(-0.5 * ((wavelengths - line) / 25) ** 2) for line in (940, 1130))
    return (550 / wavelengths) * (1 - 0.7 * lines)


@pytest.mark.parametrize(
    "wavelengths",
    [
        np.linspace(440, 1280, 10),
        FINE,
        WAVELENGTHS[::-1],
        np.r_[np.arange(430.0, 1000, 12), np.arange(905.0, 1300, 20)],
        np.arange(430.0, 800, 15),
    ],
    ids=["coarser", "finer and wider", "falling", "overlapping detectors", "part of the range"],
)
def test_other_bands_are_matched_by_wavelength(model, wavelengths):
    assert (classify(model, scene_of(IDS, wavelengths)).ids == IDS).mean() > 0.98


def test_the_scale_makes_no_difference(model):
    cube = cube_of(IDS, noise=0.05)
    maps = [classify(model, Scene.from_array(cube * scale, WAVELENGTHS)).ids for scale in (1, 1e4, 1e-6)]
    assert (maps[0] == maps[1]).mean() > 0.999 < (maps[0] == maps[2]).mean()


def test_bad_and_empty_bands_are_estimated_and_cost_no_pixel(model):
    cube = cube_of(IDS)
    cube[..., 4:9], cube[..., 15] = np.nan, 99
    scene = replace(Scene.from_array(cube), bands=Bands(np.arange(24) != 15, WAVELENGTHS))
    prediction = classify(model, scene)
    assert (prediction.ids == IDS).mean() > 0.98
    assert "lacks 6 of the model's 24 bands" in prediction.notes[0]


def test_a_scene_with_the_models_bands_is_left_as_it_is():
    scene = scene_of(IDS)
    assert match_bands(scene, choose_bands(scene)).matrix == pytest.approx(np.eye(24), abs=1e-6)


def test_a_finer_scene_is_blurred_to_the_models_widths():
    fine, coarse = np.arange(420.0, 1300, 2), np.arange(500.0, 1200, 40)
    match = match_bands(scene_of(IDS, fine), choose_bands(scene_of(IDS, coarse)))
    response = np.exp(-0.5 * ((fine[:, None] - coarse) / (40 / 2.355)) ** 2)
    wavy = np.sin(fine / 20)
    assert wavy[match.bands] @ match.matrix == pytest.approx(wavy @ response / response.sum(axis=0), abs=0.03)


def test_without_wavelengths_only_equal_band_counts_are_accepted(model):
    prediction = classify(model, Scene.from_array(cube_of(IDS)))
    assert (prediction.ids == IDS).mean() > 0.98
    assert "band for band" in prediction.notes[0]
    with pytest.raises(SpddaError, match=r"bare has 23 bands.*no wavelengths"):
        classify(model, Scene.from_array(cube_of(IDS)[..., 1:], name="bare"))


def test_a_source_without_wavelengths_maps_its_own_sensor():
    scene = Scene.from_array(cube_of(IDS))
    model = train(scene, labels_of(scene, IDS), Settings(steps=40))
    assert (classify(model, scene_of(field_ids())).ids == field_ids()).mean() > 0.98


def test_too_little_overlap_is_refused_with_the_remedy(model, source):
    infrared = scene_of(IDS, np.arange(1250.0, 2400, 20), name="swir")
    with pytest.raises(SpddaError, match=r"swir .* too few of the model's bands .*--for"):
        classify(model, infrared)
    with pytest.raises(SpddaError, match="too few"):
        train(*source, meant_for=[infrared])


def test_radiance_is_refused_by_a_model_of_reflectance_and_the_reverse(model):
    radiance = Scene.from_array(cube_of(IDS, FINE) * sunlit(FINE), FINE, "level1")
    with pytest.raises(SpddaError, match="level1 holds radiance"):
        classify(model, radiance)
    with pytest.raises(SpddaError, match="holds reflectance"):
        classify(train(radiance, labels_of(radiance, IDS), Settings(recipe="plain", steps=1)), scene_of(IDS, FINE))


def test_water_is_not_taken_for_radiance():
    water = np.exp(-(FINE - 420) / 120) * sunlit(FINE)
    assert quantity_of(Scene.from_array(np.ones((9, 9, 1)) * water, FINE)) is None


def test_far_apart_pixel_sizes_are_pointed_out(model):
    scene = scene_of(IDS)
    coarse = replace(scene, grid=replace(scene.grid, crs="EPSG:32633", transform=Affine(30, 0, 4e5, 0, -30, 58e5)))
    airborne = replace(model, card=model.card.model_copy(update={"pixel_metres": 1.0}))
    assert "pixels of 30 m and the training scene of 1 m" in classify(airborne, coarse).notes[0]


def test_water_vapour_static_and_spikes_are_left_out():
    cube = cube_of(IDS, FINE)
    cube[..., 20] = np.random.default_rng(1).uniform(0.1, 0.3, IDS.shape)
    cube[..., 50] *= 4
    dropped = set(FINE) - set(FINE[clean_bands(Scene.from_array(cube, FINE))])
    assert dropped == {FINE[20], FINE[50], *range(1340, 1470, 10), *range(1780, 1990, 10)}


def test_the_one_band_that_tells_two_classes_apart_is_no_noise():
    ids = field_ids(2)
    cube = cube_of(np.ones_like(ids), noise=0.001)
    cube[ids == 2, 11] *= 0.5
    assert 11 in clean_bands(Scene.from_array(cube, WAVELENGTHS))


def spectra_of(materials, seed):
    random = np.random.default_rng(seed)
    spectra = reflectance(random.choice(materials, (800, 1)) + 0.1 * random.normal(size=(800, 1)), WAVELENGTHS)
    return torch.tensor(spectra * (1 + 0.004 * random.normal(size=spectra.shape)), dtype=torch.float32)


@pytest.mark.parametrize(
    "materials", [[1, 2, 3], [1, 1, 1, 1, 1, 1, 2, 3], [2, 3, 6, 6]], ids=["same", "shares", "new"]
)
@pytest.mark.parametrize("ripple", [0, 0.05])
def test_calibration_finds_the_gain_whatever_the_class_shares(materials, ripple):
    wavelengths = torch.tensor(WAVELENGTHS, dtype=torch.float32)
    error = 1 + ripple * torch.sin(wavelengths / 45)
    left = error * gain_to_source(spectra_of(materials, 0) * error, spectra_of([1, 2, 3], 1), wavelengths)
    assert left.std() < 0.012


def test_a_scene_of_one_new_material_is_not_calibrated_into_a_known_one(model):
    prediction = classify(model, scene_of(np.full((30, 30), 2.2)))
    assert (prediction.unknown > 100).mean() > 0.95


def test_crops_of_the_training_scene_are_mapped_as_within_it(shared):
    scene = open_scene(shared / "data/indian_pines/indian_pines.mat")
    model = train(scene, open_labels(scene.path, scene), Settings(recipe="plain", steps=500))
    cube, whole = scene.read_stored(), classify(model, scene).ids
    for top, left in ((114, 14), (100, 0), (0, 100), (60, 60)):
        window = np.s_[top : top + 31, left : left + 31]
        crop = classify(model, Scene.from_array(cube[window], scene.bands.wavelengths)).ids
        assert (crop == whole[window])[6:-6, 6:-6].all()


def test_a_lake_is_not_taken_for_radiance(shared):
    scene = open_scene(shared / "data/jasper_samson/jasper.mat")
    assert quantity_of(Scene.from_array(scene.read_stored()[73:98, 24:49], scene.bands.wavelengths)) is None


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("data/indian_pines/indian_pines.mat", "radiance"),
        ("formats/real/isofit_avirisng/ang20170323t202244_rdn_7000-7010", "radiance"),
        ("formats/real/enmapbox_potsdam/derived_potsdam_mosaic.tif", "reflectance"),
        ("formats/real/enmapbox_berlin/EnMAP_BerlinUrbanGradient.bsq", "reflectance"),
        ("formats/real/neonhs/ex.h5", "reflectance"),
        ("data/neon_idtrees/osbs.mat", "reflectance"),
    ],
)
def test_real_scenes_are_told_apart(shared, file, expected):
    assert quantity_of(open_scene(shared / file)) == expected
