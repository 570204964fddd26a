"""Spectra against wavelength."""

from collections.abc import Sequence

from spdda_engine.scene.bands import Bands
from spdda_engine.scene.spectra import Spectrum, laid_out
from spdda_gui.widgets.plot import Curve, Plot


def spectrum_curve(name: str, spectrum: Spectrum, colour: str | None = None, *, dashed: bool = False) -> Curve:
    """A curve in order of wavelength, with gaps at the bands that the spectrum lacks. Any thread may make one."""
    x, y, *spread = laid_out(spectrum)
    return Curve(name, x, y, colour, (spread[0], spread[1]) if spread else None, dashed)


class SpectrumPlot(Plot):
    def __init__(self, name: str = "Spectra", y_label: str = "Value") -> None:
        super().__init__(name, "Wavelength (nm)", y_label)

    def show_spectra(self, bands: Bands, curves: Sequence[Curve]) -> None:
        """`bands` decides what the axis is called."""
        x_label = "Band" if bands.wavelengths is None else "Wavelength (nm)"
        if x_label != self._labels[0]:
            self.set_labels(x_label, self._labels[1])
        self.show_curves(curves)
