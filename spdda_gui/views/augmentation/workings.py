"""Inside the generator: the bands' scores and mask, one band's mixing kernel, and the similarity matrix."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QSpinBox, QWidget

from spdda_engine.arrays import Floats
from spdda_engine.mapping.inspection import Inspection
from spdda_engine.scene.picture import VIRIDIS
from spdda_engine.scene.spectra import Spectrum, positions
from spdda_gui.views.augmentation.mask import masked_bands
from spdda_gui.widgets.layout import row
from spdda_gui.widgets.plot import INKS, Curve, Plot
from spdda_gui.widgets.spectrum_plot import SpectrumPlot, spectrum_curve

KERNEL_HEIGHT = 150


class SimilarityPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Similarity", "Cosine similarity between bands", "Band")
        self.matrix: Floats = np.empty((0, 0))
        self._image = pg.ImageItem(axisOrder="row-major", colorMap=pg.ColorMap(None, VIRIDIS))
        self.item.addItem(self._image)
        self.item.showGrid(x=False, y=False)
        self.item.vb.setDefaultPadding(0)
        self.item.invertY()

    def show_matrix(self, matrix: Floats) -> None:
        self.matrix = matrix
        if not matrix.size:
            self._image.clear()
            return self.show_curves([])
        low = min(float(matrix.min()), 0.999)
        self._image.setImage(matrix, levels=(low, 1), rect=(0.5, 0.5, *matrix.shape))
        scale = zip(np.linspace(1, low, len(VIRIDIS)), reversed(VIRIDIS), strict=True)
        return self.show_curves([Curve(f"{value:.3f}", np.empty(0), np.empty(0), colour) for value, colour in scale])

    def table(self) -> Iterable[Sequence[object]]:
        yield "band", *range(1, len(self.matrix) + 1)
        yield from ((number, *values) for number, values in enumerate(self.matrix.tolist(), start=1))


class Workings(QWidget):
    """The scores beside the similarity matrix. The view places `kernel`, and `band_box`, which chooses its band."""

    def __init__(self) -> None:
        super().__init__()
        self.scores, self.similarity = SpectrumPlot("Band scores", "Score"), SimilarityPlot()
        self.kernel = Plot("Mixing kernel", "Neighbouring band", "Weight")
        self.kernel.setFixedHeight(KERNEL_HEIGHT)
        self.band_box = QSpinBox(minimum=1)
        self.band_box.setToolTip("The band whose mixing kernel is shown. You can also click the plot of the scores.")
        self.band_box.valueChanged.connect(self._show_band)
        self.scores.view.scene().sigMouseClicked.connect(self._choose_band)
        self._inspection: Inspection | None = None
        layout = row(self.scores, self.similarity)
        layout.setStretch(0, 3)
        layout.setStretch(1, 2)
        self.setLayout(layout)

    def show_inspection(self, inspection: Inspection | None) -> None:
        self._inspection = inspection
        self.similarity.show_matrix(inspection.shown.similarity if inspection else np.empty((0, 0)))
        if inspection and self.band_box.maximum() != len(inspection.bands):
            self.band_box.setMaximum(len(inspection.bands))
            self.band_box.setValue(len(inspection.bands) // 2)
        self._show_band()

    def _show_band(self) -> None:
        if not (inspection := self._inspection):
            self.scores.show_curves([])
            return self.kernel.show_curves([])
        bands, scores, band = inspection.bands, inspection.shown.scores, self.band_box.value() - 1
        place, span = positions(bands)[band], np.array([scores.min(), scores.max()])
        self.band_box.setSuffix("" if bands.wavelengths is None else f"  ({place:.0f} nm)")
        line = spectrum_curve("Score", Spectrum(bands, np.arange(len(bands)), scores), INKS[0])
        mark = Curve(f"Band {band + 1}", np.full(2, place), span, INKS[4], dashed=True)
        self.scores.show_spectra(bands, [line, masked_bands(inspection, *span), mark])
        weights = inspection.shown.kernels[band]
        taps = np.arange(len(weights)) - len(weights) // 2
        return self.kernel.show_curves([Curve("", taps, weights, INKS[4], (0 * weights, weights))])

    def _choose_band(self, click: Any) -> None:
        if self._inspection:
            place = self.scores.item.vb.mapSceneToView(click.scenePos()).x()
            self.band_box.setValue(1 + int(np.abs(positions(self._inspection.bands) - place).argmin()))
