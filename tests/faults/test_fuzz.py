"""A damaged file gets a message that names it, or gives something that the rest of SPDDA can work with."""

import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spdda_engine import SpddaError, load_model, open_labels, open_scene, save_map
from spdda_engine.adaptation.matching import choose_bands
from spdda_engine.assessment.areas import class_areas
from spdda_engine.assessment.sample_files import open_sample
from spdda_engine.labels.regions import ROLES
from spdda_engine.project.storage import load_project
from spdda_engine.project.work import model_of
from spdda_engine.scene.grid import Grid
from tests.files.samples import UTM, write_tiff

SEEDED = settings(
    max_examples=120,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
WORDS = ["", "0", "-1", "1e400", "nan", "inf", "99999999999", "0.5", "é水", "\n", *'{}<>=,;"# \t\0']
EDITS = st.lists(st.tuples(st.integers(0, 999), st.sampled_from(WORDS)), min_size=1, max_size=3)
STORED = Path(__file__).parents[1] / "stored" / "version-1" / "fields.spdda-project"

LAYOUT = "ENVI\nsamples = 8\nlines = 6\nheader offset = 0\ndata type = 1\ninterleave = bip\nbyte order = 0\n"
PLACE = "map info = {UTM, 1, 1, 1000, 9000, 30, 30, 33, North, WGS-84, rotation=10}\n"
SCENE = (
    f"{LAYOUT}{PLACE}bands = 5\nwavelength = {{500, 600, 700, 800, 900}}\nfwhm = {{9, 9, 9, 9, 9}}\n"
    "bbl = {1, 1, 1, 1, 1}\ndata gain values = {2, 2, 2, 2, 2}\ndata ignore value = 7\n"
)
WAVELENGTHS = "band;centre (nm);fwhm\n1;500,5;9\n2;600,5;9\n3;700,5;9\n4;800,5;9\n5;900,5;9\n"
SAMPLE = "point,class,row,col,seal\n1,1,0,1,spdda-1-2\n2,2,3,4,spdda-1-2\n"
LABELS = {
    "a.hdr": f"{LAYOUT}bands = 1\nclasses = 3\nclass names = {{none, oak, pine}}\n"
    "class lookup = {0,0,0,1,2,3,4,5,6}\n",
    "a.qml": '<qgis><paletteEntry value="1" label="oak" color="#00ff00"/>'
    '<paletteEntry value="2" color="#0000ff"/></qgis>',
    "a.tif.aux.xml": '<PAMDataset><PAMRasterBand band="1"><GDALRasterAttributeTable><FieldDefn><Usage>5</Usage>'
    "</FieldDefn><FieldDefn><Usage>2</Usage></FieldDefn><Row><F>1</F><F>oak</F></Row></GDALRasterAttributeTable>"
    "</PAMRasterBand></PAMDataset>",
    "a.csv": "Plots\nrow;col;class;colour\n1;2;oak;#00ff00\n3,5;4;pine;#0000ff\n",
    "a.txt": "; File Dimension: 8 x 6\n; ROI name: oak\n; ROI rgb value: {9, 0, 0}\n; ROI npts: 2\n"
    "; ID X Y\n1 1 1\n2 8 2\n",
    "rois.xml": '<RegionsOfInterest><Region name="oak" color="0,128,0"><GeometryDef><CoordSysStr>none</CoordSysStr>'
    "<Polygon><Exterior><LinearRing><Coordinates>0 0 3 0 3 3 0 0</Coordinates></LinearRing></Exterior></Polygon>"
    "</GeometryDef><PixelDef><Coordinates>7 2</Coordinates></PixelDef></Region></RegionsOfInterest>",
}


def damage(path, text, edits):
    """Numbers, words and marks are replaced whole, so that most of the file stays readable."""
    pieces = re.findall(r"#?\w+|\W", text)
    for place, word in edits:
        pieces[place * 7 % len(pieces)] = word
    path.write_text("".join(pieces), "utf-8")
    return path


def opened(opener, path, *arguments, **options):
    """None if it is refused."""
    try:
        return opener(path, *arguments, **options)
    except SpddaError as error:
        message = str(error)
    assert path.name.split(".")[0] in message
    return None


@SEEDED
@given(EDITS, st.booleans())
def test_headers_and_wavelengths(tmp_path, edits, in_header):
    np.random.default_rng(0).integers(1, 255, 240, np.uint8).tofile(tmp_path / "a.img")
    header = damage(tmp_path / "a.hdr", SCENE, edits if in_header else [])
    table = None if in_header else damage(tmp_path / "a.csv", WAVELENGTHS, edits)
    if scene := opened(open_scene, header, wavelengths=table):
        assert np.isfinite(scene.read().values).all()
        if bands := opened(lambda _: choose_bands(scene), header):
            assert min(*bands.centres, *bands.widths) > 0


@pytest.mark.parametrize("name", LABELS)
@SEEDED
@given(EDITS)
def test_labels(tmp_path, name, edits):
    ids = np.arange(48, dtype=np.uint8).reshape(6, 8) % 3
    ids.tofile(tmp_path / "a.img")
    raster, path = write_tiff(tmp_path / "a.tif", ids), damage(tmp_path / name, LABELS[name], edits)
    if labels := opened(open_labels, raster if name in ("a.qml", "a.tif.aux.xml") else path, UTM):
        assert sum(labels.counts().values()) == np.count_nonzero(labels.ids)
        assert all(re.fullmatch("#[0-9a-f]{6}", entry.colour) for entry in labels.classes)
        save_map(labels, tmp_path / "out.tif", overwrite=True)


@SEEDED
@given(EDITS)
def test_samples(tmp_path, edits):
    if sample := opened(open_sample, damage(tmp_path / "a.csv", SAMPLE, edits)):
        assert len(sample.rows) == len(sample.cols) <= 2


@SEEDED
@given(st.integers(0, 6000), st.binary(min_size=1, max_size=3), st.booleans())
def test_models(tmp_path, model_bytes, place, noise, cut):
    (path := tmp_path / "a.spdda").write_bytes(model_bytes[:place] + (b"" if cut else noise + model_bytes[place + 1 :]))
    if model := opened(load_model, path):
        assert model.card.outcome.steps == 40


def leaves(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node[:2]):
        yield node, key
        yield from leaves(value) if isinstance(value, dict | list) else ()


@settings(SEEDED, max_examples=300)
@given(st.integers(0, 999), st.sampled_from([None, 0, -1, 10**12, 0.5, "", "x", [], {}, [0], True]))
def test_projects(tmp_path, place, value):
    with zipfile.ZipFile(STORED) as stored, zipfile.ZipFile(path := tmp_path / "a.spdda-project", "w") as archive:
        index = json.loads(stored.read("project.json"))
        places = list(leaves(index))
        node, key = places[place % len(places)]
        node[key] = value
        for name in stored.namelist():
            archive.writestr(name, json.dumps(index) if name == "project.json" else stored.read(name))
    if project := opened(load_project, path):
        for entry in project.scenes:
            assert project.labels(entry, Grid(*entry.shape), *ROLES).counts().keys() == set(project.classes)
        for made in project.maps:
            grid = Grid(*project.scene_of(made).shape)
            assert class_areas(project.raw_map(made, grid)) is not None
            assert model_of(project, project.run(made.run_id)).card.classes
