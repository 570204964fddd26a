"""A plain table of text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from spdda_gui.dialogs import plain

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Table(QTreeWidget):
    """The first column takes the spare width. The others hold figures, and are set to the right."""

    def __init__(self, *headings: str) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.setUniformRowHeights(True)
        self.setIconSize(QSize(14, 14))
        self.setHeaderLabels(headings)
        self.header().setStretchLastSection(False)
        self.header().setSectionsMovable(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for number in range(1, len(headings)):
            self.headerItem().setTextAlignment(number, RIGHT)

    def sizeHint(self) -> QSize:
        return QSize(200, 100)

    @property
    def rows(self) -> list[QTreeWidgetItem]:
        return [item for number in range(self.topLevelItemCount()) if (item := self.topLevelItem(number))]

    def rename(self) -> None:
        """Let the user edit the first cell of the current row. `itemChanged` brings the new text."""
        if item := self.currentItem():
            with self.quietly():
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            self.editItem(item, 0)

    def fill(self, texts: Sequence[Sequence[str]]) -> None:
        with self.filling(texts):
            pass

    @contextmanager
    def quietly(self) -> Iterator[list[QTreeWidgetItem]]:
        """Change the rows without signals, so that only the user's changes cause any."""
        with QSignalBlocker(self):
            yield self.rows

    @contextmanager
    def filling(self, texts: Sequence[Sequence[str]]) -> Iterator[list[QTreeWidgetItem]]:
        """Set the texts quietly. Rows are used again, which keeps the selection and the scroll position."""
        with QSignalBlocker(self):
            while self.topLevelItemCount() > len(texts):
                self.takeTopLevelItem(len(texts))
            self.addTopLevelItems([QTreeWidgetItem() for _ in range(len(texts) - self.topLevelItemCount())])
            for item, cells in zip(self.rows, texts, strict=True):
                item.setToolTip(0, plain(cells[0]))
                for number, text in enumerate(cells):
                    item.setText(number, text)
                    if number:
                        item.setTextAlignment(number, RIGHT)
            yield self.rows


def tick(item: QTreeWidgetItem, ticked: bool) -> None:
    item.setCheckState(0, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
