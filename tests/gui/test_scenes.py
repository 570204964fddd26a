import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox

from tests.project.fields import WAVELENGTHS, field_cube, write_scene

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def view(user, labelled):
    return user.go_to("Scenes")


def names(view):
    return [curve.name for curve in view.spectra.plot.curves]


def test_presets_one_band_and_the_stretch_change_the_picture(user, view, session):
    display, seen = view.display, {user.colour_at(30.5, 20.5)}
    for preset in ("Colour infrared", "Short-wave infrared", "One band"):
        user.pick(display.preset, preset)
        seen.add(user.colour_at(30.5, 20.5))
    assert len(seen) >= 3
    user.pick(display.channels[0], "11:  1020 nm")
    grey = user.colour_at(50.5, 20.5)
    assert grey[1:3] == grey[3:5] == grey[5:]
    assert len(display.histogram.curves) == 1
    user.type(display.cut[1], "60\n")
    assert user.colour_at(50.5, 20.5) > grey
    look = session.project.look(session.current_scene.id)
    assert (look.bands, look.cut) == ((10,), (2, 60))


def test_hovering_shows_the_pixels_spectrum_with_gaps_at_noise(user, view):
    user.hover(30.5, 7.5)
    curve = view.spectra.plot.curves[-1]
    shown = np.isfinite(curve.y)
    assert np.array_equal(curve.y[shown], field_cube()[7, 30][shown])
    assert shown.sum() > 20
    assert set(curve.x[~shown]) >= {1380, 1440, 1800, 1860, 1920}


def test_pins_add_up_move_and_stay_for_comparison_with_another_scene(user, view):
    user.click_map(5.5, 6.5)
    user.click_map(10.5, 6.5)
    user.click_map(30.5, 7.5, modifier=SHIFT)
    user.press("Ctrl+Down")
    assert names(view) == ["Row 6, column 10", "Row 8, column 30"]
    assert [marker.colour for marker in user.canvas.markers] == [curve.colour for curve in view.spectra.plot.curves]
    user.press("Ctrl+PgDown")
    assert names(view) == ["source: Row 6, column 10", "source: Row 8, column 30"]
    assert not user.canvas.markers
    user.click("Remove the pins")
    assert names(view) == ["Scene mean"]


def test_class_means_of_source_and_target_can_be_compared(user, view):
    for switch in ("Class means", "Other scenes", "Same brightness"):
        user.click(switch)
    curves = view.spectra.plot.curves
    assert names(view) == ["Water", "Forest", "Soil", "target: Water", "target: Forest", "target: Soil"]
    assert [curve.dashed for curve in curves] == [curve.spread is None for curve in curves] == [False] * 3 + [True] * 3
    assert [np.nanmean(curve.y) for curve in curves] == pytest.approx([1] * 6, abs=1e-5)


def test_bands_are_switched_off_together_and_noise_is_shown(user, view, session):
    user.click_tab(view.tabs, "Bands")
    table = view.bands.table
    user.click_row(table, 1)
    user.click_row(table, 3, modifier=SHIFT)
    user.click_row(table, 2, on_tick=True)
    assert session.scene(session.current_scene).usable[:2].tolist() == [0, 4]
    assert [table.rows[band].text(3) for band in (1, 10, 16)] == ["off", "used", "noise"]
    user.click("Reset the bands")
    assert len(session.scene(session.current_scene).usable) == 34
    user.press("Ctrl+Z")
    assert table.rows[1].checkState(0) == Qt.CheckState.Unchecked


def choosing(start):
    def answer(dialog):
        box = dialog.findChild(QComboBox)
        box.setCurrentIndex(box.findText(start, Qt.MatchFlag.MatchStartsWith))
        dialog.accept()

    return answer


def test_wavelengths_come_from_a_file_a_range_or_a_known_sensor(user, session, tmp_path):
    def give_range(dialog):
        for box, nm in zip(dialog.findChildren(QDoubleSpinBox), (500, 970), strict=True):
            box.setValue(nm)
        dialog.accept()

    def given(*answers):
        user.will(*answers)
        user.click("Give wavelengths")
        return session.scene(session.current_scene).bands.wavelengths

    user.drop(write_scene(tmp_path / "bare.hdr", np.linspace(400, 1000, 48), state_wavelengths=False))
    np.savetxt(listed := tmp_path / "bands.txt", np.linspace(0.4, 0.87, 48))
    assert given(choosing("A file"), listed) == pytest.approx(np.arange(400, 880, 10))
    assert given(choosing("An even"), give_range) == pytest.approx(np.arange(500, 980, 10))
    assert given(choosing("CASI"))[0] < 400
    np.savetxt(listed, WAVELENGTHS)
    assert given(choosing("A file"), listed)[0] < 400
    assert "bands.txt" in user.messages[-1]


def test_scenes_are_chosen_renamed_and_removed(user, view, session):
    user.click_row(view.scenes.table, 1)
    user.press("F2")
    user.type(None, "<i>Berlin</i>\n")
    assert view.map.chooser.currentText() == "<i>Berlin</i>"
    user.click("Remove the scene")
    user.click("Remove the scene")
    assert user.window.welcome.isVisible()
    user.press("Ctrl+Z")
    user.press("Ctrl+Z")
    assert [len(entry.regions) for entry in session.project.scenes] == [6, 6]
    assert user.canvas.layer("scene")


def test_views_show_the_same_part_of_a_scene(user, view):
    user.scroll(10, 10, 3)
    viewport = user.canvas.viewport
    assert user.go_to("Labels").map.canvas.viewport == viewport
    user.press("Ctrl+PgDown")
    assert user.canvas.viewport.fitted
    user.press("Ctrl+PgUp")
    assert user.canvas.viewport == viewport


def test_details_name_the_grid(user, view):
    user.click_tab(view.tabs, "Details")
    facts = {item.text(0): item.text(1) for item in view.details.table.rows}
    assert (facts["Pixel size"], facts["CRS"], facts["Wavelengths"]) == ("30 m", "EPSG:32633", "420 to 2400 nm")
