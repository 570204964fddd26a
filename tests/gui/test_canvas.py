import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from spdda_engine.errors import SpddaError
from spdda_engine.scene.grid import Grid
from spdda_gui import theme
from spdda_gui.views.view import View
from spdda_gui.widgets.layout import holder, row, side_panel
from spdda_gui.widgets.legend import Legend
from spdda_gui.widgets.map.canvas import MapCanvas
from spdda_gui.widgets.map.layers import Layer
from spdda_gui.widgets.map.scene_map import SceneMap
from tests.gui.user import labels_of
from tests.project.fields import CLASSES, labelled_project


class TwoMaps(View):
    title, icon = "Maps", "map"

    def __init__(self, session):
        super().__init__(session)
        self.map, self.other, self.legend = SceneMap(session), MapCanvas(), Legend(session)
        self.arrange(holder(row(self.map, self.other)), side_panel(self.legend))
        self.other.setMinimumWidth(400)


@pytest.fixture
def user(start, tmp_path):
    user = start([TwoMaps])
    user.window.session.replace_project(labelled_project(tmp_path))
    user.wait()
    return user


@pytest.fixture
def view(window):
    return window.views["Maps"]


def red(rows, cols):
    shape = len(range(rows.start, rows.stop, rows.step)), len(range(cols.start, cols.stop, cols.step))
    return np.full((*shape, 4), (255, 0, 0, 255), np.uint8)


def test_a_scene_is_drawn_with_transparent_nodata(user):
    assert user.colour_at(0.5, 0.5) == theme.current().canvas
    assert len({user.colour_at(x, 20.5) for x in (10.5, 30.5, 50.5)} | {theme.current().canvas}) == 4


def test_only_what_is_visible_is_drawn_at_the_zooms_resolution_off_the_gui_thread(user, view):
    asked = []

    def paint(rows, cols):
        asked.append((red(rows, cols).shape, rows.step, threading.current_thread() is threading.main_thread()))
        return red(rows, cols)

    view.other.set_grid(Grid(100_000, 20_000))
    view.other.set_layer("huge", Layer(paint))
    user.wait()
    user.scroll(10_000, 50_000, 20, view.other)
    assert asked[0][1] > 100
    assert asked[-1][1] == 1
    assert all(max(shape) < 1500 and not on_gui_thread for shape, _, on_gui_thread in asked)
    assert user.colour_at(10_000, 50_000, view.other) == "#ff0000"


def test_the_wheel_zooms_about_the_cursor(user):
    before, scale = user.point(20, 15), user.canvas.viewport.scale
    user.scroll(20, 15, 2)
    assert user.canvas.viewport.scale > 1.5 * scale
    assert (user.point(20, 15) - before).manhattanLength() <= 2
    user.press("Ctrl+0")
    assert user.canvas.viewport.scale == scale


def test_buttons_and_keys_pan_and_a_linked_canvas_follows(user, view):
    view.other.set_grid(view.map.canvas.grid)
    view.map.canvas.link(view.other)
    user.drag((30, 20), (25, 18), button=Qt.MouseButton.MiddleButton)
    assert (view.other.viewport.x, view.other.viewport.y) == pytest.approx((35, 22), abs=0.2)
    QTest.keyClick(user.canvas, Qt.Key.Key_Left)
    assert view.other.viewport.x < 34


def test_a_swipe_uncovers_the_left(user):
    user.canvas.set_layer("red", Layer(red, swipe=0.5))
    user.wait()
    assert user.colour_at(25, 20) != "#ff0000"
    assert user.colour_at(35, 20) == "#ff0000"


def test_a_layer_that_cannot_be_read_opens_no_dialog(user):
    def paint(rows, cols):
        raise SpddaError("It is gone.")

    before = user.canvas.grab().toImage()
    user.canvas.set_layer("gone", Layer(paint))
    user.wait()
    assert user.canvas.grab().toImage() != before
    assert user.messages == []


def test_classes_are_drawn_named_hidden_and_saved_with_a_legend(user, view, session, window, tmp_path):
    labels = labels_of(session)
    view.map.show_classes("Label", labels)
    view.legend.show_figures({entry: ["280"] for entry in CLASSES})
    user.hover(45.5, 5.5)
    assert user.colour_at(45.5, 5.5) == CLASSES[2].colour
    assert window.status.position.text() == "Row 5, column 45   ·   x 381365.0, y 5819835.0   ·   Label: Soil"

    user.will(tmp_path / "map")
    user.click("Save the map as a picture")
    image = QImage(str(tmp_path / "map.png"))
    legend = {image.pixelColor(x, y).name() for x in range(image.width() - 200, image.width(), 4) for y in range(160)}
    assert legend >= {entry.colour for entry in CLASSES}

    user.click_row(view.legend, 2, on_tick=True)
    assert session.hidden_classes == {3}
