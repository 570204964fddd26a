import os
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import spectral
from affine import Affine
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from spdda_engine.errors import SpddaError, Stopped
from spdda_engine.export.cubes import save_cube
from spdda_engine.export.maps import check_map_output, save_map
from spdda_engine.files import atomic, check_output
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.open import open_labels
from spdda_engine.progress import Job
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.open import open_scene
from spdda_engine.scene.scene import Scene
from tests.files.samples import UTM, random_cube, write_envi

NAMES = ('=1+1 "a" <b> & c', "水田 / поле")
CLASSES = LabelClass(1, NAMES[0], "#ff0000"), LabelClass(3, NAMES[1], "#0000ff")
MAP = ClassMap(UTM, np.array([0, 1, 3], "uint8")[random_cube((6, 8)) % 3], CLASSES)
SEEDED = settings(max_examples=25, deadline=None, derandomize=True, database=None)
PLACES = st.sampled_from(
    [
        (None, None),
        (None, Affine(2, 0, 10, 0, -3, 20)),
        (UTM.crs, UTM.transform),
        ("EPSG:32718", UTM.transform @ Affine.rotation(-66)),
        ("EPSG:3035", Affine(30, 0, 4_500_000, 0, 30, 3_200_000)),
        ("EPSG:4326", Affine(0.0005422325202, 0, -116.5, 0, -0.0005422325202, 32.8)),
        ("EPSG:2263", Affine(3, 0, 980_000, 0, -3, 200_000)),
    ]
)
GRIDS = st.builds(lambda rows, cols, place: Grid(rows, cols, *place), st.integers(1, 9), st.integers(1, 9), PLACES)
LETTERS = st.characters(categories=["L", "P", "S"], exclude_characters="{},")
TITLES = st.lists(st.text(LETTERS, min_size=1, max_size=6), min_size=1, max_size=3).map(" ".join)


@st.composite
def class_maps(draw):
    grid, ids = draw(GRIDS), sorted(draw(st.sets(st.integers(1, 300), min_size=1, max_size=5)))
    colours = st.binary(min_size=3, max_size=3).map(lambda levels: "#" + levels.hex())
    classes = tuple(LabelClass(id_, draw(st.sampled_from([None, "0", "007"]) | TITLES), draw(colours)) for id_ in ids)
    pixels = draw(arrays("uint16", grid.shape, elements=st.sampled_from([0, *ids])))
    pixels[0, 0] = ids[0]
    return ClassMap(grid, pixels, classes)


@st.composite
def scenes(draw):
    grid, count = draw(GRIDS), draw(st.integers(1, 5))
    dtype = draw(st.sampled_from(["u1", "i1", "i2", "u2", "i4", "u4", "f2", "f4", "f8"]))

    def each_band(low, high):
        return arrays(float, count, elements=st.integers(low, high).map(lambda hundredths: hundredths / 100))

    centres = draw(st.none() | each_band(35_000, 250_000))
    good = draw(arrays(bool, count).filter(np.any))
    bands = Bands(good, centres, None if centres is None else draw(st.none() | each_band(100, 2000)))
    scene = Scene.from_array(draw(arrays(dtype, (*grid.shape, count))))
    scale = {"gain": draw(each_band(1, 200)), "offset": draw(each_band(-50, 50))}
    return replace(scene, grid=grid, bands=bands, nodata=draw(st.sampled_from([None, 0, 99])), **scale)


def assert_same_place(grid, other):
    assert (grid.shape, grid.crs) == (other.shape, other.crs)
    assert grid.transform == other.transform or grid.transform.almost_equals(other.transform, 1e-9)


@pytest.mark.parametrize("suffix", [".tif", ".img", ".gpkg"])
@SEEDED
@given(class_map=class_maps())
def test_maps_come_back_unchanged(tmp_path_factory, suffix, class_map):
    path = tmp_path_factory.mktemp("maps #1!") / f"map{suffix}"
    assert save_map(class_map, path) == ()
    back = open_labels(path, class_map.grid if suffix == ".gpkg" else None)
    assert back.classes == class_map.classes
    assert np.array_equal(back.ids, class_map.ids)
    assert_same_place(back.grid, class_map.grid)


