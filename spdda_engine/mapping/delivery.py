"""The files of one scene: their names, whether they are there already, and writing them so that a kill does no harm."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from spdda_engine.errors import SpddaError
from spdda_engine.export import cubes, maps
from spdda_engine.export.outputs import check_export, data_path
from spdda_engine.files import atomic
from spdda_engine.mapping.cleanup import Cleanup
from spdda_engine.mapping.record import Origin, Record, file_checksum, read_record

Files = dict[str, Path]  # by role: a layer, "raw" or "map"
Writer = Callable[[Path], Sequence[str] | None]  # returns notes for the user


@dataclass(frozen=True, slots=True)
class Order:
    """What to make of each scene, as in the options of `spdda classify`."""

    out: Path  # a map, or a folder of them
    confidence: Path | None = None
    unknown: Path | None = None
    probabilities: Path | None = None
    cleanup: Cleanup = field(default_factory=Cleanup)
    variable: str | None = None
    wavelengths: Path | None = None
    overwrite: bool = False

    @property
    def layers(self) -> Files:
        asked = {"confidence": self.confidence, "unknown": self.unknown, "probabilities": self.probabilities}
        return {role: Path(path) for role, path in asked.items() if path}

    @property
    def to_folder(self) -> bool:
        return Path(self.out).is_dir() or not Path(self.out).suffix

    @property
    def cleans(self) -> bool:
        return self.cleanup != Cleanup()

    def for_scene(self, name: str) -> "Order":
        """In a folder, each file's name starts with the scene's."""
        if not self.to_folder:
            return self
        if elsewhere := [path for path in self.layers.values() if path != Path(path.name)]:
            raise SpddaError(f"The layers go beside the maps in {self.out}. Give {elsewhere[0]} without a folder.")
        named = {role: Path(self.out, f"{name}_{path}") for role, path in self.layers.items()}
        return replace(self, out=Path(self.out, f"{name}_map.tif"), **named)  # type: ignore[arg-type]

    def files(self) -> Files:
        """Of an order for one scene, as they are written: the map comes last."""
        files = {role: data_path(path, cubes.SUFFIXES) for role, path in self.layers.items()}
        path = data_path(self.out, maps.SUFFIXES)
        files |= {"raw": path.with_stem(f"{path.stem}_raw")} if self.cleans else {}
        files["map"] = path
        if len({str(file.resolve().with_suffix("")).casefold() for file in files.values()}) < len(files):
            raise SpddaError("The map and each layer need a name of their own, and not just another suffix.")
        return files

    def options(self) -> tuple[str, ...]:
        """The arguments that change the map."""
        usual = asdict(Cleanup())
        values = {name: value for name, value in asdict(self.cleanup).items() if value != usual[name]}
        values |= {"variable": self.variable, "wavelengths": self.wavelengths and Path(self.wavelengths).name}
        return tuple(word for name, value in values.items() if value for word in (_flag(name), str(value)))


class Delivery:
    """A file may be replaced unasked only if the record shows it to be from this very origin."""

    def __init__(self, files: Files, origin: Origin, command: Sequence[str], inputs: Sequence[Path]) -> None:
        stems = tuple(file.stem.casefold() for file in files.values())
        # Only a namesake can be in the way, and checking all of a large batch for each scene would be slow.
        self.files, self.inputs = files, [file for file in inputs if file.name.casefold().startswith(stems)]
        earlier = read_record(files["map"])
        same = earlier if earlier and earlier.origin == origin else None
        self.ours = {role for role, file in files.items() if same and same.vouches_for(role, file)}
        self.finished = bool(same and same.finished and self.ours == set(files))
        self.differs = bool(earlier and not same and files["map"].exists())
        names = [*(earlier.names if earlier else ()), *(file.name for file in files.values())]
        self.record = Record(
            origin=origin,
            command=tuple(command),
            names=tuple(dict.fromkeys(names)),
            checksums=same.checksums if same else {},
        )

    def check(self, overwrite: bool) -> None:
        if self.differs and not overwrite:
            raise SpddaError(
                f"{self.files['map']} already exists, and is from another model, scene, options or release. "
                "Choose another name, or replace it with --overwrite."
            )
        for role, file in self.files.items():
            check = maps.check_map_output if role in ("map", "raw") else cubes.check_cube_output
            check(file, overwrite=overwrite or role in self.ours, inputs=self.inputs)

    def write(self, writers: Mapping[str, Writer], notes: Sequence[str], overwrite: bool) -> list[str]:
        """Returns the writers' notes. `notes` are kept in the record."""
        self.check(overwrite)  # again, since a file may have appeared while the scene was mapped
        self.record.notes = tuple(notes)
        said: list[str] = []
        for role, file in self.files.items():
            with atomic(file, stale=check_export(file, (), overwrite=True, inputs=self.inputs)) as draft:
                said += writers[role](draft) or ()
                self.record.checksums[role] = file_checksum(draft)
                self.record.save(self.files["map"])
        self.record.finished = True
        self.record.save(self.files["map"])
        return said


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
