"""The Augmentation view."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSpinBox, QTabWidget

import spdda_engine as engine
from spdda_engine.explaining import explain
from spdda_engine.mapping.inspection import Inspection
from spdda_engine.progress import Job
from spdda_engine.project.project import Project, Run
from spdda_engine.project.readiness import why_not_classify
from spdda_engine.project.work import model_of
from spdda_engine.scene.scene import Scene
from spdda_gui import dialogs
from spdda_gui.actions import Action, ActionButton, refresh_actions
from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.views.augmentation.comparison import Comparison
from spdda_gui.views.augmentation.spectra import SpectraChoice
from spdda_gui.views.augmentation.workings import Workings
from spdda_gui.views.view import View
from spdda_gui.widgets.layout import form, label, section, side_panel
from spdda_gui.widgets.run_box import RunBox
from spdda_gui.workers.lane import Lane

if TYPE_CHECKING:
    from spdda_engine.bundle import Model

PLOTS_HEIGHT = 290
LIVE_SECONDS = 3  # between looks at a model in training, which would otherwise be slowed
RANDOM = 1  # the value of K's box that leaves it to chance
FIGURES = {
    "Bands kept": "K, of the model’s bands",
    "PSNR": "Between the two pictures. Higher is more real.",
    "Angle, mean": "The spectral angle between source and extended pixels. Lower is more real.",
    "Angle, deviation": "Higher is more diverse.",
}


class AugmentationView(View):
    title, icon = "Augmentation", "creation-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.inspection: Inspection | None = None
        self._live: Model | None = None
        self._next_look = 0.0
        self._seed, self._inputs, self._subject, self._lane = 0, Watch(), Watch(), Lane(self)
        self.maps = Comparison(session)
        self.runs, self.spectra, self.workings = RunBox(session), SpectraChoice(self.maps), Workings()
        self.tabs = QTabWidget()
        self.tabs.addTab(self.spectra.plot, "Spectra")
        self.tabs.addTab(self.workings, "Band scores, mask and similarity")
        self.maps.cleared.connect(self._start_afresh)

        self.keep_box = QSpinBox(minimum=RANDOM)
        self.keep_box.setSpecialValueText("Random")
        self.keep_box.setKeyboardTracking(False)
        self.keep_box.setToolTip("K, the number of bands that the mask keeps")
        self.keep_box.valueChanged.connect(self.refresh)
        self.figures = {title: label(wrap=False) for title in FIGURES}
        for title, figure in self.figures.items():
            figure.setToolTip(FIGURES[title])
        draw = Action(self, "Draw new samples", self._draw, key="D", icon="dice-multiple-outline")
        export = Action(
            self, "Export the extended scene…", self._export, icon="export", blocked_by=self._why_not_export
        )
        side = side_panel(
            section("Draw", form(("Model", self.runs), ("K", self.keep_box)), ActionButton(draw, primary=True)),
            section("Realism and diversity", form(*self.figures.items())),
            section("Spectra", self.spectra),
            section("Mixing kernel", form(("Band", self.workings.band_box)), self.workings.kernel),
            None,
            ActionButton(export),
        )
        self.arrange(self.maps, side, self.tabs, PLOTS_HEIGHT)

    def why_not_ready(self) -> str | None:
        session = self.session
        return None if session.model_in_training and session.project.scenes else why_not_classify(session.project)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.session.choose_a_source()
        super().showEvent(event)

    def refresh(self) -> None:
        session, live = self.session, self._model_in_training()
        scene, origin = session.scene(session.current_scene), live or session.current_run
        self.runs.setEnabled(live is None)
        self.runs.refresh()
        if self._subject.differs(scene, None if live else origin):
            self._lane.cancel()
            self._show(None, "Augmenting…" if scene else "")
        keep = None if self.keep_box.value() == RANDOM else self.keep_box.value()
        if self._inputs.differs(scene, origin, self._seed, keep) and scene and origin:
            work = partial(_inspect, session.project, origin, scene, self._seed, keep)
            self._lane.request(work, self._show, self._fail)

    def _model_in_training(self) -> "Model | None":
        latest, now = self.session.model_in_training, time.monotonic()
        if latest is not self._live and not (latest and self._live and now < self._next_look):
            self._live, self._next_look = latest, now + LIVE_SECONDS
        return self._live

    def _start_afresh(self) -> None:
        self._inputs, self._subject = Watch(), Watch()

    def _draw(self) -> None:
        self._seed += 1
        self.refresh()

    def _show(self, inspection: Inspection | None, message: str = "") -> None:
        self.inspection, texts = inspection, ["–"] * len(FIGURES)
        self.maps.show_inspection(inspection, message)
        self.spectra.show_inspection(inspection)
        self.workings.show_inspection(inspection)
        if inspection:
            found, kept = inspection.realism, f"{len(inspection.shown.extended.bands)} of {len(inspection.bands)}"
            texts = [kept, f"{found.psnr_db:.1f} dB", f"{found.sam_mean:.4f} rad", f"{found.sam_std:.4f} rad"]
            self.keep_box.setMaximum(len(inspection.bands))
        for figure, text in zip(self.figures.values(), texts, strict=True):
            figure.setText(text)
        refresh_actions(self)

    def _fail(self, error: BaseException) -> None:
        self._show(None, explain(error))

    def _export(self) -> None:
        from spdda_engine.export.cubes import CUBE_PATTERNS

        session, entry, inspection = self.session, self.session.current_scene, self.inspection
        assert entry is not None
        assert inspection is not None
        if path := dialogs.ask_save(self, "Export the extended scene", f"{entry.name} extended", CUBE_PATTERNS):
            work = partial(_save, inspection.shown.extended, path, session.inputs)
            session.jobs.start("Exporting", work, session.noticed.emit)

    def _why_not_export(self) -> str | None:
        return self.session.jobs.why_busy() if self.inspection else "There is no extended scene yet."


def _inspect(project: Project, origin: "Model | Run", scene: Scene, seed: int, keep: int | None) -> Inspection:
    return Inspection.of(model_of(project, origin) if isinstance(origin, Run) else origin, scene, seed, keep)


def _save(scene: Scene, path: Path, inputs: Sequence[Path], job: Job) -> str:
    engine.save_cube(scene, path, overwrite=True, inputs=inputs, job=job)
    return f"Exported {path}"
