from dataclasses import replace

import numpy as np
import pytest
from affine import Affine

from spdda_engine.assessment import tally
from spdda_engine.assessment.accuracy import assess
from spdda_engine.assessment.review import review
from spdda_engine.assessment.sample import Sample, _map_seal, _points_seal, draw_sample
from spdda_engine.errors import SpddaError
from tests.assessment.maps import UTM, map_of, speckled

TRUTH = np.repeat(np.uint8([1, 2, 3]), [9000, 2500, 500]).reshape(120, 100)
MAP = map_of(speckled(TRUTH, 0.25, 3), place=UTM)


def reviewed(class_map, sample, labels):
    return review(assess(class_map, sample.reference(class_map, labels, class_map.classes)), sample=sample)


def test_the_worked_example_of_olofsson_and_others():
    """Table 8 and section 5.2 of their paper of 2014."""
    sizes = np.array([200_000, 150_000, 3_200_000, 6_450_000])
    counts = np.array([[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]])
    class_map = map_of(np.repeat(np.uint8([1, 2, 3, 4]), sizes).reshape(4000, 2500), dict.fromkeys([1, 2, 3, 4]), UTM)
    pixels = np.concatenate(
        [start + np.arange(n) for start, n in zip(sizes.cumsum() - sizes, counts.sum(1), strict=True)]
    )
    rows, cols = np.divmod(pixels, 2500)
    sample = Sample(rows, cols, _map_seal(class_map) + _points_seal(rows, cols))
    found = reviewed(class_map, sample, np.repeat([1, 2, 3, 4] * 4, counts.ravel())).estimates
    assert np.round(found.hectares).tolist() == [[21158, 11686, 285770, 581386], [6158, 3756, 15510, 16282]]
    assert np.round(found.overall, 2).tolist() == [0.95, 0.02]
    assert np.round(found.users, 2).tolist() == [[0.88, 0.73, 0.93, 0.96], [0.07, 0.10, 0.04, 0.02]]
    # The paper prints 0.23 and 0.01 where its own equation 7 gives 0.25 and 0.02.
    assert np.round(found.producers, 2).tolist() == [[0.75, 0.85, 0.93, 0.96], [0.21, 0.25, 0.03, 0.02]]


def test_intervals_hold_the_true_area_about_95_times_in_100(monkeypatch):
    monkeypatch.setattr(tally, "STRIP_PIXELS", 4000)
    class_map, held = replace(MAP, grid=replace(MAP.grid, crs=None)), []
    for seed in range(200):
        sample = draw_sample(class_map, 300, seed)
        shares = reviewed(class_map, sample, TRUTH[sample.rows, sample.cols]).estimates.shares
        held.append(np.abs(shares.value - np.array([9000, 2500, 500]) / 12000) <= shares.margin)
    assert 0.91 < np.mean(held) < 0.98


def test_rare_classes_get_their_points_and_no_pixel_is_drawn_twice():
    class_map = map_of(np.repeat([0, 1, 2, 3], [1000, 8799, 200, 1]).reshape(100, 100))
    sample = draw_sample(class_map, 400, seed=1)
    assert np.bincount(class_map.ids[sample.rows, sample.cols]).tolist() == [0, 342, 57, 1]
    assert len(set(zip(sample.rows, sample.cols, strict=True))) == 400
    assert draw_sample(class_map, 400, seed=1).seal == sample.seal != draw_sample(class_map, 400, seed=2).seal
    assert reviewed(class_map, sample, class_map.ids[sample.rows, sample.cols]).estimates.overall.value == 1
    with pytest.raises(SpddaError, match="takes 6 to"):
        draw_sample(class_map, 5)


def test_points_fall_evenly_on_the_ground_where_pixels_differ_in_area():
    hemisphere = map_of(np.ones((180, 720)), place=("EPSG:4326", Affine(0.5, 0, -180, 0, -0.5, 90)))
    assert np.mean(draw_sample(hemisphere, 3000).rows >= 120) == pytest.approx(0.5, abs=0.03)  # south of 30°


def test_only_a_probability_sample_of_this_map_gets_intervals():
    sample = draw_sample(MAP, 200)
    labels, number = TRUTH[sample.rows, sample.cols], np.arange(200)
    assert reviewed(MAP, sample, labels * (number < 120)).estimates.points == 120
    changed = replace(MAP, ids=speckled(MAP.ids, 0.001, 3, seed=5))
    refusals = {
        "not a random sample": review(assess(MAP, map_of(TRUTH))),
        "another map": reviewed(changed, sample, labels),
        "removed": reviewed(MAP, replace(sample, rows=sample.rows[1:], cols=sample.cols[1:]), labels[1:]),
        "added": review(assess(MAP, map_of(TRUTH)), sample=sample),
        "point 8 was skipped": reviewed(MAP, sample, labels * (number != 7)),
        "fewer than 2": reviewed(MAP, sample, labels * (number < 4)),
    }
    for reason, found in refusals.items():
        assert found.estimates is None
        assert reason in found.notes[-1]
