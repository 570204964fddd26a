"""The small file beside a map that says how it was made: a batch resumes from it, and a report quotes it."""

import hashlib
from importlib import metadata
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from spdda_engine.files import atomic, reading
from spdda_engine.scene.scene import Scene

SUFFIX = ".spdda.json"


class Origin(BaseModel):
    """All that a map depends on."""

    model_config = ConfigDict(frozen=True)

    release: str
    model: str  # its file's checksum
    scene: str  # the checksum of a sample, since reading all of it would take as long as mapping it
    modified: tuple[int, ...]  # so the times of its files vouch for the rest
    options: tuple[str, ...]

    @classmethod
    def of(cls, model: str, scene: Scene, options: tuple[str, ...]) -> "Origin":
        modified = tuple(sorted(file.stat().st_mtime_ns for file in scene.files))
        return cls(
            release=metadata.version("spdda"), model=model, scene=scene.checksum, modified=modified, options=options
        )


class Record(BaseModel):
    format: Literal[1] = 1
    origin: Origin
    command: tuple[str, ...]  # the arguments of `spdda` that make the map again, with file names for paths
    notes: tuple[str, ...] = ()
    names: tuple[str, ...] = ()  # of every file written for this map, by earlier runs too
    checksums: dict[str, str] = {}  # of the map and of each layer, entered before the file takes its place
    finished: bool = False

    def vouches_for(self, role: str, file: Path) -> bool:
        """Whether the file is the very one that was written as the map, or as this layer."""
        return file.is_file() and self.checksums.get(role) == file_checksum(file)

    def save(self, map_path: Path) -> None:
        with atomic(_record_path(map_path)) as draft:
            draft.write_text(self.model_dump_json(indent=1), "utf-8")


def read_record(map_path: Path) -> Record | None:
    """It may be that of an earlier map of this name. A damaged one counts as none."""
    try:
        return Record.model_validate_json(_record_path(map_path).read_bytes())
    except (OSError, ValidationError):
        return None


def record_of(map_path: Path) -> Record | None:
    """None unless `spdda classify` made this map, and it has not changed since."""
    record = read_record(map_path)
    return record if record and record.vouches_for("map", map_path) else None


def recorded_outputs(folder: Path) -> set[Path]:
    """The maps and layers that were written to a folder."""
    records = (read_record(file.with_name(file.name.removesuffix(SUFFIX))) for file in folder.glob(f"?*{SUFFIX}"))
    return {folder / name for record in records if record for name in record.names}


def file_checksum(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _record_path(map_path: Path) -> Path:
    return map_path.with_name(map_path.name + SUFFIX)
