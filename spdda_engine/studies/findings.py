"""A finished study, as a table and a plot."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from spdda_engine.arrays import Floats
from spdda_engine.assessment.tables import REALISM_COLUMNS, SCORE_COLUMNS
from spdda_engine.labels.classes import default_colour
from spdda_engine.plots import panels, picture
from spdda_engine.studies.plan import STUDIES, StudyName, Variant
from spdda_engine.studies.runs import Result
from spdda_engine.tables import COUNT, SHARE, TEXT, Cell, Table

PUBLISHED_COLUMNS = (("Paper's OA", ".2%"), ("Paper's F1", ".4f"), ("Paper's kappa", ".4f"))
OURS, PUBLISHED = "#0072b2", "#d55e00"
MARKERS = "osD^v<>*"


@dataclass(frozen=True, eq=False)
class Row:
    variant: Variant
    results: Sequence[Result]  # one for each seed, or just one where the seed does not matter

    def figures(self, realism: bool) -> tuple[Floats, Floats]:
        """The means and deviations of the scores, after those of the realism if it is asked for."""
        values = np.array(
            [
                [*(astuple(one.realism) if realism and one.realism else ()), *one.scores.model_dump().values()]
                for one in self.results
            ]
        )
        return values.mean(axis=0), values.std(axis=0, ddof=1) if len(values) > 1 else np.full_like(values[0], np.nan)


@dataclass(frozen=True, eq=False)
class Findings:
    study: StudyName
    rows: Sequence[Row]

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(note for row in self.rows for result in row.results for note in result.notes))

    def table(self) -> Table:
        realism, quoted = self.study == "realism", max(len(row.variant.published) for row in self.rows)
        measured = [*(REALISM_COLUMNS if realism else ()), *SCORE_COLUMNS]
        columns = [column for title, style in measured for column in ((title, style), ("±", style))]
        rows: list[list[Cell]] = [
            [
                row.variant.title,
                len(row.results),
                *np.column_stack(row.figures(realism)).ravel().tolist(),
                *(row.variant.published or [None] * quoted),
            ]
            for row in self.rows
        ]
        columns = [("Method", TEXT), ("Runs", COUNT), *columns, *PUBLISHED_COLUMNS[:quoted]]
        return Table(
            self.study, STUDIES[self.study], columns, rows, "Scores are on the target. ± is the deviation over seeds."
        )

    def plot(self) -> bytes:
        """PNG."""
        figure = self._scatter() if self.study == "realism" else self._dots()
        figure.suptitle(STUDIES[self.study])
        return picture(figure)

    def _dots(self) -> Figure:
        means, deviations = np.array([row.figures(False) for row in self.rows]).transpose(1, 2, 0)
        figure, plots = panels(len(SCORE_COLUMNS), 11, 1.4 + 0.32 * len(self.rows))
        places = np.arange(len(self.rows))
        for axes, (title, style), mean, deviation in zip(plots, SCORE_COLUMNS, means, deviations, strict=True):
            axes.errorbar(mean, places, None, deviation, "o", color=OURS, capsize=3)
            axes.set(xlabel=title, ylim=(len(places) - 0.4, -0.6), yticks=places, yticklabels=[])
            axes.locator_params("x", nbins=4)
            if style == SHARE:
                axes.xaxis.set_major_formatter(PercentFormatter(1))
        plots[0].set_yticks(places, [row.variant.title for row in self.rows])
        if quoted := [
            (row.variant.published[0], place) for place, row in enumerate(self.rows) if row.variant.published
        ]:
            plots[0].plot(*zip(*quoted, strict=True), "D", color=PUBLISHED, label="As published")
            figure.legend(loc="outside lower left", frameon=False)
        return figure

    def _scatter(self) -> Figure:
        figure, (spectral, spatial) = panels(2, 11, 4.2)
        for place, (row, marker) in enumerate(zip(self.rows, MARKERS, strict=True)):
            (psnr, angle, diversity, *_), (psnr_off, angle_off, diversity_off, *_) = row.figures(True)
            style: dict[str, Any] = {"fmt": marker, "color": default_colour(place), "elinewidth": 0.6, "markersize": 8}
            spectral.errorbar(diversity, angle, angle_off, diversity_off, label=row.variant.title, **style)
            spatial.errorbar(diversity, psnr, psnr_off, diversity_off, **style)
        for axes, realism in (
            (spectral, "Mean spectral angle, rad (lower is more real)"),
            (spatial, "PSNR, dB (higher is more real)"),
        ):
            axes.set(xlabel="Deviation of the spectral angle, rad (higher is more diverse)", ylabel=realism)
            axes.locator_params(nbins=5)
        figure.legend(loc="outside right center", frameon=False)
        return figure
