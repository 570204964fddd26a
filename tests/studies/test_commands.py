import h5py
import numpy as np
import pytest
import scipy.io

from spdda_engine.settings import Settings
from spdda_engine.studies.paper import BENCHMARKS, find_benchmarks
from spdda_engine.studies.plan import Plan
from tests.synthetic import WAVELENGTHS, cube_of, field_ids, interiors, write_envi

QUICK = "--steps 2 --batch-size 4 --seeds 1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save_version_73(path, variables):
    """MATLAB's HDF5 has a header of its own, and the axes reversed."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in variables.items():
            file.create_dataset(name, data=values.T.astype(float)).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def write_benchmark(folder, scenes, bands, save):
    folder.mkdir(exist_ok=True)
    for seed, name in enumerate(scenes):
        ids = field_ids(7, (2, 4), 7, seed)
        save(folder / f"{name}.mat", {"ori_data": cube_of(ids, np.linspace(400, 1800, bands), seed)})
        save(folder / f"{name}_7gt.mat", {"map": interiors(ids, 7)})


def test_a_study_of_two_files_prints_its_table_and_resumes(spdda, tmp_path):
    for seed, name in enumerate("ab"):
        ids = field_ids(fields=(2, 3), seed=seed)
        write_envi(f"{name}.hdr", cube_of(ids, seed=seed), WAVELENGTHS)
        write_envi(f"{name}_labels.hdr", interiors(ids))
    command = f"study pair a.hdr b.hdr --labels a_labels.hdr --target-labels b_labels.hdr --out out {QUICK}"
    found = spdda.json(command, "--only", "realism")["realism"]
    assert len({row["Spectral angle, mean"] for row in found}) > 1
    made = {file: file.stat().st_mtime_ns for file in (tmp_path / "out" / "runs").iterdir()}
    code, shown, _ = spdda(command, "--only", "modules")
    assert (code, "CASM + L_SF + L_SC" in shown, len(made)) == (0, True, 8)
    assert made == {file: file.stat().st_mtime_ns for file in (tmp_path / "out" / "runs").iterdir()}


def test_the_papers_figures_stand_beside_ours(spdda, tmp_path):
    write_benchmark(tmp_path / "Houston", ("Houston13", "Houston18"), 48, save_version_73)
    write_benchmark(tmp_path, ("PaviaU", "paviaC"), 102, scipy.io.savemat)
    found = spdda.json(f"study paper . --out out --only comparison {QUICK}")
    rows = {name: {row["Method"]: row for row in studies["comparison"]} for name, studies in found.items()}
    assert {name: one["Recipe paper"]["Paper's OA"] for name, one in rows.items()} == {
        "Houston": 0.786,
        "Pavia": 0.8303,
    }
    assert all(one["SVM"]["OA"] > 0.95 and one["SVM"]["Paper's OA"] is None for one in rows.values())
    assert (tmp_path / "out" / "Pavia" / "comparison.png").exists()


def test_the_protocol_has_the_papers_length_and_order():
    plan = Plan(settings=Settings(recipe="paper"), benchmark=BENCHMARKS[0])
    modules, schedules = ({one.title: one for one in plan.variants(study)} for study in ("modules", "schedules"))
    assert (modules["L_SF + L_SC"].published, schedules["Halfway (Var_E)"].published) == ((0.7126,), (0.7615,))
    assert modules["L_SF + L_SC"].method == Settings(recipe="paper", epochs=2000, casm=False)
    assert [one.method.epochs for one in plan.variants("comparison")[3:]] == [None, None, 2000]


def test_hyranks_real_labels_open_on_cubes_of_their_size(shared, tmp_path):
    for name in ("Dioni", "Loukia"):
        labels = tmp_path / f"{name}_gt_out68.mat"
        labels.write_bytes((shared / "data" / "benchmark_gt" / labels.name).read_bytes())
        cube = cube_of(scipy.io.loadmat(labels)["map"], np.linspace(400, 2400, 8))
        scipy.io.savemat(tmp_path / f"{name}.mat", {"ori_data": cube})
    ((benchmark, home),) = find_benchmarks(tmp_path).items()
    pair = benchmark.open(home)
    pair.check()
    counts = [list(side.labels.counts().values()) for side in (pair.source, pair.target)]
    assert [(len(one), sum(one)) for one in counts] == [(12, 20024), (12, 10317)]


def test_missing_files_are_named(spdda, tmp_path):
    assert "Houston13_7gt.mat" in spdda("study paper . --out out")[2]
    (tmp_path / "Dioni.mat").touch()
    assert "Add Dioni_gt_out68.mat, Loukia.mat, Loukia_gt_out68.mat" in spdda("study paper . --out out")[2]
