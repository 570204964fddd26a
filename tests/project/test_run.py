from dataclasses import replace

import numpy as np
import pytest

from spdda_engine import load_model, open_labels
from spdda_engine.mapping.cleanup import Cleanup
from spdda_engine.project import edits
from spdda_engine.project.blob import Blob
from spdda_engine.project.project import StoredMap
from spdda_engine.project.storage import save_project
from spdda_engine.project.work import map_scene
from tests.gui.modelling import SHORT, with_run, with_steps
from tests.project.fields import CLASSES, TRUTH, labelled_project, rectangle


@pytest.fixture
def project(tmp_path):
    return with_steps(labelled_project(tmp_path))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.spdda-project"


def test_it_trains_maps_and_scores(spdda, project, path, tmp_path):
    save_project(project, path)
    saved = path.read_bytes()
    result = spdda.json("run", path)
    assert result["steps"] == load_model(tmp_path / "work.spdda").card.outcome.steps == SHORT
    assert (open_labels(tmp_path / "target_map.tif").ids == TRUTH).mean() > 0.9
    assert (result["maps"][0]["source_only"]["oa"], result["maps"][0]["corrected"]) == (1, None)
    assert path.read_bytes() == saved
    code, _, errors = spdda("run", path)
    assert (code, "already exists" in errors) == (1, True)


def test_a_stored_run_maps_with_corrections_and_a_lost_scene_stops_no_other(spdda, project, path, tmp_path):
    target = project.scenes[1]
    lost = replace(target, name="lost", path=tmp_path / "lost.hdr", id="lost")
    project = with_run(replace(project, scenes=(lost, *project.scenes)))
    project = edits.add_region(project, target.id, rectangle(2, 44, 4, 54, 8, "correction"))
    save_project(edits.change_scene(project, target.id, name="a/b"), path)
    code, output, errors = spdda("run --format img", path, "--use", "Run 1")
    assert code == 1
    assert "lost.hdr does not exist" in errors
    assert "Source only: OA 100.0%" in output
    assert "Corrected: OA" in output
    assert open_labels(tmp_path / "a_b_map.img").ids[5, 50] == 2
    assert "Its runs: Run 1" in spdda("run --use other", path)[2]


def test_it_follows_the_clean_up_which_spares_corrections(spdda, project, path, tmp_path):
    project, ids = replace(with_run(project), cleanup=Cleanup(majority=3)), TRUTH.copy()
    ids[5, 10] = 2
    target, layers = project.scenes[1], {"confidence": Blob.of_array(np.full_like(ids, 90))}
    speckled = StoredMap(target.id, project.runs[0].id, target.mapping_fingerprint, CLASSES, Blob.of_array(ids), layers)
    save_project(edits.put_map(project, speckled), path)
    assert spdda.json("run", path, "--use", "Run 1")["maps"][0]["source_only"]["oa"] == 1
    assert (open_labels(tmp_path / "target_map.tif").ids == TRUTH).all()
    assert (open_labels(tmp_path / "target_map_raw.tif").ids == ids).all()

    painted = {**layers, "corrections": Blob.of_array(ids * (ids != TRUTH))}
    corrected = replace(speckled, layers=painted, uncorrected=speckled)
    assert project.class_map(corrected, target.open().grid).ids[5, 10] == 2


def test_a_scene_whose_file_was_replaced_is_mapped_anew(spdda, project, path, tmp_path):
    project, target = with_run(project), project.scenes[1]
    save_project(edits.put_map(project, map_scene(project, project.runs[0], target, target.open())), path)
    np.fromfile(data := tmp_path / "target.img", np.float32).reshape(*TRUTH.shape, -1)[:, ::-1].tofile(data)
    spdda.json("run", path, "--use", "Run 1")
    assert (open_labels(tmp_path / "target_map.tif").ids == TRUTH[:, ::-1]).mean() > 0.9


def test_a_project_without_labels_says_what_it_needs(spdda, project, path):
    save_project(replace(project, scenes=project.scenes[1:]), path)
    code, _, errors = spdda("run", path)
    assert (code, errors.strip()) == (1, "Label at least two classes first.")
