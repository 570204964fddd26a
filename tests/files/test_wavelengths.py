import numpy as np
import pytest

from spdda_engine.errors import SpddaError
from spdda_engine.scene.open import open_scene
from spdda_engine.scene.wavelengths import known_sensors, read_wavelengths
from tests.files.samples import write_envi


@pytest.mark.parametrize(
    ("text", "fwhm"),
    [
        ("450.5\n550\n650\n", None),
        ("450,5\r\n550\r\n650", None),
        ("[450.5, 550, 650]", None),
        ("0.4505 0.55 0.65", None),
        ("450.5 nm\n550 nm\n650 nm", None),
        ("band,wavelength\n1,450.5\n2,550\n3,650\n", None),
        ("1,450.5\n2,550\n3,650\n", None),
        ("Flight 12\n\nBand;FWHM;Centre (nm)\nB1;5,5;450,5\nB2;6;550\nB3;7;650\n", [5.5, 6, 7]),
        ("0 0.4505 0.0055\n1 0.55 0.006\n2 0.65 0.007\n", [5.5, 6, 7]),
        ("450.5\t5.5\t0.9\t2\n550\t6\t0.9\t3\n650\t7\t0.9\t4\n", [5.5, 6, 7]),
        ("ENVI\nwavelength = {450.5, 550, 650}\nfwhm = {5.5, 6, 7}", [5.5, 6, 7]),
    ],
)
def test_lists_and_tables(tmp_path, text, fwhm):
    (tmp_path / "w.txt").write_text(text)
    bands = read_wavelengths(tmp_path / "w.txt", 3)
    assert (bands.wavelengths.tolist(), None if bands.fwhm is None else bands.fwhm.tolist()) == (
        [450.5, 550, 650],
        fwhm,
    )


@pytest.mark.parametrize("text", ["450\n550\n", "450,5.5\n550,6.5\n", "1\n2\n3\n4\n", "none"])
def test_a_list_that_does_not_fit(tmp_path, text):
    (tmp_path / "w.txt").write_text(text)
    with pytest.raises(SpddaError, match=r"w\.txt does not list 4"):
        read_wavelengths(tmp_path / "w.txt", 4)


def test_a_gap_in_a_table_is_named(tmp_path):
    (tmp_path / "w.csv").write_text("band,nm\n1,450\n2,n/a\n3,650\n")
    with pytest.raises(SpddaError, match="line 3"):
        read_wavelengths(tmp_path / "w.csv", 3)


def test_given_wavelengths_replace_the_scenes_own_but_not_its_bad_bands(tmp_path):
    path = write_envi(tmp_path / "a.img", wavelength="{700, 800}", fwhm="{5, 5}", bbl="{1, 0}")
    bands = open_scene(path, wavelengths=[0.4, 0.5]).bands
    assert (bands.wavelengths.tolist(), bands.fwhm, bands.good.tolist()) == ([400, 500], None, [True, False])
    with pytest.raises(SpddaError, match="2 bands"):
        open_scene(path, wavelengths=[400])


def test_nominal_aviris_bands_are_near_the_calibration(shared):
    calibrated = np.loadtxt(shared / "formats/real/spy/92AV3C.spc", skiprows=2)[:, 0]
    (nominal,) = known_sensors(220).values()
    assert nominal.wavelengths == pytest.approx(calibrated, abs=1.3)


def test_known_sensors_have_the_bands_asked_for():
    for count in (48, 102, 103, 144, 198, 200, 224, 242, 425, 426):
        assert [len(bands.wavelengths) for bands in known_sensors(count).values()] == [count]
    assert known_sensors(7) == {}
