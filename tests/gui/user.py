"""Drives a window with real mouse and key events, and answers its real dialogs."""

from collections import deque

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QMessageBox

from spdda_gui.actions import Action
from spdda_gui.widgets.map.canvas import MapCanvas
from spdda_gui.workers.lane import Lane

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def labels_of(session, role="training"):
    """Those of the current scene."""
    return session.project.labels(session.current_scene, session.scene(session.current_scene).grid, role)


class User:
    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot
        self.messages = []  # the text of each message box so far
        self._answers = deque()
        self._watch = QTimer(interval=10)
        self._watch.timeout.connect(self._answer)
        self._watch.start()
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.resize(1366, 768)
        window.show()
        self._activate()

    def will(self, *answers):
        """Script the next dialogs: a button's text, a path for a file dialog, or a function that takes the dialog.

        A dialog without an answer gets Esc.
        """
        self._answers.extend(answers)

    def wait(self, jobs=True):
        """Until all background work has been delivered; with `jobs=False`, all but the long job."""

        def idle():
            QApplication.processEvents()
            lanes = any(lane.busy for lane in self.window.findChildren(Lane))
            return not (lanes or (jobs and self.window.session.jobs.current))

        self.qtbot.waitUntil(lambda: idle() and idle(), timeout=120_000)  # a delivery may have queued a call

    def go_to(self, title):
        """Click a step on the rail. Returns its view."""
        QTest.mouseClick(self.window.rail[title], LEFT)
        self.wait(jobs=False)
        return self.window.views[title]

    def press(self, keys):
        """As in `press("Ctrl+Z")`."""
        self._activate()
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        self.wait(jobs=False)

    def click(self, title, within=None):
        """Click the visible button with this text, else the entry of the menu bar."""
        buttons = [one for one in (within or self.window).findChildren(QAbstractButton) if one.isVisible()]
        if button := next((one for one in buttons if _same(one.text(), title)), None):
            assert button.isEnabled(), button.toolTip()
            QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))
        else:
            action = self.action(title)
            assert action.isEnabled(), action.toolTip()
            menu = self.window.menus[action.menu_name]
            menu.popup(self.window.pos())
            QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        if not within:
            self.wait(jobs=False)

    def action(self, title, within=None):
        """The action of this title that is in a menu, or else belongs to a visible widget."""
        actions = [one for one in (within or self.window).findChildren(Action) if _same(one.text(), title)]
        return next(one for one in actions if one.menu_name or one.parent().isVisible())

    def type(self, widget, text):
        """Replace the text of a field, or with None of whatever has the focus. A final newline presses Enter."""
        widget = widget or QApplication.focusWidget()
        widget.setFocus()
        widget.selectAll()
        QTest.keyClicks(widget, text.rstrip("\n"))
        if text.endswith("\n"):
            QTest.keyClick(widget, Qt.Key.Key_Return)
        self.wait(jobs=False)

    def pick(self, box, text):
        """Choose an entry of a combo box from its list."""
        assert box.findText(text) >= 0
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        self.wait(jobs=False)

    def click_tab(self, tabs, title):
        position = [tabs.tabText(at) for at in range(tabs.count())].index(title)
        QTest.mouseClick(tabs.tabBar(), LEFT, pos=tabs.tabBar().tabRect(position).center())
        self.wait(jobs=False)

    def click_row(self, table, row, column=0, *, on_tick=False, modifier=PLAIN):
        index = table.model().index(row, column)
        table.scrollTo(index)
        cell = table.visualRect(index)
        point = QPoint(cell.left() + 9, cell.center().y()) if on_tick else cell.center()
        QTest.mouseClick(table.viewport(), LEFT, modifier, point)
        self.wait(jobs=False)

    @property
    def canvas(self):
        """The first map on show."""
        return next(canvas for canvas in self.window.findChildren(MapCanvas) if canvas.isVisible())

    def point(self, x, y, canvas=None):
        """Where a column and row of the grid are on the canvas. A pixel's centre is at a half."""
        return (canvas or self.canvas).to_screen.map(QPointF(x, y)).toPoint()

    def hover(self, x, y, canvas=None):
        self._move(canvas or self.canvas, self.point(x, y, canvas))
        self.wait(jobs=False)

    def click_map(self, x, y, button=LEFT, modifier=PLAIN, canvas=None):
        self.drag((x, y), button=button, modifier=modifier, canvas=canvas)

    def drag(self, *path, button=LEFT, modifier=PLAIN, canvas=None):
        """Press at the first (column, row), move through the others, and let go."""
        canvas = canvas or self.canvas
        points = [self.point(x, y, canvas) for x, y in path]
        canvas.setFocus()
        QTest.mousePress(canvas, button, modifier, points[0])
        for point in points[1:]:
            self._move(canvas, point, button)
        QTest.mouseRelease(canvas, button, modifier, points[-1])
        self.wait(jobs=False)

    def scroll(self, x, y, notches, canvas=None):
        point, turn = QPointF(self.point(x, y, canvas)), QPoint(0, 120 * notches)
        event = QWheelEvent(point, point, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, Qt.NoScrollPhase, False)
        QApplication.sendEvent(canvas or self.canvas, event)
        self.wait(jobs=False)

    def colour_at(self, x, y, canvas=None):
        """The colour on the screen at a column and row, as "#rrggbb"."""
        return (canvas or self.canvas).grab().toImage().pixelColor(self.point(x, y, canvas)).name()

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPointF(400, 300), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
            QApplication.sendEvent(self.window, event)
        self.wait()

    def quit(self):
        if not self._watch.isActive():
            return
        unused = list(self._answers)
        self._answers.clear()
        self.window.session.jobs.stop()
        self.wait()
        if self.window.isVisible():
            self.will("Don’t save")
            self.window.close()
            self.qtbot.waitUntil(self.window.isHidden)
        self._watch.stop()
        self.window.deleteLater()
        assert not unused, "these dialogs never appeared"

    def _activate(self):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)

    def _move(self, canvas, point, button=Qt.MouseButton.NoButton):
        position = QPointF(point)
        event = QMouseEvent(QEvent.Type.MouseMove, position, position, Qt.MouseButton.NoButton, button, PLAIN)
        QApplication.sendEvent(canvas, event)

    def _answer(self):
        dialog = QApplication.activeModalWidget()
        if dialog is None or self.window.isHidden():
            return
        self._watch.start()  # a fresh timer, which can fire while this answer opens another dialog
        if isinstance(dialog, QMessageBox):
            self.messages.append(dialog.text())
        answer = self._answers.popleft() if self._answers else None
        try:
            if answer is None:
                QTest.keyClick(dialog, Qt.Key.Key_Escape)
            elif callable(answer):
                answer(dialog)
            elif isinstance(dialog, QFileDialog):
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(answer))
                dialog.accept()
            else:
                self.click(answer, within=dialog)
        except BaseException:
            dialog.reject()
            raise


def _same(text, title):
    return text.replace("&", "").rstrip("…") == title.rstrip("…")
