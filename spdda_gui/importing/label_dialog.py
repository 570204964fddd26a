"""What an import of labels found, and what is to become of it."""

from collections.abc import Sequence

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QComboBox, QDialog, QHeaderView, QPushButton, QWidget

from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.pairing import pair_classes
from spdda_engine.labels.regions import Role
from spdda_engine.project.arrivals import ArrivingLabels
from spdda_gui.painting.roles import RoleBox
from spdda_gui.widgets.layout import column, combo_box, form, label, row, swatch
from spdda_gui.widgets.table import LEFT, Table


class LabelDialog(QDialog):
    """Lists the classes with their pixels. Each joins one of the project's, or is added."""

    def __init__(
        self, parent: QWidget, title: str, labels: ArrivingLabels, classes: Sequence[LabelClass], role: Role
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import labels")
        self._ids = [None, *(entry.id for entry in classes)]
        self.partners: dict[LabelClass, QComboBox] = {}
        self.role_box = RoleBox(("training", "reference"))
        self.role_box.show_role(role)
        self.table = Table("Class in the file", "Pixels", "Joins")
        self.table.header().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self.table.headerItem().setTextAlignment(2, LEFT)
        choices = QStringListModel(["A new class", *(entry.title for entry in classes)], self)
        paired = pair_classes(list(labels.counts), classes)
        with self.table.filling([(entry.title, f"{count:,}") for entry, count in labels.counts.items()]) as items:
            for entry, item in zip(labels.counts, items, strict=True):
                item.setIcon(0, swatch(entry.colour))
                if classes:
                    self.partners[entry] = box = combo_box()
                    box.setModel(choices)
                    box.setCurrentIndex(self._ids.index(paired.get(entry.id)))
                    self.table.setItemWidget(item, 2, box)
        self.table.setColumnHidden(2, not classes)
        self._found = labels.counts

        accept, cancel = QPushButton("Import"), QPushButton("Cancel")
        accept.setProperty("primary", True)
        accept.setDefault(True)
        accept.clicked.connect(self.accept)
        cancel.clicked.connect(self.reject)
        notes = (label(note, "warning") for note in labels.notes)
        ending = form(("Use for", self.role_box)), row(None, cancel, accept)
        self.setLayout(column(label(title, "heading"), self.table, *notes, *ending, margin=16, spacing=10))
        self.resize(560, 440)

    @property
    def role(self) -> Role:
        return self.role_box.role

    @property
    def pairing(self) -> dict[LabelClass, int | None]:
        chosen = {entry: self._ids[box.currentIndex()] for entry, box in self.partners.items()}
        return {entry: chosen.get(entry) for entry in self._found}
