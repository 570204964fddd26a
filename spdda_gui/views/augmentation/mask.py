"""The masked bands, as shading on a plot."""

import numpy as np

from spdda_engine.mapping.inspection import Inspection
from spdda_gui.widgets.plot import Curve

GREY = "#8b949e"


def masked_bands(inspection: Inspection, low: float, high: float) -> Curve:
    spans = inspection.masked_spans
    x, floor = spans[:, [0, 1, 1]].ravel(), np.tile([low, low, np.nan], len(spans))
    return Curve("Masked bands" if len(spans) else "", x, floor, GREY, (floor, floor + high - low))
