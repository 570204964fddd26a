"""The four plots of a training, or of several laid over each other."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from spdda_engine.arrays import Floats
from spdda_engine.curves import Curves
from spdda_gui import theme
from spdda_gui.widgets.layout import column, label
from spdda_gui.widgets.plot import INKS, Curve, Plot

POINTS = 120  # on a curve: a loss is too noisy to show every step
AXIS_WIDTH, LEGEND_WIDTH = 74, 122
SMALLEST_LOSS = 1e-9
ACCURACIES = ("overall", "class mean")  # the columns of `Curves.validation` after the step


class Chart(NamedTuple):
    title: str
    y_label: str
    tip: str
    series: Mapping[str, str]  # each one's name in the legend. Only the first two are shown where runs are compared
    logarithmic: bool = False


CHARTS = (
    Chart(
        "Validation accuracy",
        "%",
        "On regions held out of training, until their labels join it. It speaks for the source scene only.",
        dict(zip(ACCURACIES, ("Overall", "Class mean"), strict=True)),
    ),
    Chart(
        "Classifier losses",
        "Loss",
        "Cross-entropy on the source, extended and intermediate domains, and the contrastive loss.",
        {"source": "Source", "extended": "Extended", "intermediate": "Intermediate", "contrastive": "Contrastive"},
        logarithmic=True,
    ),
    Chart(
        "Generator losses",
        "Loss",
        "L_SF falls as augmented patches keep the source's spatial structure, and L_SC as their spectra stay smooth.",
        {"spatial_fidelity": "L_SF", "spectral_continuity": "L_SC"},
        logarithmic=True,
    ),
    Chart("Weight λ", "λ", "The weight of L_SC in the generator's loss.", {"lambda": "λ"}),
)


class Trace(NamedTuple):
    name: str
    curves: Curves
    steps: int  # that it has, or will have


class ChartPlot(Plot):
    def __init__(self, chart: Chart) -> None:
        super().__init__(chart.title, "Step", chart.y_label)
        self.chart = chart
        self._legend.least_width = LEGEND_WIDTH
        axis = self.item.getAxis("left")
        axis.setWidth(AXIS_WIDTH)
        if chart.logarithmic:
            axis.tickValues, axis.tickStrings = _log_ticks, _log_labels
        self.joined = pg.InfiniteLine()
        self.item.addItem(self.joined, ignoreBounds=True)
        self.joined.hide()
        self._steps = 0
        self._traces: Sequence[Trace] = ()
        self._note = None
        if ACCURACIES[0] in chart.series:
            anchors = [(0, 1), (0, 1)]
            self._note = pg.InfLineLabel(self.joined, "Held-out\nlabels join", position=0, anchors=anchors)
        self.restyle()

    def restyle(self) -> None:
        super().restyle()
        self.joined.setPen(pg.mkPen(theme.current().faint, style=Qt.PenStyle.DashLine))
        if self._note:
            self._note.setColor(theme.current().muted)

    def show_traces(self, traces: Sequence[Trace]) -> None:
        steps = max((trace.steps for trace in traces), default=POINTS)
        self._traces, curves = traces, []
        for place, trace in enumerate(traces):
            for number, (key, name) in enumerate(self.chart.series.items()):
                x, y = _series(trace.curves, key, -(-trace.steps // POINTS))
                y = np.log10(y.clip(SMALLEST_LOSS)) if self.chart.logarithmic else y
                if len(traces) == 1:
                    curves.append(Curve(name, x, y, INKS[number]))
                elif number < 2:
                    curves.append(Curve(f"{trace.name}: {name}", x, y, INKS[place % len(INKS)], dashed=number > 0))
        self.show_curves([curve for curve in curves if curve.has_points])
        joined_at = traces[0].curves.joined_at if traces else None
        self.joined.setVisible(joined_at is not None)
        self.joined.setValue(joined_at or 0)
        if steps != self._steps:
            self._steps = steps
            self.item.setXRange(0, steps, padding=0.01)
            self.item.enableAutoRange(axis="y")

    def table(self) -> Iterable[Sequence[object]]:
        """Every step, without smoothing."""
        yield "run", "curve", "step", self.chart.y_label
        for trace in self._traces:
            for key, name in self.chart.series.items():
                points = zip(*(values.tolist() for values in _series(trace.curves, key, 1)), strict=True)
                yield from ((trace.name, name, round(x), y) for x, y in points if not np.isnan(y))


def _series(curves: Curves, key: str, width: int) -> tuple[Floats, Floats]:
    if key in ACCURACIES:
        return curves.validation[:, 0], 100 * curves.validation[:, 1 + ACCURACIES.index(key)]
    return curves.smoothed(key, width)


def _log_ticks(low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
    """Round values, where pyqtgraph's logarithmic axis would crowd in nine to a decade."""
    low, high = np.clip((low, high), -30, 30)
    for leads in ((1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7)):
        places = np.add.outer(np.arange(np.floor(low), high), np.log10(leads)).ravel()
        if len(inside := places[(low <= places) & (places <= high)]) >= 4:
            return [(1, inside.tolist())]
    return [(1, np.linspace(low, high, 5)[1:-1].tolist())]


def _log_labels(places: Sequence[float], scale: float, spacing: float) -> list[str]:
    return [f"{10**place:.3g}" for place in places]


class CurveBoard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plots = {chart.title: ChartPlot(chart) for chart in CHARTS}
        grid = QGridLayout(self)
        grid.setContentsMargins(6, 8, 6, 4)
        for place, plot in enumerate(self.plots.values()):
            heading = label(plot.chart.title, "heading", wrap=False)
            heading.setToolTip(plot.chart.tip)
            heading.setIndent(8)
            grid.addLayout(column(heading, plot, spacing=0), *divmod(place, 2))
        for number in range(2):
            grid.setColumnStretch(number, 1)
            grid.setRowStretch(number, 1)

    def show_traces(self, traces: Sequence[Trace]) -> None:
        for plot in self.plots.values():
            plot.show_traces(traces)
