"""On a real cluster of worker processes, which listens on this machine alone."""

import os
import shutil
import socket
import sys
import threading
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from spdda_engine import Settings, SpddaError, open_labels, open_scene
from spdda_engine.errors import Stopped
from spdda_engine.mapping import classify, on_cluster
from spdda_engine.mapping.batch import classify_files
from spdda_engine.mapping.delivery import Order
from spdda_engine.progress import Job
from spdda_engine.studies.conduct import conduct
from spdda_engine.studies.pair import Pair, Side
from spdda_engine.studies.plan import Plan
from tests.synthetic import WAVELENGTHS, cube_of, field_ids, interiors, write_envi

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")  # which comes with it
LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **LOCAL) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def address(client):
    client.wait_for_workers(2)
    return client.scheduler.address


@pytest.fixture(autouse=True)
def many_strips(monkeypatch):
    monkeypatch.setattr(classify, "STRIP_COLUMNS", 2)


@pytest.fixture
def pair():
    for seed, name in enumerate("ab"):
        write_envi(f"{name}_labels.hdr", interiors(field_ids(seed=seed)))
    return Pair(*(Side.of_files(Path(f"scenes/{name}.hdr"), Path(f"{name}_labels.hdr")) for name in "ab"))


def assert_same_maps(names):
    for name in names:
        for file in (f"{name}_map.tif", f"{name}_sure.tif"):
            np.testing.assert_array_equal(*(open_scene(Path(side, file)).read_stored() for side in ("here", "there")))
        assert len(np.unique(open_labels(f"there/{name}_map.tif").ids)) > 1


def busy(client):
    return any(client.run(lambda dask_worker: dask_worker.state.executing_count).values())


def wait_until(condition):
    while not condition():  # the suite's timeout ends it
        time.sleep(0.05)


def test_the_maps_equal_those_of_one_process(spdda, address, monkeypatch):
    spdda.json("classify m.spdda scenes --out here --confidence sure.tif")
    monkeypatch.delattr(classify.Mapper, "strip")  # in this process only
    spdda.json("classify m.spdda scenes --out there --confidence sure.tif --scheduler", address)
    assert_same_maps("abc")


def test_a_study_gives_the_figures_of_one_process(spdda, address, pair):
    study = "study pair scenes/a.hdr scenes/b.hdr --labels a_labels.hdr --target-labels b_labels.hdr --only schedules"
    study += " --steps 2 --batch-size 4 --seeds 1 --out"
    assert spdda.json(study, "there", "--scheduler", address) == spdda.json(study, "here")


def test_a_stop_ends_the_mapping_and_the_trainings_on_the_workers(client, address, pair):
    job = Job(lambda progress: progress.done and job.stop.set())
    with pytest.raises(Stopped):
        classify_files("m.spdda", ["scenes"], Order(Path("there")), scheduler=address, job=job)
    assert not list(Path("there").iterdir())
    wait_until(lambda: not busy(client))

    endless, job = Plan(("schedules",), Settings(steps=100_000, batch_size=4), 1), Job()
    threading.Thread(target=lambda: (wait_until(lambda: busy(client)), time.sleep(1), job.stop.set())).start()
    with pytest.raises(Stopped):
        conduct(pair, endless, Path("study"), scheduler=address, job=job)
    wait_until(lambda: not busy(client))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (partial(os.rename, "m.spdda", "moved.spdda"), "m.spdda does not exist"),
        (partial(shutil.copy, "other.spdda", "m.spdda"), "another model"),
        (partial(shutil.copy, "scenes/b.img", "scenes/a.img"), "another scene"),
    ],
)
def test_workers_that_see_other_files_say_so(address, monkeypatch, change, message):
    """The files change after this process has read them, and before the workers do."""
    monkeypatch.setattr(on_cluster, "strips_of", lambda *given: (change(), classify.strips_of(*given))[1])
    with pytest.raises(SpddaError, match=f"A worker of the cluster.*{message}.*same paths"):
        classify_files("m.spdda", ["scenes/a.hdr"], Order(Path("map.tif")), scheduler=address)


def test_the_maps_are_the_same_when_a_worker_is_killed_midway(client, address):
    workers = {name: psutil.Process(number) for name, number in client.run(os.getpid).items()}
    lost = []

    def kill_the_busiest(progress):
        if progress.done == 2:
            name, tasks = max(client.processing().items(), key=lambda entry: len(entry[1]))
            workers[name].kill()
            lost.extend(tasks)

    write_envi("long.hdr", cube_of(field_ids(fields=(2, 24))), WAVELENGTHS)
    mapped = partial(classify_files, "m.spdda", ["long.hdr"])
    mapped(Order(Path("here"), Path("sure.tif")))
    assert not mapped(Order(Path("there"), Path("sure.tif")), scheduler=address, job=Job(kill_the_busiest)).failures
    assert lost
    assert_same_maps(["long"])


def test_a_cluster_that_cannot_work_gets_a_plain_message(spdda, monkeypatch):
    def refusal(address):
        code, _, errors = spdda("classify m.spdda scenes --out maps --scheduler", address)
        assert (code, Path("maps").exists()) == (1, False)
        return errors

    monkeypatch.setattr("spdda_engine.cluster.PATIENCE", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert "No Dask scheduler answers" in refusal(address)
        assert "No Dask scheduler answers" in refusal("tcp://127.0.0.1:port")
        with distributed.LocalCluster(n_workers=0, **LOCAL) as empty:
            assert "has no workers" in refusal(empty.scheduler_address)
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert 'pip install "dask[distributed]"' in refusal(address)
