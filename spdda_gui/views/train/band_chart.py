"""Every scene's bands on one axis."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType

import numpy as np
from PySide6.QtCore import Qt

from spdda_engine.arrays import Floats
from spdda_engine.project.plan import BandUse
from spdda_gui.widgets.plot import Curve, Plot

Uses = Mapping[str, Mapping[BandUse, Floats]]  # by the scene's name
# Each use has its own height too, so that none relies on colour alone.
STROKES: dict[BandUse, tuple[str, str, float, float]] = {
    "used": ("Used", "#009e73", -0.32, 0.32),
    "not needed": ("Not needed", "#8b949e", -0.2, 0.2),
    "noise": ("Left out: noise or bad", "#e69f00", -0.1, 0.1),
    "missing": ("Missing, so estimated", "#cc79a7", -0.42, -0.24),
}
NAME_WIDTH = 170


class BandChart(Plot):
    uses: Uses = MappingProxyType({})

    def __init__(self) -> None:
        super().__init__("Bands", "Wavelength (nm)")
        self.item.showGrid(x=True, y=False)
        self.item.setMouseEnabled(y=False)

    def show_uses(self, uses: Uses, has_wavelengths: bool) -> None:
        self.uses, curves = uses, []
        for use, (title, colour, low, high) in STROKES.items():
            strokes = [(x, -line) for line, scene in enumerate(uses.values()) for x in scene[use]]
            if strokes:
                x, middles = np.array(strokes).T
                curves.append(Curve(title, x.repeat(3), np.add.outer(middles, (low, high, np.nan)).ravel(), colour))
        self.set_labels("Wavelength (nm)" if has_wavelengths else "Band", "")
        self.show_curves(curves)
        self.item.setYRange(0.5 - max(len(uses), 1), 0.5, padding=0)

    def show_curves(self, curves: Sequence[Curve]) -> None:
        super().show_curves(curves)
        names = [self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, NAME_WIDTH) for name in self.uses]
        axis = self.item.getAxis("left")
        axis.setTicks([[(-line, name) for line, name in enumerate(names)]])
        axis.setWidth(16 + max(map(self.fontMetrics().horizontalAdvance, names), default=0))

    def table(self) -> Iterable[Sequence[object]]:
        yield "scene", self._labels[0], "use"
        for name, scene in self.uses.items():
            yield from sorted((name, x, use) for use, places in scene.items() for x in places.tolist())
