import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from spdda_engine import home
from spdda_engine.project import edits
from spdda_engine.project.blob import Blob
from spdda_engine.project.project import Run
from spdda_engine.project.storage import load_project, save_project
from spdda_gui.shell.recovery import Draft
from tests.gui.user import labels_of
from tests.project.fields import WAVELENGTHS, labelled_project, write_scene

KILLED_WHILE_UNSAVED = """
import os, sys
from pathlib import Path
from spdda_engine.project import edits
from spdda_engine.project.storage import load_project
from spdda_engine import home
from spdda_gui.shell.recovery import Draft

origin = Path(sys.argv[1])
draft = Draft(home.folder() / "unsaved" / "left.spdda-project")
draft.write(edits.add_class(load_project(origin)), origin)
os._exit(1)
"""


@pytest.fixture
def saved(tmp_path):
    (folder := tmp_path / "work").mkdir()
    project = edits.put_run(labelled_project(folder), Run("Run 1", Blob(b"weights"), ""))
    save_project(project, path := folder / "fields.spdda-project")
    return path


def change(user):
    user.window.session.edit("Add a class", edits.add_class(user.window.session.project))


def drafts():
    return list((home.folder() / "unsaved").glob("*.spdda-project"))


def test_a_project_is_saved_and_offered_again_at_the_next_start(user, window, labelled, start, tmp_path):
    change(user)
    assert window.isWindowModified()
    user.will(tmp_path / "v1.2")
    user.press("Ctrl+S")
    assert (window.windowTitle(), window.isWindowModified()) == ("v1.2[*] – SPDDA", False)
    user.quit()
    again = start()
    again.click_row(again.window.welcome.recent, 0)
    assert len(again.window.session.project.classes) == 4


@pytest.mark.parametrize(
    ("answer", "classes", "closes"), [("Save", 4, True), ("Don’t save", 3, True), ("Cancel", 3, False)]
)
def test_closing_asks_about_changes(user, window, saved, answer, classes, closes):
    user.drop(saved)
    change(user)
    user.will(answer)
    user.press("Ctrl+Q")
    assert (len(load_project(saved).classes), window.isHidden()) == (classes, closes)


def test_a_failed_save_keeps_the_window_and_the_work(user, window, session, saved):
    user.drop(saved)
    change(user)
    shutil.rmtree(saved.parent)
    user.will("Save")
    user.press("Ctrl+Q")
    assert "cannot be written" in user.messages[-1]
    assert (window.isVisible(), session.unsaved) == (True, True)


def test_a_damaged_project_leaves_the_open_one_alone(user, labelled, session, saved):
    saved.write_bytes(saved.read_bytes()[:200])
    user.drop(saved)
    assert "damaged" in user.messages[0]
    assert (session.path, len(session.project.scenes)) == (None, 2)


def test_what_another_window_saved_is_not_replaced_unasked(user, saved, tmp_path):
    user.drop(saved)
    change(user)
    save_project(replace(load_project(saved), runs=()), saved)
    os.utime(saved, (1, 1))
    user.will("Save a copy", tmp_path / "copy.spdda-project")
    user.press("Ctrl+S")
    assert [len(load_project(path).runs) for path in (saved, tmp_path / "copy.spdda-project")] == [0, 1]


def test_a_missing_scene_asks_to_be_found_and_loses_nothing(user, session, saved, tmp_path):
    for file in saved.parent.glob("target.*"):
        file.rename(tmp_path / file.name)
    wrong = write_scene(tmp_path / "wrong.hdr", WAVELENGTHS[:9])
    user.will("Find the file", wrong)
    user.drop(saved)
    assert "target" in user.messages[0]
    assert "9 bands" in user.messages[1]
    assert "target.hdr" in user.canvas.caption
    user.will(tmp_path / "target.hdr")
    user.click("Find the scene’s file")
    assert labels_of(session, "reference").ids.any()
    assert user.canvas.caption == ""


def test_a_file_that_goes_and_comes_back_changed_is_followed(user, labelled, session, tmp_path, qtbot):
    run = Run("Run", Blob(b""), session.project.training_fingerprint)
    session.update(edits.put_run(session.project, run))
    values = np.fromfile(data := tmp_path / "source.img", np.float32)
    data.unlink()
    qtbot.waitUntil(lambda: session.opened.failure(session.current_scene) is not None, timeout=30_000)
    assert not session.project.is_out_of_date(run)
    values[::-1].tofile(data)
    qtbot.waitUntil(lambda: session.scene(session.current_scene) is not None, timeout=30_000)
    assert session.project.is_out_of_date(run)
    assert (len(session.current_scene.regions), len(user.messages)) == (6, 1)


@pytest.mark.skipif(sys.platform == "win32", reason="only elsewhere is the server's path a harmless local one")
def test_a_project_that_names_a_file_server_asks_before_going_there(user, session, tmp_path):
    save_project(labelled_project(tmp_path), saved := tmp_path / "sent.spdda-project")
    with zipfile.ZipFile(saved) as archive:
        index = archive.read("project.json").replace(b'"source.hdr"', b'"//server/share/source.hdr"')
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("project.json", index)
    user.will("Cancel")
    user.drop(saved)
    assert session.path is None
    assert "network" in user.messages[0]


def test_undo_leaves_runs_alone(user, labelled, session):
    change(user)
    session.update(edits.put_run(session.project, Run("Run 1", Blob(b""), "")))
    user.press("Ctrl+Z")
    assert (len(session.project.classes), len(session.project.runs)) == (3, 1)


def test_unsaved_work_is_kept_aside_until_it_is_saved(user, window, saved, qtbot):
    window.documents.autosave.timer.setInterval(1)
    user.drop(saved)
    change(user)
    qtbot.waitUntil(lambda: bool(drafts()))
    assert (len(load_project(drafts()[0]).classes), len(load_project(saved).classes)) == (4, 3)
    assert Draft.abandoned() is None
    user.press("Ctrl+S")
    assert not drafts()


def test_after_a_kill_the_work_is_offered_back(user, window, session, saved):
    subprocess.run([sys.executable, "-c", KILLED_WHILE_UNSAVED, saved], check=False)
    user.will("Ask next time", "Recover")
    assert [window.documents.offer_recovery() for _ in range(2)] == [False, True]
    user.wait()
    assert (session.path, session.unsaved, len(session.project.classes)) == (saved, True, 4)
    assert session.current_run.model.content == b"weights"
    assert session.scene(session.current_scene)
    user.press("Ctrl+S")
    assert (len(load_project(saved).classes), drafts()) == (4, [])


def test_the_demo_opens_ready(user, session):
    user.click("Open the demo")
    user.wait()
    assert [entry.name for entry in session.project.scenes if session.scene(entry)] == [
        "Indian Pines",
        "Simulated second sensor",
    ]
