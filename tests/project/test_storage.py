import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.project import edits
from spdda_engine.project.blob import Blob
from spdda_engine.project.project import Run, StoredMap
from spdda_engine.project.scenes import BandChoices
from spdda_engine.project.storage import load_project, save_project
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.picture import Look
from spdda_engine.settings import Settings
from tests.project.fields import CLASSES, SHAPE, TRUTH, labelled_project

GRID = Grid(*SHAPE)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "work" / "scenes").mkdir(parents=True)
    project = labelled_project(tmp_path / "work" / "scenes")
    source, target = project.scenes
    project = edits.change_scene(project, source.id, bands=BandChoices(good=(False, *[True] * 33)))
    project = edits.protect_label_files(project, source.id, [source.path.with_name("survey.gpkg")])
    project = edits.set_look(replace(project, settings=Settings(seed=7)), source.id, Look((5,), (1, 99)))
    run = Run("Größe <1>", Blob(b"weights"), project.training_fingerprint)
    stored = StoredMap.of(ClassMap(GRID, TRUTH, CLASSES), target, run)
    return edits.put_map(edits.put_run(project, run), replace(stored, layers={"confidence": Blob.of_array(TRUTH / 3)}))


@pytest.fixture
def saved(project, tmp_path):
    save_project(project, path := tmp_path / "work" / "a.spdda-project")
    return path


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["project.json"])
    change(index)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"project.json": json.dumps(index)}).items():
            archive.writestr(name, content)
    return path


def test_everything_survives_saving_and_moving_the_folder(project, saved, tmp_path):
    folder = Path(shutil.move(saved.parent, tmp_path / "moved"))
    loaded = load_project(folder / saved.name)
    assert (loaded.classes, loaded.settings, loaded.looks) == (project.classes, project.settings, project.looks)
    for before, after in zip(project.scenes, loaded.scenes, strict=True):
        assert after.path == folder / "scenes" / before.path.name
        assert (after.id, after.name, after.bands) == (before.id, before.name, before.bands)
        for old, new in zip(before.regions, after.regions, strict=True):
            assert (new.class_id, new.role, new.corners) == (old.class_id, old.role, old.corners)
            assert np.array_equal(new.pixels, old.pixels)
    assert folder / "scenes" / "survey.gpkg" in loaded.files
    assert loaded.scenes[0].open().usable[0] == 1
    (run,), (stored,) = loaded.runs, loaded.maps
    assert (run.name, run.model.content) == ("Größe <1>", b"weights")
    assert np.array_equal(loaded.class_map(stored, GRID).ids, TRUTH)
    assert np.array_equal(stored.layers["confidence"].array(), TRUTH / 3)
    assert not loaded.is_out_of_date(stored)


def test_a_missing_scene_loses_nothing(saved):
    shutil.rmtree(saved.parent / "scenes")
    save_project(load_project(saved), saved)
    source, _ = load_project(saved).scenes
    assert len(source.regions) == 6
    with pytest.raises(SpddaError, match=r"source\.hdr"):
        source.open()


def test_a_scene_of_another_size_is_refused(project):
    with pytest.raises(SpddaError, match="has 40 × 60 pixels"):
        replace(project.scenes[0], shape=(41, 60)).open()


def test_the_maps_of_a_removed_scene_are_not_saved(project, saved):
    save_project(edits.remove_scene(project, project.scenes[1].id), saved)
    assert load_project(saved).maps == ()


def test_a_failed_save_keeps_the_last_version(project, saved, monkeypatch):
    def fail(*arguments):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(zipfile.ZipFile, "writestr", fail)
    with pytest.raises(SpddaError, match="No space left"):
        save_project(project, saved)
    assert saved.read_bytes() == before


def test_a_newer_version_is_named_as_such(saved):
    with pytest.raises(SpddaError, match="newer SPDDA"):
        load_project(rewritten(saved, lambda index: index.update(version=2, project=None)))


@pytest.mark.parametrize(
    "change",
    [
        lambda index: index.clear(),
        lambda index: index["project"]["classes"].pop(),
        lambda index: index["project"]["classes"][0].update(colour="red"),
        lambda index: index["project"]["scenes"][0].update(shape=[2, 2]),
        lambda index: index["project"]["scenes"][0].update(band_count=3),
        lambda index: index["project"]["scenes"][0]["regions"][0].update(pixels="AAAA"),
        lambda index: index["project"]["runs"][0].update(model="data/other"),
    ],
)
def test_a_contradictory_project_is_refused(saved, change):
    with pytest.raises(SpddaError, match="damaged"):
        load_project(rewritten(saved, change))


def test_a_cut_off_project_is_refused(saved):
    content = saved.read_bytes()
    for length in range(0, len(content), 97):
        saved.write_bytes(content[:length])
        with pytest.raises(SpddaError, match=r"a\.spdda-project"):
            load_project(saved)


def test_a_project_that_is_moved_alone_finds_its_scenes(project, saved, tmp_path):
    loaded = load_project(Path(shutil.move(saved, tmp_path)))
    assert [entry.path for entry in loaded.scenes] == [entry.path for entry in project.scenes]
