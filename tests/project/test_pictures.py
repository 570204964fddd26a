from dataclasses import replace

import numpy as np
import pytest
from affine import Affine
from hypothesis import given, settings
from hypothesis import strategies as st

from spdda_engine.scene.bands import Bands
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.picture import Look, Picture, metres_per_pixel, presets, ramp_painter
from spdda_engine.scene.picture_tiles import TiledPicture
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.spectra import Spectrum, laid_out
from tests.project.fields import field_cube

ALL = slice(None)
LARGE = Scene.from_array(np.random.default_rng(0).integers(1, 255, (700, 900, 3), np.uint8))


def test_presets_go_by_wavelength_and_only_where_the_scene_reaches():
    scene = Scene.from_array(np.ones((4, 4, 5)), np.array([860.0, 470, 640, 555, 700]))
    assert presets(scene) == {"True colour": (2, 3, 1), "Colour infrared": (0, 2, 3)}
    assert Picture(scene).bands == (2, 3, 1)


def test_the_stretch_leaves_nodata_out_and_clips_two_percent_at_each_end():
    rgba = Picture(Scene.from_array(field_cube()), Look((20,)))(ALL, ALL)
    assert np.flatnonzero(rgba[..., 3] == 0).tolist() == [0]
    assert (rgba[..., 0] == 255).mean() == pytest.approx(0.02, abs=0.005)
    assert np.array_equal(rgba[..., 0], rgba[..., 2])


def test_a_constant_or_switched_off_band_can_be_shown():
    scene = replace(Scene.from_array(np.full((4, 4, 3), 7)), bands=Bands(np.array([False, True, True])))
    assert Picture(scene, Look((0,)))(ALL, ALL)[0, 0].tolist() == [0, 0, 0, 255]


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.integers(0, 699), st.integers(0, 899), st.integers(1, 700), st.integers(1, 300))
def test_tiles_make_the_same_picture(top, left, size, step):
    window = slice(top, min(top + size, 700), step), slice(left, min(left + size, 900), step)
    assert np.array_equal(TiledPicture(Picture(LARGE))(*window), Picture(LARGE)(*window))


def test_tiles_come_a_few_at_a_time_and_are_read_once():
    reads = []
    picture = Picture(replace(LARGE, reader=lambda *window: reads.append(window) or LARGE.reader(*window)))
    tiled, window = TiledPicture(picture), (slice(0, 700, 1), slice(0, 900, 1))
    assert picture.limits.shape == (2, 3)
    reads.clear()
    assert [tiled.within(0, *window)[1] for _ in range(13)] == [False] * 11 + [True] * 2
    assert len(reads) == 12


def test_a_ramp_leaves_nan_transparent():
    paint = ramp_painter(lambda rows, cols: np.array([[0, 2, np.nan]]), 0, 2, ("#000000", "#ff0000"))
    assert paint(ALL, ALL)[0].tolist() == [[0, 0, 0, 255], [255, 0, 0, 255], [0, 0, 0, 0]]


@pytest.mark.parametrize(
    ("crs", "transform", "metres"),
    [
        ("EPSG:32633", Affine.rotation(30) @ Affine.scale(30, -30), 30),
        ("EPSG:2263", Affine.scale(10, -10), 3.048),
        ("EPSG:4326", Affine(0.001, 0, 10, 0, -0.001, 60), 55.66),
    ],
)
def test_pixel_sizes_are_in_metres(crs, transform, metres):
    assert metres_per_pixel(Grid(2, 2, crs, transform)) == pytest.approx(metres, rel=1e-3)


def test_a_spectrum_is_sorted_and_broken_at_bad_and_absent_bands():
    bands = Bands(np.ones(7, bool), np.array([420.0, 400, 410, 430, 440, 900, 910]))
    x, y = laid_out(Spectrum(bands, np.array([0, 1, 2, 4, 5, 6]), np.array([3.0, 1, 2, 5, 6, 7])))
    assert x.tolist() == [400, 410, 420, 430, 440, 900, 900, 910]
    np.testing.assert_equal(y, [1, 2, 3, np.nan, 5, np.nan, 6, 7])
