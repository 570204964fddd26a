"""Which classes the map takes for which."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QHideEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from spdda_engine.assessment.accuracy import Assessment
from spdda_engine.project.overlays import cell_overlay
from spdda_gui import theme
from spdda_gui.actions import Action
from spdda_gui.dialogs import plain
from spdda_gui.views.classify.accuracy import NEEDS, Accuracy
from spdda_gui.views.classify.shown_map import ShownMap
from spdda_gui.widgets.layout import column, label, row, text_button

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
DEEPEST_SHADE = 150


class ConfusionModel(QAbstractTableModel):
    """Each cell is shaded by its share of its row."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.assessment: Assessment | None = None

    def show_assessment(self, assessment: Assessment | None) -> None:
        self.beginResetModel()
        self.assessment = assessment
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.assessment.classes) if self.assessment else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.rowCount()

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if not self.assessment:
            return None
        entry = self.assessment.classes[section]
        roles: dict[int, object] = {Role.DisplayRole: entry.title, Role.ToolTipRole: plain(entry.title)}
        return roles.get(role)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        assert self.assessment is not None
        counts = self.assessment.confusion[index.row()]
        if role == Role.DisplayRole:
            return f"{counts[index.column()]:,}"
        if role == Role.BackgroundRole:
            shade = QColor(theme.current().accent if index.row() == index.column() else theme.current().warning)
            shade.setAlpha(round(DEEPEST_SHADE * counts[index.column()] / max(counts.sum(), 1)))
            return shade
        return Qt.AlignmentFlag.AlignCenter if role == Role.TextAlignmentRole else None


class Confusion(QWidget):
    """The selected cell lights up its pixels on the map."""

    def __init__(self, shown: ShownMap, accuracy: Accuracy) -> None:
        super().__init__()
        self._shown, self._accuracy, self.model = shown, accuracy, ConfusionModel(self)
        self.table, self.heading = QTableView(showGrid=False), label(kind="hint")
        self.table.setModel(self.model)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(self._light)
        self.off = Action(self, "Back to the map", self.table.clearSelection, key="Esc", blocked_by=self._why_dark)
        across, down = self.table.horizontalHeader(), self.table.verticalHeader()
        across.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        across.setMinimumSectionSize(64)
        across.setTextElideMode(Qt.TextElideMode.ElideRight)
        down.setDefaultSectionSize(self.fontMetrics().height() + 6)
        down.setMaximumWidth(220)
        self.setLayout(column(row(self.heading, text_button(self.off)), self.table, margin=6, spacing=4))
        accuracy.scored.connect(self._show)

    def hideEvent(self, event: QHideEvent) -> None:
        self.table.clearSelection()

    def _light(self) -> None:
        cell, found = next(iter(self.table.selectedIndexes()), None), self.model.assessment
        self._shown.set_spotlight(self, cell_overlay(found, cell.row(), cell.column()) if found and cell else None)
        self.off.refresh()

    def _why_dark(self) -> str | None:
        return None if self.table.selectedIndexes() else "No cell is lit."

    def _show(self) -> None:
        scoring = self._accuracy.scoring
        self.table.clearSelection()
        self.model.show_assessment(self._accuracy.assessment)
        kind = "With corrections" if scoring and scoring.corrected else "Source labels only"
        guide = f"{kind}. Rows are the reference, and columns the map. Click a cell to light up its pixels."
        self.heading.setText(guide if scoring else NEEDS)
