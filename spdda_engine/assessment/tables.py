"""A review's figures as tables."""

import numpy as np

from spdda_engine.assessment.accuracy import Assessment, ratio
from spdda_engine.assessment.areas import Areas
from spdda_engine.assessment.comparison import VERDICTS, Comparison
from spdda_engine.assessment.estimates import Estimates
from spdda_engine.assessment.review import Review
from spdda_engine.assessment.tally import name_of
from spdda_engine.tables import AREA, COUNT, INDEX, SHARE, TEXT, Cell, Table

SCORE_COLUMNS = (("OA", SHARE), ("Mean class accuracy", SHARE), ("Weighted F1", INDEX), ("Kappa", INDEX))
REALISM_COLUMNS = (("PSNR, dB", ".1f"), ("Spectral angle, mean", ".4f"), ("Spectral angle, deviation", ".4f"))
CLASS, PRODUCERS, USERS = ("Class", TEXT), ("Producer's accuracy", SHARE), ("User's accuracy", SHARE)
NAMES = ("estimates", "scores", "classes", "confusion", "areas", "pairing", "comparison", "agreement")


def review_tables(review: Review) -> list[Table]:
    first, both = review.assessment, review.comparison
    return [
        *([estimates_table(review.estimates)] if review.estimates else []),
        scores_table(first, *([both.second] if both else [])),
        classes_table(first),
        confusion_table(first),
        areas_table(review.areas),
        pairing_table(first),
        *([comparison_table(both), agreement_table(both)] if both else []),
    ]


def scores_table(*assessments: Assessment) -> Table:
    columns = ("Map", TEXT), *SCORE_COLUMNS, ("Assessed pixels", COUNT), ("Unclassified", COUNT), ("No data", COUNT)
    rows = []
    for one in assessments:
        pixels = int(one.confusion.sum()), one.unclassified, one.unmapped
        rows.append([name_of(one.class_map), *one.scores.model_dump().values(), *pixels])
    return Table("scores", "Accuracy on the labelled pixels", columns, rows)


def classes_table(assessment: Assessment) -> Table:
    truth, mapped = assessment.confusion.sum(axis=1), assessment.confusion.sum(axis=0)
    f1 = ratio(2 * assessment.confusion.diagonal(), truth + mapped)
    figures = (column.tolist() for column in (truth, mapped, assessment.producers, assessment.users, f1))
    return Table(
        "classes",
        "Accuracy of each class",
        (CLASS, ("In the reference", COUNT), ("Mapped as it", COUNT), PRODUCERS, USERS, ("F1", INDEX)),
        list(zip((entry.title for entry in assessment.classes), *figures, strict=True)),
        "Producer's: how much of the class the map finds. User's: how often the map is right where it shows it.",
    )


def confusion_table(assessment: Assessment) -> Table:
    titles = [entry.title for entry in assessment.classes]
    columns = [("Reference \\ map", TEXT), *((title, COUNT) for title in titles)]
    rows = [[title, *row] for title, row in zip(titles, assessment.confusion.tolist(), strict=True)]
    return Table("confusion", "Confusion matrix", columns, rows, "Pixels. Rows are the reference, and columns the map.")


def pairing_table(assessment: Assessment) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (one.title, one.id, *((other.title, other.id) if other else (None, None)))
        for one, other in assessment.pairing.items()
    ]
    columns = ("Reference class", TEXT), ("Reference id", "d"), ("Map class", TEXT), ("Map id", "d")
    return Table("pairing", "How the classes were paired", columns, rows)


def areas_table(areas: Areas) -> Table:
    hectares = np.full(len(areas.classes), np.nan) if areas.hectares is None else areas.hectares
    figures = areas.pixels, hectares, areas.shares
    rows = [*zip((entry.title for entry in areas.classes), *(column.tolist() for column in figures), strict=True)]
    rows.append(("All classes", *(column.sum().item() for column in figures)))
    note = "Counted from the map, and so with its errors."
    note += " Measured on the WGS 84 ellipsoid, since the grid is not equal-area." if areas.on_ellipsoid else ""
    note += " Hectares need a georeferenced map." if areas.hectares is None else ""
    return Table("areas", "Mapped areas", (CLASS, ("Pixels", COUNT), ("Hectares", AREA), ("Share", SHARE)), rows, note)


def estimates_table(estimates: Estimates) -> Table:
    figures = [(PRODUCERS, estimates.producers), (USERS, estimates.users), (("Share", SHARE), estimates.shares)]
    figures += [(("Hectares", AREA), estimates.hectares)] if estimates.hectares else []
    columns = [CLASS, *(column for (title, style), _ in figures for column in ((title, style), ("±", style)))]
    cells = (part.tolist() for _, interval in figures for part in interval)
    rows: list[tuple[Cell, ...]] = [*zip((entry.title for entry in estimates.classes), *cells, strict=True)]
    overall = [float(part) for part in estimates.overall]
    rows.append(("Overall accuracy", *overall, *overall, *[None] * (len(columns) - 5)))
    note = f"From {estimates.points} stratified random points (Olofsson and others, 2014). ± gives 95% intervals."
    return Table("estimates", "Area-adjusted accuracy and areas", columns, rows, note)


def comparison_table(comparison: Comparison) -> Table:
    """The two maps' classes may differ, so the rows are the reference's."""
    entries, sides = list(comparison.first.row_of), (comparison.first, comparison.second)
    producers = [one.producers[[one.row_of[entry] for entry in entries]].tolist() for one in sides]
    users = [one.users[[one.row_of[entry] for entry in entries]].tolist() for one in sides]
    rows = list(zip((entry.title for entry in entries), *producers, *users, strict=True))
    columns = [(f"{title}, {side}", style) for title, style in (PRODUCERS, USERS) for side in ("first", "second")]
    names = [name_of(one.class_map) for one in sides]
    note = f"The first is {names[0]}, and the second {names[1]}."
    return Table("comparison", "The two maps side by side", [("Reference class", TEXT), *columns], rows, note)


def agreement_table(comparison: Comparison) -> Table:
    total = sum(comparison.pixels) or 1
    rows = [(entry.title, pixels, pixels / total) for entry, pixels in zip(VERDICTS, comparison.pixels, strict=True)]
    columns = ("Outcome", TEXT), ("Pixels", COUNT), ("Share", SHARE)
    return Table("agreement", "Which map is right", columns, rows, "Reference pixels where both maps have data.")
