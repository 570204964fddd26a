"""Writing the pictures and tables that the window itself makes."""

from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage, QImageWriter
from PySide6.QtWidgets import QWidget

from spdda_engine.files import atomic, check_output
from spdda_gui import dialogs
from spdda_gui.state.session import Session


def ask_path(widget: QWidget, title: str, name: str, patterns: dialogs.Patterns) -> Path | None:
    """Like `dialogs.ask_save`, but it refuses the scenes and labels of the widget's window."""
    path, top = dialogs.ask_save(widget, title, name, patterns), widget
    while parent := top.parentWidget():
        top = parent
    if path:
        check_output(path, overwrite=True, inputs=[file for one in top.findChildren(Session) for file in one.inputs])
    return path


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def write(path: Path, content: bytes) -> None:
    with atomic(path) as temporary:
        temporary.write_bytes(content)
