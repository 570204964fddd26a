import json

import numpy as np
import pytest
import rasterio
import scipy.io
from affine import Affine
from PySide6.QtWidgets import QComboBox

from tests.gui.user import labels_of
from tests.project.fields import CLASSES, COLS, ROWS, TRUTH, WAVELENGTHS, field_cube, write_labels, write_scene

PLACE = {"crs": "EPSG:32633", "transform": Affine(30, 0, 380000, 0, -30, 5820000)}


def write_geotiff(path, bands):
    with rasterio.open(path, "w", "GTiff", COLS, ROWS, len(bands), dtype=bands.dtype, **PLACE) as raster:
        raster.write(bands)
    return path


def write_points(path, **fields):
    geometry = [{"type": "Point", "coordinates": [380000 + 30 * x, 5819400]} for x in (10.5, 30.5)]
    features = [
        {"type": "Feature", "geometry": point, "properties": {name: values[at] for name, values in fields.items()}}
        for at, point in enumerate(geometry)
    ]
    crs = {"type": "name", "properties": {"name": "EPSG:32633"}}
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
    return path


def choosing(text):
    def answer(dialog):
        dialog.findChild(QComboBox).setCurrentText(text)
        dialog.accept()

    return answer


@pytest.mark.parametrize("by", ["dialog", "drop"])
@pytest.mark.parametrize("name", ["a.hdr", "a.img", "b.tif", "c.mat", "d.npy"])
def test_each_kind_of_scene_opens(user, session, tmp_path, name, by):
    write_scene(tmp_path / "a.hdr")
    write_geotiff(tmp_path / "b.tif", field_cube().transpose(2, 0, 1))
    scipy.io.savemat(tmp_path / "c.mat", {"cube": field_cube()})
    np.save(tmp_path / "d.npy", field_cube())
    if by == "drop":
        user.drop(tmp_path / name)
    else:
        user.will(tmp_path / name)
        user.click("Open scenes")
    assert np.array_equal(session.scene(session.current_scene).read_stored(), field_cube())
    assert user.colour_at(30, 20) != user.colour_at(50, 20)


def test_a_bad_file_gets_a_message_and_the_others_still_open(user, session, tmp_path):
    write_scene(tmp_path / "cut.hdr")
    (tmp_path / "cut.img").write_bytes(b"short")
    user.drop(tmp_path / "cut.hdr", write_scene(tmp_path / "good.hdr"))
    assert [entry.name for entry in session.project.scenes] == ["good"]
    assert len(user.messages) == 1
    assert "cut." in user.messages[0]


def test_the_window_asks_for_the_variable_and_offers_the_files_own_labels(user, session, tmp_path):
    scipy.io.savemat(tmp_path / "two.mat", {"spring": field_cube(), "autumn": field_cube(seed=1), "gt": TRUTH})
    user.will(choosing("autumn"), "Import", "Import")
    user.drop(tmp_path / "two.mat")
    assert np.array_equal(session.current_scene.open().read_stored(), field_cube(seed=1))
    assert np.array_equal(labels_of(session).ids[1:], TRUTH[1:])


def test_what_was_assumed_is_shown(user, window, tmp_path):
    scipy.io.savemat(tmp_path / "flat.mat", {"Y": field_cube().reshape(-1, len(WAVELENGTHS)).T, "nRow": 60, "nCol": 40})
    user.drop(tmp_path / "flat.mat")
    assert "was folded" in window.views["Scenes"].scenes.notes.text()


def test_a_scene_without_data_says_so(user, window, tmp_path):
    user.drop(write_geotiff(tmp_path / "blank.tif", np.zeros((5, ROWS, COLS), np.uint8)))
    assert "No pixel" in window.views["Scenes"].scenes.notes.text()


@pytest.mark.parametrize("order", [1, -1])
def test_labels_dropped_with_their_scene_keep_ids_and_names_and_can_be_edited(user, session, tmp_path, order):
    def read_report(dialog):
        shown.extend(item.text(1) for item in dialog.table.rows)
        dialog.accept()

    shown = []
    user.will(read_report)
    user.drop(*[write_scene(tmp_path / "scene.hdr"), write_labels(tmp_path / "labels.hdr")][::order])
    assert shown == ["799", "800", "800"]
    assert [(entry.id, entry.name) for entry in session.project.classes] == [(one.id, one.name) for one in CLASSES]
    user.go_to("Labels")
    user.press("V")
    user.click_map(30, 20)
    user.press("Del")
    assert set(np.unique(labels_of(session).ids)) == {0, 1, 3}


def test_labels_without_a_scene_say_what_to_do(user, session, tmp_path):
    user.drop(write_geotiff(tmp_path / "labels.tif", TRUTH[None]))
    assert "Open the scene first" in user.messages[0]
    assert not session.project.scenes


def test_a_targets_labels_are_reference_paired_by_name_unless_corrected(user, labelled, session, tmp_path):
    def correct(dialog):
        assert [box.currentText() for box in dialog.partners.values()] == ["Soil", "A new class", "Water"]
        list(dialog.partners.values())[1].setCurrentText("Forest")
        dialog.accept()

    user.drop(write_scene(tmp_path / "third.hdr"))
    user.will(write_labels(tmp_path / "labels.hdr", names=("SOIL", "Trees", "water")), correct)
    user.press("Ctrl+I")
    assert labels_of(session, "reference").ids[20, 10::20].tolist() == [3, 2, 1]
    assert (session.project.classes, len(session.project.sources)) == (CLASSES, 1)


def test_vectors_ask_for_their_class_field(user, labelled, session, tmp_path):
    user.will(choosing("level_2"), "Import")
    user.drop(write_points(tmp_path / "points.geojson", level_1=["wet", "dry"], level_2=["Forest", "Roof"]))
    assert labels_of(session).ids[20, 10:50:20].tolist() == [2, session.project.classes[-1].id]
    assert session.project.classes[-1].name == "Roof"


def test_a_cancelled_or_empty_import_changes_nothing(user, labelled, session, tmp_path):
    user.will("Cancel")
    user.drop(write_labels(tmp_path / "labels.hdr"), write_geotiff(tmp_path / "empty.tif", 0 * TRUTH[None]))
    assert "empty.tif" in user.messages[0]
    assert not session.unsaved


def test_potsdam_and_berlin_open_with_their_labels(user, session, shared):
    potsdam, berlin = shared / "formats/real/enmapbox_potsdam", shared / "formats/real/enmapbox_berlin"
    user.will("Import", "Import")
    user.drop(
        potsdam / "derived_potsdam_mosaic.tif",
        potsdam / "enmap_landcover_unstyled.tif",
        berlin / "EnMAP_BerlinUrbanGradient.bsq",
        berlin / "landcover_polygon_30m.tif",
    )
    assert [{region.role for region in entry.regions} for entry in session.project.scenes] == [
        {"training"},
        {"reference"},
    ]
    assert len(session.project.classes) == 6
