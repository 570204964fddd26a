"""Writing the current scene's labels to a file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from spdda_engine.export.maps import MAP_PATTERNS, save_map
from spdda_engine.labels.regions import ROLES, Role
from spdda_gui import dialogs
from spdda_gui.state.session import Session


class LabelExporter(QObject):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._parent = session, parent

    def why_not(self) -> str | None:
        entry = self._session.current_scene
        return self._session.why_current_not_open() or (
            None if entry and entry.regions else "This scene has no labels."
        )

    def ask(self) -> None:
        session, entry = self._session, self._session.current_scene
        scene = session.scene(entry)
        assert entry is not None
        assert scene is not None
        roles: dict[str, Role] = {role.capitalize(): role for role in ROLES if entry.class_ids(role)}
        title = dialogs.choose(self._parent, "Which regions?", list(roles)) if len(roles) > 1 else next(iter(roles))
        if title and (path := dialogs.ask_save(self._parent, "Export labels", f"{entry.name} labels", MAP_PATTERNS)):
            labels, inputs = partial(session.project.labels, entry, scene.grid, roles[title]), session.inputs
            session.jobs.start(
                "Exporting labels",
                lambda job: save_map(labels(), path, overwrite=True, inputs=inputs, job=job),
                partial(self._exported, path),
            )

    def _exported(self, path: Path, notes: tuple[str, ...]) -> None:
        self._session.noticed.emit(f"Exported {path}")
        if notes:
            dialogs.tell(self._parent, "\n".join(notes))
