"""What can be written of a project's map."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import spdda_engine as engine
from spdda_engine.assessment.review import Review
from spdda_engine.assessment.tables import NAMES, review_tables
from spdda_engine.files import check_output
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.progress import Job
from spdda_engine.project.project import Project, Run, StoredMap
from spdda_engine.project.reviews import review_points, review_regions
from spdda_engine.project.scenes import BandChoices, SceneEntry
from spdda_engine.project.work import model_of, prediction_of, probabilities_of
from spdda_engine.scene.scene import Scene
from spdda_engine.tables import check_tables_output, save_tables

Notes = tuple[str, ...] | None


@dataclass(frozen=True, eq=False)
class Exports:
    """Each method replaces what is at its path, unless that is one of `inputs`, and may return notes for the user."""

    project: Project
    run: Run
    stored: StoredMap
    scene: Scene
    inputs: Sequence[Path]
    against: StoredMap | None = None  # a second map, for the report and the tables
    by_sample: bool = False  # whether those rest on the sample, and not on the reference regions

    def map(self, path: Path, job: Job) -> Notes:
        return self._classes(self.project.class_map(self.stored, self.scene.grid, job), path, job)

    def raw_map(self, path: Path, job: Job) -> Notes:
        return self._classes(self.project.raw_map(self.stored, self.scene.grid), path, job)

    def errors(self, path: Path, job: Job) -> Notes:
        found = review_regions(self.project, self.stored, self.scene.grid, job=job)
        return self._classes(found.assessment.error_map(), path, job)

    def confidence(self, path: Path, job: Job) -> None:
        layer = prediction_of(self.project, self.stored, self.scene.grid).confidence_layer()
        self._cube(layer, ["Confidence (%)"], path, job)

    def unknown(self, path: Path, job: Job) -> None:
        layer = prediction_of(self.project, self.stored, self.scene.grid).unknown_layer()
        self._cube(layer, ["Distance from the training data (unknown ground above 100)"], path, job)

    def probabilities(self, path: Path, job: Job) -> Notes:
        classes, cube = probabilities_of(self.project, self.run, self.scene)
        self._cube(cube, [entry.title for entry in classes], path, job)
        return ("These are the probabilities without the scene’s corrections.",) if self.stored.uncorrected else None

    def report(self, path: Path, job: Job) -> None:
        from spdda_engine.assessment.report import save_report

        check_output(path, overwrite=True, inputs=self.inputs)
        model = model_of(self.project, self.run)
        save_report(self._review(job), path, model, [model.card.command, self._command()], overwrite=True)

    def tables(self, folder: Path, job: Job) -> None:
        check_tables_output(folder, NAMES, overwrite=True, inputs=self.inputs)
        save_tables(folder, review_tables(self._review(job)), NAMES)

    def points(self, path: Path, job: Job) -> None:
        from spdda_engine.assessment.sample_files import save_sample

        points = self._entry.points
        assert points is not None
        titles = {entry.id: entry.title for entry in self.project.classes}
        raw, labels = self.project.raw_map(self.stored, self.scene.grid), [titles.get(n, "") for n in points.labels]
        save_sample(points.sample, raw, path, labels, overwrite=True, inputs=self.inputs)

    def _command(self) -> tuple[str, ...]:
        """Empty where `spdda classify` could not make this map."""
        from spdda_engine.mapping.delivery import Order

        if self.stored.uncorrected or self._entry.bands != BandChoices():
            return ()
        order = Order(Path("map.tif"), cleanup=self.project.cleanup, variable=self._entry.variable)
        return "classify", "model.spdda", self.scene.name, "--out", order.out.name, *order.options()

    @property
    def _entry(self) -> SceneEntry:
        return self.project.scene_of(self.stored)

    def _review(self, job: Job) -> Review:
        if self.by_sample:
            return review_points(self.project, self.stored, self.scene.grid, job)
        return review_regions(self.project, self.stored, self.scene.grid, self.against, job)

    def _classes(self, class_map: ClassMap, path: Path, job: Job) -> Notes:
        return engine.save_map(class_map, path, overwrite=True, inputs=self.inputs, job=job)

    def _cube(self, cube: Scene, names: Sequence[str], path: Path, job: Job) -> None:
        engine.save_cube(cube, path, overwrite=True, inputs=self.inputs, band_names=names, job=job)
