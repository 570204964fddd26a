"""The current scene's bands: which are used, and at what wavelengths."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QDialog, QDialogButtonBox, QDoubleSpinBox, QTreeWidgetItem

from spdda_engine.errors import SpddaError
from spdda_engine.project import edits
from spdda_engine.project.scenes import BandChoices, SceneEntry
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.spectra import band_states, evenly_spaced
from spdda_engine.scene.wavelengths import known_sensors, read_wavelengths
from spdda_gui import dialogs, theme
from spdda_gui.actions import Action, ActionButton
from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, form, label, row
from spdda_gui.widgets.table import Table, tick
from spdda_gui.workers.lane import Lane

FROM_FILE, EVEN = "A file: an ENVI header, a list or a table", "An even range"
WAVELENGTH_PATTERNS = ("Wavelengths", ("*.hdr", "*.csv", "*.txt", "*.tsv")), ("All files", ("*",))


class BandTable(Follower):
    """A tick switches a band, or all selected bands, on or off."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._entry, self._listed, self._lane = Watch(), Watch(), Lane(self)
        self.table = Table("Band", "Centre (nm)", "Width", "State")
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.table.itemChanged.connect(self._ticked)
        self.table.setToolTip("Bands that are empty, or plainly noise, are left out even when they are ticked.")
        self.summary = label(kind="hint")
        action = partial(Action, self, menu="Scene")
        give = action("Give wavelengths…", self._ask_wavelengths, blocked_by=session.why_current_not_open)
        reset = action("Reset the bands", self._reset, tip="Use them as the file has them.", blocked_by=self._why_same)
        self.setLayout(column(self.table, self.summary, row(ActionButton(give), ActionButton(reset))))
        self.setContentsMargins(0, 10, 0, 0)

    def refresh(self) -> None:
        entry = self.session.current_scene
        scene = self.session.scene(entry)
        another = self._entry.differs(entry.id if entry else None)
        if (scene or another) and self._listed.differs(
            scene, theme.current()
        ):  # the list stays while a choice is applied
            self._list(scene)

    def restyle(self) -> None:
        self._refresh_if_visible()

    def _list(self, scene: Scene | None) -> None:
        states = band_states(scene) if scene else []
        columns = (scene.bands.wavelengths, scene.bands.fwhm) if scene else ()
        texts = [
            (str(band + 1), *("" if values is None else f"{values[band]:.1f}" for values in columns), state)
            for band, state in enumerate(states)
        ]
        with self.table.filling(texts) as items:
            for item, state in zip(items, states, strict=True):
                tick(item, state != "off")
                for number in range(self.table.columnCount()):
                    item.setForeground(
                        number, QColor(theme.current().text if state == "used" else theme.current().faint)
                    )
        self.summary.setText(f"{states.count('used')} of {len(states)} bands are in use.")

    def _ticked(self, item: QTreeWidgetItem) -> None:
        if entry := self.session.current_scene:
            on = item.checkState(0) == Qt.CheckState.Checked
            with self.table.quietly() as items:
                for other in self.table.selectedItems() if item.isSelected() else ():
                    tick(other, on)
            good = tuple(one.checkState(0) == Qt.CheckState.Checked for one in items)
            if any(good):
                self._choose("Switch bands on" if on else "Switch bands off", entry, replace(entry.bands, good=good))
            else:
                self._list(self.session.scene(entry))
                self.session.noticed.emit("At least one band must stay on.")

    def _ask_wavelengths(self) -> None:
        entry = self.session.current_scene
        assert entry is not None
        sensors = known_sensors(entry.band_count)
        question = f"Take the wavelengths of the {entry.band_count} bands of {entry.name} from:"
        choice = dialogs.choose(self, question, [FROM_FILE, EVEN, *sensors])
        if choice == FROM_FILE:
            for path in dialogs.ask_open(self, "Wavelengths", WAVELENGTH_PATTERNS):
                self._lane.queue(partial(read_wavelengths, path, entry.band_count), partial(self._give, entry.id))
        elif choice == EVEN and (ends := self._ask_range()):
            self._give(entry.id, evenly_spaced(*ends, entry.band_count))
        elif choice in sensors:
            self._give(entry.id, sensors[choice])

    def _ask_range(self) -> tuple[float, float] | None:
        dialog = QDialog(self)
        dialog.setWindowTitle(EVEN)
        first, last = (QDoubleSpinBox(minimum=100, maximum=20000, value=nm, suffix=" nm") for nm in (400, 2500))
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, parent=dialog
        )
        buttons.accepted.connect(dialog.accept)
        buttons.rejected.connect(dialog.reject)
        dialog.setLayout(column(form(("First band", first), ("Last band", last)), buttons, margin=16, spacing=12))
        accepted = dialog.exec()
        dialog.deleteLater()
        if accepted and first.value() == last.value():
            raise SpddaError("The first and the last band have the same wavelength. Give the two ends of the range.")
        return (first.value(), last.value()) if accepted else None

    def _give(self, scene_id: str, bands: Bands) -> None:
        entry = self.session.project.scene(scene_id)
        if entry and (scene := self.session.scene(entry)):
            self._choose("Give wavelengths", entry, BandChoices.of(replace(bands, good=bands.good & scene.bands.good)))

    def _reset(self) -> None:
        if entry := self.session.current_scene:
            self._choose("Reset the bands", entry, BandChoices())

    def _choose(self, title: str, entry: SceneEntry, choices: BandChoices) -> None:
        self.session.edit(title, edits.change_scene(self.session.project, entry.id, bands=choices))

    def _why_same(self) -> str | None:
        entry = self.session.current_scene
        return None if entry and entry.bands != BandChoices() else "The bands are as the file has them."
