"""Scenes and labels at the edge of what makes sense go through every command."""

import numpy as np
import pytest

from spdda_engine import open_labels, open_scene
from tests.synthetic import WAVELENGTHS, cube_of, field_ids, write_envi

IDS = field_ids()
SPOTS = np.random.default_rng(0).random(IDS.shape) < 0.05
RECIPES = {"default": "--steps 60", "paper": "--recipe paper --steps 2 --batch-size 4"}


def changed(where, value):
    cube = cube_of(IDS)
    cube[where] = value
    return cube, IDS


def one_pixel_class():
    ids = IDS.copy()
    ids[20, 20] = 4
    return cube_of(ids), ids


SCENES = {
    "NaN": changed(SPOTS, np.nan),
    "infinities": changed(SPOTS, np.where(np.arange(24) % 2, np.inf, -np.inf)),
    "an infinite band": changed(np.s_[..., 5], np.inf),
    "all-zero pixels": changed(SPOTS, 0),
    "constant bands": changed(np.s_[..., 3:7], 0.25),
    "negative values": (cube_of(IDS) - 0.3, IDS),
    "huge values": (cube_of(IDS) * 1e15, IDS),
    "tiny values": (cube_of(IDS) * 1e-12, IDS),
    "no noise": (cube_of(IDS, noise=0), IDS),
    "smaller than a patch": (cube_of(field_ids(2, (1, 2), 3)), field_ids(2, (1, 2), 3)),
    "one row": (cube_of(IDS[:1]), IDS[:1]),
    "two pixels": (cube_of(np.uint8([[1, 2]])), np.uint8([[1, 2]])),
    "a class of one pixel": one_pixel_class(),
}


def whole_job(spdda, cube, ids, options, wavelengths=WAVELENGTHS):
    write_envi("scene.hdr", cube, wavelengths)
    write_envi("labels.hdr", ids)
    spdda.json(f"train scene.hdr --labels labels.hdr --out model.spdda {options}")
    spdda.json("classify model.spdda scene.hdr --out map.tif --probabilities odds.tif")
    spdda.json("refine model.spdda scene.hdr --labels labels.hdr --out refined.spdda")
    spdda.json("augment model.spdda scene.hdr --out extended.tif")
    has_data = open_scene("scene.hdr").read().valid
    assert np.array_equal(open_labels("map.tif").ids > 0, has_data)
    assert np.allclose(open_scene("odds.tif").read_stored().sum(axis=-1)[has_data], 1, atol=1e-3)
    assert np.isfinite(open_scene("extended.tif").read_stored()[has_data]).all()
    return spdda.json("assess map.tif --labels labels.hdr")["oa"]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", SCENES)
def test_it_is_learnt_and_mapped(spdda, name):
    assert whole_job(spdda, *SCENES[name], RECIPES["default"]) > 0.97


@pytest.mark.parametrize("name", ["NaN", "two pixels"])
def test_the_paper_recipe_takes_it_too(spdda, name):
    assert whole_job(spdda, *SCENES[name], RECIPES["paper"]) > 0.1


def test_300_classes(spdda):
    random, ids = np.random.default_rng(0), np.arange(1, 301, dtype=np.uint16).reshape(15, 20).repeat(5, 0).repeat(5, 1)
    spectra = 1 + 0.04 * random.normal(size=(301, 24)).cumsum(axis=1)
    cube = spectra[ids] + 0.002 * random.normal(size=(*ids.shape, 24))
    assert whole_job(spdda, cube.astype(np.float32), ids, "--steps 300") > 0.9
    assert spdda("assess map.tif --labels labels.hdr --model model.spdda --report report.html")[0] == 0


@pytest.mark.parametrize(("value", "message"), [(np.nan, "no pixel with"), (0, "no pixel with"), (1e25, "extreme")])
def test_a_scene_without_measurements_gets_a_message(spdda, files, value, message):
    write_envi("empty.hdr", np.full((40, 60, 24), value, np.float32), WAVELENGTHS)
    for command in (
        "train empty.hdr --labels labels.hdr --out new.spdda",
        "classify model.spdda empty.hdr --out a.tif",
    ):
        code, _, errors = spdda(command)
        assert (code, message in errors) == (1, True), errors
