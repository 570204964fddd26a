import numpy as np
import pytest

from spdda_engine import SpddaError, classify, load_model, refine
from tests.synthetic import field_ids, labels_of, scene_of

IDS = field_ids(4, (5, 5), seed=7)  # material 4 is new to the model


def a_few(ids, *classes):
    chosen = np.zeros_like(ids)
    for value in classes:
        chosen.flat[np.random.default_rng(0).choice(np.flatnonzero(ids == value), 5, replace=False)] = value
    return chosen


def test_a_few_labels_teach_a_new_class_and_the_others_stay(model, tmp_path):
    scene = scene_of(IDS)
    before = classify(model, scene)
    refine(model, scene, labels_of(scene, a_few(IDS, 4), {4: "sand"})).save(tmp_path / "refined.spdda")
    after = classify(load_model(tmp_path / "refined.spdda"), scene)
    assert (after.ids == IDS).mean() > 0.98
    assert after.classes[-1].name == "sand"
    assert np.array_equal(classify(model, scene).confidence, before.confidence)


def test_a_few_labels_correct_a_known_class(model):
    scene, truth = scene_of(IDS), np.where(IDS == 4, 2, IDS)
    assert (classify(model, scene).ids == truth)[IDS == 4].mean() < 0.5
    refined = refine(model, scene, labels_of(scene, a_few(IDS, 4) // 2))
    assert (classify(refined, scene).ids == truth).mean() > 0.98


def test_a_correction_that_contradicts_the_source_spreads(model):
    ids = field_ids(seed=3)
    scene = scene_of(ids)
    refined = refine(model, scene, labels_of(scene, a_few(ids, 1) * 3))
    assert (classify(refined, scene).ids == np.where(ids == 1, 3, ids)).mean() > 0.95


def test_classes_meet_by_name_and_a_new_one_gets_a_free_id(source):
    from spdda_engine import Settings, train

    named = labels_of(source[0], source[1].ids, {1: "grass", 2: "road", 3: "water"})
    model, scene = train(source[0], named, Settings(recipe="plain", steps=60)), scene_of(IDS)
    renumbered = np.array([0, 9, 0, 0, 2], np.uint8)[a_few(IDS, 1, 4)]
    refined = refine(model, scene, labels_of(scene, renumbered, {9: "Grass", 2: "sand"}))
    assert [(entry.id, entry.name) for entry in refined.card.classes[-2:]] == [(3, "water"), (4, "sand")]
    assert (classify(refined, scene).ids == IDS).mean() > 0.98


def test_no_labels_is_an_error(model):
    scene = scene_of(IDS)
    with pytest.raises(SpddaError, match="No label"):
        refine(model, scene, labels_of(scene, 0 * IDS))
