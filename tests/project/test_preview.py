from dataclasses import replace

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from spdda_engine.demo import demo_project
from spdda_engine.labels.regions import rasterise
from spdda_engine.labels.samples import MOST_SPECTRA, class_spectra
from spdda_engine.labels.separability import hints, separability
from spdda_engine.mapping import preview
from spdda_engine.mapping.preview import Discriminant, Preview
from spdda_engine.scene.picture import class_colours
from spdda_engine.scene.scene import Scene
from tests.project.fields import CLASSES, COLS, ROWS, SHAPE, TRUTH, WAVELENGTHS, field_cube, rectangle

WHOLE = slice(0, ROWS, 1), slice(0, COLS, 1)


@pytest.fixture
def scene():
    return Scene.from_array(field_cube(), WAVELENGTHS)


def previewed(scenes, labelled, window=WHOLE):
    quick = Preview(scenes)
    return quick.painter(quick.features.by_class(labelled), CLASSES)(*window)


def expected():
    rgba = class_colours(CLASSES)[TRUTH]
    rgba[0, 0] = 0
    return rgba


def test_one_pixel_a_class_is_enough(scene):
    ids = rasterise([rectangle(number + 1, 20 * number + 5, 5, 20 * number + 6, 6) for number in range(3)], SHAPE)
    assert np.array_equal(previewed([scene], [(scene, ids)]), expected())


def test_labels_carry_over_to_a_scene_with_other_bands_and_units(scene):
    wavelengths = np.linspace(1300, 450, 60)
    other = Scene.from_array(np.where(field_cube(wavelengths) < 0, 0, 1e4 * field_cube(wavelengths)), wavelengths)
    assert np.array_equal(previewed([other, scene], [(scene, TRUTH)]), expected())


def test_a_scene_whose_bands_cannot_be_matched_is_left_out(scene):
    assert Preview([Scene.from_array(field_cube()), scene]).features.by_class([(scene, TRUTH)]) == {}


def test_a_large_view_is_predicted_at_a_coarser_step(scene, monkeypatch):
    monkeypatch.setattr(preview, "MOST_PIXELS", 700)
    assert np.array_equal(previewed([scene], [(scene, TRUTH)])[2:], expected()[2:])


def test_the_discriminant_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    mixing = random.normal(size=(5, 5))
    samples = {number: random.normal(number / 2, size=(500, 5)) @ mixing for number in (1, 2, 3)}
    features = np.concatenate(list(samples.values()))
    peer = LinearDiscriminantAnalysis().fit(features, np.repeat(list(samples), 500))
    assert (Discriminant(samples).predict(features) == peer.predict(features)).mean() > 0.97


def test_samples_skip_nodata_and_only_new_pixels_are_read(scene):
    reads = []
    counted = replace(scene, reader=lambda *window: reads.append(window[:2]) or scene.reader(*window))
    ids = np.where(TRUTH == 3, TRUTH, 0)
    ids[0, :3] = 1
    assert {one: len(spectra) for one, spectra in class_spectra(counted, ids).items()} == {1: 2, 3: MOST_SPECTRA}
    reads.clear()
    ids[7, 25] = 2
    assert len(class_spectra(counted, ids)[2]) == 1
    assert reads == [(slice(7, 8, 1), slice(25, 26, 1))]


def test_separability_is_the_jeffries_matusita_distance():
    random = np.random.default_rng(0)
    samples = {
        number: random.normal(size=(20_000, 4)) + np.array([shift, 0, 0, 0]) for number, shift in ((1, 0), (2, 2))
    }
    samples[3] = random.normal(50, size=(5, 4))
    pairs = separability(CLASSES, samples)
    assert pairs[0].distance == pytest.approx(2 * (1 - np.exp(-(2**2) / 8)), abs=0.02)
    assert [pair.verdict for pair in pairs] == ["poor", "good", "good"]
    small, alike = hints(CLASSES, samples, pairs)
    assert "Soil (5)" in small
    assert "Water from Forest" in alike


def test_the_demo_trains_and_scores_on_different_fields(tmp_path):
    project = demo_project(tmp_path)
    (source,), (target,) = project.sources, project.targets
    real, simulated = source.open(), target.open()
    training, reference = project.labels(source, real.grid, "training"), project.labels(target, real.grid, "reference")
    assert (len(real.bands), len(simulated.bands), target.name) == (200, 72, "Simulated second sensor")
    assert (real.read_stored().min(), real.read_stored().max()) == (955, 9604)
    assert not np.any(training.ids * reference.ids)
    totals = [training.counts()[entry] + reference.counts()[entry] for entry in project.classes]
    assert totals == [1428, 830, 483, 730, 972, 2455, 593, 1265]
    assert min(reference.counts().values()) > 0
