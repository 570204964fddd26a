"""The commands that judge a map: assess, areas and sample."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import spdda_engine as engine
from spdda_engine.cli.options import ClassField, Json, LabelsFile, Overwrite
from spdda_engine.cli.terminal import answer, shown, tell, watched
from spdda_engine.files import check_output
from spdda_engine.tables import check_tables_output, known, save_tables

if TYPE_CHECKING:
    from spdda_engine.assessment.areas import Areas
    from spdda_engine.assessment.review import Review

MapFile = Annotated[Path, Argument(metavar="MAP", help="Any class raster.")]
CsvFolder = Annotated[Path | None, Option("--csv", metavar="FOLDER", help="Write each table there as CSV.")]


def assess(
    path: MapFile,
    labels: LabelsFile,
    pair: Annotated[
        list[str] | None,
        Option(metavar="REFERENCE=MAP", help="Pair two classes, by name or id. With nothing after =, unpair one."),
    ] = None,
    against: Annotated[Path | None, Option(metavar="MAP", help="A second map, to be scored beside the first.")] = None,
    errors: Annotated[Path | None, Option(help="Write the error map: .tif, .img, .gpkg or .png.")] = None,
    csv: CsvFolder = None,
    report: Annotated[Path | None, Option(help="Write everything as one HTML file.")] = None,
    model: Annotated[Path | None, Option(help="The model that made the map, for the report.")] = None,
    class_field: ClassField = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Score a map against reference labels. Those of a sample from `spdda sample` also give 95% intervals."""
    from spdda_engine.assessment.history import with_history
    from spdda_engine.assessment.report import check_report_output, save_report
    from spdda_engine.assessment.review import review
    from spdda_engine.assessment.sample_files import CLASS_FIELD, open_sample
    from spdda_engine.assessment.tables import NAMES, review_tables
    from spdda_engine.assessment.typed_pairs import corrected_pairing
    from spdda_engine.export.maps import check_map_output

    trained = engine.load_model(model) if model and report else None
    class_map, commands = with_history(engine.open_labels(path), trained)
    drawn = open_sample(labels)
    maps = [class_map, *([engine.open_labels(against, class_map.grid)] if against else [])]
    reference = engine.open_labels(labels, class_map.grid, class_field=class_field or (CLASS_FIELD if drawn else None))
    inputs = [*(file for one in (*maps, reference) for file in one.files), *filter(None, [model])]
    for output, check in ((errors, check_map_output), (report, check_report_output)):
        if output:
            check(output, overwrite=overwrite, inputs=inputs)
    if csv:
        check_tables_output(csv, NAMES, overwrite=overwrite, inputs=inputs)

    with watched() as job:
        pairings = corrected_pairing(reference, maps, pair or ())
        first, *others = (
            engine.assess(one, reference, pairing, job=job) for one, pairing in zip(maps, pairings, strict=True)
        )
        found = review(first, sample=drawn, other=next(iter(others), None), job=job)
        notes = (
            engine.save_map(first.error_map(), errors, overwrite=overwrite, inputs=inputs, job=job) if errors else ()
        )
    tables = review_tables(found)
    if csv:
        save_tables(csv, tables, NAMES)
    if report:
        names = {"--labels": labels, "--against": against, "--report": report, "--model": model}
        options = [(flag, file.name) for flag, file in names.items() if file]
        options += [("--pair", text) for text in pair or ()] + ([("--class-field", class_field)] if class_field else [])
        commands.append(["assess", path.name, *(word for option in options for word in option)])
        save_report(found, report, trained, commands, overwrite=overwrite)
    tell([*found.notes, *notes, *(["--model is used only with --report."] if model and not report else [])])
    saved = [f"Saved {output}" for output in (errors, csv, report) if output]
    answer(_review_json(found), as_json, *shown(tables), *saved)


def areas(path: MapFile, csv: CsvFolder = None, overwrite: Overwrite = False, as_json: Json = False) -> None:
    """Measure the hectares of each class in a map."""
    from spdda_engine.assessment.areas import class_areas
    from spdda_engine.assessment.tables import areas_table

    class_map = engine.open_labels(path)
    found = class_areas(class_map)
    table = areas_table(found)
    if csv:
        check_tables_output(csv, [table.name], overwrite=overwrite, inputs=class_map.files)
        save_tables(csv, [table])
    tell(class_map.notes)
    answer(_areas_json(found), as_json, *shown([table]))


def sample(
    path: MapFile,
    out: Annotated[Path, Option(help="The points: .csv or .gpkg.")],
    points: Annotated[int, Option(help="How many. Each class gets up to 50, and the rest go by area.")] = 500,
    seed: Annotated[int, Option(min=0, help="The same seed draws the same points.")] = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Draw a stratified random sample of a map, to be labelled and given to `spdda assess`."""
    from spdda_engine.assessment.sample import draw_sample
    from spdda_engine.assessment.sample_files import save_sample

    class_map = engine.open_labels(path)
    check_output(out, overwrite=overwrite, inputs=class_map.files)
    with watched() as job:
        drawn = draw_sample(class_map, points, seed, job)
    save_sample(drawn, class_map, out, overwrite=overwrite)
    tell(class_map.notes)
    answer(
        {"points": len(drawn.rows)},
        as_json,
        f"Saved {len(drawn.rows)} points in {out}",
        "Fill in each point's true class, in the order of the points, then give the file to spdda assess as --labels.",
        f"The map's classes: {', '.join(entry.title for entry in class_map.classes)}",
    )


def _review_json(found: "Review") -> dict[str, Any]:
    first, estimates, both = found.assessment, found.estimates, found.comparison
    return first.scores.model_dump() | {
        "classes": [entry.title for entry in first.classes],
        "confusion": first.confusion.tolist(),
        "producers": _figures(first.producers),
        "users": _figures(first.users),
        "unmapped": first.unmapped,
        "unclassified": first.unclassified,
        "only_in_reference": [entry.title for entry in first.only_in_reference],
        "only_in_map": [entry.title for entry in first.only_in_map],
        "pairing": {one.title: other and other.title for one, other in first.pairing.items()},
        "areas": _areas_json(found.areas),
        "estimates": estimates
        and {
            name: interval and {"value": _figures(interval.value), "margin": _figures(interval.margin)}
            for name in ("overall", "producers", "users", "shares", "hectares")
            for interval in [getattr(estimates, name)]
        },
        "against": both and both.second.scores.model_dump(),
    }


def _areas_json(found: "Areas") -> dict[str, Any]:
    hectares = None if found.hectares is None else found.hectares.tolist()
    return {"classes": [entry.title for entry in found.classes], "pixels": found.pixels.tolist(), "hectares": hectares}


def _figures(values: Any) -> object:
    return [known(value) for value in values.tolist()] if values.ndim else known(values.item())
