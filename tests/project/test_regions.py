import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from spdda_engine.labels import regions
from spdda_engine.labels.regions import (
    Region,
    erased,
    moved,
    outline,
    polygon_pixels,
    rasterise,
    region_at,
    split_into_fields,
    stroke_pixels,
    touching,
)
from spdda_engine.labels.wand import grow
from spdda_engine.scene.scene import Scene
from tests.project.fields import COLS, SHAPE, TRUTH, WAVELENGTHS, field_cube, rectangle


def test_a_polygon_takes_the_pixels_whose_centres_lie_inside_even_over_the_edge():
    corners = [(-5.3, 3.1), (30.2, -8.7), (71.9, 25.2), (20.4, 18.3), (9.1, 55.6)]
    rows, cols = np.indices(SHAPE) + 0.5
    expected = np.flatnonzero(shapely.contains_xy(shapely.Polygon(corners), cols, rows))
    assert np.array_equal(polygon_pixels(corners, SHAPE), expected)
    assert len(polygon_pixels([(-9, -9), (-1, -9), (-1, -1)], SHAPE)) == 0


@pytest.mark.parametrize(("width", "count"), [(1, 1), (3, 9), (5, 21)])
def test_a_dab_of_the_brush_is_round(width, count):
    assert len(stroke_pixels([(10.2, 10.9)], width, SHAPE)) == count


def test_a_stroke_leaves_no_gap_between_mouse_positions():
    assert stroke_pixels([(2.5, 0.5), (9.5, 0.5)], 1, SHAPE).tolist() == list(range(2, 10))


def test_the_later_region_counts_but_nothing_covers_a_correction():
    training, correction = rectangle(1, 0, 0, 6, 1), rectangle(300, 4, 0, 5, 1, "correction")
    stack = [training, correction, rectangle(2, 2, 0, 5, 1, "reference")]
    assert rasterise(stack, SHAPE, ["training"])[0, :7].tolist() == [1, 1, 0, 0, 0, 1, 0]
    assert rasterise(stack, SHAPE, ["reference"])[0, :7].tolist() == [0, 0, 2, 2, 0, 0, 0]
    assert rasterise(stack, SHAPE, ["correction"])[0, :7].tolist() == [0, 0, 0, 0, 300, 0, 0]
    assert [region_at(stack, SHAPE, 0, col) for col in (0, 4, 6)] == [training, correction, None]
    assert touching(stack, SHAPE, np.array([0, COLS])) == [training]


def test_a_moved_region_does_not_wrap_round_the_edge():
    painted = Region(1, np.array([COLS - 2, COLS - 1], np.uint32))
    assert moved(painted, SHAPE, 1, 1).pixels.tolist() == [2 * COLS - 1]


def test_an_erased_polygon_is_no_longer_one():
    rest = erased(rectangle(1, 0, 0, 3, 1), np.array([1]))
    assert (rest.pixels.tolist(), rest.corners) == ([0, 2], ())


def test_the_outline_runs_along_pixel_edges():
    lines = outline([rectangle(1, 3, 7, 4, 8)], SHAPE)
    assert sorted(lines.tolist()) == [[3, 7, 3, 8], [3, 7, 4, 7], [3, 8, 4, 8], [4, 7, 4, 8]]


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(arrays(np.uint16, (7, 9), elements=st.sampled_from([0, 1, 2, 700])))
def test_a_raster_comes_back_from_its_fields(ids):
    fields = split_into_fields(ids)
    assert np.array_equal(rasterise(fields, ids.shape), ids)
    assert all((np.diff(field.pixels.astype(int)) > 0).all() for field in fields)


def test_labels_in_too_many_pieces_become_one_region_a_class(monkeypatch):
    ids = np.tile(np.array([1, 2], np.uint8), (4, 5))
    assert len(split_into_fields(ids)) == 10
    monkeypatch.setattr(regions, "MOST_FIELDS", 7)
    assert len(fields := split_into_fields(ids)) == 2
    assert np.array_equal(rasterise(fields, ids.shape), ids)


def test_the_wand_takes_the_whole_field_and_no_more():
    scene = Scene.from_array(field_cube(), WAVELENGTHS)
    assert np.array_equal(grow(scene, 2, 22, 2), np.flatnonzero(TRUTH == 2))
    assert len(grow(scene, 0, 0, 2)) == 0


def test_the_wand_takes_water_whose_spectra_are_all_noise():
    cube = field_cube()
    cube[TRUTH == 1] = np.random.default_rng(0).normal(0.001, 0.001, cube[TRUTH == 1].shape)
    assert np.array_equal(grow(Scene.from_array(cube, WAVELENGTHS), 20, 10, 2.5), np.flatnonzero(TRUTH == 1))
