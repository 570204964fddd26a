"""Classifying one scene on a cluster, each strip as a task."""

import threading
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from uuid import UUID, uuid4

from spdda_engine.bundle import Model, load_model
from spdda_engine.cluster import Cluster, shared_files
from spdda_engine.errors import SpddaError
from spdda_engine.mapping.classify import TILE, Prediction, assemble, strips_of
from spdda_engine.mapping.mapper import Layers, Mapper
from spdda_engine.mapping.record import file_checksum
from spdda_engine.mapping.sharing import SharedScene
from spdda_engine.progress import Job
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.tiles import Window
from spdda_engine.settings import DeviceName

_preparing = threading.Lock()


@dataclass(frozen=True, slots=True)
class Assignment:
    """What a worker needs to build the mapper, which cannot be sent to it."""

    model_path: Path
    model_checksum: str
    scene: SharedScene = field(compare=False)
    device: DeviceName
    key: UUID = field(default_factory=uuid4)  # so that no worker keeps using a scene that it opened for earlier work


def classify_on(cluster: Cluster, assignment: Assignment, model: Model, scene: Scene, job: Job) -> Prediction:
    """As `classify`. The model and the scene are those of the assignment, opened here."""
    mapper, strips = Mapper(model, scene, "cpu"), strips_of(scene, TILE[0])
    with closing(cluster.map("Classifying", _strip, assignment, strips, job)) as finished:
        return assemble(model, mapper, finished)


def _strip(assignment: Assignment, window: Window) -> Layers:
    with _preparing:
        mapper = _mapper(assignment)
    return mapper.strip(window, TILE[1])


@lru_cache(maxsize=1)
def _mapper(assignment: Assignment) -> Mapper:
    with shared_files():
        model = load_model(assignment.model_path)
        if file_checksum(assignment.model_path) != assignment.model_checksum:
            raise SpddaError(f"{assignment.model_path} is another model there.")
    return Mapper(model, assignment.scene(), assignment.device)
