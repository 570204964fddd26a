"""The names of a plot's curves."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QGraphicsWidget, QStyleOptionGraphicsItem, QWidget

from spdda_gui import theme

SAMPLE, GAP, LONGEST_NAME, WIDTH_STEP = 16, 8, 190, 30


class PlotLegend(QGraphicsWidget):
    """Stands beside the plot, where pyqtgraph's own would cover the curves and take names for HTML."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[tuple[str, QPen]] = ()
        self.least_width = 0  # so that neighbouring plots can be of one size
        self.show_lines(())

    def show_lines(self, lines: Sequence[tuple[str, QPen]]) -> None:
        self.lines = lines
        longest = max((QFontMetrics(self.font()).horizontalAdvance(name) for name, _ in lines), default=0)
        # The width changes in steps, so that the plot keeps still while a name does not.
        width = SAMPLE + 2 * GAP + min(LONGEST_NAME, (longest // WIDTH_STEP + 1) * WIDTH_STEP) if lines else 0
        self.setMinimumWidth(max(width, self.least_width))
        self.setMaximumWidth(max(width, self.least_width))
        self.update()

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        painter.setFont(self.font())
        metrics, left = painter.fontMetrics(), SAMPLE + 2 * GAP
        height, room = metrics.height() + 1, int(self.size().width()) - left
        fitting, lines = max(2, int(self.size().height() // height)), self.lines
        if len(lines) > fitting:
            lines = [*lines[: fitting - 1], (f"and {len(lines) - fitting + 1} more", QPen(Qt.PenStyle.NoPen))]
        for number, (name, pen) in enumerate(lines):
            painter.setPen(QPen(pen.color(), 2, pen.style()))
            painter.drawLine(GAP, number * height + height // 2, GAP + SAMPLE, number * height + height // 2)
            painter.setPen(QColor(theme.current().text))
            text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room)
            painter.drawText(QRectF(left, number * height, room, height), Qt.AlignmentFlag.AlignVCenter, text)
