"""What a scene's bands measure."""

from dataclasses import dataclass

from spdda_engine.arrays import Floats, Mask


@dataclass(frozen=True, slots=True, eq=False)
class Bands:
    """One entry for each band, in stored order, which need not be the order of wavelength."""

    good: Mask  # False where the file, or the user, has switched the band off
    wavelengths: Floats | None = None  # centres, in nm
    fwhm: Floats | None = None  # nm

    def __len__(self) -> int:
        return len(self.good)
