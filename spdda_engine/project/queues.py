"""Many scenes into a folder, with one of the project's runs and its clean-up. Only the work itself loads torch."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from spdda_engine.errors import Stopped
from spdda_engine.explaining import explain
from spdda_engine.files import check_output, make_folder
from spdda_engine.mapping.record import Origin
from spdda_engine.progress import Job
from spdda_engine.project import edits
from spdda_engine.project.exports import Exports
from spdda_engine.project.project import Project, Run, StoredMap
from spdda_engine.project.scenes import SceneEntry, file_stem
from spdda_engine.project.work import MODEL_SUFFIX, map_scene, model_of

if TYPE_CHECKING:
    from spdda_engine.mapping.batch import Batch
    from spdda_engine.mapping.delivery import Order

LAYER_FILES = Path("confidence.tif"), Path("unknown.tif")


@dataclass(frozen=True, eq=False)
class Queue:
    """One bad scene stops no other, and a map that the folder already has is not made again."""

    project: Project
    run: Run
    folder: Path
    inputs: Sequence[Path]  # which are never replaced
    layers: bool = False  # whether confidence and unknown ground are written too
    overwrite: bool = False

    def map_files(self, paths: Sequence[Path], note: Callable[[str], None], job: Job) -> "Batch":
        """The model is left in the folder, since each map's record names it."""
        from spdda_engine.mapping.batch import classify_files

        make_folder(self.folder)
        outputs = "*_map.tif", "*_map_raw.tif", *(f"*_{file}" for file in LAYER_FILES)
        for file in self.inputs if self.overwrite else ():
            if any(fnmatch(file.name.lower(), pattern) for pattern in outputs):
                check_output(self.folder / file.name, overwrite=True, inputs=self.inputs)
        path = self.folder / f"model-{self._model_key}{MODEL_SUFFIX}"
        if not path.exists():
            model_of(self.project, self.run).save(path)
        return classify_files(path, paths, self._order, device=self.project.settings.device, job=job, note=note)

    def map_targets(self, keep: Callable[[StoredMap], None], note: Callable[[str], None], job: Job) -> "Batch":
        """With their band choices and corrections. `keep` gets each new map, for the project."""
        from spdda_engine.mapping.batch import Batch

        make_folder(self.folder)
        batch, stems = Batch(), list[str]()
        for entry in self.project.targets or self.project.scenes:
            job.check()
            stems.append(edits.unused_name(file_stem(entry.name), stems))
            try:
                self._deliver(entry, self._order.for_scene(stems[-1]), batch, keep, note, job)
            except Stopped:
                raise
            except Exception as error:
                batch.failures[Path(stems[-1])] = explain(error)
        return batch

    def _deliver(
        self,
        entry: SceneEntry,
        order: "Order",
        batch: "Batch",
        keep: Callable[[StoredMap], None],
        note: Callable[[str], None],
        job: Job,
    ) -> None:
        from spdda_engine.mapping.delivery import Delivery

        entry, scene = entry.open_afresh()
        files = order.files()
        origin = Origin.of(f"{self._model_key} {entry.mapping_fingerprint}", scene, order.options())
        delivery = Delivery(files, origin, (), [*self.inputs, *scene.files])
        if delivery.finished:
            return batch.kept.append(files)
        delivery.check(self.overwrite)
        stored = self.project.map(entry.id, self.run.id)
        if not stored or stored.fingerprint != entry.mapping_fingerprint:
            keep(stored := map_scene(self.project, self.run, entry, scene, job))
        exports = Exports(self.project, self.run, stored, scene, self.inputs)
        saves = {
            "map": exports.map,
            "raw": exports.raw_map,
            "confidence": exports.confidence,
            "unknown": exports.unknown,
        }
        writers = {role: partial(save, job=job) for role, save in saves.items()}
        for text in (*stored.notes, *delivery.write(writers, stored.notes, self.overwrite)):
            note(text)
        return batch.made.append(files)

    @property
    def _order(self) -> "Order":
        from spdda_engine.mapping.delivery import Order

        confidence, unknown = LAYER_FILES if self.layers else (None, None)
        return Order(self.folder, confidence, unknown, cleanup=self.project.cleanup, overwrite=self.overwrite)

    @property
    def _model_key(self) -> str:
        """Changes with the weights, and with the classes' names and colours."""
        classes = model_of(self.project, self.run).card.classes
        return hashlib.sha256(f"{self.run.model.name} {classes!a}".encode()).hexdigest()[:12]
