"""The list of shortcuts, and the About box."""

from collections.abc import Iterable
from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QMessageBox, QWidget

from spdda_engine import home
from spdda_gui.actions import Action
from spdda_gui.shell.pages import app_icon
from spdda_gui.widgets.layout import column
from spdda_gui.widgets.table import Table

ON_A_MAP = {
    "Zoom about the cursor": "Wheel",
    "Pan with any tool": "Middle button, Space and drag, or arrows",
    "Pin a spectrum, or one more": "Click, Shift+click",
    "Move the last pin by a pixel": "Ctrl+arrow",
    "Finish a polygon": "Enter, right button or double click",
    "Abandon a shape": "Esc",
    "Choose a class, or label a sample’s point": "1 to 9",
}
LIBRARIES = ("torch", "numpy", "rasterio", "PySide6-Essentials", "pyqtgraph")


def show_shortcuts(parent: QWidget, actions: Iterable[Action]) -> None:
    keys = dict.fromkeys((action.text().split(":")[0].rstrip("…"), action.key) for action in actions if action.key)
    table, dialog = Table("To", "Use"), QDialog(parent)
    table.fill([*ON_A_MAP.items(), *keys])
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, parent=dialog)
    close.rejected.connect(dialog.reject)
    dialog.setWindowTitle("Shortcuts")
    dialog.setLayout(column(table, close, margin=12))
    dialog.resize(620, 600)
    dialog.exec()
    dialog.deleteLater()


def show_about(parent: QWidget, device: str) -> None:
    lines = (
        f"SPDDA {version('spdda')}",
        "Label one hyperspectral scene, and map others from any place, date or sensor.\n",
        device,
        ", ".join(f"{name} {version(name)}" for name in LIBRARIES),
        f"Log: {home.log_file()}\n",
        "The demo is made from the Indian Pines scene and labels of M. F. Baumgardner, L. L. Biehl and "
        "D. A. Landgrebe, Purdue University (doi:10.4231/R7RX991C, CC BY 3.0).",
    )
    box = QMessageBox(parent, text="\n".join(lines), textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle("About SPDDA")
    box.setIconPixmap(app_icon().pixmap(64))
    box.exec()
    box.deleteLater()
