"""A project and a model in version 1 of their formats. They must open in every later release: never save over them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from spdda_engine import classify, load_model
from spdda_engine.labels.regions import ROLES
from spdda_engine.mapping.cleanup import Cleanup
from spdda_engine.project.reviews import review_points
from spdda_engine.project.storage import load_project
from spdda_engine.project.work import map_scene, score_map
from tests.project.fields import CLASSES

STORED = Path(__file__).parents[1] / "stored" / "version-1"


@pytest.fixture
def project():
    return load_project(STORED / "fields.spdda-project")


def test_it_opens_whole(project):
    (source, target), (stored,) = project.scenes, project.maps
    assert (project.classes, project.cleanup, project.settings.steps) == (CLASSES, Cleanup(majority=3), 40)
    assert {region.role for region in source.regions + target.regions} == set(ROLES)
    assert (project.look(target.id).bands, target.bands.good) == ((5, 2, 1), (True,) * 8)
    assert not project.is_out_of_date(stored)
    assert [entry.open_file().checksum for entry in project.scenes] == [source.checksum, target.checksum]
    grid = target.open().grid
    assert [found.confusion.sum() for found in score_map(project, stored, grid)] == [180, 180]
    assert (len(target.points.labels), review_points(project, stored, grid).estimates.points) == (12, 11)


def test_the_model_file_gives_the_same_map(project):
    model = load_model(STORED / "fields.spdda")
    assert (model.card.classes, len(model.curves.losses), model.generator is not None) == (CLASSES, 40, True)
    assert np.array_equal(classify(model, project.scenes[1].open()).ids, project.maps[0].uncorrected.ids.array())


def test_its_model_gives_the_same_map(project):
    target, kept = replace(project.scenes[1], regions=()), project.maps[0].uncorrected
    made = map_scene(replace(project, maps=()), project.runs[0], target, target.open())
    assert np.array_equal(made.ids.array(), kept.ids.array())
    for name, layer in kept.layers.items():
        assert np.allclose(made.layers[name].array(), layer.array(), rtol=0, atol=1.5), name  # processors round apart
