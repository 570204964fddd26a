import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from spdda_engine.labels.open import open_labels
from spdda_gui.views.labels.live_preview import NAME
from tests.gui.user import labels_of
from tests.project.fields import CLASSES, write_labels


@pytest.fixture
def view(user, labelled):
    return user.go_to("Labels")


def rows(table):
    return [[item.text(column) for column in range(table.columnCount())] for item in table.rows]


def previewed(user, row, col):
    rgba = user.canvas.layer(NAME).paint(slice(row, row + 1, 1), slice(col, col + 1, 1))
    return QColor(*rgba[0, 0].tolist()).name()


def test_the_class_table_counts_the_current_scenes_pixels(user, view):
    assert rows(view.classes.table) == [[entry.name, "280", "0"] for entry in CLASSES]
    user.press("Ctrl+PgDown")
    assert rows(view.classes.table) == [[entry.name, "0", "280"] for entry in CLASSES]


def test_a_class_is_added_named_and_coloured(user, view, session):
    def choose_red(dialog):
        dialog.setCurrentColor(QColor("red"))
        dialog.accept()

    user.press("N")
    user.type(None, "Roof <b>&\n")
    user.will(choose_red)
    user.click("Change the colour")
    assert (session.current_class.id, session.current_class.name, session.current_class.colour) == (
        4,
        "Roof <b>&",
        "#ff0000",
    )


def test_a_name_that_is_taken_is_refused(user, view, session, qtbot):
    user.press("F2")
    user.type(None, "soil\n")
    qtbot.waitUntil(lambda: bool(user.messages))
    assert "already a class" in user.messages[0]
    assert (rows(view.classes.table)[0][0], session.project.classes) == ("Water", CLASSES)


def test_a_class_is_shown_alone(user, view):
    before = [user.colour_at(x, 6) for x in (10, 30, 50)]
    user.press("3")
    user.press("A")
    assert [user.colour_at(x, 6) == colour for x, colour in zip((10, 30, 50), before, strict=True)] == [
        False,
        False,
        True,
    ]
    user.press("A")
    assert [user.colour_at(x, 6) for x in (10, 30, 50)] == before
    user.press("O")
    assert user.colour_at(50, 6) != before[2]


def test_classes_are_merged_and_deleted_on_all_scenes(user, view, session):
    user.will("OK")
    user.click("Merge into")
    assert rows(view.classes.table) == [["Forest", "560", "0"], ["Soil", "280", "0"]]
    user.click("Delete the class")
    assert [{region.class_id for region in entry.regions} for entry in session.project.scenes] == [{3}, {3}]
    user.click("Delete the class")
    assert rows(view.classes.table) == []
    for _ in range(3):
        user.press("Ctrl+Z")
    assert rows(view.classes.table) == [[entry.name, "280", "0"] for entry in CLASSES]


def test_hints_point_out_small_and_confused_classes(user, view):
    assert [pair[3] for pair in rows(view.separability.table)] == ["good"] * 3
    assert not view.separability.hints.isVisible()
    user.press("N")
    user.type(None, "Lake\n")
    user.press("R")
    user.drag((5.5, 15.5), (9.5, 19.5))
    assert "Lake (25)" in view.separability.hints.text()
    user.drag((2.5, 13.5), (17.5, 26.5))
    assert view.separability.hints.text().startswith("Hard to tell Water from Lake.")
    assert rows(view.separability.table)[0][:2] == ["Water", "Lake"]


def test_the_preview_follows_each_edit_and_is_marked_as_one(user, view):
    plain = user.colour_at(50, 20)
    user.press("L")
    assert user.canvas.caption.startswith("Preview")
    assert [previewed(user, 20, col) for col in (10, 30, 50)] == [entry.colour for entry in CLASSES]
    as_soil = user.colour_at(50, 20)
    user.press("V")
    user.drag((42, 20), (58, 0.5))
    user.click_map(50, 30, modifier=Qt.KeyboardModifier.ShiftModifier)
    user.press("Del")
    assert previewed(user, 20, 50) != CLASSES[2].colour
    user.press("3")
    user.press("B")
    user.drag((45, 30), (55, 30))
    assert user.colour_at(50, 20) == as_soil != plain
    user.press("L")
    assert (user.colour_at(50, 20), user.canvas.caption) == (plain, "")


def test_the_preview_reaches_the_target_and_says_when_it_lacks_labels(user, view):
    user.click("Live preview")
    user.press("Ctrl+PgDown")
    assert previewed(user, 20, 30) == CLASSES[1].colour
    user.click("Delete the class")
    user.click("Delete the class")
    assert user.canvas.layer(NAME) is None
    assert "label two classes" in user.canvas.caption


@pytest.mark.parametrize("name", ["labels.tif", "labels.gpkg"])
def test_drawn_labels_are_exported_and_come_back_unchanged(user, view, session, tmp_path, name):
    user.will(tmp_path / name)
    user.click("Export labels")
    user.wait()
    scene, labels = session.scene(session.current_scene), labels_of(session)
    exported = open_labels(tmp_path / name, scene)
    assert np.array_equal(exported.ids, labels.ids)
    assert exported.classes == CLASSES


@pytest.mark.parametrize("name", ["target", "survey"])
def test_an_export_never_replaces_a_scene_or_imported_labels(user, view, tmp_path, name):
    user.will("Import")
    user.drop(write_labels(tmp_path / "survey.hdr"))
    before = (tmp_path / f"{name}.img").read_bytes()
    user.will(tmp_path / f"{name}.img", "Yes")
    user.click("Export labels")
    user.wait()
    assert "never replaced" in user.messages[-1]
    assert (tmp_path / f"{name}.img").read_bytes() == before
