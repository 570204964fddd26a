import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from spdda_engine import open_labels, open_scene
from spdda_engine.assessment.sample_files import open_sample
from spdda_engine.labels.classes import LabelClass
from spdda_engine.mapping.cleanup import Cleanup
from spdda_engine.project import edits
from spdda_engine.project.blob import Blob
from spdda_engine.project.overlays import LIT, UNKNOWN
from spdda_engine.project.project import StoredMap
from spdda_engine.project.storage import load_project, save_project
from tests.project.fields import CLASSES, SHAPE, TRUTH

SPECK, DOUBTFUL, STRANGE = (5, 10), np.s_[28:38, 23:37], np.s_[14:24, 45:55]


@pytest.fixture
def view(user, session, trained):
    """The target's map is right but for a speck of forest in the water. It has doubtful and unknown ground."""
    ids, confidence, unknown = TRUTH.copy(), np.full(SHAPE, 100, np.uint8), np.full(SHAPE, 20, np.uint8)
    ids[SPECK], confidence[DOUBTFUL], unknown[STRANGE] = 2, 25, 200
    layers = {"confidence": Blob.of_array(confidence), "unknown": Blob.of_array(unknown)}
    target, run = session.project.scenes[1], session.current_run
    stored = StoredMap(target.id, run.id, target.mapping_fingerprint, CLASSES, Blob.of_array(ids), layers)
    session.update(edits.put_map(session.project, stored))
    view = user.go_to("Classify")
    user.press("O")
    return view


def texts(table):
    return [[item.text(column) for column in range(table.columnCount())] for item in table.rows]


def keys(view):
    return [key.title for key in view.map.canvas.keys]


def export(user, action, path, *first):
    user.will(*first, path)
    user.click(action)
    user.wait()
    return path


def draw(user, view, count):
    user.click_tab(view.tabs, "Sample")
    user.type(view.sampling.count, f"{count}\n")
    user.click("Draw a sample")
    user.wait()
    return view.shown.points


def test_each_layer_is_drawn_with_its_legend(user, window, view):
    box = view.display.layers.box
    user.pick(box, "Confidence")
    assert (user.colour_at(10.5, 20.5), user.colour_at(30.5, 30.5)) == ("#fde725", "#3b528b")
    assert keys(view) == ["100%", "75%", "50%", "25%", "0%"]
    user.hover(30.5, 30.5)
    assert window.status.position.text().endswith("Map: Forest   ·   Confidence 25%")
    user.press("L")
    assert [user.colour_at(x, 16.5) == UNKNOWN for x in (50.5, 10.5)] == [True, False]
    assert keys(view) == ["Unlike the training data: 4%"]
    user.pick(box, "Errors")
    assert (user.colour_at(10.5, 5.5), user.colour_at(12.5, 5.5)) == ("#d55e00", "#56b4e9")
    assert keys(view) == ["Right: 839", "Wrong: 1", "Unclassified: 0"]
    user.pick(box, "Classes")
    assert (user.colour_at(10.5, 20.5), keys(view)) == (CLASSES[0].colour, [])


def test_the_probability_is_that_of_the_chosen_class(user, window, view):
    user.pick(view.display.layers.box, "Probability of the chosen class")
    user.click_row(view.display.legend, 1)
    assert view.map.canvas.key_title == "Probability of Forest"
    forest, water = (int(user.colour_at(x, 20.5)[3:5], 16) for x in (30.5, 10.5))
    assert forest > water + 50  # the ramp's green rises throughout
    user.hover(10.5, 20.5)
    assert window.status.position.text().split("·")[-1].split()[0] == "Water"


def test_the_layers_export_as_rasters(user, view, tmp_path):
    unknown = open_scene(export(user, "Export unknown ground", tmp_path / "unknown.tif")).read_stored()
    assert (unknown[STRANGE] == 200).all()
    shares = open_scene(export(user, "Export the probabilities", tmp_path / "shares.tif")).read_stored()
    assert shares[20, 10::20].argmax(axis=1).tolist() == [0, 1, 2]
    errors = open_labels(export(user, "Export the errors", tmp_path / "errors.tif"))
    assert np.argwhere(errors.ids == 2).tolist() == [list(SPECK)]


