import csv
from dataclasses import replace

import numpy as np
import pytest
import rasterio
from spectral import envi

from spdda_engine import load_model, open_scene
from spdda_engine.project import edits
from spdda_engine.project.storage import load_project
from spdda_engine.project.work import model_of
from spdda_engine.settings import Settings
from tests.gui.modelling import SHORT, names, start_endless_training, with_run, with_steps
from tests.project.fields import MAP_INFO, TRUTH, WAVELENGTHS, field_cube, rectangle, write_scene


def add_scene(user, path):
    session = user.window.session
    session.edit("Add a scene", edits.add_scene(session.project, path, open_scene(path)))
    user.wait()


def latest_model(session):
    return model_of(session.project, session.project.runs[-1])


def test_from_labels_to_an_exported_map(user, session, labelled, tmp_path):
    view = user.go_to("Train")
    user.click_tab(view.tabs, "Advanced")
    user.type(view.settings.editors["steps"], str(SHORT))
    user.type(view.settings.editors["batch_size"], "32")
    user.click("Train", within=view)
    user.wait()
    user.click_tab(view.tabs, "Runs")
    assert [view.runs.table.rows[0].text(column) for column in range(3)] == ["Run 1", "default", "100.0%"]
    assert f"Trained for {SHORT} steps" in view.runs.summary.text()
    assert [names(plot) for plot in view.board.plots.values()] == [
        ["Overall", "Class mean"],
        ["Source", "Extended", "Intermediate", "Contrastive"],
        ["L_SF", "L_SC"],
        ["λ"],
    ]
    accuracy = view.board.plots["Validation accuracy"]
    assert accuracy.joined.isVisible()
    assert accuracy.joined.value() == accuracy.curves[0].x[-1] < SHORT

    user.click("Go to Classify")
    assert session.current_scene.name == "target"
    user.press("F6")
    user.wait()
    user.will(tmp_path / "map.tif")
    user.press("Ctrl+E")
    user.wait()
    with rasterio.open(tmp_path / "map.tif") as exported:
        assert (exported.read(1) == TRUTH).mean() > 0.9
        assert exported.read(1)[0, 0] == 0
        assert exported.crs.to_epsg() == 32633
        assert exported.colormap(1)[1][:3] == (0x00, 0x72, 0xB2)


def test_curves_grow_and_pause_holds_them_and_stop_keeps_the_best_model(user, session, labelled, qtbot):
    view = start_endless_training(user)
    first = view.trainer.latest.step
    qtbot.waitUntil(lambda: view.trainer.latest.step > first, timeout=60_000)
    assert view.board.plots["Weight λ"].curves[0].x[-1] == view.trainer.latest.step
    assert view.trainer.state.text().endswith("left")

    user.click("Pause")
    qtbot.wait(700)
    progress = session.jobs.current.progress
    qtbot.wait(500)
    assert session.jobs.current.progress is progress
    assert view.trainer.state.text().endswith("paused")
    user.click("Resume")
    qtbot.waitUntil(lambda: session.jobs.current.progress is not progress, timeout=60_000)

    user.click("Stop", within=view)
    user.wait()
    assert "Stopped early; kept the best model" in view.runs.summary.text()
    kept = latest_model(session)
    assert kept.card.outcome.validation.aa == pytest.approx(kept.curves.validation[:, 2].max())
    assert session.model_in_training is None
    assert user.action("Train", within=view).isEnabled()


def test_a_scene_and_a_class_removed_during_training_lose_nothing(user, session, labelled):
    start_endless_training(user)
    session.edit("Remove", edits.remove_scene(edits.remove_class(session.project, 3), session.project.scenes[0].id))
    user.press("Ctrl+.")
    user.wait()
    assert session.project.is_out_of_date(session.current_run)
    assert edits.add_class(session.project).classes[-1].id == 4
    session.undo()
    assert not session.project.is_out_of_date(session.current_run)
    assert user.messages == []


def test_closing_during_training_saves_the_model(user, window, labelled, tmp_path, qtbot):
    start_endless_training(user)
    user.will("Stop", "Save", tmp_path / "work.spdda-project")
    window.close()
    qtbot.waitUntil(window.isHidden, timeout=60_000)
    project = load_project(tmp_path / "work.spdda-project")
    assert model_of(project, project.runs[0]).card.outcome.stopped


def test_a_failed_training_gets_a_message_and_can_be_tried_again(user, session, labelled):
    session.update(with_steps(session.project, learning_rate=1e30))
    view = user.go_to("Train")
    user.press("F5")
    user.wait()
    assert "Lower the learning rate" in user.messages[0]
    assert session.project.runs == ()
    assert user.action("Train", within=view).isEnabled()


def test_advanced_settings_are_explained_checked_and_kept(user, session, labelled):
    view = user.go_to("Train")
    user.click_tab(view.tabs, "Advanced")
    editors, train = view.settings.editors, user.action("Train", within=view)
    assert list(editors) == list(Settings.model_fields)
    assert "Eq. 7" in editors["schedule"].toolTip().replace("<br>", " ")
    user.pick(editors["recipe"], "plain")
    user.type(editors["learning_rate"], "0,002")
    user.type(editors["steps"], "1,000")
    assert session.project.settings == Settings(recipe="plain", learning_rate=0.002, steps=1000)
    user.type(editors["batch_size"], "1")
    assert not train.isEnabled()
    assert view.trainer.state.text().startswith("Batch size cannot be 1")
    user.click("Back to the defaults")
    assert (session.project.settings, editors["batch_size"].text(), train.isEnabled()) == (Settings(), "", True)


