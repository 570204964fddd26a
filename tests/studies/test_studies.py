import json
import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PIL import Image

from spdda_engine.assessment.accuracy import assess
from spdda_engine.assessment.realism import Realism
from spdda_engine.assessment.scores import Scores
from spdda_engine.errors import SpddaError, Stopped
from spdda_engine.progress import Job
from spdda_engine.scene.scene import Scene
from spdda_engine.settings import Settings
from spdda_engine.studies import peers
from spdda_engine.studies.conduct import conduct
from spdda_engine.studies.findings import Findings
from spdda_engine.studies.pair import Pair, Side
from spdda_engine.studies.plan import Plan
from spdda_engine.studies.runs import Result, Run, perform
from tests.synthetic import WAVELENGTHS, cube_of, field_ids, interiors, labels_of, scene_of

QUICK = Settings(steps=3, batch_size=8, device="cpu")


def side(seed, wavelengths=WAVELENGTHS):
    ids = field_ids(fields=(2, 3), seed=seed)
    opener = partial(scene_of, ids, wavelengths, seed)
    return Side(opener, labels_of(opener(), interiors(ids)))


PAIR = Pair(side(0), side(1, np.linspace(450, 1250, 16)))


class Recorder:
    """A runner that trains nothing: a run scores a tenth of its seed."""

    def __init__(self, fails_after=None):
        self.runs, self.fails_after = [], fails_after

    def __call__(self, pair, runs, job):
        for run in runs:
            if len(self.runs) == self.fails_after:
                raise Stopped
            self.runs.append(run)
            yield Result(run=run, scores=Scores(oa=run.seed / 10, aa=0, f1=0, kappa=0), realism=Realism(30, 0.1, 0.02))


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr(Findings, "plot", lambda findings: b"plot")


def test_runs_that_studies_share_are_made_once(tmp_path):
    runner = Recorder()
    comparison, modules, schedules, realism = conduct(PAIR, Plan(), tmp_path / "out", runner=runner)
    trainings = 8 + 7 + 1  # the modules, the other schedules, and plain
    assert len(runner.runs) == len(set(runner.runs)) == 3 * trainings + 3 + 2
    assert modules.rows[-1].results == schedules.rows[-1].results == comparison.rows[-1].results
    assert [len({row.variant.method for row in one.rows}) for one in (modules, schedules, realism)] == [8, 8, 8]
    assert modules.table().rows[0][:4] == ["None", 3, pytest.approx(0.1), pytest.approx(0.1)]
    for study in Plan().studies:
        assert Image.open(tmp_path / "out" / f"{study}.png").width > 1000
        assert "Kappa ±" in (tmp_path / "out" / f"{study}.csv").read_text("utf-8")


def test_a_stopped_study_resumes_and_makes_a_damaged_run_again(tmp_path, no_plots):
    plan, first, second = Plan(("comparison", "modules"), seeds=2), Recorder(fails_after=10), Recorder()
    with pytest.raises(Stopped):
        conduct(PAIR, plan, tmp_path, runner=first)
    assert [file.name for file in tmp_path.glob("*.csv")] == ["comparison.csv"]
    next((tmp_path / "runs").iterdir()).write_text('{"run": ')
    resumed = conduct(PAIR, plan, tmp_path, runner=second)
    assert (len(set(first.runs) & set(second.runs)), len(second.runs)) == (1, 22 - 10 + 1)
    afresh = conduct(PAIR, plan, tmp_path / "afresh", runner=Recorder())
    assert [one.table().csv() for one in resumed] == [one.table().csv() for one in afresh]


@pytest.mark.parametrize(
    ("pair", "settings"),
    [
        (PAIR, Settings(steps=9)),
        (replace(PAIR, source=replace(PAIR.source, open=side(2).open)), Settings()),
        (replace(PAIR, target=replace(PAIR.target, labels=side(2).labels)), Settings()),
        (replace(PAIR, target=side(1, np.linspace(451, 1250, 16))), Settings()),
    ],
)
def test_other_inputs_or_settings_are_never_mixed_in(tmp_path, pair, settings, no_plots):
    conduct(PAIR, Plan(seeds=1), tmp_path, runner=Recorder())
    other, runner = Plan(("modules",), settings, 1), Recorder()
    with pytest.raises(SpddaError, match="--overwrite"):
        conduct(pair, other, tmp_path, runner=runner)
    conduct(pair, other, tmp_path, overwrite=True, runner=runner)
    assert (len(runner.runs), [file.name for file in tmp_path.glob("*.csv")]) == (8, ["modules.csv"])


def test_a_users_own_table_is_not_replaced(tmp_path):
    (tmp_path / "modules.csv").write_text("mine")
    with pytest.raises(SpddaError, match="already exists"):
        conduct(PAIR, Plan(), tmp_path, runner=Recorder())


def test_a_training_that_is_cut_short_is_no_result(tmp_path):
    job = Job(lambda progress: job.stop.set() if "Training" in progress.stage else None)
    with pytest.raises(Stopped):
        conduct(PAIR, Plan(("modules",), QUICK, 1), tmp_path, job=job)
    assert not list((tmp_path / "runs").iterdir())


def test_a_run_can_be_pickled_and_repeats_itself():
    run = Run.of(QUICK, 4)
    result = perform(PAIR, run)
    assert pickle.loads(pickle.dumps(perform(*pickle.loads(pickle.dumps((PAIR, run)))))) == result
    assert Result.model_validate(json.loads(result.model_dump_json())) == result


def test_target_labels_change_the_score_and_not_the_model():
    labels = PAIR.target.labels
    shifted = replace(PAIR, target=replace(PAIR.target, labels=replace(labels, ids=np.uint8([0, 2, 3, 1])[labels.ids])))
    right, wrong = (perform(pair, Run.of(QUICK.model_copy(update={"steps": 20}), 0)) for pair in (PAIR, shifted))
    assert right.realism == wrong.realism
    assert right.scores.oa > 0.6 > wrong.scores.oa


def test_impossible_studies_are_refused_before_any_training(tmp_path):
    strangers = labels_of(PAIR.target.open(), PAIR.target.labels.ids * 10)
    with pytest.raises(SpddaError, match="no labelled class in common"):
        conduct(replace(PAIR, target=replace(PAIR.target, labels=strangers)), Plan(), tmp_path)
    with pytest.raises(SpddaError, match="no generator"):
        Plan(settings=Settings(recipe="plain"))


@pytest.mark.parametrize("name", peers.PEERS)
def test_peers_cross_sensors_scales_and_water_vapour(name):
    ids, wavelengths = field_ids(fields=(2, 3), seed=1), np.arange(450, 1600, 50.0)
    cube = 10000 * cube_of(ids, wavelengths)
    cube[..., (wavelengths > 1340) & (wavelengths < 1460)] = 30000
    source, target = side(0, np.arange(430, 1650, 20.0)), Scene.from_array(cube, wavelengths)
    mapped = peers.fit(name, source.open(), source.labels, target).predict(interiors(ids) > 0)
    assert assess(mapped, labels_of(target, interiors(ids))).scores.oa > 0.98
    np.testing.assert_array_equal(mapped.ids > 0, interiors(ids) > 0)
