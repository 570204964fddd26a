"""Choosing what regions are for."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from spdda_engine.labels.regions import Role

TITLES: dict[Role, str] = {
    "training": "Training",
    "reference": "Reference only",
    "left out": "Nothing (left out)",
    "correction": "Correcting a map",
}


class RoleBox(QComboBox):
    def __init__(self, roles: Sequence[Role]) -> None:
        super().__init__()
        self.roles = roles
        self.addItems([TITLES[role] for role in roles])
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip("Training regions teach the model. Reference regions score maps, and never train.")

    @property
    def role(self) -> Role:
        return self.roles[self.currentIndex()]

    def show_role(self, role: Role | None) -> None:
        self.setCurrentIndex(self.roles.index(role) if role in self.roles else -1)
