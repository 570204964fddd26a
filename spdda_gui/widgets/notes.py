"""Sentences that come and go."""

from collections.abc import Iterable
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel


class Notes(QLabel):
    """Plain text that can be copied, and takes no room while there is none."""

    def __init__(self, kind: Literal["", "hint", "warning"] = "warning") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setProperty("kind", kind)
        self.setMinimumWidth(1)  # or a long file name would widen the panel
        self.hide()

    def show_notes(self, notes: Iterable[str | None]) -> None:
        self.setText("\n".join(dict.fromkeys(filter(None, notes))))
        self.setVisible(bool(self.text()))
