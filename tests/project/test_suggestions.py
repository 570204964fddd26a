import numpy as np

from spdda_engine.mapping.suggestions import suggest_places


def doubtful_map():
    """Class 1 has two doubtful fields, class 2 a less doubtful one and a single hopeless pixel."""
    ids, confidence = np.ones((90, 120), np.uint8), np.full((90, 120), 100, np.uint8)
    ids[:, 60:] = 2
    confidence[9:15, 9:15], confidence[60:66, 9:15], confidence[30:36, 90:96], confidence[80, 110] = 30, 40, 50, 1
    ids[75:, :30] = confidence[75:, :30] = 0
    return ids, confidence


def test_places_are_doubtful_fields_of_every_class_before_single_pixels():
    ids, confidence = doubtful_map()
    places = suggest_places(ids, confidence, np.zeros_like(ids))
    assert [confidence[place] for place in places[:3]] == [30, 50, 40]
    assert all(ids[place] for place in places)


def test_a_corrected_field_is_not_suggested_again():
    ids, confidence = doubtful_map()
    corrected = np.zeros_like(ids)
    corrected[11, 11] = 2
    assert 30 not in [confidence[place] for place in suggest_places(ids, confidence, corrected)]


def test_a_map_without_data_has_none():
    nothing = np.zeros((2, 2), np.uint8)
    assert suggest_places(nothing, nothing, nothing) == []
