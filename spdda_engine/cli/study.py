"""The commands of `spdda study`."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option, Typer

from spdda_engine.cli.mapping import Scheduler
from spdda_engine.cli.options import ClassField, Device, Json, LabelsFile, Variable, Wavelengths, setting
from spdda_engine.cli.terminal import answer, shown, tell, watched
from spdda_engine.errors import Stopped
from spdda_engine.files import make_folder
from spdda_engine.settings import RecipeName, Settings
from spdda_engine.studies.plan import SEEDS, STUDIES, Plan, StudyName
from spdda_engine.tables import Table, known

if TYPE_CHECKING:
    from spdda_engine.studies.pair import Pair

app = Typer(help="Run the paper's studies. Run a stopped one again, and it resumes.", no_args_is_help=True)

Choice = StrEnum("Choice", list(STUDIES))  # type: ignore[misc]  # Typer repeats an enumeration, but not a literal
TARGET = "Reading the target"

Out = Annotated[Path, Option(metavar="FOLDER", help="For the tables, the plots and the finished runs.")]
Only = Annotated[list[Choice] | None, Option(help="Just this study. May be repeated.")]
Seeds = Annotated[int, Option(help="How often each method is trained.")]
FirstSeed = Annotated[int, Option(min=0, max=2**30, help="The first of the seeds.")]
Replace = Annotated[bool, Option("--overwrite", help="Replace the tables of other inputs or settings.")]
Length = Annotated[int | None, Option(help="The length of every training.", rich_help_panel="Training")]


@app.command()
def pair(
    context: Context,
    source: Annotated[Path, Argument(metavar="SOURCE", help="The scene to train on.")],
    target: Annotated[Path, Argument(metavar="TARGET", help="The scene to score on.")],
    labels: LabelsFile,
    target_labels: Annotated[Path, Option(help="The target's labels, which only score the finished models.")],
    out: Out,
    only: Only = None,
    seeds: Seeds = SEEDS,
    seed: FirstSeed = 0,
    variable: Variable = None,
    wavelengths: Wavelengths = None,
    class_field: ClassField = None,
    target_variable: Annotated[str | None, Option(help="As --variable.", rich_help_panel=TARGET)] = None,
    target_wavelengths: Annotated[Path | None, Option(help="As --wavelengths.", rich_help_panel=TARGET)] = None,
    target_class_field: Annotated[
        str | None, Option(help="Where it is not --class-field.", rich_help_panel=TARGET)
    ] = None,
    recipe: Annotated[RecipeName | None, setting("recipe")] = None,
    steps: Length = None,
    epochs: Length = None,
    batch_size: Annotated[int | None, setting("batch_size")] = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    overwrite: Replace = False,
    as_json: Json = False,
) -> None:
    """The comparison, module ablation, λ schedules and realism, on your own two labelled scenes."""
    from spdda_engine.studies.pair import Pair, Side

    plan = Plan(_chosen(only) or tuple(STUDIES), Settings.from_user(context.params), seeds)
    known_side = Side.of_files(source, labels, variable=variable, wavelengths=wavelengths, class_field=class_field)
    unseen = Side.of_files(
        target,
        target_labels,
        variable=target_variable or variable,
        wavelengths=target_wavelengths,
        class_field=target_class_field or class_field,
    )
    tables = _conduct(Pair(known_side, unseen), plan, out, scheduler, overwrite)
    answer(_in_json(tables), as_json, *shown(tables), f"Saved {out}")


@app.command()
def paper(
    context: Context,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Holds the Houston, Pavia or HyRank MAT files.")],
    out: Out,
    only: Only = None,
    seeds: Seeds = SEEDS,
    seed: FirstSeed = 0,
    steps: Length = None,
    epochs: Length = None,
    batch_size: Annotated[int | None, setting("batch_size")] = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    overwrite: Replace = False,
    as_json: Json = False,
) -> None:
    """The paper's protocol on its own benchmarks, with our figures beside its. At full length it needs a GPU."""
    from spdda_engine.studies.paper import find_benchmarks

    settings = Settings.from_user(context.params | {"recipe": "paper"})
    pairs = {benchmark: benchmark.open(home) for benchmark, home in find_benchmarks(folder).items()}
    make_folder(out)
    result: dict[str, Any] = {}
    lines: list[Any] = []
    for benchmark, scenes in pairs.items():
        plan = Plan(
            _chosen(only) or (tuple(STUDIES) if benchmark.modules else ("comparison",)), settings, seeds, benchmark
        )
        tables = _conduct(scenes, plan, out / benchmark.name, scheduler, overwrite)
        result[benchmark.name] = _in_json(tables)
        lines += [f"{benchmark.name}: {' to '.join(benchmark.scenes)}\n", *shown(tables)]
    if steps or epochs or batch_size:
        tell(["The trainings had another budget than the paper's, so the figures are not comparable."])
    answer(result, as_json, *lines, f"Saved {out}")


def _chosen(only: Sequence[str] | None) -> tuple[StudyName, ...]:
    return tuple(study for study in STUDIES if study in (only or ()))


def _conduct(scenes: "Pair", plan: Plan, out: Path, scheduler: str | None, overwrite: bool) -> list[Table]:
    from spdda_engine.studies.conduct import conduct

    tell(note for side in (scenes.source, scenes.target) for note in side.open().notes + side.labels.notes)
    try:
        with watched() as job:
            findings = conduct(scenes, plan, out, overwrite=overwrite, scheduler=scheduler, job=job)
    except Stopped:
        tell([f"The finished runs are kept in {out}. Give the same command again to go on."])
        raise
    tell(dict.fromkeys(note for one in findings for note in one.notes))
    return [one.table() for one in findings]


def _in_json(tables: Sequence[Table]) -> dict[str, Any]:
    return {
        table.name: [dict(zip(table.full_header, map(known, row), strict=True)) for row in table.rows]
        for table in tables
    }