def test_the_clean_up_reaches_map_scores_and_exports_and_keeps_the_raw_map(user, session, view, tmp_path):
    user.click_tab(view.tabs, "Clean-up")
    user.type(view.cleaning.majority, "2\n")
    for _ in range(3):
        QTest.keyClick(view.cleaning.confidence, Qt.Key.Key_PageUp)
    user.wait()
    assert session.project.cleanup == Cleanup(min_confidence=30, majority=3)
    assert (user.colour_at(10.5, 5.5), user.colour_at(30.5, 32.5)) == (CLASSES[0].colour, "#808080")
    assert texts(view.display.legend)[-1][:2] == ["Unclassified", "136"]
    assert view.accuracy.assessment.unclassified == 136
    assert open_labels(export(user, "Export the map", tmp_path / "map.tif")).ids[SPECK] == 1
    assert open_labels(export(user, "Export the map before clean-up", tmp_path / "raw.tif")).ids[SPECK] == 2
    user.pick(view.display.layers.box, "Classes before clean-up")
    assert user.colour_at(10.5, 5.5) == CLASSES[1].colour
    save_project(session.project, tmp_path / "work.spdda-project")
    assert load_project(tmp_path / "work.spdda-project").cleanup == session.project.cleanup
    user.click("No clean-up")
    assert (view.shown.map.class_map.ids[SPECK], view.cleaning.majority.text()) == (2, "Off")


def test_the_visible_part_is_previewed_before_the_whole_map_is_cleaned(session, view):
    session.update(replace(session.project, cleanup=Cleanup(majority=3)))
    assert view.shown.map.class_map.ids[SPECK] == 2
    rgba = view.map.canvas.layer("Map").paint(slice(5, 6, 1), slice(10, 11, 1))
    assert "#" + rgba[0, 0, :3].tobytes().hex() == CLASSES[0].colour


def test_a_minimum_unit_takes_hectares_and_says_when_it_cannot_apply(user, session, view):
    user.click_tab(view.tabs, "Clean-up")
    user.pick(view.cleaning.unit, "hectares")
    user.type(view.cleaning.smallest, "0.18\n")
    assert (session.project.cleanup, view.shown.map.class_map.ids[SPECK]) == (Cleanup(min_hectares=0.18), 1)
    user.type(view.cleaning.smallest, "9000\n")
    assert "as large as the map" in view.mapper.notes.text()
    assert user.messages == []


def test_unclassified_is_not_taken_for_a_later_class_with_its_id(user, session, view):
    project = edits.add_class(session.project, LabelClass(4, "Snow", "#ffffff"))
    session.update(replace(project, cleanup=Cleanup(min_confidence=50)))
    user.wait()
    assert [line[:2] for line in texts(view.display.legend)[3:]] == [["Snow", ""], ["Unclassified", "140"]]


def test_a_cell_of_the_matrix_lights_its_pixels(user, view):
    user.click_tab(view.tabs, "Confusion")
    user.click_row(view.confusion.table, 0, 1)
    assert [user.colour_at(x, 5.5) == LIT for x in (10.5, 12.5)] == [True, False]
    assert (view.map.canvas.key_title, keys(view)) == ("Water, mapped as Forest", ["Pixels: 1"])
    user.press("Esc")
    assert user.colour_at(10.5, 5.5) == CLASSES[1].colour
    user.click_row(view.confusion.table, 0, 0)
    user.click_tab(view.tabs, "By class")
    assert keys(view) == []
    assert texts(view.accuracy.classes.table)[0][:5] == ["Water", "280", "279", "99.6%", "100.0%"]


def test_two_runs_are_set_side_by_side(user, session, view):
    first = session.current_run
    session.update(edits.put_run(session.project, replace(first, id="other", name="<b>Other")))
    session.choose_run(first.id)
    user.click_tab(view.tabs, "Compare")
    user.click("Classify with it")
    user.wait()
    assert texts(view.comparison.scores)[0] == ["OA", "99.9%", "100.0%"]
    assert keys(view)[2] == "Only the second right: 1"
    assert "the second _b_Other" in view.comparison.classes.note.text()
    user.click_tab(view.tabs, "Scores")
    assert keys(view) == []


