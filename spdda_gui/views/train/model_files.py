"""Models on their way to and from files."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

import spdda_engine as engine
from spdda_engine.project.project import Project, Run
from spdda_engine.project.work import MODEL_SUFFIX, adopt_model, model_of
from spdda_gui import dialogs
from spdda_gui.state.session import Session
from spdda_gui.workers.lane import Lane

if TYPE_CHECKING:
    from spdda_engine.bundle import Model

PATTERNS = (("SPDDA model", ("*" + MODEL_SUFFIX,)),)


class ModelFiles(QObject):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._parent, self._lane = session, parent, Lane(self)
        session.replaced.connect(self._lane.cancel)

    def open(self) -> None:
        for path in dialogs.ask_open(self._parent, "Open a model", (*PATTERNS, ("Any file", ("*",)))):
            self._session.noticed.emit(f"Opening {path.name}…")
            self._lane.queue(partial(_load, path), partial(self._adopt, path))

    def save(self) -> None:
        session, run = self._session, self._session.current_run
        if run and (path := dialogs.ask_save(self._parent, "Save the model", run.name, PATTERNS)):
            work = partial(_save, session.project, run, path, session.inputs)
            session.jobs.start("Saving the model", work, session.noticed.emit)

    def _adopt(self, path: Path, model: "Model") -> None:
        session = self._session
        project = adopt_model(session.project, model, path.stem)
        if project.classes == session.project.classes:
            session.update(project)
        else:
            session.edit("Add a model’s classes", project)
        session.choose_run(session.project.runs[-1].id)
        session.noticed.emit(f"Opened {path.name}. Classify maps scenes with it.")


def _load(path: Path) -> "Model":
    return engine.load_model(path)


def _save(project: Project, run: Run, path: Path, inputs: Sequence[Path], job: object) -> str:
    model_of(project, run).save(path, overwrite=True, inputs=inputs)
    return f"Saved {path}"
