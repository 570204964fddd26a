import shutil

import pytest

from spdda_engine import Settings, train
from tests.synthetic import WAVELENGTHS, cube_of, field_ids, interiors, labels_of, scene_of, write_envi

NAMES = {1: "water", 2: "grass, dry", 3: "roofs"}


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    folder, scene = tmp_path_factory.mktemp("models"), scene_of(field_ids())
    for name, steps in (("m.spdda", 30), ("other.spdda", 2)):
        settings = Settings(steps=steps, batch_size=32, device="cpu")
        train(scene, labels_of(scene, interiors(field_ids()), NAMES), settings).save(folder / name)
    return folder


@pytest.fixture(autouse=True)
def files(models, tmp_path, monkeypatch):
    """Two models, and the scenes a, b and c in a folder."""
    monkeypatch.chdir(shutil.copytree(models, tmp_path / "work"))
    (tmp_path / "work/scenes").mkdir()
    for seed, name in enumerate("abc"):
        write_envi(f"scenes/{name}.hdr", cube_of(field_ids(seed=seed), seed=seed), WAVELENGTHS)
