import numpy as np
import pytest
from scipy import ndimage

from spdda_engine.errors import SpddaError, Stopped
from spdda_engine.mapping import cleanup
from spdda_engine.mapping.cleanup import Cleanup, clean, clean_window
from spdda_engine.progress import Job
from tests.assessment.maps import UTM, map_of, speckled
from tests.synthetic import field_ids

NOISY = speckled(field_ids(4, (5, 6), 10), 0.55, 4)
NOISY[20:24, 10:50] = 0
CONFIDENCE = np.random.default_rng(1).integers(1, 101, NOISY.shape, np.uint8)


def commonest(window):
    own, votes = int(window[len(window) // 2]), np.bincount(window.astype(int), minlength=2)
    votes[0] = 0
    return own if not own or votes[own] == votes.max() else votes.argmax()


@pytest.mark.parametrize("side", [3, 5, 17])
def test_the_majority_filter_leaves_no_seams(side, monkeypatch):
    monkeypatch.setattr(cleanup, "TILE", (7, 11))
    expected = ndimage.generic_filter(NOISY, commonest, side, mode="constant")
    np.testing.assert_array_equal(clean(map_of(NOISY), Cleanup(majority=side)).ids, expected)


def test_no_patch_is_left_below_the_unit_and_larger_ones_keep_their_class():
    raw = map_of(NOISY.copy(), place=UTM)
    ids = clean(raw, Cleanup(min_hectares=0.9)).ids
    np.testing.assert_array_equal(ids, clean(raw, Cleanup(min_pixels=10)).ids)
    np.testing.assert_array_equal(raw.ids, NOISY)
    np.testing.assert_array_equal(ids == 0, NOISY == 0)
    for value in range(1, 5):
        assert np.bincount(ndimage.label(ids == value)[0].ravel()).min() >= 10
        patches = ndimage.label(value == NOISY)[0]
        assert (ids[(patches > 0) & (np.bincount(patches.ravel())[patches] >= 10)] == value).all()


def test_a_wide_field_of_speckle_takes_few_passes():
    ids, stages = np.random.default_rng(0).integers(1, 13, (300, 300)), []
    ids[:5, :5] = 1
    found = clean(map_of(ids), Cleanup(min_pixels=20), job=Job(lambda progress: stages.append(progress.stage))).ids
    assert stages.count("Merging small patches") < 30
    assert min(np.bincount(ndimage.label(found == value)[0].ravel()).min() for value in range(1, 13)) >= 20


@pytest.mark.parametrize(("highest", "unclassified"), [(2, 3), (255, 256), (65535, 2)])
def test_doubtful_pixels_get_an_entry_of_their_own(highest, unclassified):
    found = clean(map_of([[1, highest, highest, 0]]), Cleanup(min_confidence=60), np.uint8([[60, 59, 99, 0]]))
    assert found.ids.tolist() == [[1, unclassified, highest, 0]]
    assert (found.classes[-1].id, found.classes[-1].name) == (unclassified, "Unclassified")


@pytest.mark.parametrize("window", [np.s_[0:9, 0:13], np.s_[17:40, 31:60], np.s_[3:50:4, 5:44:3]])
@pytest.mark.parametrize("settings", [Cleanup(min_confidence=30, majority=5), Cleanup(majority=3, min_pixels=12)])
def test_a_preview_shows_the_finished_map(window, settings, monkeypatch):
    monkeypatch.setattr(cleanup, "PREVIEW_MARGIN", 20)
    whole = clean(map_of(NOISY), settings, CONFIDENCE).ids
    np.testing.assert_array_equal(clean_window(map_of(NOISY), settings, window, CONFIDENCE), whole[window])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"majority": 4}, "odd"),
        ({"min_confidence": 101}, "percentage"),
        ({"min_confidence": 50}, "no confidence layer"),
        ({"min_hectares": float("nan")}, "positive"),
        ({"min_hectares": 1}, "georeferenced"),
        ({"min_pixels": 3000}, "as large as the map"),
    ],
)
def test_impossible_settings_are_refused(values, message):
    with pytest.raises(SpddaError, match=message):
        clean(map_of(NOISY), Cleanup(**values))


def test_cleaning_can_be_stopped():
    job = Job()
    job.stop.set()
    with pytest.raises(Stopped):
        clean(map_of(NOISY), Cleanup(majority=3), job=job)
