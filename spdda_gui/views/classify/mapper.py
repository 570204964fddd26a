"""Making the map, and making it again when its corrections change."""

from functools import partial

from spdda_engine.explaining import explain
from spdda_engine.project.readiness import why_not_classify
from spdda_engine.project.reviews import cleanup_in_words
from spdda_engine.project.work import map_scene, mapping_cautions
from spdda_gui.actions import Action, ActionButton
from spdda_gui.state.watch import Watch
from spdda_gui.views.classify.shown_map import ShownMap
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, form
from spdda_gui.widgets.notes import Notes
from spdda_gui.widgets.run_box import RunBox
from spdda_gui.workers.jobs import Task
from spdda_gui.workers.lane import Lane


class Mapper(Follower):
    """The model, the Classify button, and what to know before pressing it."""

    def __init__(self, shown: ShownMap) -> None:
        super().__init__(shown.session)
        self._shown, self._lane = shown, Lane(self)
        self._pair, self._scene, self._corrections = Watch(), Watch(), Watch()
        self._task: Task | None = None
        self._task_scene_id: str | None = None
        self._cautions: tuple[str, ...] = ()
        self.runs, self.notes, self.findings = RunBox(self.session), Notes(), Notes("hint")
        start = Action(self, "Classify", self._ask, key="F6", icon="play", menu="Map", blocked_by=self._why_not)
        self.setLayout(column(form(("Model", self.runs)), ActionButton(start, primary=True), self.notes, self.findings))
        shown.changed.connect(self._show_notes)

    def refresh(self) -> None:
        session, entry, run = self.session, self.session.current_scene, self.session.current_run
        scene = session.scene(entry)
        if self._pair.differs(scene, run):
            self._lane.cancel()
            self._cautions = ()
            if scene and run:
                self._lane.request(partial(mapping_cautions, session.project, run, scene), self._caution, self._refuse)
        if entry:
            same_scene = not self._scene.differs(entry.id)
            painted = self._corrections.differs([region for region in entry.regions if region.role == "correction"])
            stored = self._shown.stored
            lagging = self._is_mapping() or (stored and stored.fingerprint != entry.mapping_fingerprint)
            if same_scene and painted and lagging:
                self._start("Updating the map")
        self._show_notes()

    def _show_notes(self) -> None:
        session, stored = self.session, self._shown.stored
        self.notes.show_notes([*self._cautions, self._shown.map and self._shown.map.fault])
        self.findings.show_notes(note for note in (stored.notes if stored else ()) if note not in self._cautions)
        if self._shown.blind:
            caption = "The map is hidden while you label the sample."
        elif self._is_mapping():
            caption = "Updating the map…" if stored else "Classifying…"
        elif not stored:
            caption = "No map of this scene yet. Press Classify."
        elif session.current_run and session.project.is_out_of_date(session.current_run):
            caption = "Out of date: the training scenes, labels or bands have changed. Train again."
        elif session.project.is_out_of_date(stored):
            caption = "Out of date: this scene’s file, corrections or bands have changed. Classify again."
        else:
            changes = "With corrections" if stored.uncorrected else "", cleanup_in_words(session.project.cleanup)
            caption = ", ".join(filter(None, changes))
            caption = caption[:1].upper() + caption[1:]
        self._shown.scene_map.set_caption(caption)

    def _is_mapping(self) -> bool:
        entry = self.session.current_scene
        return bool(entry and entry.id == self._task_scene_id and self.session.jobs.holds(self._task))

    def _ask(self) -> None:
        self.session.step_wanted.emit("Classify")
        self._start("Classifying")

    def _start(self, title: str) -> None:
        session, entry, run = self.session, self.session.current_scene, self.session.current_run
        if entry and run and (scene := session.scene(entry)):
            if self._task and self._task_scene_id == entry.id:
                self._task.stop.set()  # the latest stroke wins
            work = partial(map_scene, session.project, run, entry, scene)
            self._task, self._task_scene_id = session.jobs.start(title, work, self._shown.keep), entry.id
            self._show_notes()

    def _caution(self, cautions: tuple[str, ...]) -> None:
        self._cautions = cautions
        self._show_notes()

    def _refuse(self, error: BaseException) -> None:
        self._caution((explain(error),))

    def _why_not(self) -> str | None:
        session = self.session
        return why_not_classify(session.project) or session.why_current_not_open() or session.jobs.why_busy()
