"""What is drawn on and beside a map: scale bar, caption, markers and legend."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QPainterPath, QPen

from spdda_gui import theme

GAP = 10
LONGEST_BAR = 130
KEY_LINE, KEY_SWATCH, LONGEST_KEY = 22, 14, 360


class Key(NamedTuple):
    """One line of a legend."""

    colour: str
    title: str


class Marker(NamedTuple):
    row: int
    col: int
    colour: str


def draw_scale_bar(painter: QPainter, area: QRect, scale: float, metres_per_pixel: float | None) -> None:
    per_screen_pixel = (metres_per_pixel or 1) / scale
    power = 10 ** math.floor(math.log10(LONGEST_BAR * per_screen_pixel))
    length = max(
        size for size in (power, 2 * power, 5 * power) if size <= LONGEST_BAR * per_screen_pixel or size == power
    )
    in_metres = f"{length / 1000:g} km" if length >= 1000 else f"{length:g} m"
    text, bar = in_metres if metres_per_pixel else f"{length:g} px", length / per_screen_pixel
    box = QRectF(GAP, area.height() - GAP - 24, bar + painter.fontMetrics().horizontalAdvance(text) + 24, 24)
    _draw_plate(painter, box)
    left, middle = box.left() + 8, box.center().y()
    painter.drawPolyline([QPointF(left + x, middle + y) for x, y in ((0, -3), (0, 3), (bar, 3), (bar, -3))])
    painter.drawText(box.adjusted(bar + 16, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)


def draw_caption(painter: QPainter, area: QRect, text: str) -> None:
    room = area.adjusted(2 * GAP, GAP + 5, -2 * GAP, 0)
    box = painter.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, text)
    _draw_plate(painter, QRectF(box.adjusted(-GAP, -5, GAP, 5)))
    painter.drawText(box, Qt.TextFlag.TextWordWrap, text)


def draw_key(painter: QPainter, area: QRect, title: str, keys: Sequence[Key]) -> None:
    """A small legend in the bottom right corner."""
    metrics, line, indent = painter.fontMetrics(), painter.fontMetrics().height() + 2, KEY_SWATCH + 6
    texts = [metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, LONGEST_KEY) for _, text in (("", title), *keys)]
    width = max(metrics.horizontalAdvance(text) + indent * bool(number) for number, text in enumerate(texts))
    box = QRect(0, 0, width + 2 * GAP, len(texts) * line + GAP)
    box.moveBottomRight(area.bottomRight() - QPoint(GAP, GAP))
    _draw_plate(painter, QRectF(box))
    for number, text in enumerate(texts):
        place = QRect(box.left() + GAP, box.top() + GAP // 2 + number * line, width + GAP, line)
        if number:
            painter.fillRect(place.left(), place.center().y() - 6, KEY_SWATCH, 13, QColor(keys[number - 1].colour))
        painter.drawText(place.adjusted(indent * bool(number), 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)


def draw_outlined(painter: QPainter, path: QPainterPath, colour: str = "#ffffff", width: float = 1.5) -> None:
    """A line that shows on any ground."""
    painter.strokePath(path, QPen(QColor(0, 0, 0, 190), width + 2))
    painter.strokePath(path, QPen(QColor(colour), width))


def with_legend(picture: QImage, keys: Sequence[Key], font: QFont) -> QImage:
    """The picture on white paper, with the legend in columns to its right."""
    if not keys:
        return picture
    metrics, size = QFontMetrics(font), picture.deviceIndependentSize().toSize()
    height = max(size.height(), 2 * GAP + min(len(keys), 20) * KEY_LINE)
    lines = (height - 2 * GAP) // KEY_LINE
    text_width = min(LONGEST_KEY, max(metrics.horizontalAdvance(key.title) for key in keys) + 2)
    column_width = KEY_SWATCH + text_width + 3 * GAP
    width, density = size.width() + GAP + math.ceil(len(keys) / lines) * column_width, picture.devicePixelRatio()
    page = QImage(round(width * density), round(height * density), QImage.Format.Format_RGB32)
    page.setDevicePixelRatio(density)
    page.fill(Qt.GlobalColor.white)
    with QPainter(page) as painter:
        painter.setFont(font)
        painter.setPen(QColor(theme.LIGHT.text))
        painter.drawImage(0, 0, picture)
        for number, key in enumerate(keys):
            left, top = size.width() + 2 * GAP + number // lines * column_width, GAP + number % lines * KEY_LINE
            painter.fillRect(left, top, KEY_SWATCH, KEY_SWATCH, QColor(key.colour))
            title = metrics.elidedText(key.title, Qt.TextElideMode.ElideRight, text_width)
            box = QRect(left + KEY_SWATCH + GAP, top - KEY_SWATCH, text_width, 3 * KEY_SWATCH)
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, title)
    return page


def _draw_plate(painter: QPainter, box: QRectF) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(15, 18, 22, 200))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(QPen(Qt.GlobalColor.white, 1.5))
