"""From scenes' files to maps' files, one scene or many."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from spdda_engine.bundle import Model, load_model
from spdda_engine.cluster import Cluster, connected
from spdda_engine.devices import choose_device
from spdda_engine.errors import ChoiceNeeded, SpddaError, Stopped
from spdda_engine.explaining import explain
from spdda_engine.export.cubes import save_cube
from spdda_engine.export.maps import SUFFIXES, save_map
from spdda_engine.files import make_folder
from spdda_engine.mapping.cautions import pixel_size_caution
from spdda_engine.mapping.classify import Prediction, class_probabilities, classify
from spdda_engine.mapping.cleanup import clean
from spdda_engine.mapping.delivery import Delivery, Files, Order, Writer
from spdda_engine.mapping.finding import find_scenes
from spdda_engine.mapping.on_cluster import Assignment, classify_on
from spdda_engine.mapping.record import Origin, file_checksum
from spdda_engine.mapping.sharing import SharedScene
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.open import open_scene
from spdda_engine.scene.scene import Scene
from spdda_engine.settings import DeviceName


@dataclass
class Batch:
    """How each scene fared."""

    made: list[Files] = field(default_factory=list)
    kept: list[Files] = field(default_factory=list)  # finished by an earlier run
    failures: dict[Path, str] = field(default_factory=dict)
    passed_over: list[Path] = field(default_factory=list)  # a folder's labels and pictures
    pixels: int = 0  # of the scenes that were mapped now


def classify_files(
    model_path: Path | str,
    paths: Sequence[Path | str],
    order: Order,
    *,
    device: DeviceName = "auto",
    scheduler: str | None = None,
    job: Job = UNWATCHED,
    note: Callable[[str], None] = lambda text: None,
) -> Batch:
    """Map scenes, and the scenes in folders. After `Stopped` or a kill, the same call goes on.

    Into a folder, a scene that fails is listed and the others are mapped. For a single named map, its fault is raised.
    """
    model = load_model(Path(model_path).absolute())
    scenes, others = find_scenes([Path(path) for path in paths], len(model.card.bands.source_centres), job)
    if not scenes:
        raise SpddaError(f"There is no scene in {', '.join(map(str, paths))}. Name the scenes, or their own folder.")
    if len(scenes) > 1 and not order.to_folder:
        if Path(order.out).suffix.lower() in SUFFIXES:
            raise SpddaError(f"{order.out} names one map, but there are {len(scenes)} scenes. Give --out a folder.")
        make_folder(Path(order.out))  # one with a dot in its name
    order.for_scene("scene").files()  # a name that suits no scene is refused once
    if not scheduler:
        choose_device(device)
    with connected(scheduler) as cluster:
        if order.to_folder:
            make_folder(Path(order.out))
        inputs = _with_targets([*model.files, *scenes, *others])
        work = _Work(model, file_checksum(model.files[0]), order, device, cluster, inputs, note)
        work.batch.passed_over = others
        for number, path in enumerate(scenes, 1):
            job.check()
            if order.to_folder:
                work.attempt(path, _prefixed(job, f"Scene {number} of {len(scenes)}"))
            else:
                work.map(path, job)
    return work.batch


@dataclass
class _Work:
    model: Model
    model_checksum: str
    order: Order
    device: DeviceName
    cluster: Cluster | None
    inputs: list[Path]
    note: Callable[[str], None]
    batch: Batch = field(default_factory=Batch)
    scene_named: dict[str, Path] = field(default_factory=dict)

    def attempt(self, path: Path, job: Job) -> None:
        try:
            self.map(path, job)
        except Stopped:
            raise
        except Exception as error:  # even an unforeseen fault, or lack of memory, is that of one scene
            self.batch.failures[path] = _explained(error)
            self.note(f"{path.name} could not be mapped.")

    def map(self, path: Path, job: Job) -> None:
        wavelengths = self.order.wavelengths and Path(self.order.wavelengths).absolute()
        opener = partial(open_scene, path.absolute(), variable=self.order.variable, wavelengths=wavelengths)
        scene = opener()
        if self._is_repeat(scene):
            return
        order = self.order.for_scene(scene.path.stem)
        origin = Origin.of(self.model_checksum, scene, order.options())
        files = order.files()
        outputs = (word for role in order.layers for word in (f"--{role}", files[role].name))
        command = "classify", self.model.files[0].name, path.name, "--out", files["map"].name, *outputs, *origin.options
        delivery = Delivery(files, origin, command, [*self.inputs, *_with_targets(scene.files)])
        # In a folder, a run that overwrites must be able to resume as well.
        if delivery.finished and (self.order.to_folder or not order.overwrite):
            self.batch.kept.append(files)
            return
        delivery.check(order.overwrite)
        order.cleanup.smallest_patch(scene.grid)
        early = pixel_size_caution(self.model.card.pixel_metres, scene)
        for text in (*(f"{scene.name}: {text}" for text in scene.notes), *early):
            self.note(text)
        prediction = self._classify(scene, SharedScene(opener, origin.scene), job)
        said = delivery.write(self._writers(scene, prediction, job), prediction.notes, order.overwrite)
        for text in (*prediction.notes, *said):
            if text not in early:
                self.note(text)
        self.batch.made.append(files)
        self.batch.pixels += prediction.ids.size

    def _is_repeat(self, scene: Scene) -> bool:
        """A scene may be named twice, as by its header and its data. Another one may not take its map's name."""
        name = scene.path.stem.casefold()
        if name not in self.scene_named:
            self.scene_named[name] = scene.path
            return False
        if not scene.path.samefile(self.scene_named[name]):
            raise SpddaError(f"Its map would replace that of {self.scene_named[name]}. Map it to another folder.")
        return True

    def _classify(self, scene: Scene, shared: SharedScene, job: Job) -> Prediction:
        if not self.cluster:
            return classify(self.model, scene, device=self.device, job=job)
        assignment = Assignment(self.model.files[0], self.model_checksum, shared, self.device)
        return classify_on(self.cluster, assignment, self.model, scene, job)

    def _writers(self, scene: Scene, prediction: Prediction, job: Job) -> dict[str, Writer]:
        def probabilities(path: Path) -> None:
            cube = class_probabilities(self.model, scene, device="auto" if self.cluster else self.device)
            save_cube(cube, path, band_names=[entry.title for entry in prediction.classes], job=job)

        def cleaned(path: Path) -> Sequence[str]:
            return save_map(clean(prediction, self.order.cleanup, prediction.confidence, job), path, job=job)

        raw = partial(save_map, prediction, job=job)
        return {
            "confidence": partial(save_cube, prediction.confidence_layer(), band_names=["Confidence"], job=job),
            "unknown": partial(save_cube, prediction.unknown_layer(), band_names=["Unknown ground"], job=job),
            "probabilities": probabilities,
            "raw": raw,
            "map": cleaned if self.order.cleans else raw,
        }


def _with_targets(files: Sequence[Path]) -> list[Path]:
    """The files, and those that the links among them point to."""
    return [*files, *(file.resolve() for file in files if file.is_symlink())]


def _prefixed(job: Job, prefix: str) -> Job:
    return Job(lambda progress: job.report(replace(progress, stage=f"{prefix}: {progress.stage}")), job.stop)


def _explained(error: Exception) -> str:
    if isinstance(error, ChoiceNeeded):
        return f"{error} Give --variable one of: {', '.join(error.choices)}"
    return explain(error)
