from dataclasses import replace

import numpy as np
import pytest
import torch

from spdda_engine import Settings, SpddaError, classify, train
from spdda_engine.errors import Stopped
from spdda_engine.progress import Job
from spdda_engine.scene.scene import Scene
from spdda_engine.training import checkpoint, loop, samples
from spdda_engine.training.step import Learner
from tests.synthetic import WAVELENGTHS, cube_of, field_ids, interiors, labels_of, scene_of

QUICK = Settings(recipe="plain", steps=60)


def weights(model):
    return torch.cat([p.flatten() for net in (model.classifier, model.generator) if net for p in net.parameters()])


def test_training_learns_and_records_its_curves(model):
    assert model.card.outcome.validation.oa > 0.95
    assert model.curves.losses.shape == (60, 7)
    assert np.isfinite(model.curves.losses).all()
    fidelity, continuity = model.curves["spatial_fidelity"], model.curves["spectral_continuity"]
    assert model.curves["lambda"] - 1 == pytest.approx(np.tanh((continuity - 7.5 * fidelity) * 15 * fidelity), abs=1e-6)
    assert np.ptp(model.curves["lambda"]) > 1e-3


def test_the_paper_recipe_learns_to_be_faithful(paper_model):
    fidelity = paper_model.curves["spatial_fidelity"]
    assert fidelity[-5:].mean() < fidelity[:2].mean() / 2


@pytest.mark.parametrize("recipe", ["default", "paper", "plain"])
def test_a_seed_repeats_a_cpu_run_exactly(source, recipe):
    first, again, other = (
        weights(train(*source, Settings(recipe=recipe, steps=3, batch_size=8, seed=seed, device="cpu")))
        for seed in (1, 1, 2)
    )
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize("bands", [4, 5])
def test_any_band_count_from_four_trains_and_maps(recipe, bands):
    ids = field_ids(2, (1, 2), side=5)  # smaller than a patch, too
    scene = scene_of(ids, np.linspace(500, 900, bands))
    model = train(scene, labels_of(scene, ids), Settings(recipe=recipe, steps=2, batch_size=7))
    assert classify(model, scene).ids.all()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize(("recipe", "steps"), [("default", 100), ("paper", 150)])
def test_cuda_agrees_with_the_cpu(source, recipe, steps):
    scene, labels = source
    on_cpu, on_gpu = (
        train(*source, Settings(recipe=recipe, steps=steps, batch_size=32, learning_rate=1e-3, device=device))
        for device in ("cpu", "cuda")
    )
    maps = [classify(model, scene, device=device).ids for model in (on_gpu, on_cpu) for device in ("cuda", "cpu")]
    assert (maps[0] == maps[1]).mean() >= 0.999
    assert (maps[0] == maps[3])[labels.ids > 0].mean() >= 0.95


def test_only_the_band_table_of_a_target_is_read(source):
    def unreadable(*window):
        raise AssertionError("the target's pixels were read")

    target = replace(scene_of(field_ids(), np.linspace(500, 1000, 9)), reader=unreadable)
    centres = train(*source, QUICK, meant_for=[target]).card.bands.centres
    assert centres == pytest.approx(target.bands.wavelengths)


def test_pixels_without_data_never_train():
    ids = field_ids()
    cube = cube_of(ids)
    cube[ids == 2] = np.nan
    scene = Scene.from_array(cube, WAVELENGTHS)
    model = train(scene, labels_of(scene, ids, {1: "a", 2: "cloud", 3: "b"}), QUICK)
    assert [entry.id for entry in model.card.classes] == [1, 3]
    assert "cloud" in model.card.notes[0]


def test_labels_may_lie_on_several_scenes_of_other_sensors():
    ids = field_ids(4)
    first, second = scene_of(ids), scene_of(ids, np.linspace(450, 1250, 15), seed=1)
    model = train(first, labels_of(first, ids * (ids < 3)), QUICK, also=[(second, labels_of(second, ids * (ids > 2)))])
    assert (classify(model, first).ids == ids).mean() > 0.95


