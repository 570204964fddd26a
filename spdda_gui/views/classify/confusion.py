"""Which classes the map takes for which."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from spdda_engine.assessment.accuracy import Assessment
from spdda_gui import theme
from spdda_gui.dialogs import plain
from spdda_gui.views.classify.accuracy import Accuracy
from spdda_gui.widgets.layout import column, label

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
    def __init__(self, accuracy: Accuracy) -> None:
        super().__init__()
        self._accuracy, self.model = accuracy, ConfusionModel(self)
        self.table, self.heading = QTableView(showGrid=False), label(kind="hint")
        self.table.setModel(self.model)
        across, down = self.table.horizontalHeader(), self.table.verticalHeader()
        across.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        across.setMinimumSectionSize(64)
        across.setTextElideMode(Qt.TextElideMode.ElideRight)
        down.setDefaultSectionSize(self.fontMetrics().height() + 6)
        down.setMaximumWidth(220)
        self.setLayout(column(self.heading, self.table, margin=6, spacing=4))
        accuracy.scored.connect(self._show)

    def _show(self) -> None:
        scoring = self._accuracy.scoring
        self.model.show_assessment(scoring.corrected or scoring.source_only if scoring else None)
        kind = "With corrections" if scoring and scoring.corrected else "Source labels only"
        guide = f"{kind}. Rows are the reference, and columns the map."
        self.heading.setText(guide if scoring else "It takes a map, and reference labels for its scene.")