def test_areas_are_in_hectares_and_save_as_csv(user, view, tmp_path):
    user.click_tab(view.tabs, "Areas")
    assert texts(view.areas.table)[2] == ["Soil", "800", "72.00", "33.3%"]
    path = export(user, "Save the table as CSV", tmp_path / "areas.csv")
    assert list(csv.reader(path.read_text("utf-8-sig").splitlines()))[3][:2] == ["Soil", "800"]


def test_a_sample_is_labelled_blind_and_gives_intervals(user, window, session, view, tmp_path):
    points = draw(user, view, 9)
    user.click("Label the points")
    for row, col in zip(points.rows, points.cols, strict=True):
        assert [marker[:2] for marker in view.map.canvas.markers] == [(row, col)]
        user.hover(col + 0.5, row + 0.5)
        assert "Map" not in window.status.position.text()
        assert "Confidence" not in window.status.position.text()
        assert user.colour_at(col + 0.5, row + 0.5) not in [entry.colour for entry in CLASSES]
        assert view.sampling.labeller.plot.curves[1].name == "Point"
        user.press(str(TRUTH[row, col]))
    assert (view.shown.blind, view.map.canvas.markers) == (False, ())
    assert texts(view.sampling.estimates.table)[2][-2:] == ["72.00", "0.00"]
    assert session.current_class == CLASSES[0]

    assert open_sample(export(user, "Export the sample", tmp_path / "points.csv")).is_of(view.shown.map.class_map)
    report = export(user, "Write a report", tmp_path / "report.html", "The sample").read_text("utf-8")
    assert "Area-adjusted accuracy" in report
    save_project(session.project, tmp_path / "work.spdda-project")
    assert load_project(tmp_path / "work.spdda-project").scenes[1].points.labels == view.shown.points.labels
    session.update(replace(session.project, cleanup=Cleanup(majority=3)))
    user.wait()
    assert "No intervals" in view.sampling.estimates.note.text()
    assert "Run 1 (no clean-up)" in view.sampling.state.text()


def test_points_cannot_be_skipped_but_can_be_changed_and_undone(user, session, view):
    draw(user, view, 9)
    user.click("Label the points")
    labeller = view.sampling.labeller
    user.press("PgDown")
    user.click_row(labeller.classes, 2)
    user.press("1")
    user.press("PgUp")
    user.press("2")
    assert (view.shown.points.labels[:3], labeller.point) == ((3, 2, 0), 2)
    user.press("Ctrl+Z")
    user.press("Ctrl+Z")
    assert (view.shown.points.labels[:3], labeller.point) == ((3, 0, 0), 1)
    user.press("Esc")
    user.will("Cancel")
    user.click("Draw a sample")
    assert edits.remove_class(session.project, 3, merge_into=1).scenes[1].points.labels[0] == 1
    user.click("Label the points")
    user.pick(view.map.chooser, "source")
    assert not view.shown.blind


def test_the_report_and_the_tables_are_written(user, session, view, tmp_path):
    session.edit("Rename", edits.change_class(session.project, replace(CLASSES[0], name="<i>Lake")))
    session.update(replace(session.project, cleanup=Cleanup(majority=3)))
    report = export(user, "Write a report", tmp_path / "report.html").read_text("utf-8")
    assert all(
        part in report
        for part in ("&lt;i&gt;Lake", "majority filter 3 × 3", "spdda train source", "map.tif --majority 3")
    )
    (tmp_path / "tables").mkdir()
    confusion = export(user, "Export the tables", tmp_path / "tables") / "confusion.csv"
    assert "<i>Lake,280,0,0" in confusion.read_text("utf-8-sig")
    user.will(tmp_path / "tables", "Cancel")
    user.click("Export the tables")
    assert "already has" in user.messages[0]
