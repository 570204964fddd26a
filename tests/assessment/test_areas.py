import numpy as np
import pytest
from affine import Affine
from rasterio.warp import transform

from spdda_engine.assessment.areas import class_areas
from tests.assessment.maps import UTM, map_of

HALVES = np.repeat([1, 2], 200).reshape(20, 20)


@pytest.mark.parametrize(
    ("place", "square_metres"),
    [
        (UTM, 900),
        ((UTM[0], UTM[1] @ Affine.rotation(37) @ Affine.scale(1, 2)), 1800),
        (("EPSG:2263", Affine(10, 0, 990000, 0, -10, 200000)), 100 * (1200 / 3937) ** 2),  # US survey feet
    ],
)
def test_a_faithful_projection_gives_the_nominal_area(place, square_metres):
    np.testing.assert_allclose(class_areas(map_of(HALVES, place=place)).hectares, 200 * square_metres / 1e4)


@pytest.mark.parametrize(
    ("crs", "placing"),
    [
        ("EPSG:4326", Affine(0.5, 0, 10, 0, -1, 70)),
        ("EPSG:4326", Affine(1e-5, 0, -70, 0, -1e-5, -33)),
        ("EPSG:3857", Affine(30, 0, 1.5e6, 0, -30, 8.4e6)),
        ("EPSG:3857", Affine(5e4, 0, 1.5e6, 0, -5e4, 9e6)),
    ],
)
def test_degrees_and_web_mercator_agree_with_an_equal_area_projection(crs, placing):
    x, y = transform(crs, "EPSG:6933", *zip(*(placing @ corner for corner in ((0, 0), (20, 10), (0, 20))), strict=True))
    found = class_areas(map_of(HALVES, place=(crs, placing)))
    np.testing.assert_allclose(found.hectares, (x[1] - x[0]) * -np.diff(y) / 1e4, rtol=2e-4)
    assert found.on_ellipsoid


def test_a_world_map_has_the_area_of_the_earth():
    world = map_of(np.ones((360, 720)), place=("EPSG:4326", Affine(0.5, 0, -180, 0, -0.5, 90)))
    assert class_areas(world).hectares[0] / 100 == pytest.approx(510_065_622, rel=1e-4)


def test_another_planet_keeps_its_nominal_area():
    mars = "+proj=eqc +R=3396190 +units=m", Affine(20, 0, 0, 0, -20, 0)
    np.testing.assert_allclose(class_areas(map_of(HALVES, place=mars)).hectares, 8)


@pytest.mark.parametrize("place", [(None, None), (None, UTM[1])])
def test_without_georeferencing_there_are_only_pixels(place):
    found = class_areas(map_of([[1, 1, 2, 0]], place=place))
    assert (found.hectares, found.pixels.tolist()) == (None, [2, 1])
