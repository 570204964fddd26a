import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from spdda_engine.labels.regions import rasterise
from tests.project.fields import SHAPE, TRUTH, write_scene

SHIFT, RIGHT = Qt.KeyboardModifier.ShiftModifier, Qt.MouseButton.RightButton
TRIANGLE = (5, 15), (15, 15), (5, 25)


@pytest.fixture
def view(user, labelled):
    return user.go_to("Labels")


@pytest.fixture
def ids(session):
    return lambda role="training": rasterise(session.current_scene.regions, SHAPE, [role])


def test_the_first_stroke_makes_the_first_class_in_one_step(user, session, ids, tmp_path):
    user.drop(write_scene(tmp_path / "scene.hdr"))
    user.go_to("Labels")
    user.click("Rectangle")
    user.drag((12.5, 8.5), (3.5, 4.5))
    assert [entry.title for entry in session.project.classes] == ["Class 1"]
    assert ids()[4:9, 3:13].sum() == ids().sum() == 50
    user.press("Ctrl+Z")
    assert session.project.classes == ()


@pytest.mark.parametrize("ending", ["enter", "right button", "first corner", "double click"])
def test_a_polygon_is_finished_in_the_usual_ways(user, view, ids, ending):
    user.press("P")
    user.press("3")
    for corner in TRIANGLE:
        user.click_map(*corner)
    assert ids()[17, 7] == 0
    match ending:
        case "enter":
            user.press("Return")
        case "right button":
            user.click_map(40, 20, RIGHT)
        case "first corner":
            user.click_map(*TRIANGLE[0])
        case "double click":
            QTest.mouseDClick(user.canvas, Qt.MouseButton.LeftButton, pos=user.point(*TRIANGLE[-1]))
    assert (ids()[17, 7], ids()[23, 13]) == (3, 0)


@pytest.mark.parametrize("keys", [["Esc"], ["B", "P"], ["Ctrl+PgDown", "Ctrl+PgUp"]])
def test_an_unfinished_polygon_is_abandoned(user, view, session, keys):
    user.press("P")
    for corner in TRIANGLE:
        user.click_map(*corner)
    for key in (*keys, "Return"):
        user.press(key)
    assert not session.undo_steps


def test_the_brush_paints_at_its_width_and_every_step_is_undone_and_redone(user, view, ids):
    history = [ids()]
    user.press("B")
    user.press("]")
    user.drag((5.5, 20.5), (30.5, 20.5))
    history.append(ids())
    assert np.flatnonzero(ids()[14:26, 18]).tolist() == [4, 5, 6, 7, 8]
    user.press("E")
    user.press("[")
    user.press("[")
    user.drag((10.5, 0.5), (10.5, 39.5))
    history.append(ids())
    assert np.flatnonzero((history[1] != history[2]).any(axis=0)).tolist() == [10]
    assert not ids()[:, 10].any()
    for keys, expected in (("Ctrl+Z", 1), ("Ctrl+Z", 0), ("Ctrl+Shift+Z", 1), ("Ctrl+Y", 2)):
        user.press(keys)
        assert np.array_equal(ids(), history[expected])


def test_space_pans_without_painting(user, view, session):
    user.press("B")
    QTest.keyPress(user.canvas, Qt.Key.Key_Space)
    user.drag((30, 20), (20, 20))
    QTest.keyRelease(user.canvas, Qt.Key.Key_Space)
    assert user.canvas.viewport.x == pytest.approx(40, abs=0.2)
    assert not session.undo_steps


def test_a_hidden_class_is_safe_from_the_eraser(user, view, ids):
    user.click_row(view.classes.table, 1, on_tick=True)
    user.press("E")
    user.drag((0.5, 5.5), (59.5, 5.5))
    assert set(ids()[5]) == {0, 2}


def test_the_wand_takes_a_field(user, view, ids):
    user.click_row(view.classes.table, 1)
    user.press("W")
    user.click_map(30.5, 20.5)
    assert np.array_equal(ids() == 2, TRUTH == 2)


def test_a_region_is_selected_moved_reshaped_reassigned_and_deleted(user, view, ids):
    user.press("V")
    user.click_map(8, 6)
    user.drag((8, 6), (9, 10), (9, 16))
    assert ids()[12:22, 4:18].all()
    assert not ids()[:12, :20].any()
    user.drag((18, 22), (18, 26))
    assert (ids()[24, 17], ids()[24, 5]) == (1, 0)
    user.pick(view.regions.class_box, "Soil")
    assert (ids()[15, 10], ids()[30, 10]) == (3, 1)
    user.press("Del")
    assert not ids()[:27, :20].any()


def test_several_regions_are_left_out_or_kept_as_reference(user, view, ids):
    user.press("V")
    user.drag((1, 20), (35, 30))
    user.click_map(50, 30, modifier=SHIFT)
    user.click_map(10, 30, modifier=SHIFT)
    assert view.regions.heading.text() == "Selected: 2 (280 pixels)"
    user.pick(view.regions.role_box, "Reference only")
    assert (ids()[30, 10::20].tolist(), ids("reference")[30, 10::20].tolist()) == ([1, 0, 0], [0, 2, 3])
    user.pick(view.regions.role_box, "Nothing (left out)")
    assert (ids("reference").any(), ids("left out")[30, 30]) == (False, 2)


def test_all_visible_regions_are_selected_at_once(user, view, ids):
    user.click_row(view.classes.table, 0, on_tick=True)
    user.press("B")
    user.press("Ctrl+A")
    user.press("Del")
    assert set(np.unique(ids())) == {0, 1}


def test_drawing_on_a_target_adds_to_its_reference_unless_training_is_chosen(user, view, session, ids):
    user.pick(view.map.chooser, "target")
    user.press("R")
    user.drag((5, 18), (9, 22))
    assert (ids("reference")[20, 7], len(session.project.sources)) == (1, 1)
    user.pick(view.regions.role_box, "Training")
    user.drag((25, 18), (29, 22))
    assert (ids()[20, 27], len(session.project.sources)) == (1, 2)
