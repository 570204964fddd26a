"""A scene's place in a project: its file, the user's choices about its bands, and its regions."""

import hashlib
import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import PlainSerializer

from spdda_engine.errors import SpddaError
from spdda_engine.labels.regions import Region, Role, Shape, rasterise
from spdda_engine.project.points import Points
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.scene import Scene

StoredPath = Annotated[Path, PlainSerializer(Path.as_posix)]  # absolute in memory, relative in the file


def file_stem(name: str) -> str:
    """The name, as any file system can hold it."""
    return re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name)


def new_id() -> str:
    return uuid.uuid4().hex


@dataclass(frozen=True, slots=True)
class BandChoices:
    """None leaves a matter to the file."""

    good: tuple[bool, ...] | None = None
    wavelengths: tuple[float, ...] | None = None  # nm
    fwhm: tuple[float, ...] | None = None  # nm; goes with the wavelengths

    @classmethod
    def of(cls, bands: Bands) -> "BandChoices":
        columns = bands.good, bands.wavelengths, bands.fwhm
        return cls(*(None if column is None else tuple(column.tolist()) for column in columns))

    def applied_to(self, scene: Scene) -> Scene:
        from spdda_engine.scene.wavelengths import give_wavelengths

        if self.wavelengths is not None:
            fwhm = None if self.fwhm is None else np.array(self.fwhm)
            scene = give_wavelengths(scene, Bands(scene.bands.good, np.array(self.wavelengths), fwhm))
        return scene if self.good is None else replace(scene, bands=replace(scene.bands, good=np.array(self.good)))


@dataclass(frozen=True, eq=False)
class SceneEntry:
    name: str
    path: StoredPath
    shape: Shape
    band_count: int
    variable: str | None = None
    bands: BandChoices = BandChoices()
    regions: tuple[Region, ...] = ()
    label_files: tuple[StoredPath, ...] = ()  # those that were imported, which no export may replace
    id: str = field(default_factory=new_id)
    points: Points | None = None  # a random sample of one of its maps
    checksum: str = ""  # of the file, when it was last opened

    def open(self) -> Scene:
        """The scene with the user's band choices."""
        return self.bands.applied_to(self.open_file())

    def open_afresh(self) -> tuple["SceneEntry", Scene]:
        """Like `open`, with the entry that follows what the file holds now."""
        file = self.open_file()
        return self.following(file), self.bands.applied_to(file)

    def open_file(self) -> Scene:
        from spdda_engine.scene.open import open_scene

        scene = open_scene(self.path, variable=self.variable)
        if (scene.grid.shape, len(scene.bands)) != (self.shape, self.band_count):
            raise SpddaError(
                f"{self.path.name} has {scene.grid.rows} × {scene.grid.cols} pixels and {len(scene.bands)} bands, but "
                f"the project's scene has {self.shape[0]} × {self.shape[1]} and {self.band_count}. "
                "Find the original file, or add this one as a new scene."
            )
        return scene

    def following(self, file: Scene) -> "SceneEntry":
        """If the file has other values now, whatever was made from the old ones becomes out of date."""
        return self if file.checksum == self.checksum else replace(self, checksum=file.checksum)

    def class_ids(self, role: Role) -> set[int]:
        """The classes that have regions of this role."""
        return {region.class_id for region in self.regions if region.role == role}

    @cached_property
    def training_fingerprint(self) -> str:
        """Changes with the file, the training pixels and the band choices, and with nothing else."""
        return self._fingerprint(["training"])

    @cached_property
    def mapping_fingerprint(self) -> str:
        """Changes with the file, the corrections and the band choices, and with nothing else."""
        return self._fingerprint(["correction"])

    def _fingerprint(self, roles: Sequence[Role]) -> str:
        basis = self.checksum, self.bands.good, self.bands.wavelengths, self.bands.fwhm
        digest = hashlib.sha256(repr(basis).encode())
        if any(region.role in roles for region in self.regions):
            ids = rasterise(self.regions, self.shape, roles)
            labelled = ids > 0
            digest.update(np.packbits(labelled).tobytes() + ids[labelled].astype("<u2").tobytes())
        return digest.hexdigest()
