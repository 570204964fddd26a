import pytest

from spdda_engine import Settings, train
from tests.synthetic import field_ids, interiors, labels_of, scene_of


@pytest.fixture(scope="session")
def source():
    ids = field_ids()
    scene = scene_of(ids)
    return scene, labels_of(scene, interiors(ids))


@pytest.fixture(scope="session")
def model(source):
    return train(*source, Settings(steps=60, device="cpu"))


@pytest.fixture(scope="session")
def paper_model(source):
    return train(*source, Settings(recipe="paper", steps=60, batch_size=16, learning_rate=2e-3, device="cpu"))


@pytest.fixture(params=["model", "paper_model"])
def either_model(request):
    return request.getfixturevalue(request.param)