@pytest.mark.parametrize("suffix", [".tif", ".bsq", ".bil", ".bip"])
@SEEDED
@given(scene=scenes())
def test_cubes_come_back_unchanged(tmp_path_factory, suffix, scene):
    path = tmp_path_factory.mktemp("cubes #1!") / f"cube{suffix}"
    save_cube(scene, path)
    back = open_scene(path)
    assert_same_place(back.grid, scene.grid)
    np.testing.assert_array_equal(back.read_stored(), scene.read_stored())
    for part in ("good", "wavelengths", "fwhm"):
        np.testing.assert_equal(getattr(back.bands, part), getattr(scene.bands, part))
    for part in ("gain", "offset", "nodata"):
        assert np.all(getattr(back, part) == getattr(scene, part))


@pytest.mark.parametrize("name", ["cube.img", "cube.bil", "cube.tif"])
def test_cubes_are_streamed_once_and_gdal_reads_them(tmp_path, monkeypatch, name):
    monkeypatch.setattr("spdda_engine.export.cubes.BLOCK_BYTES", 1)
    cube, reads = random_cube((40, 8, 2)), []
    scene = Scene.from_array(cube)
    counted = replace(scene, reader=lambda rows, *rest: reads.append(rows.start) or scene.reader(rows, *rest))
    save_cube(counted, tmp_path / name, band_names=["a", "b c"])
    with rasterio.open(tmp_path / name) as raster:
        assert np.array_equal(raster.read(), cube.transpose(2, 0, 1))
        assert (raster.descriptions, reads) == (("a", "b c"), [0, 16, 32])


@pytest.mark.parametrize("name", ["map.tif", "map.img"])
def test_gdal_sees_names_colours_and_position(tmp_path, name):
    save_map(MAP, tmp_path / name)
    with rasterio.open(tmp_path / name) as raster:
        assert (raster.crs, raster.transform, raster.nodata) == (UTM.crs, UTM.transform, 0)
        assert raster.colormap(1)[3] == (0, 0, 255, 255)
    rasterio.shutil.copy(tmp_path / name, tmp_path / "copy.vrt", driver="VRT")
    assert tuple(category.text for category in ElementTree.parse(tmp_path / "copy.vrt").iter("Category"))[1::2] == NAMES


def test_a_nodata_that_no_pixel_can_hold_is_dropped_from_a_geotiff(tmp_path):
    save_cube(replace(Scene.from_array(random_cube(dtype="uint16")), nodata=-9999.0), tmp_path / "cube.tif")
    assert open_scene(tmp_path / "cube.tif").nodata is None


def test_spectral_python_reads_an_envi_map(tmp_path):
    save_map(replace(MAP, classes=tuple(replace(entry, name=None) for entry in CLASSES)), tmp_path / "map.hdr")
    image = spectral.open_image(str(tmp_path / "map.hdr"))
    assert np.array_equal(image.read_band(0), MAP.ids)
    assert (image.metadata["file type"], image.metadata["class names"][3]) == ("ENVI Classification", "3")


def test_a_geotiff_keeps_its_names_without_sidecars_and_its_overviews_invent_no_class(tmp_path):
    save_map(replace(MAP, grid=Grid(600, 800), ids=np.tile(MAP.ids, (100, 100))), tmp_path / "map.tif")
    alone = (tmp_path / "map.tif").rename(tmp_path / "alone.tif")
    assert open_labels(alone).classes == CLASSES
    with rasterio.open(alone) as raster:
        assert (raster.overviews(1), raster.block_shapes, raster.compression.name) == ([2, 4], [(256, 256)], "deflate")
        assert 2 not in raster.read(1, out_shape=(150, 200))


def test_a_picture_has_the_map_and_a_legend(tmp_path):
    save_map(MAP, tmp_path / "map.png")
    picture = np.array(Image.open(tmp_path / "map.png"))
    blue = (picture == (0, 0, 255)).all(axis=2)
    assert blue[:, :840].sum() == 100**2 * (MAP.ids == 3).sum()
    assert blue[:, 840:].any()
    assert (picture[:, 900:] < 100).all(axis=2).any()  # the names


@pytest.mark.parametrize("suffix", [".tif", ".img", ".gpkg", ".png"])
def test_an_empty_map_and_a_name_on_two_lines(tmp_path, suffix):
    empty = ClassMap(UTM, np.zeros(UTM.shape, "uint16"), (LabelClass(300, "a\nb\0", "#123456"),))
    assert "a b" in save_map(empty, tmp_path / f"map{suffix}")[0]


