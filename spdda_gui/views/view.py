"""What every view has in common."""

from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from spdda_gui.state.session import Session
from spdda_gui.widgets.layout import column, splitter

SIDE_WIDTH, BELOW_HEIGHT = 320, 220


class Follower(QWidget):
    """A widget that shows the session. It does no work while it is hidden."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        session.changed.connect(self._refresh_if_visible)

    def refresh(self) -> None:
        """Catch up with the session. Called on being shown and after every change, so use a `Watch` for slow parts."""

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _refresh_if_visible(self) -> None:
        if self.isVisible():
            self.refresh()


class View(Follower):
    """A step on the rail. List it in `steps.py`. All views are made at start-up, so import torch only in workers."""

    title: ClassVar[str]
    icon: ClassVar[str]

    def why_not_ready(self) -> str | None:
        """What the step needs first. The window shows this on the rail, and in place of the view."""
        return None

    def arrange(self, middle: QWidget, side: QWidget, below: QWidget | None = None, height: int = BELOW_HEIGHT) -> None:
        """The usual layout: a map in the middle, a `side_panel` on the right, and plots below the map."""
        if below:
            middle = splitter(f"{self.title} below", Qt.Orientation.Vertical, middle, below, height)
        self.setLayout(column(splitter(f"{self.title} side", Qt.Orientation.Horizontal, middle, side, SIDE_WIDTH)))
