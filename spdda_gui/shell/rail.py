"""The steps of the work, down the left of the window."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton

from spdda_gui import theme
from spdda_gui.actions import Action
from spdda_gui.dialogs import plain

WIDTH_IN_LETTERS, TOP = 18, 17


class StepButton(QPushButton):
    """A step's icon and title, over what it still needs."""

    def __init__(self, action: Action) -> None:
        super().__init__()
        self.setCheckable(True)
        self.action, self.need = action, ""
        self.setAccessibleName(action.text())
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedSize(
            WIDTH_IN_LETTERS * self.fontMetrics().averageCharWidth(), 30 + 4 * self.fontMetrics().height()
        )
        self.clicked.connect(action.trigger)

    def show_state(self, chosen: bool, need: str | None) -> None:
        self.need = need or ""
        self.setChecked(chosen)
        self.setToolTip(plain(f"{self.action.text()} ({self.action.key})\n{self.need}".strip()))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colours, line = theme.current(), self.fontMetrics().height()
        ink = colours.accent if self.isChecked() else colours.muted if self.need else colours.text
        with QPainter(self) as painter:
            theme.icon(self.action.icon_name, ink).paint(painter, QRect(0, TOP, self.width(), 24))
            painter.setPen(QColor(ink))
            painter.drawText(
                QRect(0, TOP + 27, self.width(), line), Qt.AlignmentFlag.AlignCenter, self.action.iconText()
            )
            small = QFont(self.font())
            small.setPointSizeF(0.82 * small.pointSizeF())
            painter.setFont(small)
            painter.setPen(QColor(colours.muted))
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(4, TOP + 30 + line, -4, 0), flags, self.need)
