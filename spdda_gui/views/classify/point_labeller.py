"""Stepping through a sample's points, with the map hidden so that it cannot sway the labels."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from spdda_engine.project import edits
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.spectra import pixel_spectrum, scene_spectrum
from spdda_gui.actions import Action, ActionButton, refresh_actions
from spdda_gui.state.watch import Watch
from spdda_gui.views.classify.shown_map import ShownMap
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, label, row, swatch
from spdda_gui.widgets.map.furniture import Marker
from spdda_gui.widgets.map.viewport import Viewport
from spdda_gui.widgets.plot import INKS, Curve
from spdda_gui.widgets.spectrum_plot import SpectrumPlot, spectrum_curve
from spdda_gui.workers.lane import Lane

HINT = "Click the true class of the ringed pixel, or press its digit. Skip none: the hard ones count too."
CLOSE_UP = 12  # screen pixels to a pixel of the scene
DIGITS = 9


class PointLabeller(Follower):
    def __init__(self, shown: ShownMap) -> None:
        super().__init__(shown.session)
        self.point = 0
        self._shown, self._canvas = shown, shown.scene_map.canvas
        self._listed, self._drawn, self._labels = Watch(), Watch(), Watch()
        self._before = self._canvas.viewport
        self.heading, self.classes = label(kind="heading", wrap=False), QListWidget()
        self.classes.setFlow(QListWidget.Flow.LeftToRight)
        self.classes.setWrapping(True)
        self.classes.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.classes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.classes.setIconSize(QSize(14, 14))
        self.classes.itemClicked.connect(self._clicked)
        back = Action(self, "Previous point", partial(self._step, -1), key="PgUp", blocked_by=self._why_not_back)
        on = Action(self, "Next point", partial(self._step, 1), key="PgDown", blocked_by=self._why_not_on)
        done = ActionButton(Action(self, "Finish labelling", self._finish, key="Esc"), primary=True)
        for position in range(DIGITS):
            QShortcut(QKeySequence(Qt.Key.Key_1 + position), self, partial(self._label, position))
        top = row(self.heading, None, ActionButton(back), ActionButton(on), done)
        self.plot, self._lane = SpectrumPlot("The point’s spectrum"), Lane(self)
        middle = row(column(self.classes, label(HINT, "hint")), self.plot)
        middle.setStretch(0, 1)
        middle.setStretch(1, 1)
        self.setLayout(column(top, middle, margin=8))

    def begin(self) -> None:
        if points := self._shown.points:
            self._drawn.differs(points.seal)
            self._labels.differs(points.labelled)
            self._before, self.point = self._canvas.viewport, points.next_up
            self._shown.set_blind(True)
            self._go(self.point, max(CLOSE_UP, self._before.scale))
            self._canvas.setFocus()

    def refresh(self) -> None:
        points, classes = self._shown.points, self.session.project.classes
        if not points or self._drawn.differs(points.seal):
            return self._shown.set_blind(False)
        if self._labels.differs(points.labelled):  # by a label, or by undoing one
            return self._go(points.next_up)
        if self._listed.differs(classes):
            self.classes.clear()
            for digit, entry in enumerate(classes, 1):
                title = f"{digit}  {entry.title}" if digit <= DIGITS else entry.title
                QListWidgetItem(swatch(entry.colour), title, self.classes).setSizeHint(QSize(140, 30))
        given = points.labels[self.point]
        self.classes.setCurrentRow(next((at for at, entry in enumerate(classes) if entry.id == given), -1))
        self.heading.setText(f"Point {self.point + 1} of {len(points.labels)}   ·   {points.labelled} labelled")
        return refresh_actions(self)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._canvas.set_markers(())
            self._shown.set_blind(False)

    def _go(self, point: int, scale: float | None = None) -> None:
        if points := self._shown.points:
            self.point, down, across = point, points.rows[point], points.cols[point]
            self._canvas.set_markers([Marker(down, across, "#ffe600")])
            self._canvas.set_viewport(Viewport(across + 0.5, down + 0.5, scale or self._canvas.viewport.scale))
            if scene := self.session.scene(self.session.current_scene):
                show = partial(self.plot.show_spectra, scene.bands)
                self._lane.request(partial(_curves, scene, down, across), show, lambda error: show([]))
            self.refresh()

    def _step(self, by: int) -> None:
        self._go(self.point + by)

    def _clicked(self, item: QListWidgetItem) -> None:
        self._label(self.classes.row(item))

    def _label(self, position: int) -> None:
        project, entry, point = self.session.project, self.session.current_scene, self.point
        if not (entry and entry.points and position < len(project.classes)):
            return
        points = entry.points.with_label(point, project.classes[position].id)
        self.session.edit("Label a point", edits.change_scene(project, entry.id, points=points))
        if point + 1 < len(points.labels):
            self._go(min(point + 1, points.next_up))
        elif points.labelled == len(points.labels):
            self._finish()

    def _finish(self) -> None:
        self._shown.set_blind(False)
        self._canvas.set_viewport(self._before)

    def _why_not_back(self) -> str | None:
        return None if self.point else "This is the first point."

    def _why_not_on(self) -> str | None:
        points = self._shown.points
        return None if points and self.point < points.next_up else "Label this point first."


def _curves(scene: Scene, row: int, col: int) -> list[Curve]:
    spectra = ("Scene mean", scene_spectrum(scene), "#8b949e"), ("Point", pixel_spectrum(scene, row, col), INKS[0])
    return [spectrum_curve(name, spectrum, colour) for name, spectrum, colour in spectra if spectrum]
