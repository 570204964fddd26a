"""The project's scenes."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QTreeWidgetItem

from spdda_engine.project import edits
from spdda_engine.project.readiness import why_not_label
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.scene.open import SCENE_PATTERNS
from spdda_engine.scene.scene import Scene
from spdda_gui import dialogs
from spdda_gui.actions import Action, ActionButton
from spdda_gui.importing.scenes import SceneImporter
from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, section
from spdda_gui.widgets.notes import Notes
from spdda_gui.widgets.table import Table
from spdda_gui.workers.lane import Lane


class SceneList(Follower):
    """Under the list: what was assumed in opening the current scene, or why it cannot be opened."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listed, self._lane, self._importer = Watch(), Lane(self), SceneImporter(session, self)
        self._asked_for: set[str] = set()
        self._asking = False
        self.table = Table("Name", "Bands", "Use")
        self.table.setFixedHeight(8 * self.fontMetrics().height())
        self.table.currentItemChanged.connect(self._choose)
        self.table.itemDoubleClicked.connect(self.table.rename)
        self.table.itemChanged.connect(self._renamed)
        self.notes = Notes()

        action = partial(Action, self, menu="Scene", blocked_by=lambda: why_not_label(session.project))
        add = Action(self, "Add scenes…", self._importer.ask, icon="plus", menu="Scene")
        action("Next scene", partial(self._step, 1), key="Ctrl+PgDown")
        action("Previous scene", partial(self._step, -1), key="Ctrl+PgUp")
        find = action("Find the scene’s file…", self._find, icon="file-search-outline", tip="Its labels are kept.")
        remove = action("Remove the scene", self._remove, icon="trash-can-outline", tip="Its file is not touched.")
        rename = Action(self, "Rename the scene", self.table.rename, key="F2", icon="pencil-outline")
        self.find_button = ActionButton(find, primary=True)
        self.setLayout(
            column(section("Scenes", self.table, self.notes, self.find_button, actions=(add, rename, remove)))
        )
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        session.opened.changed.connect(self._point_out_missing, Qt.ConnectionType.QueuedConnection)
        session.replaced.connect(self._asked_for.clear)

    def refresh(self) -> None:
        session, current = self.session, self._current
        texts = [(entry.name, str(entry.band_count), self._use(entry)) for entry in session.project.scenes]
        if self._listed.differs(texts):
            self.table.fill(texts)
        with self.table.quietly() as items:
            self.table.setCurrentItem(items[session.project.scenes.index(current)])
        scene, failure = session.scene(current), session.opened.failure(current)
        notes = (*scene.notes, *([] if len(scene.sample) else ["No pixel of this scene has data."])) if scene else ()
        self.notes.show_notes([failure, *notes])
        self.find_button.setVisible(bool(failure))

    @property
    def _current(self) -> SceneEntry:
        assert self.session.current_scene is not None
        return self.session.current_scene

    def _use(self, entry: SceneEntry) -> str:
        if self.session.opened.failure(entry):
            return "missing"
        return "source" if entry.class_ids("training") else "target" if self.session.project.sources else ""

    def _entry_of(self, item: QTreeWidgetItem) -> SceneEntry:
        return self.session.project.scenes[self.table.indexOfTopLevelItem(item)]

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.session.choose_scene(self._entry_of(item).id)

    def _step(self, by: int) -> None:
        scenes = self.session.project.scenes
        self.session.choose_scene(scenes[(scenes.index(self._current) + by) % len(scenes)].id)

    def _renamed(self, item: QTreeWidgetItem) -> None:
        entry, name, project = self._entry_of(item), item.text(0).strip(), self.session.project
        self._listed = Watch()
        if name and name != entry.name:
            name = edits.unused_name(name, [other.name for other in project.scenes])
            self.session.edit("Rename a scene", edits.change_scene(project, entry.id, name=name))
        self.refresh()

    def _remove(self) -> None:
        entry = self._current
        self.session.edit("Remove a scene", edits.remove_scene(self.session.project, entry.id))
        self.session.noticed.emit(f"Removed {entry.name} and its regions. Undo brings them back.")

    def _point_out_missing(self) -> None:
        """Ask once for each scene that cannot be opened, one after another."""
        session = self.session
        while not self._asking and (entry := next(filter(self._is_newly_missing, session.project.scenes), None)):
            self._asking = True
            self._asked_for.add(entry.id)
            session.choose_scene(entry.id)
            session.step_wanted.emit("Scenes")
            question = f"The scene {entry.name} cannot be opened. Its labels and maps are kept."
            if dialogs.ask(self, f"{question}\n\n{session.why_not_open(entry)}", "Find the file…", "Later") != "Later":
                self._find(entry)
            self._asking = False

    def _is_newly_missing(self, entry: SceneEntry) -> bool:
        return entry.id not in self._asked_for and self.session.opened.failure(entry) is not None

    def _find(self, entry: SceneEntry | None = None) -> None:
        entry = entry or self._current
        for path in dialogs.ask_open(self, f"Find {entry.path.name}", SCENE_PATTERNS):
            found = replace(entry, path=path)
            self._lane.queue(found.open_file, partial(self._found, found))

    def _found(self, entry: SceneEntry, scene: Scene) -> None:
        self.session.opened.adopt(entry, scene)
        self.session.edit("Find a scene", edits.change_scene(self.session.project, entry.id, path=entry.path))
