"""The project's classes, to choose and to edit."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QTreeWidgetItem

from spdda_engine.errors import SpddaError
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.regions import Role
from spdda_engine.project import edits
from spdda_gui import dialogs
from spdda_gui.actions import Action
from spdda_gui.painting.overlay import RegionOverlay
from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, section
from spdda_gui.widgets.legend import Legend


class ClassTable(Follower):
    """The chosen row is the class that the tools draw. Each role has a column of its pixels on the current scene."""

    def __init__(self, session: Session, overlay: RegionOverlay, *roles: Role) -> None:
        super().__init__(session)
        self._overlay, self._roles, self._filled = overlay, roles, Watch()
        self.table = Legend(session, *(role.capitalize() for role in roles))
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.table.currentItemChanged.connect(self._choose)
        self.table.itemDoubleClicked.connect(self.table.rename)
        self.table.itemChanged.connect(self._renamed)
        overlay.counted.connect(self.refresh)
        table, chosen = self.table, self._why_none
        add = Action(table, "Add a class", self._add, key="N", icon="plus")
        Action(table, "Rename the class", self.table.rename, key="F2", icon="pencil-outline", blocked_by=chosen)
        others = (
            Action(table, "Change the colour…", self._recolour, icon="palette-outline", blocked_by=chosen),
            Action(
                table,
                "Show alone",
                self._show_alone,
                key="A",
                icon="eye-outline",
                blocked_by=chosen,
                checked=self._is_alone,
            ),
            Action(table, "Merge into…", self._merge, icon="call-merge", blocked_by=self._why_not_merge),
            Action(table, "Delete the class", self._delete, icon="trash-can-outline", blocked_by=chosen),
        )
        self.setLayout(column(section("Classes", table, actions=(add, *others))))

    def refresh(self) -> None:
        classes, counts = self.session.project.classes, self._overlay.counts
        pixels = [{entry.id: count for entry, count in counts.get(role, {}).items()} for role in self._roles]
        figures = {entry: [f"{one.get(entry.id, 0):,}" for one in pixels] for entry in classes}
        if self._filled.differs(list(figures.items())):
            self.table.show_figures(figures)
        if current := self.session.current_class:
            with self.table.quietly() as items:
                self.table.setCurrentItem(items[classes.index(current)])

    @property
    def _chosen(self) -> LabelClass:
        assert self.session.current_class is not None
        return self.session.current_class

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.session.choose_class(self.table.class_of(item).id)

    def _add(self) -> None:
        self.session.edit("Add a class", edits.add_class(self.session.project))
        self.session.choose_class(self.session.project.classes[-1].id)
        self.table.rename()

    def _renamed(self, item: QTreeWidgetItem) -> None:
        entry, name = self.table.class_of(item), item.text(0).strip()
        if item.text(0) == entry.title:
            return
        self._filled = Watch()
        try:
            if name:
                self.session.edit("Rename a class", edits.change_class(self.session.project, replace(entry, name=name)))
        except SpddaError as error:
            QTimer.singleShot(0, self, partial(dialogs.show_error, error))  # once the editor has closed
        self.refresh()

    def _recolour(self) -> None:
        colour = QColorDialog.getColor(QColor(self._chosen.colour), self, "Choose a colour")
        if colour.isValid():
            changed = replace(self._chosen, colour=colour.name())
            self.session.edit("Change a colour", edits.change_class(self.session.project, changed))

    def _others(self) -> list[LabelClass]:
        current = self.session.current_class
        return [entry for entry in self.session.project.classes if entry != current]

    def _is_alone(self) -> bool:
        return bool(self._others()) and self.session.shown(self.session.project.classes) == (self._chosen,)

    def _show_alone(self) -> None:
        self.session.hide_classes([] if self._is_alone() else [entry.id for entry in self._others()])

    def _merge(self) -> None:
        heirs = {entry.title: entry.id for entry in self._others()}
        if title := dialogs.choose(self, f"Merge {self._chosen.title} into:", list(heirs)):
            merged = edits.remove_class(self.session.project, self._chosen.id, merge_into=heirs[title])
            self.session.edit("Merge classes", merged)
            self.session.choose_class(heirs[title])

    def _delete(self) -> None:
        entry = self._chosen
        self.session.edit("Delete a class", edits.remove_class(self.session.project, entry.id))
        self.session.noticed.emit(f"Deleted {entry.title} and its regions. Undo brings them back.")

    def _why_none(self) -> str | None:
        return None if self.session.current_class else "Add a class first."

    def _why_not_merge(self) -> str | None:
        return None if self._others() else "It takes two classes."
