"""What every reader promises, whatever the format."""

import os
import shutil
import struct
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import h5py
import numpy as np
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from spdda_engine.errors import ChoiceNeeded, SpddaError
from spdda_engine.labels.open import open_labels
from spdda_engine.scene.open import open_scene
from spdda_engine.scene.scene import Scene
from tests.files.samples import UTM, random_cube, write_envi, write_tiff

CUBE = random_cube((37, 45, 7))


def write_hdf5(path, cube, **options):
    with h5py.File(path, "w") as file:
        file.create_dataset("group/cube", data=cube, **options)


WRITERS = {
    "a.bsq": lambda path: write_envi(path, CUBE, header_offset=7),
    "a.bil": lambda path: write_envi(path, CUBE.astype(">i2"), interleave="bil"),
    "a.bip": lambda path: write_envi(path, CUBE, interleave="bip"),
    "strips.tif": lambda path: write_tiff(path, CUBE, endianness="big"),
    "planes.tif": lambda path: write_tiff(path, CUBE, interleave="band", blockysize=5, bigtiff="yes"),
    "bits.tif": lambda path: write_tiff(path, CUBE.astype("uint16"), nbits=12),
    "tiles.tif": lambda path: write_tiff(path, CUBE, tiled=True, blockxsize=16, blockysize=16, compress="lzw"),
    "a.mat": lambda path: scipy.io.savemat(path, {"scene": {"data": CUBE, "name": "in a struct"}}),
    "a.npy": lambda path: np.save(path, CUBE),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(CUBE.astype(">f4"))),
    "a.npz": lambda path: np.savez_compressed(path, x=CUBE.transpose(2, 0, 1), wl=np.linspace(400, 900, 7)),
    "deflate.h5": lambda path: write_hdf5(path, CUBE.astype(">f8"), chunks=(30, 40, 4), compression=1, shuffle=True),
    "plain.h5": lambda path: write_hdf5(path, CUBE),
    "chunks.h5": lambda path: write_hdf5(path, CUBE.astype(">i2"), chunks=(8, 8, 2), compression="gzip"),
}
LOADED = ("a.mat", "a.npz")


