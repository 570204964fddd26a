import pytest

from spdda_engine import Settings, open_labels, open_scene, train
from tests.project.fields import write_labels, write_scene


@pytest.fixture(scope="package")
def model_bytes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    scene, labels = open_scene(write_scene(folder / "a.hdr")), open_labels(write_labels(folder / "b.hdr"))
    return train(scene, labels, Settings(steps=40)).to_bytes()


@pytest.fixture
def files(tmp_path, monkeypatch, model_bytes):
    """The working folder has scene.hdr, labels.hdr and model.spdda."""
    monkeypatch.chdir(tmp_path)
    write_scene(tmp_path / "scene.hdr")
    write_labels(tmp_path / "labels.hdr")
    (tmp_path / "model.spdda").write_bytes(model_bytes)
    return tmp_path
