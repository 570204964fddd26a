"""Plots for reports and studies. Without pyplot they need no display, and any thread may draw one."""

import io
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure

DOTS_PER_INCH = 160


def panels(count: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """A row of plots. The size is the whole figure's, in inches."""
    figure = Figure((width, height), layout="constrained")
    row = [figure.add_subplot(1, count, place + 1) for place in range(count)]
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e6e6e6")
        axes.set_axisbelow(True)
        axes.ticklabel_format(useOffset=False)
    return figure, row


def picture(figure: Figure, kind: Literal["png", "svg"] = "png") -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=kind, dpi=DOTS_PER_INCH)
    return stream.getvalue()