def listing(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_no_stale_sidecar_survives(tmp_path):
    for name in ("map.tif.ovr", "map.tif.vat.dbf", "map.tif.aux.xml", "map.qml", "map.tfw"):
        (tmp_path / name).write_text("old")
    save_map(MAP, tmp_path / "map.tif")
    assert sorted(listing(tmp_path)) == ["map.qml", "map.tif", "map.tif.aux.xml"]
    assert b"old" not in listing(tmp_path).values()


def test_maps_of_one_name_in_every_format_live_together(tmp_path):
    for overwrite in (False, True):
        for suffix in (".gpkg", ".tif", ".img", ".png"):
            save_map(MAP, tmp_path / f"map{suffix}", overwrite=overwrite)
    assert len(listing(tmp_path)) == 7


@pytest.mark.parametrize("name", ["scene.bsq", "scene.hdr", "scene.img", "link.img"])
def test_an_input_and_its_header_are_never_replaced(tmp_path, name):
    scene = open_scene(write_envi(tmp_path / "scene.bsq"))
    os.link(scene.path, tmp_path / "link.img")
    before = listing(tmp_path)
    for export in (
        lambda: save_map(MAP, tmp_path / name, overwrite=True, inputs=[scene.path]),
        lambda: save_map(replace(MAP, files=scene.files), tmp_path / name, overwrite=True),
        lambda: save_cube(scene, tmp_path / name, overwrite=True),
    ):
        with pytest.raises(SpddaError, match="is an input"):
            export()
    assert listing(tmp_path) == before


def test_another_images_header_is_neither_replaced_nor_borrowed(tmp_path):
    write_envi(tmp_path / "scene.bsq", np.ones((6, 8, 1), "u1"), class_names="{none, other}")
    with pytest.raises(SpddaError, match=r"header of scene\.bsq"):
        check_map_output(tmp_path / "scene.img", overwrite=True)
    save_map(MAP, tmp_path / "scene.tif")
    assert open_labels(tmp_path / "scene.tif").classes == CLASSES
    assert open_labels(tmp_path / "scene.hdr").classes[0].name == "other"


@pytest.mark.parametrize(
    ("name", "cause"), [("no/map.tif", "does not exist"), ("map.jpg", "which format"), ("old.tif", "already")]
)
def test_unusable_names(tmp_path, name, cause):
    (tmp_path / "old.tif").touch()
    with pytest.raises(SpddaError, match=cause):
        check_map_output(tmp_path / name, overwrite=False)


def test_a_folder_is_no_output(tmp_path):
    with pytest.raises(SpddaError, match="is a folder"):
        check_output(tmp_path, overwrite=True)


def test_a_stop_or_a_fault_leaves_the_old_file(tmp_path):
    save_map(MAP, tmp_path / "map.tif")
    before, job = listing(tmp_path), Job()
    job.stop.set()
    with pytest.raises(Stopped):
        save_cube(Scene.from_array(random_cube()), tmp_path / "map.tif", overwrite=True, job=job)
    with pytest.raises(SpddaError, match="cannot be written"), atomic(tmp_path / "map.tif") as draft:
        (draft / "below a file").write_text("new")
    assert listing(tmp_path) == before


FULL_DISK = """
import pathlib, resource, sys
from tests.files.test_exports import *
cube = random_cube((200, 200, 3))
big = replace(MAP, grid=Grid(200, 200), ids=np.array([0, 1, 3], "uint8")[cube[:, :, 0] % 3])
exports = [(save_map, big, suffix) for suffix in ("tif", "img", "gpkg", "png")]
for save, content, suffix in exports + [(save_cube, Scene.from_array(cube), suffix) for suffix in ("tif", "img")]:
    path = pathlib.Path(sys.argv[1], f"{save.__name__}_{suffix}.{suffix}")
    resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
    save(content, path)
    before = listing(path.parent)
    for room in (path.stat().st_size // 3, path.stat().st_size - 100):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, -1))
        with pytest.raises(SpddaError, match="cannot be written"):
            save(content, path, overwrite=True)
        assert listing(path.parent) == before
"""


@pytest.mark.skipif(sys.platform == "win32", reason="fills the disk by a POSIX limit on file size")
def test_a_full_disk_is_a_message_and_loses_nothing(tmp_path, pytestconfig):
    run = subprocess.run(
        [sys.executable, "-c", FULL_DISK, tmp_path], capture_output=True, text=True, cwd=pytestconfig.rootpath
    )
    assert run.returncode == 0, run.stderr
