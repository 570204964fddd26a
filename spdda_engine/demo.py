"""A ready project of the Indian Pines scene. `resources/demo/CREDIT.md` says whose work that is."""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
from spectral import envi

from spdda_engine.arrays import Array, Floats
from spdda_engine.files import atomic
from spdda_engine.labels.classes import LabelClass, default_colour
from spdda_engine.labels.regions import Region, split_into_fields
from spdda_engine.project.project import Project
from spdda_engine.project.scenes import SceneEntry

CLASS_NAMES = {
    2: "Corn, no till", 3: "Corn, minimum till", 5: "Pasture", 6: "Grass and trees",
    10: "Soybean, no till", 11: "Soybean, minimum till", 12: "Soybean, clean", 14: "Woods",
}  # fmt: skip

# The simulated sensor has wider bands, which lie a little off their stated centres, an uneven gain, and more haze.
CENTRES_NM = np.arange(430, 2380, 22.0)
WATER_VAPOUR_NM = (1330, 1470, 1770, 1990)
FWHM_NM, ERROR_NM, RIPPLE, HAZE = 30.0, 3.0, 0.06, 0.02


def demo_project(folder: Path) -> Project:
    """Half of each class's fields train on the real scene. The rest are the reference for a simulated second sensor.

    The two scenes are written into the folder, unless they are there already.
    """
    with (files("spdda_resources") / "demo" / "indian_pines.npz").open("rb") as file, np.load(file) as stored:
        cube = stored["band_differences"].cumsum(axis=0, dtype=np.int16).transpose(1, 2, 0)
        labels, wavelengths = stored["labels"], stored["wavelengths"]
    fields = sorted(split_into_fields(labels), key=lambda field: -len(field.pixels))
    training: list[Region] = []
    reference: list[Region] = []
    for class_id in CLASS_NAMES:
        largest_first = [field for field in fields if field.class_id == class_id]
        training += largest_first[::2]
        reference += (replace(field, role="reference") for field in largest_first[1::2])

    centres = CENTRES_NM[np.digitize(CENTRES_NM, WATER_VAPOUR_NM) % 2 == 0]
    simulated = _through_second_sensor(cube, wavelengths, centres)
    source = _write(folder / "indian_pines.hdr", cube, {"wavelength": wavelengths})
    target = _write(folder / "simulated.hdr", simulated, {"wavelength": centres, "fwhm": [FWHM_NM] * len(centres)})
    entries = (
        SceneEntry("Indian Pines", source, labels.shape, len(wavelengths), regions=tuple(training)),
        SceneEntry("Simulated second sensor", target, labels.shape, len(centres), regions=tuple(reference)),
    )
    return Project(
        tuple(LabelClass(number, name, default_colour(at)) for at, (number, name) in enumerate(CLASS_NAMES.items())),
        tuple(entry.following(entry.open_file()) for entry in entries),
    )


def _through_second_sensor(cube: Array, wavelengths: Floats, centres: Floats) -> Floats:
    responses = 0.5 ** ((2 * (wavelengths[:, None] - centres - ERROR_NM) / FWHM_NM) ** 2)
    seen = cube @ (responses / responses.sum(axis=0))
    gain = 1 + RIPPLE * np.sin(np.interp(centres, centres[[0, -1]], (0, 4)))
    return np.asarray(seen * gain + HAZE * seen.mean() * (centres[0] / centres) ** 3, np.float32)


def _write(header: Path, cube: Array, bands: dict[str, object]) -> Path:
    if not (header.exists() and header.with_suffix(".img").exists()):
        header.parent.mkdir(parents=True, exist_ok=True)
        with atomic(header) as draft:
            envi.save_image(str(draft), cube, metadata={**bands, "wavelength units": "Nanometers"})
    return header
