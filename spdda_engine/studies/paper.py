"""The paper's three benchmarks, and the figures that it reports."""

from dataclasses import dataclass
from pathlib import Path

from spdda_engine.errors import SpddaError
from spdda_engine.files import beside
from spdda_engine.studies.pair import Pair, Side

EPOCHS = 400
CUBE_VARIABLE, LABELS_VARIABLE = "ori_data", "map"


@dataclass(frozen=True, slots=True)
class Benchmark:
    name: str
    scenes: tuple[str, str]  # the source, and the target
    labels_suffix: str
    epochs: int
    scores: tuple[float, float, float]  # OA, weighted F1 and kappa
    modules: tuple[float, ...] = ()  # OA, in the order of `plan.MODULES`
    schedules: tuple[float, ...] = ()  # OA, in the order of `plan.SCHEDULES`

    @property
    def file_names(self) -> list[str]:
        return [f"{scene}{suffix}.mat" for scene in self.scenes for suffix in ("", self.labels_suffix)]

    def files_in(self, folder: Path) -> dict[str, Path]:
        return {name: file for name in self.file_names for file in beside(folder / name, name)[:1]}

    def open(self, folder: Path) -> Pair:
        files = list(self.files_in(folder).values())
        sides = (
            Side.of_files(*two, variable=CUBE_VARIABLE, class_field=LABELS_VARIABLE) for two in (files[:2], files[2:])
        )
        return Pair(*sides)


BENCHMARKS = (
    Benchmark(
        "Houston",
        ("Houston13", "Houston18"),
        "_7gt",
        5 * EPOCHS,  # the authors' code repeats its labels five times an epoch
        (0.7860, 0.7826, 0.6252),
        modules=(0.7473, 0.7695, 0.7093, 0.7223, 0.7787, 0.7594, 0.7126, 0.7860),
        schedules=(0.7519, 0.7518, 0.7205, 0.7527, 0.7447, 0.7615, 0.7562, 0.7860),
    ),
    Benchmark("Pavia", ("paviaU", "paviaC"), "_7gt", EPOCHS, (0.8303, 0.8348, 0.7963)),
    Benchmark("HyRank", ("Dioni", "Loukia"), "_gt_out68", EPOCHS, (0.6070, 0.5316, 0.5024)),
)


def find_benchmarks(folder: Path) -> dict[Benchmark, Path]:
    """Those in the folder or one level below it, each with the folder that holds its files."""
    if not folder.is_dir():
        raise SpddaError(f"{folder} is not a folder. Give the one that holds the benchmark's MAT files.")
    found = {}
    for benchmark in BENCHMARKS:
        home = max(
            [folder, *sorted(filter(Path.is_dir, folder.iterdir()))], key=lambda one: len(benchmark.files_in(one))
        )
        if present := benchmark.files_in(home):
            if missing := [name for name in benchmark.file_names if name not in present]:
                raise SpddaError(
                    f"{home} has only part of {benchmark.name}. Add {', '.join(missing)}, or move the rest away."
                )
            found[benchmark] = home
    if not found:
        wanted = "; or ".join(", ".join(benchmark.file_names) for benchmark in BENCHMARKS)
        raise SpddaError(f"{folder} holds none of the paper's benchmarks. Put there {wanted}.")
    return found
