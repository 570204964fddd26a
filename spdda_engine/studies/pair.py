"""The two labelled scenes of a study, in a form that can be sent to another process."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from spdda_engine.assessment.accuracy import usual_pairing
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.open import open_labels
from spdda_engine.progress import Job
from spdda_engine.scene.open import open_scene
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.tiles import windows

STRIP_VALUES = 2**24


@dataclass(frozen=True, eq=False)
class Side:
    open: Callable[[], Scene]  # picklable, as an open scene is not
    labels: ClassMap

    @classmethod
    def of_files(
        cls,
        scene: Path,
        labels: Path,
        *,
        variable: str | None = None,
        wavelengths: Path | None = None,
        class_field: str | None = None,
    ) -> "Side":
        opener = partial(
            open_scene, scene.absolute(), variable=variable, wavelengths=wavelengths and wavelengths.absolute()
        )
        return cls(opener, open_labels(labels, opener(), class_field=class_field))


@dataclass(frozen=True, eq=False)
class Pair:
    source: Side
    target: Side  # whose labels only ever score a finished model

    def check(self) -> None:
        """Refuse, before any training, labels that could not score it."""
        known, unseen = (
            [entry for entry, pixels in side.labels.counts().items() if pixels] for side in (self.source, self.target)
        )
        if not usual_pairing(unseen, known):
            raise SpddaError(
                f"{self.source.open().name} and {self.target.open().name} have no labelled class in common. "
                "Give the classes the same names, or choose another class field."
            )

    def checksum(self, job: Job) -> str:
        """Of all that a result depends on: values, band tables and labels, whatever the files' names and dates."""
        digest = hashlib.sha256()
        for side in (self.source, self.target):
            scene = side.open()
            (rows, cols), bands = scene.grid.shape, scene.bands
            facts = bands.good, bands.wavelengths, bands.fwhm, scene.gain, scene.offset, scene.nodata
            classes = [(entry.id, entry.name) for entry in side.labels.classes]
            digest.update(
                ascii((rows, cols, scene.dtype.name, classes, [np.asarray(fact).tolist() for fact in facts])).encode()
            )
            digest.update(side.labels.ids.astype("<u2").tobytes())
            strips = windows(scene.grid, max(1, STRIP_VALUES // (cols * len(bands))), cols)
            for strip in job.track(f"Checking {scene.name}", strips):
                digest.update(scene.read_stored(*strip).tobytes())
        return digest.hexdigest()
