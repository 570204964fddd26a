from dataclasses import replace

import numpy as np
import pytest

from spdda_engine import open_labels, open_scene
from spdda_engine.project import edits
from spdda_engine.project.storage import load_project, save_project
from tests.project.fields import CLASSES, COLS, ROWS, WAVELENGTHS, rectangle, write_labels, write_scene


@pytest.fixture
def view(user, trained):
    view = user.go_to("Classify")
    user.click("Classify", within=view)
    user.wait()
    return view


def cells(table, column):
    return [item.text(column) for item in table.rows]


def test_the_legend_counts_pixels_and_a_key_switches_the_picture(user, view):
    assert cells(view.display.legend, 0) == ["Water", "Forest", "Soil"]
    assert sum(int(text.replace(",", "")) for text in cells(view.display.legend, 1)) == ROWS * COLS - 1
    seen = []
    for _ in range(4):
        seen.append(user.colour_at(30.5, 20.5))
        user.press("O")
    overlay, classes, image, again = seen
    assert classes == CLASSES[1].colour
    assert len({overlay, classes, image}) == 3
    assert again == overlay
    user.click_row(view.display.legend, 1, on_tick=True)
    assert user.colour_at(30.5, 20.5) == image


def test_scores_come_once_reference_labels_are_imported(user, session, view, tmp_path):
    session.edit("Clear", edits.change_scene(session.project, session.current_scene.id, regions=()))
    user.wait()
    assert cells(view.accuracy.table, 1) == ["–"] * 4
    ids = np.zeros((ROWS, COLS), np.uint8)
    ids[10:20, 5:15], ids[10:20, 25:35], ids[10:20, 45:55] = 1, 2, 2
    user.will(write_labels(tmp_path / "truth.hdr", ids, ("Water", "Forest")), "Import")
    user.click("Import reference labels")
    user.wait()
    assert cells(view.accuracy.table, 1)[:2] == ["66.7%", "75.0%"]
    assert not session.project.is_out_of_date(view.shown.stored)
    user.click_tab(view.tabs, "Confusion")
    model = view.confusion.model
    assert [model.index(1, column).data() for column in range(3)] == ["0", "100", "100"]


def test_corrections_change_the_map_never_count_and_can_be_undone(user, session, view):
    plain = view.shown.stored
    assert view.accuracy.scoring.source_only.confusion.sum() == 840
    user.click_row(view.display.legend, 1)
    user.press("R")
    user.drag((44.5, 4.5), (53.5, 7.5))
    user.wait()
    assert (view.shown.map.class_map.ids[4:8, 44:54] == 2).all()
    user.press("3")
    user.drag((24.5, 4.5), (33.5, 7.5))
    user.wait()
    assert (view.shown.map.class_map.ids[4:8, 24:34] == 3).all()
    before, after = (one.layers["confidence"].array()[15:25, 45:55] for one in (plain, view.shown.stored))
    still_soil = view.shown.map.class_map.ids[15:25, 45:55] == 3
    assert (after * still_soil).mean() < before.mean() - 15  # the model has learnt beyond the painted pixels
    assert view.map.caption == "With corrections"
    assert [found.confusion.sum() for found in view.accuracy.scoring] == [760, 760]
    assert cells(view.accuracy.table, 1)[0] == "100.0%"
    assert cells(view.accuracy.table, 2)[0] == f"{view.accuracy.scoring.corrected.scores.oa:.1%}"
    assert not session.project.is_out_of_date(session.current_run)

    user.press("Ctrl+Z")
    user.press("Ctrl+Z")
    user.wait()
    assert view.shown.stored.ids.array().tolist() == plain.ids.array().tolist()
    assert cells(view.accuracy.table, 2) == ["–"] * 4


def test_the_last_of_several_quick_strokes_decides_and_is_saved(user, session, view, tmp_path):
    user.press("B")
    for row in (10.5, 15.5, 20.5):
        user.drag((8.5, row), (12.5, row))
    user.wait()
    save_project(session.project, tmp_path / "work.spdda-project")
    project = load_project(tmp_path / "work.spdda-project")
    assert not project.is_out_of_date(project.maps[0])
    assert project.maps[0].uncorrected.ids.name == view.shown.stored.uncorrected.ids.name
    session.replace_project(project)
    session.choose_scene(project.scenes[1].id)
    user.wait()
    assert not session.unsaved
    user.click("Remove all corrections")
    user.wait()
    assert view.shown.stored.uncorrected is None


def test_a_stopped_update_keeps_the_map_and_marks_it(user, session, view):
    plain, scene_id = view.shown.stored, session.current_scene.id
    session.edit("Paint", edits.add_region(session.project, scene_id, rectangle(2, 44, 4, 50, 8, "correction")))
    session.jobs.stop()
    user.wait()
    assert view.shown.stored is plain
    assert view.map.caption.startswith("Out of date")


def test_suggested_places_are_ringed_and_visited(user, view):
    user.press("S")
    places = view.corrections.places
    assert [marker[:2] for marker in view.map.canvas.markers] == places != []
    user.press("G")
    assert (int(view.map.canvas.viewport.y), int(view.map.canvas.viewport.x)) == places[0]
    user.press("S")
    assert not view.map.canvas.markers


@pytest.mark.parametrize("name", ["map.img", "map.gpkg"])
def test_an_export_has_the_classes_present_names(user, session, view, tmp_path, name):
    session.edit("Rename", edits.change_class(session.project, replace(CLASSES[0], name="Lake")))
    user.will(tmp_path / name)
    user.click("Export the map")
    user.wait()
    exported = open_labels(tmp_path / name, session.scene(session.current_scene))
    assert (exported.ids == view.shown.map.class_map.ids).all()
    assert [entry.name for entry in exported.classes] == ["Lake", "Forest", "Soil"]


def test_confidence_and_a_picture_export(user, view, tmp_path):
    for action, name in (("Export confidence", "sure.tif"), ("Export the map", "map.png")):
        user.will(tmp_path / name)
        user.click(action)
        user.wait()
    stored = view.shown.stored.layers["confidence"].array()
    assert (open_scene(tmp_path / "sure.tif").read_stored()[..., 0] == stored).all()
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_a_map_older_than_the_labels_is_marked_and_exported_only_on_request(user, session, view):
    session.edit("Delete", edits.remove_class(session.project, 3))
    user.wait()
    assert view.map.caption.startswith("Out of date")
    assert cells(view.display.legend, 0) == ["Water", "Forest", "Soil"]
    user.will("Cancel")
    user.press("Ctrl+E")
    assert "out of date" in user.messages[0]


def test_a_scene_that_the_model_cannot_map_says_so_beforehand(user, session, view, tmp_path):
    path = write_scene(tmp_path / "bare.hdr", WAVELENGTHS[:20], state_wavelengths=False)
    session.edit("Add", edits.add_scene(session.project, path, open_scene(path)))
    user.wait()
    user.pick(view.map.chooser, "bare")
    assert "has no wavelengths" in view.mapper.notes.text()
    assert view.map.canvas.layer("Map") is None
    user.pick(view.map.chooser, "target")
    assert not view.mapper.notes.isVisible()
    assert view.map.canvas.layer("Map")


def test_a_scene_removed_while_it_is_mapped_comes_back_with_its_map(user, session, trained):
    view = user.go_to("Classify")
    user.action("Classify", within=view).trigger()
    session.edit("Remove", edits.remove_scene(session.project, session.current_scene.id))
    user.wait()
    user.press("Ctrl+Z")
    user.wait()
    assert (session.current_scene.name, user.messages) == ("target", [])
    assert view.shown.map.class_map.ids[20, 30] == 2
