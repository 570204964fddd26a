"""Every entry of the list of right values that comes with the real samples."""

import json
from pathlib import Path

import numpy as np
import pytest

from spdda_engine.errors import SpddaError
from spdda_engine.labels.coverage import labels_with_data
from spdda_engine.labels.open import labels_in, open_labels
from spdda_engine.scene.open import open_scene
from spdda_engine.scene.wavelengths import read_wavelengths

LISTING = Path(__file__).resolve().parents[3] / "shared/formats/real/expected.json"
EXPECTED = json.loads(LISTING.read_text()) if LISTING.exists() else {"scenes": [], "labels": []}


@pytest.fixture
def real(shared):
    return shared / "formats/real"


@pytest.mark.parametrize("entry", EXPECTED["scenes"], ids=lambda entry: entry["path"])
def test_scene(real, entry):
    swath = "EMIT" in entry["path"]
    scene = open_scene(real / entry["path"], variable=entry["variable"] if swath else None)
    wavelengths, (row, col) = scene.bands.wavelengths, entry["pixel"]
    found = {
        "rows": scene.grid.rows,
        "cols": scene.grid.cols,
        "bands": len(scene.bands),
        "dtype": scene.dtype.name,
        "wavelength_first_nm": None if wavelengths is None else wavelengths[0],
        "wavelength_last_nm": None if wavelengths is None else wavelengths[-1],
        "crs": scene.grid.crs,
        "transform": scene.grid.transform and list(scene.grid.transform[:6]),
        "nodata": scene.nodata,
        "values": scene.read_stored(slice(row, row + 1), slice(col, col + 1))[0, 0, :3].tolist(),
    }
    for key, value in found.items():
        if entry[key] is not None:
            assert value == pytest.approx(entry[key], abs=1e-4 if "wavelength" in key else 1e-8), key
    assert entry["transform"] or scene.grid.transform is None
    if wavelengths is not None:
        assert (np.diff(wavelengths) > 0).all() == entry.get("wavelengths_sorted", True)


@pytest.mark.parametrize("entry", EXPECTED["labels"], ids=lambda entry: f"{entry['path']}-{entry['class_field']}")
def test_labels(real, entry):
    def counts(labels):
        by_id = entry["class_field"] is None
        return {str(c.id) if by_id else c.title: pixels for c, pixels in labels.counts().items() if pixels}

    scene = entry["scene"] and open_scene(real / entry["scene"])
    labels = open_labels(real / entry["path"], scene, class_field=entry["class_field"])
    assert counts(labels) == entry["counts"]
    if scene:
        assert counts(labels_with_data(scene, labels)) == entry.get("counts_on_valid_pixels", entry["counts"])


def test_empty_bands_are_dropped_before_pixels(real):
    scene = open_scene(real / "enmapbox_potsdam/derived_potsdam_mosaic.tif")
    assert (len(scene.usable), scene.read().valid.sum()) == (218, 18432)


def test_names_and_colours_come_from_qgis_styles(real):
    raster = open_labels(real / "enmapbox_berlin/landcover_polygon_30m.tif")
    scene = open_scene(real / "enmapbox_potsdam/derived_potsdam_mosaic.tif")
    points = open_labels(real / "enmapbox_potsdam/landcover_potsdam_point.gpkg", scene, class_field="level_2")
    for labels in (raster, points):
        assert {entry.name: entry.colour for entry in labels.classes}["tree"] == "#267300"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("enmapbox_berlin/library_berlin.sli", "spectral library"),
        ("georeader_emit/EMIT_L2A_MASK_001_20220827T060753_9999999_999.nc", "mask"),
        ("headers_only/darkReference.hdr", "data file is missing"),
        ("matlab_mat73/testfile15.mat", "no cube"),
    ],
)
def test_what_is_no_scene_is_refused(real, name, cause):
    with pytest.raises(SpddaError, match=cause):
        open_scene(real / name)


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("headers_only/darkReference.hdr", 978, 379.027),
        ("headers_only/ang20160910t185702_2rdn_img.hdr", 425, 376.44),
        ("headers_only/enmap_berlin.hdr", 177, 460),
        ("spy/92AV3C.spc", 220, 400.02),
    ],
)
def test_band_tables(real, name, count, first):
    assert read_wavelengths(real / name, count).wavelengths[0] == pytest.approx(first, abs=0.01)


def test_cube_labels_and_wavelengths_in_one_file(shared):
    scene = open_scene(shared / "data/jasper_samson/jasper.mat")
    assert (len(scene.bands.wavelengths), labels_in(scene)) == (198, ("map",))
    trees = open_scene(shared / "data/neon_idtrees/mlbs.mat")
    assert list(open_labels(trees.path, trees).counts().values()) == [7302, 359, 2381]