def test_the_held_out_labels_are_learnt_in_the_end():
    # Each class is four unrelated materials, in one field each.
    materials = field_ids(8, (2, 4))
    ids, scene = interiors(materials % 2 + 1), scene_of(materials, np.linspace(430, 1760, 30))
    model = train(scene, labels_of(scene, ids), Settings(recipe="plain", steps=400))
    assert model.card.outcome.validation.oa < 0.6
    assert (classify(model, scene).ids == ids)[ids > 0].mean() > 0.98


def test_of_very_many_labels_the_large_classes_are_thinned(source, monkeypatch):
    monkeypatch.setattr(samples, "MOST_PATCHES", 300)
    scene, ids = source[0], field_ids()
    ids[(ids == 3) & (np.arange(ids.size).reshape(ids.shape) % 100 > 0)] = 0
    model = train(scene, labels_of(scene, ids), QUICK.model_copy(update={"batch_size": 30}))
    assert model.card.outcome.epochs >= 60 * 30 / 300
    assert (classify(model, scene).ids == field_ids()).mean() > 0.95


def test_stop_keeps_the_best_model_so_far(source, monkeypatch):
    monkeypatch.setattr(loop, "REPORT_SECONDS", 0)
    monkeypatch.setattr(loop, "LONGEST_UNCHECKED", 10)
    job = Job()
    model = train(*source, Settings(steps=1000), job=job, watch=lambda update: update.step == 35 and job.stop.set())
    checks, outcome = model.curves.validation, model.card.outcome
    assert outcome.stopped
    assert len(model.curves.losses) == 36
    assert checks[checks[:, 0] == outcome.steps, 1:].sum() == checks[:, 1:].sum(axis=1).max()


def test_a_stop_before_the_first_step_gives_no_model(source):
    job = Job()
    job.stop.set()
    with pytest.raises(Stopped):
        train(*source, QUICK, job=job)


def test_a_loss_that_is_no_number_is_an_error(source):
    with pytest.raises(SpddaError, match="diverged"):
        train(*source, Settings(recipe="plain", steps=30, learning_rate=1e30))


def test_a_training_that_diverges_late_keeps_what_it_had(source, monkeypatch):
    learn = Learner.learn
    monkeypatch.setattr(
        Learner, "learn", lambda self, x, y, rate, done: learn(self, x * (np.nan if done > 0.9 else 1), y, rate, done)
    )
    model = train(*source, QUICK)
    assert model.card.outcome.stopped
    assert "diverged" in model.card.notes[-1]
    assert np.isfinite(model.curves["source"]).all()
    assert (classify(model, source[0]).ids == field_ids()).mean() > 0.95


def test_an_interrupted_training_goes_on_from_its_checkpoint_and_another_does_not(source, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "INTERVAL_SECONDS", 0)
    monkeypatch.setattr(loop, "REPORT_SECONDS", 0)
    path, seen = tmp_path / "model.checkpoint", []

    def crash(update):
        if update.step == 45:
            raise MemoryError

    with pytest.raises(MemoryError):
        train(*source, QUICK, checkpoint=path, watch=crash)
    model = train(*source, QUICK, checkpoint=path, watch=lambda update: seen.append(update.step))
    assert seen == list(range(45, 61))
    assert np.array_equal(model.curves["source"][:44], train(*source, QUICK).curves["source"][:44])
    assert model.card.outcome.validation.oa > 0.95

    scene = source[0]
    train(scene, labels_of(scene, field_ids()), QUICK, checkpoint=path, watch=lambda update: seen.append(update.step))
    assert seen[16] == 1


def test_negative_values_are_learnt_too():
    ids = field_ids()
    scene = Scene.from_array(10 * np.log10(cube_of(ids)), WAVELENGTHS)
    assert (classify(train(scene, labels_of(scene, ids), QUICK), scene).ids == ids).mean() > 0.98


def test_one_class_is_refused(source):
    scene, labels = source
    with pytest.raises(SpddaError, match="only one class"):
        train(scene, labels_of(scene, labels.ids * (labels.ids == 1)))
