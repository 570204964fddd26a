import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from spdda_engine import open_scene
from spdda_engine.assessment.realism import spectral_angles
from spdda_gui import theme
from tests.gui.modelling import names, start_endless_training, with_run
from tests.gui.user import LEFT


@pytest.fixture
def view(user, trained):
    return user.go_to("Augmentation")


def curve(view, name):
    return next(one for one in view.spectra.plot.curves if one.name == name)


def test_it_follows_a_running_training(user, session, labelled, qtbot):
    start_endless_training(user)
    QTest.mouseClick(user.window.rail["Augmentation"], LEFT)
    view = user.window.views["Augmentation"]
    qtbot.waitUntil(lambda: view.inspection is not None, timeout=60_000)
    first = view.inspection.model.card.outcome.steps
    qtbot.waitUntil(lambda: view.inspection.model.card.outcome.steps > first, timeout=120_000)
    session.jobs.stop()
    user.wait()
    assert view.inspection.model.card.outcome.stopped
    assert view.runs.box.currentText() == "Run 1"


def test_spectra_of_a_class_and_of_a_pixel(user, view):
    assert names(view.spectra.plot) == [
        "Source", "Augmented, this draw", "Augmented, 8 draws", "Target: target", "Masked bands"
    ]  # fmt: skip
    user.pick(view.spectra.box, "Forest")
    source, target = curve(view, "Source"), curve(view, "Target: target")
    assert source.x[np.nanargmax(source.y)] == pytest.approx(1000, abs=60)
    assert np.nanmax(np.abs(source.y - target.y)) < 0.05
    assert np.isfinite(curve(view, "Augmented, this draw").y).sum() == view.inspection.shown.kept.sum()

    user.click_map(50.5, 20.5, canvas=view.maps.other)
    assert view.spectra.box.placeholderText() == "Row 20, column 50"
    soil = curve(view, "Source")
    assert soil.x[np.nanargmax(soil.y)] > 2200
    user.click("As differences from the source")
    assert np.nanmax(np.abs(curve(view, "Source").y)) == 0 < np.nanmax(np.abs(curve(view, "Augmented, this draw").y))
    user.click_map(0.5, 0.5)
    assert view.spectra.notes.text() == "The scene has no data there."


def test_new_samples_and_k(user, view):
    before = view.inspection.realism
    user.press("D")
    assert view.inspection.realism != before
    assert view.figures["PSNR"].text() == f"{view.inspection.realism.psnr_db:.1f} dB"
    user.type(view.keep_box, "9\n")
    assert view.figures["Bands kept"].text().startswith("9 of ")
    assert len(view.inspection.masked_spans) == len(view.inspection.bands) - 9


def test_clicking_the_scores_shows_a_bands_kernel(user, view):
    user.click_tab(view.tabs, "Band scores, mask and similarity")
    workings, shown = view.workings, view.inspection.shown
    plot, place = workings.scores, shown.source.bands.wavelengths[7]
    point = plot.item.vb.mapViewToScene(QPointF(place, float(shown.scores.mean())))
    QTest.mouseClick(plot.view.viewport(), LEFT, pos=plot.view.mapFromScene(point))
    assert workings.band_box.value() == 8
    assert workings.kernel.curves[0].y == pytest.approx(shown.kernels[7])
    assert np.array(list(workings.similarity.table())[1:])[:, 1:] == pytest.approx(shown.similarity)


def test_the_two_scenes_move_together_swipe_and_show_their_angle(user, view, tmp_path):
    maps = view.maps
    user.scroll(30, 20, 1, canvas=maps.other)
    assert maps.canvas.viewport == maps.other.viewport
    assert not maps.canvas.viewport.fitted
    extended = user.colour_at(30.5, 20.5, canvas=maps.other)

    user.click("Spectral angle")
    assert user.colour_at(30.5, 20.5, canvas=maps.other) != extended
    user.will(tmp_path / "both.png")
    user.click("Save the map as a picture")
    assert QImage(str(tmp_path / "both.png")).width() > 4 * maps.canvas.width()

    user.click("Swipe")
    assert not maps.other.isVisible()
    user.drag((30, 20), (25, 20))
    assert maps.canvas.layer("extended").swipe == pytest.approx(user.point(25, 20).x() / maps.canvas.width(), abs=0.01)
    assert user.colour_at(30.5, 20.5) == extended


@pytest.mark.parametrize("name", ["extended.img", "extended.tif"])
def test_the_extended_scene_exports_with_the_kept_wavelengths(user, view, tmp_path, name):
    user.will(tmp_path / name)
    user.click("Export the extended scene")
    user.wait()
    shown, exported = view.inspection.shown, open_scene(tmp_path / name)
    assert exported.bands.wavelengths == pytest.approx(shown.source.bands.wavelengths[shown.kept])
    angles = spectral_angles(exported.read_stored(), shown.kept_source.read_stored())
    assert np.nanmean(angles) == pytest.approx(view.inspection.realism.sam_mean, rel=0.01)


def test_axes_keep_their_scale_when_the_theme_changes(user, view):
    axis = view.spectra.plot.item.getAxis("left")
    view.spectra.plot.grab()
    user.click("Dark theme")
    assert axis.autoSIPrefixScale == 1
    assert axis.range[1] < 1


def test_a_large_scene_is_compared_only_from_close_by(user, trained, monkeypatch):
    monkeypatch.setattr("spdda_engine.mapping.inspection.MOST_PAINTED", 1000)
    other = user.go_to("Augmentation").maps.other
    assert user.colour_at(30.5, 20.5, canvas=other) == theme.current().canvas
    user.scroll(30, 20, 6)
    assert user.colour_at(30.5, 20.5, canvas=other) != theme.current().canvas


def test_a_plain_model_says_that_it_has_no_generator(user, session, view):
    session.update(with_run(session.project, steps=2, recipe="plain"))
    user.wait()
    assert "no generator" in view.maps.other.caption
    assert not user.action("Export the extended scene").isEnabled()
    user.pick(view.runs.box, "Run 1")
    assert view.maps.other.caption == "Extended domain"