@pytest.fixture(scope="module", params=WRITERS)
def sample(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("Müller's #1 (50%)! 场景") / request.param
    WRITERS[request.param](path)
    return path


@pytest.fixture
def copy(sample, tmp_path):
    return shutil.copytree(sample.parent, tmp_path / "copy") / sample.name


def slices(length):
    return st.builds(slice, st.integers(0, length), st.integers(0, length + 3), st.integers(1, 20))


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(rows=slices(37), cols=slices(45), bands=st.lists(st.integers(0, 6), max_size=9))
def test_any_window_has_exactly_its_pixels(sample, rows, cols, bands):
    stored = open_scene(sample).read_stored(rows, cols, np.array(bands, int))
    assert np.array_equal(stored, CUBE[rows, cols][:, :, bands])
    assert stored.dtype.isnative


def test_threads_can_read_at_once(sample):
    scene = open_scene(sample)
    with ThreadPoolExecutor(4) as pool:
        lines = list(pool.map(lambda row: scene.read_stored(slice(row, row + 1)), range(37)))
    assert np.array_equal(np.concatenate(lines), CUBE)


def test_opening_writes_nothing_and_samples_alike(copy):
    before = sorted(copy.parent.iterdir())
    assert np.array_equal(open_scene(copy).sample, Scene.from_array(CUBE).sample)
    assert sorted(copy.parent.iterdir()) == before


def test_a_cut_off_file_is_refused_at_once(copy):
    os.truncate(copy, copy.stat().st_size * 2 // 3)
    with pytest.raises(SpddaError, match=copy.name):
        open_scene(copy)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not let an open file change")
@pytest.mark.parametrize("harm", [os.unlink, lambda path: os.truncate(path, 100)], ids=["deleted", "cut"])
def test_a_file_that_is_harmed_while_open(copy, harm):
    scene = open_scene(copy)
    harm(copy)
    if copy.name in LOADED:
        assert np.array_equal(scene.read_stored(), CUBE)
    else:
        with pytest.raises(SpddaError, match="after it was opened"):
            scene.read_stored()


@pytest.mark.parametrize(
    "name", ["a.tif", "a.mat", "a.npy", "a.npz", "a.h5", "a.hdr", "a.gpkg", "a.xml", "a.csv", "a.zip"]
)
@pytest.mark.parametrize("content", [None, b"", b"<html>Not found</html>", bytes(range(256))])
def test_a_wrong_file_is_named(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    for open_file in (open_scene, open_labels):
        with pytest.raises(SpddaError, match=name):
            open_file(tmp_path / name)


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(at=st.integers(0, 260), lost=st.integers(0, 20), typed=st.text("{}=,;\n -0.9e", max_size=5))
def test_a_damaged_header_gives_a_message_or_a_readable_scene(tmp_path_factory, at, lost, typed):
    more = (
        "wavelength = {500, 600}\nfwhm = {5, 6}\nmap info = {UTM, 1, 1, 5, 6, 30, 30, 33, North}\ndata ignore value = 1"
    )
    header = write_envi(tmp_path_factory.mktemp("fuzz") / "a.img", extra=more).with_suffix(".hdr")
    header.write_text(header.read_text()[:at] + typed + header.read_text()[at + lost :])
    with suppress(SpddaError):
        scene = open_scene(header)
        assert scene.read().valid.shape == scene.grid.shape


def test_chunks_that_were_never_written_hold_the_fill_value(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("cube", (37, 45, 7), "f8", chunks=(30, 40, 4), compression=1, fillvalue=5)[0, 0, 0] = 1
    assert open_scene(tmp_path / "a.h5").read_stored().sum() == 5 * CUBE.size - 4


def test_a_mat_file_with_a_matlab_string_in_it(tmp_path):
    def element(kind, content):
        return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)

    scipy.io.savemat(path := tmp_path / "a.mat", {"reference": np.ones((6, 1), "u4")})
    names = b"".join(element(1, name) for name in (b"title", b"MCOS", b"string"))
    opaque = element(14, element(6, struct.pack("<II", 17, 0)) + names + path.read_bytes()[128:])
    scipy.io.savemat(path, {"cube": CUBE})
    path.write_bytes(path.read_bytes() + opaque)
    assert np.array_equal(open_scene(path).read_stored(), CUBE)


def test_a_tiff_with_a_page_for_each_band(tmp_path):
    first, *rest = (Image.fromarray(band) for band in CUBE.astype("uint16").transpose(2, 0, 1))
    first.save(tmp_path / "a.tif", save_all=True, append_images=rest)
    assert np.array_equal(open_scene(tmp_path / "a.tif").read_stored(), CUBE)


def test_stale_lists_in_a_header(tmp_path):
    scene = open_scene(
        write_envi(
            tmp_path / "a.img", wavelength="{500, 600}", wavelength_units="nm", fwhm="{5, 5, 5}", bbl="{0, 1, 1}"
        )
    )
    assert (scene.bands.fwhm, scene.bands.good.all(), len(scene.notes)) == (None, True, 2)
    with pytest.raises(SpddaError, match="'wavelength' lists 3 values"):
        open_scene(write_envi(tmp_path / "a.img", wavelength="{500, 600, 700}"))


def test_an_assumed_datum_is_shown(tmp_path):
    scene = open_scene(
        write_envi(tmp_path / "a.img", map_info="{UTM, 1, 1, 5e5, 4e6, 30, 30, 13, North, units=Meters}")
    )
    assert scene.grid.crs in scene.notes[0]


def test_a_sparse_header_from_a_camera(tmp_path):
    path = write_envi(tmp_path / "a.bil", CUBE, interleave="bil", file_type="Hyperspectral image")
    header = path.with_suffix(".hdr")
    header.write_text(header.read_text().replace("ENVI", "").replace("interleave = bil", ""))
    assert np.array_equal(open_scene(path).read_stored(), CUBE)


def test_an_unclear_band_axis_is_asked_for(tmp_path):
    np.save(tmp_path / "a.npy", CUBE[:, :37].transpose(2, 0, 1))
    with pytest.raises(ChoiceNeeded) as asked:
        open_scene(tmp_path / "a.npy")
    assert np.array_equal(open_scene(tmp_path / "a.npy", variable=asked.value.choices[0]).read_stored(), CUBE[:, :37])


def test_the_sample_finds_the_only_data_in_a_mosaic():
    cube = np.zeros((3000, 400, 4), "uint8")
    cube[1001:1003, 7:9, :3] = 9
    scene = Scene.from_array(cube)
    assert (scene.usable.tolist(), len(scene.sample)) == ([0, 1, 2], 4)


def test_the_sample_of_a_large_tiled_scene_decodes_few_tiles():
    tiles = set()

    def read(rows, cols, bands):
        tiles.add((rows.start // 256, cols.start // 256))
        return np.ones((len(range(rows.start, rows.stop, rows.step)), cols.stop - cols.start, len(bands)), "int16")

    scene = Scene.from_array(np.broadcast_to(np.int16(1), (10_000, 2000, 224)))
    assert len(replace(scene, reader=read, block=(256, 256)).sample) > 2000
    assert len(tiles) < 12
    assert np.ptp(list(tiles), axis=0).min() > 4


@pytest.mark.parametrize(("fill", "dtype"), [(-9999, "f4"), (-32768, "i2"), (-3.4e38, "f4"), (np.inf, "f8"), (0, "u2")])
def test_undeclared_fill_is_no_data(fill, dtype):
    cube = CUBE.astype(dtype)
    cube[0] = fill
    assert Scene.from_array(cube).read().valid.sum() == 36 * 45


@pytest.mark.parametrize(("black", "with_data"), [(1, 37 * 45), (45, 36 * 45)], ids=["dark water", "a border"])
def test_black_pixels_beside_a_declared_nodata(black, with_data):
    cube = CUBE.copy()
    cube[0, :black] = 0
    assert replace(Scene.from_array(cube), nodata=-32768).read().valid.sum() == with_data


@pytest.fixture
def server():
    """A local address, and the requests that reach it."""
    requests = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Recorder) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{listener.server_port}/a", requests
        listener.shutdown()


VRT = """<VRTDataset rasterXSize="45" rasterYSize="37"><VRTRasterBand dataType="Int16" band="1"><SimpleSource>
<SourceFilename relativeToVRT="1">{}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"""
LINKED = (
    """{{"type": "FeatureCollection", "crs": {{"type": "link", "properties": {{"href": "{}"}}}}, "features": []}}"""
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.vrt", VRT),
        ("a.tif", VRT.replace("{}", "/vsicurl/{}")),
        ("a.img", "<WCS_GDAL><ServiceURL>{}</ServiceURL><CoverageName>a</CoverageName></WCS_GDAL>"),
        ("a.geojson", LINKED),
        (
            "a.kml",
            '<OGRVRTDataSource><OGRVRTLayer name="a"><SrcDataSource>{}</SrcDataSource>'
            "</OGRVRTLayer></OGRVRTDataSource>",
        ),
    ],
    ids=["vrt", "vsicurl", "wcs", "geojson", "vector vrt"],
)
def test_a_file_that_points_to_a_server_is_not_followed(tmp_path, server, monkeypatch, name, content):
    address, requests = server
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / name).write_text(content.format(address))
    with pytest.raises(SpddaError):
        open_labels(tmp_path / name, UTM)
    assert not requests


def test_a_vrt_of_local_files_opens(tmp_path):
    write_tiff(tmp_path / "a.tif", CUBE)
    (tmp_path / "a.vrt").write_text(VRT.format("a.tif"))
    scene = open_scene(tmp_path / "a.vrt")
    assert np.array_equal(scene.read_stored(), CUBE[:, :, :1])
    assert tmp_path / "a.tif" in scene.files


def test_plain_envi_needs_no_heavy_library(tmp_path):
    script = "import sys; from spdda_engine.scene.open import open_scene; open_scene(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, write_envi(tmp_path / "a.img")], text=True).split()
    assert not {"rasterio", "scipy", "h5py", "pyogrio", "torch"} & set(loaded)
