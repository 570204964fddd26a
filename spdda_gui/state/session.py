"""The open project, its history, and what the user has chosen in it."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal

from spdda_engine.labels.classes import LabelClass
from spdda_engine.project import edits
from spdda_engine.project.project import Project, Run
from spdda_engine.project.readiness import why_not_label
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.scene.scene import Scene
from spdda_gui.state.open_scenes import OpenScenes
from spdda_gui.widgets.map.viewport import Viewport
from spdda_gui.workers.jobs import Jobs

if TYPE_CHECKING:
    from spdda_engine.bundle import Model

UNDO_STEPS = 500


class Step(NamedTuple):
    title: str
    classes: tuple[LabelClass, ...]
    scenes: tuple[SceneEntry, ...]


class Session(QObject):
    """For the GUI thread only. Hand a worker the project, entries and scenes, which are all immutable."""

    changed = Signal()  # anything here, or in `jobs`, has changed
    replaced = Signal()  # another project was opened: drop what belongs to the last one. `changed` follows
    noticed = Signal(str)  # emit it to show a passing message in the status bar
    pointed = Signal(str)  # emit it to say in the status bar what is under the cursor
    step_wanted = Signal(str)  # emit it with a view's title to go there

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.jobs.changed.connect(self.changed)
        self.opened = OpenScenes(self)
        self.opened.changed.connect(lambda: self.update(self.project))
        self.replace_project(Project())

    def replace_project(self, project: Project, path: Path | None = None, *, unsaved: bool = False) -> None:
        self.path, self._saved = path, None if unsaved else project
        self.undo_steps: deque[Step] = deque(maxlen=UNDO_STEPS)
        self.redo_steps: deque[Step] = deque()
        self.viewports: dict[str, Viewport] = {}  # by scene id, so that every view shows the same part
        self.hidden_classes: frozenset[int] = frozenset()
        self.model_in_training: Model | None = None  # a recent copy, while a training runs
        self._scene_id: str | None = None
        self._class_id: int | None = None
        self._run_id: str | None = None
        self.project: Project = project
        self.opened.follow(())
        self.replaced.emit()
        self.update(project)

    def edit(self, title: str, project: Project) -> None:
        """Take a project whose scenes, classes or regions have changed, as a step that can be undone."""
        if project is not self.project:
            self.undo_steps.append(Step(title, self.project.classes, self.project.scenes))
            self.redo_steps.clear()
            self.update(project)

    def update(self, project: Project) -> None:
        """Take a project whose looks, settings, runs or maps have changed. Undo never touches those."""
        self.opened.follow(project.scenes)
        self.project = edits.follow_files(project, {one.id: self.opened.as_in_file(one) for one in project.scenes})
        self.changed.emit()

    def undo(self) -> None:
        self._travel(self.undo_steps, self.redo_steps)

    def redo(self) -> None:
        self._travel(self.redo_steps, self.undo_steps)

    @property
    def unsaved(self) -> bool:
        return self.project is not self._saved

    def mark_saved(self, project: Project, path: Path) -> None:
        self.path, self._saved = path, project
        self.changed.emit()

    @property
    def current_scene(self) -> SceneEntry | None:
        """The chosen scene, else the first."""
        return self.project.scene(self._scene_id) or next(iter(self.project.scenes), None)

    @property
    def current_class(self) -> LabelClass | None:
        """The class that the tools draw: the chosen one, else the first."""
        return self.project.label_class(self._class_id) or next(iter(self.project.classes), None)

    @property
    def current_run(self) -> Run | None:
        """The chosen run, else the latest."""
        return self.project.run(self._run_id) or next(reversed(self.project.runs), None)

    def choose_scene(self, scene_id: str) -> None:
        self._scene_id = scene_id
        self.changed.emit()

    def choose_a_source(self) -> None:
        """Unless the current scene is one, or there is none."""
        if (sources := self.project.sources) and self.current_scene not in sources:
            self.choose_scene(sources[0].id)

    def choose_class(self, class_id: int) -> None:
        self._class_id = class_id
        self.changed.emit()

    def choose_run(self, run_id: str) -> None:
        self._run_id = run_id
        self.changed.emit()

    def follow_training(self, model: "Model | None") -> None:
        if model is not self.model_in_training:
            self.model_in_training = model
            self.changed.emit()

    def hide_classes(self, class_ids: Iterable[int]) -> None:
        """Hide these classes on every map, and show the others."""
        self.hidden_classes = frozenset(class_ids)
        self.changed.emit()

    def shown(self, classes: Iterable[LabelClass]) -> tuple[LabelClass, ...]:
        return tuple(entry for entry in classes if entry.id not in self.hidden_classes)

    def scene(self, entry: SceneEntry | None) -> Scene | None:
        """The opened scene, with the user's band choices. None while it opens, or if it cannot be opened."""
        return self.opened.scene(entry) if entry else None

    def why_not_open(self, *entries: SceneEntry) -> str | None:
        """Why one of these scenes cannot be read yet."""
        closed = next((entry for entry in entries if not self.scene(entry)), None)
        return (self.opened.failure(closed) or f"Opening {closed.name}…") if closed else None

    def why_current_not_open(self) -> str | None:
        return self.why_not_open(self.current_scene) if self.current_scene else why_not_label(self.project)

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files of all scenes and imported labels, which no export may replace."""
        opened = filter(None, map(self.opened.as_in_file, self.project.scenes))
        return *self.project.files, *(file for scene in opened for file in scene.files)

    def _travel(self, origin: deque[Step], destination: deque[Step]) -> None:
        if origin:
            step = origin.pop()
            destination.append(Step(step.title, self.project.classes, self.project.scenes))
            self.update(replace(self.project, classes=step.classes, scenes=step.scenes))
