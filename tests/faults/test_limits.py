"""What is beyond the limits is refused at once, in a process with little memory and time."""

import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import rasterio

from spdda_engine import SpddaError
from spdda_engine.project import storage
from tests.project.fields import SHAPE
from tests.synthetic import write_envi

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from spdda_engine.cli.start import main
main()
"""
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and sparse files")


def refusal(command):
    alone = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # each thread's buffers count as memory
    ended = subprocess.run(
        [sys.executable, "-c", CAPPED, *command.split()], capture_output=True, env=os.environ | alone
    )
    assert ended.returncode == 1, ended.stderr
    return ended.stderr.decode()


def empty_tiff(side, bands):
    rasterio.open("vast.tif", "w", "GTiff", side, side, bands, dtype="uint8", tiled=True, sparse_ok=True).close()


@pytest.mark.parametrize("command", ["info vast.tif", "areas vast.tif"])
def test_too_many_pixels(files, command):
    empty_tiff(100_000, 1)
    assert "more than 1,073,741,824 pixels" in refusal(command)


def test_too_many_bands(files):
    empty_tiff(16, 3000)
    assert "at most 2,500" in refusal("info vast.tif")


def test_too_many_classes(files):
    write_envi("numbers.hdr", np.arange(1, 2401, dtype=np.uint16).reshape(SHAPE))
    assert "at most 2,000 classes" in refusal("train scene.hdr --labels numbers.hdr --out new.spdda")


def test_a_flight_line_given_as_the_model(files):
    os.truncate("model.spdda", 9 * 10**9)
    assert "not an SPDDA model" in refusal("augment model.spdda scene.hdr --out extended.tif")


def test_a_batch_that_does_not_fit_in_memory(files):
    command = "train scene.hdr --labels labels.hdr --out new.spdda --recipe paper --batch-size 4096 --device cpu"
    assert "not enough memory" in refusal(command)


def test_a_project_that_unpacks_to_too_much(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "LARGEST_PROJECT", 10**5)
    storage.save_project(storage.Project(), path := tmp_path / "a.spdda-project")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data/0", bytes(10**5))
    with pytest.raises(SpddaError, match="more than a project can hold"):
        storage.load_project(path)
