"""One of the engine's tables of results."""

from PySide6.QtWidgets import QHeaderView, QWidget

from spdda_engine import tables
from spdda_gui import saving
from spdda_gui.actions import Action
from spdda_gui.state.session import Session
from spdda_gui.widgets.layout import column, label, row, tool_button
from spdda_gui.widgets.table import RIGHT, Table

NARROWEST, WIDEST = 56, 360  # of a column


class Results(QWidget):
    """Under its note, and a button that saves it as CSV."""

    def __init__(self, session: Session, margin: int = 6) -> None:
        super().__init__()
        self._session = session
        self.shown: tables.Table | None = None
        self.table, self.note = Table(""), label(kind="hint")
        self.table.setSelectionMode(Table.SelectionMode.NoSelection)
        self.table.header().setMinimumSectionSize(NARROWEST)
        self.table.header().setMaximumSectionSize(WIDEST)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.note.setMinimumWidth(1)
        self.save = Action(self, "Save the table as CSV…", self._save, icon="tray-arrow-down", blocked_by=self._why_not)
        self.setLayout(column(row(self.note, tool_button(self.save)), self.table, margin=margin, spacing=2))

    def show_table(self, table: tables.Table | None, otherwise: str = "") -> None:
        self.shown = table
        header = [title.replace("'s accuracy", "'s") for title in table.header] if table else [""]
        self.note.setText((table.note or table.title) if table else otherwise)
        self.table.setColumnCount(len(header))
        self.table.setHeaderLabels(header)
        self.table.setHeaderHidden(table is None)
        for number in range(1, len(header)):
            self.table.headerItem().setTextAlignment(number, RIGHT)
        self.table.fill(table.shown() if table else [])
        self.save.refresh()

    def _save(self) -> None:
        table = self.shown
        if table and (path := saving.ask_path(self, "Save the table", table.name, [("CSV", ["*.csv"])])):
            saving.write(path, table.csv())
            self._session.noticed.emit(f"Saved {path}")

    def _why_not(self) -> str | None:
        return None if self.shown else "There is no table yet."
