"""What a report says of the model."""

from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from spdda_engine.adaptation.matching import ModelBands
from spdda_engine.assessment.realism import Realism
from spdda_engine.assessment.tables import REALISM_COLUMNS
from spdda_engine.bundle import Model
from spdda_engine.curves import LOSSES, Curves
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import default_colour
from spdda_engine.mapping.unclassified import is_unclassified
from spdda_engine.plots import panels, picture
from spdda_engine.recipes import RECIPES
from spdda_engine.settings import Settings
from spdda_engine.tables import TEXT, Table

WEIGHT = "SSCOM's weight"
CURVES = {
    "Classifier's losses": ("source", "extended", "intermediate", "contrastive"),
    "SSCOM's losses": ("spatial_fidelity", "spectral_continuity"),
    WEIGHT: ("lambda",),
}
POINTS = 200  # that a curve is averaged down to
LINE_COLOURS = tuple(default_colour(place) for place in (4, 5, 2, 6))
REALISM_NOTE = (
    "Higher PSNR and a lower mean angle are more real; a higher deviation is more diverse. Angles are in radians."
)


@dataclass(frozen=True, slots=True)
class TrainingReport:
    lines: list[str]
    curves: bytes | None  # PNG
    bands_line: str
    bands: bytes | None  # PNG
    tables: list[Table]


def describe_training(model: Model, class_map: ClassMap) -> TrainingReport:
    card, bands = model.card, model.card.bands
    lines = [f"Source scene: {card.source}. Seed: {card.settings.seed}.", *card.summary(), *card.notes]
    if card.refined_on:
        lines.append(f"Refined afterwards with labels on {', '.join(card.refined_on)}.")
    if not {entry.id for entry in class_map.classes if not is_unclassified(entry)} <= {one.id for one in card.classes}:
        lines.insert(0, "The map has classes that this model lacks, so it was made by another one.")
    span = "without wavelengths"
    if bands.has_wavelengths:
        span = f"from {bands.centres[0]:.0f} to {bands.centres[-1]:.0f} nm"
    return TrainingReport(
        lines,
        _curves(model.curves) if model.curves.losses.size else None,
        f"The model works on {len(bands.centres)} bands, made from the source's {len(bands.source_centres)}, {span}.",
        _bands(bands) if bands.has_wavelengths else None,
        [*([_realism(card.realism)] if card.realism else []), _settings(card.settings, card.outcome.steps)],
    )


def _curves(curves: Curves) -> bytes:
    parts = np.array_split(np.arange(len(curves.losses)), min(POINTS, len(curves.losses)))
    steps = [part.mean() + 1 for part in parts]
    recorded = {title: [name for name in names if np.isfinite(curves[name]).any()] for title, names in CURVES.items()}
    plots = {
        title: [
            (LOSSES[name].removesuffix(" cross-entropy"), steps, [curves[name][part].mean() for part in parts])
            for name in names
        ]
        for title, names in recorded.items()
        if names
    }
    if len(curves.validation):
        checked, overall, mean = curves.validation.T.tolist()
        plots["Held-out accuracy"] = [("OA", checked, overall), ("Mean class", checked, mean)]
    figure, row = panels(len(plots), 10, 2.9)
    for axes, (title, lines) in zip(row, plots.items(), strict=True):
        for (label, x, y), colour in zip(lines, LINE_COLOURS, strict=False):
            axes.plot(x, y, ".-" if len(x) < 20 else "-", label=label, color=colour, linewidth=1.2)
        axes.set(title=title, xlabel="Step")
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        if title == WEIGHT:
            axes.set_ylim(0, max(2.1, axes.get_ylim()[1]))  # λ's whole range, so that a constant one looks constant
        axes.legend(fontsize="small")
    if len(curves.validation):
        row[-1].yaxis.set_major_formatter(PercentFormatter(1, 0))
        row[-1].set_ylim(0, 1.02)
    return picture(figure)


def _bands(bands: ModelBands) -> bytes:
    figure, (axes,) = panels(1, 10, 1.3)
    axes.eventplot(
        [bands.centres, bands.source_centres], linelengths=0.7, colors=[LINE_COLOURS[0], "grey"], linewidths=1
    )
    axes.set(yticks=[0, 1], yticklabels=["Model", "Source"], ylim=(-0.5, 1.5), xlabel="Wavelength, nm")
    return picture(figure)


def _realism(found: Realism) -> Table:
    row = found.psnr_db, found.sam_mean, found.sam_std
    return Table("realism", "Realism and diversity of the extended domain", REALISM_COLUMNS, [row], REALISM_NOTE)


def _settings(settings: Settings, steps: int) -> Table:
    """With what the recipe chose in place of the values that were left to it."""
    recipe = RECIPES[settings.recipe]
    chosen = {"steps": steps, "batch_size": recipe.batch_size, "learning_rate": recipe.learning_rate}
    values = chosen | settings.model_dump(exclude_none=True)
    rows = [
        (field.title, ("on" if values[name] else "off") if isinstance(values[name], bool) else str(values[name]))
        for name, field in Settings.model_fields.items()
        if name in values
    ]
    return Table("settings", "Settings", (("Setting", TEXT), ("Value", TEXT)), rows)
