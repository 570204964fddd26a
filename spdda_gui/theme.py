"""The light and dark themes."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

import qtawesome
from PySide6.QtCore import QObject
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True, slots=True)
class Theme:
    window: str
    panel: str
    field: str
    canvas: str
    line: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    chosen: str
    warning: str


LIGHT = Theme(
    window="#eef0f3", panel="#fafbfc", field="#ffffff", canvas="#dde1e6", line="#cfd4db", text="#1c2128",
    muted="#59636e", faint="#9aa3ad", accent="#0b6bcb", on_accent="#ffffff", chosen="#d6e7fa", warning="#a85400",
)  # fmt: skip
DARK = Theme(
    window="#1a1d22", panel="#23272e", field="#181b20", canvas="#111317", line="#393f49", text="#e3e7ec",
    muted="#9da7b3", faint="#636c78", accent="#5aa9f8", on_accent="#0b1521", chosen="#27415f", warning="#f2b04d",
)  # fmt: skip

_current = LIGHT


def current() -> Theme:
    return _current


def icon(name: str, colour: str | None = None) -> QIcon:
    """A Material Design icon, such as "play", in the theme's colours."""
    return QIcon(qtawesome.icon(f"mdi6.{name}", color=colour or _current.text, color_disabled=_current.faint))


def apply(theme: Theme, window: QObject) -> None:
    """Colour the window, and call `restyle()` on each of its parts that has such a method."""
    global _current
    _current = theme
    QApplication.setPalette(_palette(theme))
    resources = Path(str(files("spdda_resources")))
    style = Template((resources / "style.qss").read_text("utf-8"))
    window.setProperty("styleSheet", style.substitute(asdict(theme), tick=(resources / "tick.svg").as_posix()))
    for part in window.findChildren(QObject):
        if hasattr(part, "restyle"):
            part.restyle()


def _palette(theme: Theme) -> QPalette:
    palette, role = QPalette(QColor(theme.panel), QColor(theme.panel)), QPalette.ColorRole
    inks = role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText
    colours = dict.fromkeys(inks, theme.text) | {
        role.Base: theme.field,
        role.AlternateBase: theme.panel,
        role.ToolTipBase: theme.field,
        role.PlaceholderText: theme.muted,
        role.Highlight: theme.chosen,
        role.Accent: theme.accent,
        role.Link: theme.accent,
    }
    for part, colour in colours.items():
        palette.setColor(part, QColor(colour))
    for ink in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, ink, QColor(theme.faint))
    return palette
