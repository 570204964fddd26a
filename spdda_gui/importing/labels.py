"""Importing labels onto the current scene."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from spdda_engine.errors import ChoiceNeeded
from spdda_engine.labels.open import LABEL_PATTERNS
from spdda_engine.labels.regions import Role
from spdda_engine.project import edits
from spdda_engine.project.arrivals import ArrivingLabels, read_labels
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.scene.scene import Scene
from spdda_gui import dialogs
from spdda_gui.importing.label_dialog import LabelDialog
from spdda_gui.state.session import Session
from spdda_gui.workers.lane import Lane


class _Request(NamedTuple):
    path: Path
    entry: SceneEntry
    role: Role
    then: Callable[[], object]


class LabelImporter(QObject):
    """Reads labels in the background, shows what it found, and adds them as one step that can be undone."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._parent = session, parent
        self._lane = Lane(self)
        session.replaced.connect(self._lane.cancel)

    def ask(self, role: Role | None = None) -> None:
        for path in dialogs.ask_open(self._parent, "Import labels", LABEL_PATTERNS):
            self.open(path, role)

    def open(self, path: Path, role: Role | None = None, then: Callable[[], object] = lambda: None) -> None:
        """`role` is what the dialog proposes. `then` is called at the end, whatever the outcome."""
        entry = self._session.current_scene
        assert entry is not None
        self._read(_Request(path, entry, role or self._session.project.likely_role(entry), then), {})

    def _read(self, request: _Request, choices: dict[str, str]) -> None:
        self._session.noticed.emit(f"Reading {request.path.name}…")
        work = partial(_read, request.path, request.entry, self._session.scene(request.entry), choices)
        self._lane.queue(work, partial(self._offer, request), partial(self._failed, request, choices))

    def _offer(self, request: _Request, labels: ArrivingLabels) -> None:
        session, (path, entry, role, then) = self._session, request
        session.noticed.emit("")
        try:
            if session.project.scene(entry.id):
                dialog = LabelDialog(
                    self._parent, f"{path.name} on {entry.name}", labels, session.project.classes, role
                )
                if dialog.exec():
                    project = edits.import_regions(
                        session.project, entry.id, labels.regions, dialog.pairing, dialog.role
                    )
                    session.edit("Import labels", edits.protect_label_files(project, entry.id, labels.files))
                    session.choose_scene(entry.id)
                    if dialog.role == "training":
                        session.step_wanted.emit("Labels")
                    session.noticed.emit(f"Regions imported from {path.name}: {len(labels.regions):,}")
                dialog.deleteLater()
        finally:
            then()

    def _failed(self, request: _Request, choices: dict[str, str], error: BaseException) -> None:
        self._session.noticed.emit("")
        if not isinstance(error, ChoiceNeeded):
            dialogs.show_error(error)
        elif choice := dialogs.choose(self._parent, str(error), error.choices):
            self._read(request, {**choices, error.option: choice})
            return
        request.then()


def _read(path: Path, entry: SceneEntry, scene: Scene | None, choices: dict[str, str]) -> ArrivingLabels:
    return read_labels(path, scene or entry.open(), **choices)
