"""The windows that work through many runs or scenes, and the validation split."""

from dataclasses import replace

import pytest

from spdda_engine import open_labels
from spdda_engine.mapping.cleanup import Cleanup
from spdda_engine.project import edits
from tests.gui.modelling import with_steps
from tests.project.fields import rectangle, write_scene


@pytest.fixture
def queue(user, trained):
    user.click("Classify many scenes")
    return user.window.views["Classify"].exporter.queue


def start(user, panel):
    user.click("Start", within=panel)
    user.wait()
    return panel.job.state.text()


def test_the_validation_split_is_shown_on_the_source(user, session, labelled):
    session.choose_scene(session.project.scenes[1].id)
    view = user.go_to("Train")
    user.click_tab(view.above, "Validation split")
    assert "source scene only" in view.split.scope.text()
    assert [key.title.split(": ")[1] for key in view.split.canvas.keys] == ["420", "0", "420"]
    assert {user.colour_at(10.5, row) for row in (5.5, 30.5)} == {"#56b4e9", "#d55e00"}


def test_a_study_stops_and_resumes(user, session, labelled, tmp_path):
    session.update(with_steps(session.project, 3))
    studies = user.go_to("Train").studies
    user.click("Studies")
    user.type(studies.seeds, "1\n")
    user.type(studies.folder.field, str(tmp_path / "study"))
    user.click("Start", within=studies)
    user.qtbot.waitUntil(lambda: any((tmp_path / "study").glob("runs/*.json")), timeout=120_000)
    user.click("Stop", within=studies)
    user.wait()
    assert studies.job.state.text().startswith("Stopped")
    finished = {file: file.stat().st_mtime_ns for file in (tmp_path / "study").glob("runs/*.json")}
    assert start(user, studies).startswith("Done")
    assert finished == {file: file.stat().st_mtime_ns for file in finished}
    assert studies.findings.tabText(0) == "Comparison"
    assert "Recipe default" in (tmp_path / "study" / "comparison.csv").read_text("utf-8-sig")


def test_a_study_needs_reference_labels(user, session, labelled):
    session.edit("Clear", edits.change_scene(session.project, session.project.scenes[1].id, regions=()))
    studies = user.go_to("Train").studies
    user.click("Studies")
    assert "needs a scene with reference labels" in studies.job.state.text()


def test_the_targets_are_mapped_once_with_their_corrections(user, session, queue, tmp_path):
    source, target = session.project.scenes
    lost = replace(target, name="lost", path=tmp_path / "lost.hdr", id="lost")
    project = replace(session.project, scenes=(source, lost, target), cleanup=Cleanup(min_pixels=20))
    session.update(edits.add_region(project, target.id, rectangle(2, 44, 4, 46, 6, "correction")))
    user.will(tmp_path)
    assert start(user, queue) == "1 made, 0 already there, 1 failed."
    assert "lost.hdr does not exist" in queue.summary.toPlainText()
    assert open_labels(tmp_path / "target_map.tif").ids[5, 45] == 2
    assert (tmp_path / "target_map_raw.tif").exists()
    assert session.project.map(target.id, session.current_run.id).uncorrected
    assert start(user, queue) == "0 made, 1 already there, 1 failed."
    session.update(replace(session.project, cleanup=Cleanup()))
    assert start(user, queue) == "0 made, 0 already there, 2 failed."
    user.click(queue.overwrite.text(), within=queue)
    assert start(user, queue) == "1 made, 0 already there, 1 failed."


def test_a_folder_is_mapped_past_a_damaged_scene(user, queue, tmp_path):
    (scenes := tmp_path / "scenes").mkdir()
    for name in "abc":
        write_scene(scenes / f"{name}.hdr")
    (scenes / "b.img").write_bytes(b"cut off")
    user.will(scenes)
    user.click("Add a folder", within=queue)
    user.click(queue.layers.text(), within=queue)
    user.type(queue.folder.field, str(tmp_path / "maps"))
    assert start(user, queue) == "2 made, 0 already there, 1 failed."
    assert queue.summary.toPlainText().startswith("Failed\n•  b.img")
    assert open_labels(tmp_path / "maps" / "c_map.tif").ids[20, 10::20].tolist() == [1, 2, 3]
    assert (tmp_path / "maps" / "a_unknown.tif").exists()
    assert start(user, queue) == "0 made, 2 already there, 1 failed."
