"""A disk that fills up, and a folder that may not be written."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from spdda_engine import SpddaError
from spdda_engine.cli import describing
from spdda_engine.files import atomic
from spdda_engine.project.storage import load_project, save_project
from spdda_engine.project.work import model_of
from tests.gui.modelling import with_run
from tests.project.fields import labelled_project, write_labels

COMMANDS = [
    "train scene.hdr --labels labels.hdr --steps 3 --out out/new.spdda",
    "refine model.spdda scene.hdr --labels labels.hdr --out out/new.spdda",
    *(f"classify model.spdda scene.hdr --out out/map.{suffix}" for suffix in ("tif", "img", "gpkg", "png")),
    *(f"augment model.spdda scene.hdr --out out/cube.{suffix}" for suffix in ("tif", "img")),
    *(f"sample labels.hdr --out out/points.{suffix}" for suffix in ("csv", "gpkg")),
    "assess labels.hdr --labels labels.hdr --report out/report.html",
]


@contextmanager
def room_for(size):
    """No file can grow beyond it."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_leaves_the_earlier_files_whole(spdda, files, command):
    (out := files / "out").mkdir()
    assert spdda(command)[0] == 0
    before, size = contents(out), (files / command.split()[-1]).stat().st_size
    with room_for(size // 2):
        code, _, errors = spdda(command, "--overwrite")
    assert (code, "cannot be written" in errors) == (1, True), errors
    assert contents(out) == before


def test_a_project_trains_and_opens_without_room_and_keeps_its_last_version(tmp_path):
    project = labelled_project(tmp_path)
    save_project(project, path := tmp_path / "work.spdda-project")
    save_project(with_run(project), trained := tmp_path / "trained.spdda-project")
    with room_for(0):
        project = with_run(load_project(trained))
        assert [model_of(project, run).card.outcome.steps for run in project.runs] == [40, 40]
        with pytest.raises(SpddaError, match="free space"):
            save_project(project, path)
    assert load_project(path).runs == ()


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() == 0, reason="permissions bind only ordinary POSIX users")
@pytest.mark.parametrize("command", COMMANDS)
def test_a_read_only_folder_is_reported(spdda, files, command):
    (files / "out").mkdir(0o555)
    code, _, errors = spdda(command)
    assert (code, "cannot be written" in errors) == (1, True), errors


def test_the_drafts_of_a_killed_process_go_when_the_file_is_written_again(tmp_path):
    killed = "import os, sys; from spdda_engine.files import atomic\nwith atomic(sys.argv[1]): os._exit(1)"
    for name in ("a.tif", "b.tif"):
        subprocess.run([sys.executable, "-c", killed, tmp_path / name], check=False)
    with atomic(tmp_path / "a.tif") as draft:
        draft.write_text("whole")
    assert sorted(path.name[:7] for path in tmp_path.iterdir()) == [".spdda-", "a.tif"]


def test_an_unexpected_error_goes_to_the_log(spdda, files, monkeypatch):
    monkeypatch.setattr(describing, "answer", lambda *_: 1 / 0)
    code, _, errors = spdda("info scene.hdr")
    assert (code, "Traceback" in errors) == (1, False)
    assert "ZeroDivisionError" in (files / errors.split("Details are in ")[1].strip()).read_text("utf-8")


def test_names_survive_a_console_that_lacks_their_letters(files):
    header = write_labels(files / "named.hdr")
    header.write_text(header.read_text().replace("Water", "水"), "utf-8")
    command = [sys.executable, "-c", "from spdda_engine.cli.start import main; main()", "areas", header]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"\u6c34" in printed