def test_runs_are_compared_renamed_dated_and_deleted(user, session, trained, tmp_path):
    session.update(with_run(session.project, recipe="plain"))
    view = user.go_to("Train")
    table, plots = view.runs.table, view.board.plots
    assert names(plots["Weight λ"]) == []
    user.click_row(table, 0, on_tick=True)
    user.click_row(table, 1)
    assert names(plots["Weight λ"]) == ["Run 1: λ"]
    assert {"Run 1: Overall", "Run 2: Overall"} < set(names(plots["Validation accuracy"]))

    user.will(tmp_path / "losses.csv")
    user.action("Save as CSV", within=plots["Classifier losses"]).trigger()
    rows = csv.reader((tmp_path / "losses.csv").read_text("utf-8-sig").splitlines())
    saved = [float(row[3]) for row in rows if row[:2] == ["Run 2", "Source"]]
    assert saved == pytest.approx(latest_model(session).curves["source"])

    user.press("F2")
    user.type(None, "<b>Plain\n")
    assert [run.name for run in session.project.runs] == ["Run 1", "<b>Plain"]
    assert not view.runs.warnings.isVisible()
    session.edit("Draw", edits.add_region(session.project, session.project.scenes[0].id, rectangle(1, 3, 15, 6, 18)))
    assert view.runs.warnings.text().startswith("Out of date")
    user.will("Delete")
    user.click("Delete the run")
    assert [run.name for run in session.project.runs] == ["Run 1"]


def test_a_model_goes_through_a_file_into_a_project_with_other_classes(user, session, trained, tmp_path):
    water, forest, _ = session.project.classes
    session.edit("Rename", edits.change_class(session.project, replace(water, name="Lake")))
    user.will(tmp_path / "fields.spdda")
    user.click("Save the model")
    user.wait()
    assert [one.name for one in load_model(tmp_path / "fields.spdda").card.classes] == ["Lake", "Forest", "Soil"]

    target = replace(session.project.scenes[1], regions=())
    session.replace_project(replace(session.project, classes=(replace(forest, id=1),), scenes=(target,), runs=()))
    user.will(tmp_path / "fields.spdda")
    user.click("Open a model")
    user.wait()
    assert not session.project.is_out_of_date(session.current_run)
    user.press("F6")
    user.wait()
    ids = user.window.views["Classify"].shown.map.class_map.ids
    assert [session.project.label_class(ids[20, col]).name for col in (10, 30, 50)] == ["Lake", "Forest", "Soil"]
    assert ids[20, 30] == 1


def test_a_file_that_is_no_model_gets_a_message(user, session, labelled, tmp_path):
    (tmp_path / "notes.spdda").write_text("Not a model at all.")
    user.will(tmp_path / "notes.spdda")
    user.click("Open a model")
    user.wait()
    assert user.messages[0].startswith("notes.spdda is not an SPDDA model")
    assert session.project.runs == ()


def test_the_chart_shows_what_training_for_a_narrow_target_gives_up(user, session, labelled, tmp_path):
    add_scene(user, write_scene(tmp_path / "vnir.hdr", np.linspace(420, 1200, 14)))
    view = user.go_to("Train")
    source = view.planning.chart.uses["source"]
    assert source["used"].max() < 1300 < source["not needed"].max()
    assert any(1335 < nm < 1460 for nm in source["noise"])
    assert len(view.planning.chart.uses["vnir"]["missing"]) == 0

    user.pick(view.planning.purpose, "Any sensor")
    assert view.planning.chart.uses["source"]["used"].max() > 2300
    assert view.planning.chart.uses["vnir"]["missing"].min() > 1200
    session.update(with_steps(session.project, 2))
    user.press("F5")
    user.wait()
    assert max(latest_model(session).card.bands.centres) > 2300


def test_targets_that_do_not_fit_are_named_first_and_do_not_block_training(user, session, labelled, tmp_path):
    add_scene(user, write_scene(tmp_path / "bare.hdr", WAVELENGTHS[:20], state_wavelengths=False))
    header = {"wavelength": WAVELENGTHS.tolist(), "map info": MAP_INFO.replace("30, 30", "1, 1")}
    envi.save_image(str(tmp_path / "fine.hdr"), field_cube(), metadata=header)
    add_scene(user, tmp_path / "fine.hdr")
    session.update(with_steps(session.project, 2))
    view = user.go_to("Train")
    assert "will not be able to map bare" in view.planning.notes.text()
    assert "has pixels of 1 m" in view.planning.notes.text()
    user.press("F5")
    user.wait()
    assert (len(session.project.runs), user.messages) == (1, [])


def test_labels_on_several_scenes_train_together(user, session, labelled):
    project, (source, target) = session.project, session.project.scenes
    project = edits.change_scene(project, source.id, regions=source.regions[:4])
    soil = tuple(replace(region, role="training") for region in target.regions[4:])
    session.update(with_steps(edits.change_scene(project, target.id, regions=soil), 2))
    user.press("F5")
    user.wait()
    assert [entry.name for entry in latest_model(session).card.classes] == ["Water", "Forest", "Soil"]


def test_the_paper_recipe_on_scenes_without_wavelengths(user, session, labelled, tmp_path):
    bare = [
        replace(entry, path=write_scene(tmp_path / f"bare {entry.name}.hdr", state_wavelengths=False))
        for entry in session.project.scenes
    ]
    session.replace_project(with_steps(replace(session.project, scenes=tuple(bare)), 2, recipe="paper"))
    chart = user.go_to("Train").planning.chart
    assert sorted(np.concatenate(list(chart.uses["target"].values()))) == list(range(1, len(WAVELENGTHS) + 1))
    user.press("F5")
    user.wait()
    view = user.go_to("Augmentation")
    assert len(view.workings.kernel.curves[0].y) == 21
    assert "Target: target" in names(view.spectra.plot)
    assert "band for band" in user.go_to("Classify").mapper.notes.text()
