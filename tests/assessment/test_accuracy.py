import numpy as np
import pytest
from sklearn import metrics

from spdda_engine.assessment import tally
from spdda_engine.assessment.accuracy import assess
from spdda_engine.assessment.comparison import compare
from spdda_engine.assessment.typed_pairs import corrected_pairing
from spdda_engine.errors import SpddaError
from tests.assessment.maps import map_of, speckled


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("seed", range(4))
def test_figures_equal_scikit_learns(seed, monkeypatch):
    monkeypatch.setattr(tally, "STRIP_PIXELS", 200)
    random = np.random.default_rng(seed)
    truth = random.choice([0, 1, 2, 3, 300], (40, 50), p=[0.3, 0.4, 0.2, 0.08, 0.02])
    mapped = speckled(np.where(truth == 300, 1, truth), 0.4, 4, seed)  # 300 is only in the reference, 4 only in the map
    mapped[:3] = 0
    found = assess(map_of(mapped), map_of(truth))
    both, order = (truth > 0) & (mapped > 0), [entry.id for entry in found.classes]
    y, z = truth[both], mapped[both]
    assert found.scores.model_dump() == pytest.approx(
        {
            "oa": metrics.accuracy_score(y, z),
            "aa": metrics.balanced_accuracy_score(y, z),
            "f1": metrics.f1_score(y, z, average="weighted"),
            "kappa": metrics.cohen_kappa_score(y, z),
        }
    )
    np.testing.assert_array_equal(found.confusion, metrics.confusion_matrix(y, z, labels=order))
    for ours, score in ((found.producers, metrics.recall_score), (found.users, metrics.precision_score)):
        np.testing.assert_allclose(ours, score(y, z, labels=order, average=None, zero_division=np.nan))
    assert found.unmapped == np.count_nonzero(truth[:3])
    assert [entry.id for entry in (*found.only_in_map, *found.only_in_reference)] == [4, 300]
    assert [[found.cell(row, col).sum() for col in range(5)] for row in range(5)] == found.confusion.tolist()
    np.testing.assert_array_equal(found.error_map().ids, both * np.where(truth == mapped, 1, 2))
    window = np.s_[5:30:2, 7:20]
    np.testing.assert_array_equal(found.cell(1, 0, window), ((truth == 2) & (mapped == 1))[window])


def test_unclassified_pixels_are_wrong_even_where_a_reference_class_has_their_id():
    found = assess(map_of([[1, 2, 3, 3]], {1: None, 2: None, 3: "Unclassified"}), map_of([[1, 2, 3, 1]]))
    assert (found.scores.oa, found.unclassified, found.only_in_map) == (0.5, 2, ())
    assert found.outcomes().tolist() == [[1, 1, 3, 3]]
    assert "counted as wrong: 2. Of the others, 100.0% are right" in " ".join(found.notes)


def test_classes_pair_by_name_and_can_be_corrected():
    mapped = map_of([[1, 2, 2, 2]], {1: "Water", 2: "Forest"})
    reference = map_of([[2, 1, 3, 4]], {1: "forest ", 2: "WATER", 3: "Oak", 4: "h=2"})
    assert assess(mapped, reference).scores.oa == 0.5
    (pairing,) = corrected_pairing(reference, [mapped], ["oak=Forest", "h=2=2"])
    assert assess(mapped, reference, pairing).confusion.tolist() == [[1, 0], [0, 3]]
    assert corrected_pairing(reference, [mapped], ["Water="]) == [{1: 2}]
    for text, message in (("Oak", "no pair"), ("Elm=Forest", "no class “Elm”"), ("Oak=Wood", "Water, Forest")):
        with pytest.raises(SpddaError, match=message):
            corrected_pairing(reference, [mapped], [text])


def test_a_guessed_pairing_is_pointed_out():
    assert "Paired by id" in assess(map_of([[1, 2]]), map_of([[1, 2]], {1: "Oak", 2: "Elm"})).notes[0]
    assert assess(map_of([[1, 2]]), map_of([[1, 2]])).notes == ()


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        (map_of([[0, 0, 0]]), "no labelled pixel"),
        (map_of([[0, 0, 1]]), "where the map has data"),
        (map_of([[1, 1, 0]], {1: "Sand"}), r"No class .*Sand.*Oak"),
        (map_of([[1, 1]]), "grids"),
    ],
)
def test_unusable_references_are_refused(reference, message):
    with pytest.raises(SpddaError, match=message):
        assess(map_of([[1, 1, 0]], {1: "Oak"}), reference)


def test_measurements_are_not_taken_for_classes():
    heights = map_of(np.arange(1, 3001)[None])
    with pytest.raises(SpddaError, match="3,000 different values"):
        assess(heights, heights)


def test_two_maps_are_compared_where_both_have_data():
    reference = map_of([[1, 1, 1, 1, 1, 0]], {1: "Oak"})
    first = assess(map_of([[1, 1, 2, 2, 1, 1]], {1: "Oak", 2: "Elm"}), reference)
    second = assess(map_of([[7, 1, 7, 1, 0, 7]], {1: "Elm", 7: "Oak"}), reference)
    found = compare(first, second)
    assert (found.verdicts.ids.tolist(), found.pixels) == ([[1, 2, 3, 4, 0, 0]], (1, 1, 1, 1))
