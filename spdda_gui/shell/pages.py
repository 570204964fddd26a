"""What the window shows in place of a view."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QLayout, QListWidget, QListWidgetItem, QWidget

from spdda_gui import theme
from spdda_gui.actions import Action, ActionButton
from spdda_gui.dialogs import plain
from spdda_gui.widgets.layout import column, holder, label, row, section

CENTRE = Qt.AlignmentFlag.AlignCenter


def app_icon() -> QIcon:
    return QIcon(str(files("spdda_resources") / "icon.svg"))


class Welcome(QWidget):
    """With nothing open: a scene, a project, or the demo."""

    project_chosen = Signal(object)

    def __init__(self, open_scenes: Action, *others: Action) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(app_icon().pixmap(64))
        slogan = label("Label one hyperspectral scene, and map others from any place, date or sensor.", "hint")
        self.recent = QListWidget()
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setFixedHeight(150)
        self.recent.itemClicked.connect(self._choose)
        self._recent_section = section("Recent projects", self.recent)
        heading = row(logo, column(label("SPDDA", "title"), slogan, spacing=0), spacing=16)
        heading.setStretch(1, 1)
        buttons = row(ActionButton(open_scenes, primary=True), *map(ActionButton, others), spacing=10)
        hint = label("Or drop scenes, labels or a project anywhere on this window.", "hint")
        self.setLayout(_centred(column(heading, column(buttons, hint, spacing=10), self._recent_section, spacing=28)))

    def show_recent(self, paths: Sequence[Path]) -> None:
        self.recent.clear()
        for path in paths:
            item = QListWidgetItem(f"{path.stem}   ·   {path.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
            item.setToolTip(plain(str(path)))
        self._recent_section.setVisible(bool(paths))

    def _choose(self, item: QListWidgetItem) -> None:
        self.project_chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))


class NotReady(QWidget):
    """What a step needs first."""

    def __init__(self) -> None:
        super().__init__()
        self.picture, self.need = QLabel(alignment=CENTRE), label(kind="heading")
        self.need.setAlignment(CENTRE)
        self.setLayout(_centred(column(self.picture, self.need, spacing=12)))

    def show_need(self, icon: str, need: str) -> None:
        self.picture.setPixmap(theme.icon(icon, theme.current().faint).pixmap(56))
        self.need.setText(need)


def _centred(content: QLayout) -> QLayout:
    box = holder(content)
    box.setMinimumWidth(600)
    return column(None, row(None, box, None), None)
