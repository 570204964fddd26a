"""A folder, typed or chosen."""

from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from spdda_gui import dialogs
from spdda_gui.actions import Action
from spdda_gui.widgets.layout import row, tool_button


class FolderField(QWidget):
    def __init__(self, question: str) -> None:
        super().__init__()
        self._question, self.field = question, QLineEdit(placeholderText="Asked for at the start")
        browse = Action(self, "Choose the folder…", self._ask, icon="folder-open-outline")
        self.setLayout(row(self.field, tool_button(browse), spacing=2))

    def folder(self) -> Path | None:
        """Asks for one if the field is empty. None if the user cancels."""
        if not self.field.text().strip():
            self._ask()
        text = self.field.text().strip().strip('"')
        return Path(text).expanduser().absolute() if text else None

    def _ask(self) -> None:
        if folder := dialogs.ask_folder(self, self._question):
            self.field.setText(str(folder))
