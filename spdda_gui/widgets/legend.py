"""A map's classes, to read and to hide."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidgetItem

from spdda_engine.labels.classes import LabelClass
from spdda_gui.state.session import Session
from spdda_gui.widgets.layout import swatch
from spdda_gui.widgets.table import Table, tick


class Legend(Table):
    """Each class with its colour, and a figure under each heading. Its tick hides it on every map."""

    def __init__(self, session: Session, *headings: str) -> None:
        super().__init__("Class", *(headings or ["Pixels"]))
        self.session = session
        self.classes: tuple[LabelClass, ...] = ()
        self.itemChanged.connect(self._ticked)
        session.changed.connect(self._show_ticks)

    def show_figures(self, figures: Mapping[LabelClass, Sequence[str]]) -> None:
        self.classes = tuple(figures)
        with self.filling([(entry.title, *cells) for entry, cells in figures.items()]) as items:
            for entry, item in zip(self.classes, items, strict=True):
                item.setIcon(0, swatch(entry.colour))
        self._show_ticks()

    def class_of(self, item: QTreeWidgetItem) -> LabelClass:
        return self.classes[self.indexOfTopLevelItem(item)]

    def _show_ticks(self) -> None:
        with self.quietly() as items:
            for entry, item in zip(self.classes, items, strict=True):
                tick(item, entry.id not in self.session.hidden_classes)

    def _ticked(self, item: QTreeWidgetItem) -> None:
        class_id, hidden = self.class_of(item).id, self.session.hidden_classes
        if (item.checkState(0) == Qt.CheckState.Checked) == (class_id in hidden):
            self.session.hide_classes(hidden ^ {class_id})
