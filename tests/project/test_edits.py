from dataclasses import replace

import pytest

from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.project import edits
from spdda_engine.project.blob import Blob
from spdda_engine.project.project import Project, Run, StoredMap
from spdda_engine.project.readiness import why_not_classify, why_not_train
from spdda_engine.project.scenes import BandChoices
from spdda_engine.scene.grid import Grid
from tests.project.fields import CLASSES, SHAPE, TRUTH, labelled_project, rectangle

GRID = Grid(*SHAPE)
BAND_OFF = BandChoices(good=(False, *[True] * 33))


@pytest.fixture
def project(tmp_path):
    project = labelled_project(tmp_path)
    run = Run("Run", Blob(b""), project.training_fingerprint)
    stored = StoredMap.of(ClassMap(GRID, TRUTH, CLASSES), project.scenes[1], run)
    return edits.put_map(edits.put_run(project, run), stored)


@pytest.mark.parametrize(
    ("edit", "run_is_stale", "map_is_stale"),
    [
        (lambda p, source, target: edits.add_region(p, source, rectangle(1, 1, 20, 3, 22)), True, True),
        (lambda p, source, target: edits.add_region(p, source, rectangle(1, 4, 4, 6, 6)), False, False),
        (lambda p, source, target: edits.add_region(p, source, rectangle(1, 4, 4, 6, 6, "reference")), True, True),
        (lambda p, source, target: edits.add_region(p, source, rectangle(1, 1, 20, 3, 22, "reference")), False, False),
        (lambda p, source, target: edits.add_region(p, target, rectangle(1, 1, 20, 3, 22, "correction")), False, True),
        (lambda p, source, target: edits.change_scene(p, source, bands=BAND_OFF), True, True),
        (lambda p, source, target: edits.change_scene(p, target, bands=BAND_OFF), False, True),
        (lambda p, source, target: edits.change_class(p, replace(CLASSES[0], name="Lake")), False, False),
        (lambda p, source, target: edits.remove_class(p, 1, merge_into=2), True, True),
    ],
)
def test_results_go_out_of_date_with_what_they_rest_on(project, edit, run_is_stale, map_is_stale):
    project = edit(project, *(entry.id for entry in project.scenes))
    assert [project.is_out_of_date(result) for result in (*project.runs, *project.maps)] == [run_is_stale, map_is_stale]


def test_an_old_map_follows_a_renamed_class_but_adopts_no_new_one(project):
    project = edits.change_class(edits.add_class(edits.remove_class(project, 3)), replace(CLASSES[0], name="Lake"))
    assert [entry.title for entry in project.class_map(project.maps[0], GRID).classes] == ["Lake", "Forest", "Soil"]


def test_an_imported_class_takes_the_id_of_a_mapped_one_only_under_its_name(project):
    project = edits.remove_class(project, 2)
    assert edits.add_class(project, replace(CLASSES[1], name="Roads")).classes[-1].id == 4
    assert edits.add_class(project, CLASSES[1]).classes[-1].id == 2


def test_two_classes_cannot_share_a_name(project):
    with pytest.raises(SpddaError, match="already a class called forest"):
        edits.change_class(project, replace(CLASSES[0], name="forest"))


def test_an_import_keeps_free_ids_and_covers_nothing_that_is_there(project):
    clash, free, paired = (
        LabelClass(1, "Roof", "#111111"),
        LabelClass(4, None, "#222222"),
        LabelClass(9, "W", "#333333"),
    )
    regions = [rectangle(entry.id, 20 * at, 0, 20 * at + 20, 40) for at, entry in enumerate((clash, free, paired))]
    project = edits.import_regions(
        project, project.scenes[0].id, regions, {clash: None, free: None, paired: 1}, "training"
    )
    assert project.classes == (*CLASSES, free, replace(clash, id=5))
    ids = project.labels(project.scenes[0], GRID, "training").ids
    assert (ids[20, 10::20].tolist(), ids[5, 10::20].tolist()) == ([5, 4, 1], [1, 2, 3])


def test_a_numbered_class_takes_the_name_of_one_that_joins_it():
    project = Project((LabelClass(1, None, "#111111"),))
    project = edits.import_regions(project, "", [], {LabelClass(7, "Roof", "#222222"): 1}, "reference")
    assert project.classes == (LabelClass(1, "Roof", "#111111"),)


def test_each_step_says_what_it_needs(project):
    assert why_not_train(Project()) == "Open a scene first."
    assert "two classes" in why_not_train(edits.remove_scene(project, project.scenes[0].id))
    assert (why_not_train(project), why_not_classify(project)) == (None, None)
    project = edits.remove_run(project, project.runs[0].id)
    assert (why_not_classify(project), project.maps) == ("Train a model first.", ())
