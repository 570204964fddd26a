"""Each kind of job, held at its start while something that it rests on goes away."""

import os
import shutil
import threading
from dataclasses import replace

import pytest

from spdda_engine.project import edits
from spdda_engine.project.storage import load_project, save_project
from spdda_engine.project.work import map_scene
from spdda_gui.workers.jobs import Task
from tests.gui.modelling import with_steps
from tests.project.fields import rectangle


def train(user, folder):
    user.press("F5")


def classify(user, folder):
    session = user.window.session
    session.update(replace(session.project, maps=()))
    user.press("F6")


def correct(user, folder):
    session = user.window.session
    region = rectangle(2, 44, 4, 46, 6, "correction")
    session.edit("Correct", edits.add_region(session.project, session.current_scene.id, region))


def sample(user, folder):
    user.click_tab(user.window.views["Classify"].tabs, "Sample")
    user.click("Draw a sample")


def export(action, name, step="Classify"):
    def start(user, folder):
        user.go_to(step)
        user.will(folder / name)
        user.click(action)

    return start


def many(user, folder):
    queue = user.window.views["Classify"].exporter.queue
    user.click("Classify many scenes")
    user.type(queue.folder.field, str(folder))
    user.click("Start", within=queue)


def study(user, folder):
    studies = user.go_to("Train").studies
    user.click("Studies")
    user.type(studies.seeds, "1\n")
    user.type(studies.folder.field, str(folder))
    user.click("Start", within=studies)


JOBS = {
    "train": train,
    "classify": classify,
    "correct": correct,
    "sample": sample,
    "map": export("Export the map", "map.gpkg"),
    "probabilities": export("Export the probabilities", "odds.tif"),
    "report": export("Write a report", "report.html"),
    "labels": export("Export labels", "labels.tif", "Labels"),
    "extended": export("Export the extended scene", "extended.img", "Augmentation"),
    "many": many,
    "study": study,
}


@pytest.fixture(scope="module")
def mapped(trained_project):
    target = trained_project.scenes[1]
    made = map_scene(trained_project, trained_project.runs[0], target, target.open())
    return with_steps(edits.put_map(trained_project, made), 2)


@pytest.fixture(params=JOBS)
def held(request, user, session, mapped, tmp_path, monkeypatch):
    """Starts the job on a copy of the project. It goes on once this event is set, or it is stopped."""
    scenes = shutil.copytree(mapped.scenes[0].path.parent, tmp_path / "scenes")
    copies = tuple(replace(entry, path=scenes / entry.path.name) for entry in mapped.scenes)
    session.replace_project(replace(mapped, scenes=copies), unsaved=True)
    user.wait()
    user.go_to("Classify")
    released, run = threading.Event(), Task.run

    def held_run(task):
        while not (released.wait(0.005) or task.stop.is_set()):
            pass
        run(task)

    monkeypatch.setattr(Task, "run", held_run)
    (tmp_path / "out").mkdir()
    JOBS[request.param](user, tmp_path / "out")
    assert session.jobs.current
    return released


def saved_and_opened(session, tmp_path):
    save_project(session.project, tmp_path / "kept.spdda-project")
    return load_project(tmp_path / "kept.spdda-project")


def test_closing_stops_it_and_offers_to_save(user, window, held, tmp_path):
    user.will("Stop", "Save", tmp_path / "kept.spdda-project")
    window.close()
    user.qtbot.waitUntil(window.isHidden, timeout=60_000)
    assert len(load_project(tmp_path / "kept.spdda-project").scenes[0].regions) == 6
    assert not list(tmp_path.glob("out/**/.spdda-*"))


def test_removing_a_class_and_the_scenes_can_be_undone_afterwards(user, window, session, held, tmp_path):
    before = session.project
    session.edit("Delete a class", edits.remove_class(session.project, 2))
    for entry in before.scenes:
        session.edit("Remove a scene", edits.remove_scene(session.project, entry.id))
    held.set()
    user.wait()
    assert saved_and_opened(session, tmp_path).scenes == ()
    for _ in range(3):
        session.undo()
    for step in window.views:
        user.go_to(step)
    assert (session.project.classes, session.project.scenes) == (before.classes, before.scenes)
    assert user.messages == []


def test_scenes_that_vanish_or_change_get_a_message_and_cost_no_work(user, window, session, held, tmp_path):
    (tmp_path / "scenes" / "source.img").unlink()
    os.truncate(tmp_path / "scenes" / "target.img", 100)
    held.set()
    user.wait()
    for step in window.views:
        user.go_to(step)
    assert all("source.img" in message or "target.img" in message for message in user.messages)
    kept = saved_and_opened(session, tmp_path)
    assert (len(kept.scenes[0].regions), len(kept.runs)) == (6, 1)
