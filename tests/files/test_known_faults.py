"""Faults that other programs have had with these formats. The numbers follow the list that they were collected in."""

import gzip

import h5py
import numpy as np
import pytest
import rasterio
import rasterio.warp
import scipy.io
import shapely
from affine import Affine

from spdda_engine.errors import ChoiceNeeded, SpddaError
from spdda_engine.export.cubes import save_cube
from spdda_engine.export.maps import save_map
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.open import labels_in, open_labels
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.open import open_scene
from tests.files.products import write_emit, write_neon
from tests.files.samples import TINY, UTM, counts, on_map, random_cube, write_envi, write_tiff, write_vectors


@pytest.fixture
def data(tmp_path):
    return tmp_path / "a.img"


def holds(path, cube=TINY, **options):
    return np.array_equal(open_scene(path, **options).read_stored(), cube)


def test_01_short_data_is_refused_and_spare_bytes_are_not(data):
    whole = write_envi(data).read_bytes()
    data.write_bytes(whole + b"\0")
    assert holds(data)
    data.write_bytes(whole[:36])
    with pytest.raises(SpddaError, match=r"a\.img has 36 bytes.*48"):
        open_scene(data)


def test_01_a_wrong_data_type_is_not_taken_for_spare_bytes(data):
    with pytest.raises(SpddaError, match="data type"):
        open_scene(write_envi(data, TINY.astype("f4"), data_type=2))


def test_02_fields_after_a_very_long_line(data):
    more = f"description = {{{'x' * 10_050}}}\nwavelength = {{500, 600}}\ndata ignore value = 5"
    scene = open_scene(write_envi(data, extra=more))
    assert (scene.bands.wavelengths.tolist(), scene.nodata) == ([500, 600], 5)


def test_03_the_header_wins_over_an_old_sidecar(data):
    sidecar = '<PAMDataset><PAMRasterBand band="1"><NoDataValue>9</NoDataValue></PAMRasterBand></PAMDataset>'
    data.with_name("a.img.aux.xml").write_text(sidecar)
    assert open_scene(write_envi(data, data_ignore_value=5)).nodata == 5


def test_04_no_byte_order(data):
    assert holds(write_envi(data, byte_order=None))
    assert "little-endian" in open_scene(data).notes[0]


def test_05_interleave_in_any_case_but_not_any_value(data):
    assert holds(write_envi(data, interleave="Bil"))
    with pytest.raises(SpddaError, match="interleave"):
        open_scene(write_envi(data, interleave="tiled"))


def test_06_gzip(data):
    whole = write_envi(data, file_compression=1).read_bytes()
    data.write_bytes(gzip.compress(whole))
    assert holds(data)
    assert sorted(file.name for file in data.parent.iterdir()) == ["a.hdr", "a.img"]
    data.write_bytes(gzip.compress(whole[:36]))
    with pytest.raises(SpddaError, match="unpacks to 36"):
        open_scene(data)


def test_07_loose_syntax(data):
    more = "; a = {comment\nsensor type =\nWavelength={500,600,}\nbbl =\n{\n1.0e+000,\n; why\n0.0}\nfwhm = {}"
    bands = open_scene(write_envi(data, extra=more)).bands
    assert (bands.wavelengths.tolist(), bands.good.tolist(), bands.fwhm) == ([500, 600], [True, False], None)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf-16"])
def test_08_header_encodings(data, encoding):
    header = write_envi(data, extra="wavelength units = µm\nwavelength = {0.5, 0.6}").with_suffix(".hdr")
    header.write_bytes(header.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    scene = open_scene(data)
    assert (scene.bands.wavelengths.tolist(), scene.notes) == ([500, 600], ())


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("a.dat", "a.hdr"),
        ("a.dat", "a.dat.hdr"),
        ("a", "a.hdr"),
        ("A.BIL", "A.HDR"),
        ("v1.2", "v1.2.hdr"),
        ("a.rfl", "a.hdr"),
    ],
)
def test_09_either_file_opens_the_scene(tmp_path, name, header):
    data = write_envi(tmp_path / name, header=tmp_path / header)
    assert holds(data)
    assert holds(tmp_path / header)


@pytest.mark.parametrize(("lost", "opened", "named"), [("a.hdr", "a.img", r"a\.hdr"), ("a.img", "a.hdr", r"a\.img")])
def test_09_the_missing_partner_is_named(data, lost, opened, named):
    write_envi(data).with_name(lost).unlink()
    with pytest.raises(SpddaError, match=named):
        open_scene(data.with_name(opened))


@pytest.mark.parametrize(("kind", "cause"), [("PCI", "PCI"), ("ENVI Spectral Library", "spectral library")])
def test_10_a_header_for_another_format_is_refused(data, kind, cause):
    with pytest.raises(SpddaError, match=cause):
        open_scene(write_envi(data, file_type=kind, header_offset=8))


@pytest.mark.parametrize(("name", "driver"), [("a.tif", "GTiff"), ("a.dat", "GTiff"), ("a.pix", "PCIDSK")])
def test_10_or_that_formats_reader_is_used(tmp_path, name, driver):
    write_tiff(write_envi(tmp_path / name, wavelength="{500, 600}"), TINY, driver=driver)
    write_envi(tmp_path / "scratch", header=tmp_path / "a.hdr", wavelength="{500, 600}")
    assert holds(tmp_path / "a.hdr")
    assert open_scene(tmp_path / name).bands.wavelengths.tolist() == [500, 600]


def test_10_esri_headers(tmp_path):
    path = write_tiff(tmp_path / "a.bil", TINY, driver="EHdr")
    with path.with_suffix(".hdr").open("a") as header:
        header.write("WAVELENGTHS\n500.5\n600\nWAVELENGTHS_END\n")
    assert holds(path)
    assert open_scene(path.with_suffix(".hdr")).bands.wavelengths.tolist() == [500.5, 600]


def test_11_frame_offsets_are_honoured_or_refused(data):
    write_envi(data, interleave="bil", major_frame_offsets="{4, 2}")
    data.write_bytes(b"".join(b"head" + line.T.tobytes() + b"zz" for line in TINY))
    assert holds(data)
    with pytest.raises(SpddaError, match="frame offsets"):
        open_scene(write_envi(data, minor_frame_offsets="{4, 0}"))


@pytest.mark.parametrize(
    ("values", "unit", "guessed"),
    [
        ("0.4, 0.5", None, True),
        ("400, 500", "Unknown", True),
        ("0.4, 0.5", "Nanometers", True),
        ("400, 500", "Micrometers", True),
        ("0.4, 0.5", "microns", False),
        ("400, 500", "NM", False),
        ("0.0004, 0.0005", "Millimeters", False),
        ("4e-7, 5e-7", "m", False),
        ("25000, 20000", "Wavenumber", False),
        ("4000, 5000", "Angstroms", False),
    ],
)
def test_12_wavelength_units(data, values, unit, guessed):
    scene = open_scene(write_envi(data, wavelength=f"{{{values}}}", wavelength_units=unit))
    assert (scene.bands.wavelengths.tolist(), bool(scene.notes)) == ([400, 500], guessed)


def test_12_band_numbers_are_no_wavelengths(data):
    assert open_scene(write_envi(data, wavelength="{1, 2}")).bands.wavelengths is None


def test_13_wavelengths_in_envi_band_names(data):
    names = "{Resize (band 1 (0.4 Micrometers):x.img), band 2 (0.5 Micrometers)}"
    assert open_scene(write_envi(data, band_names=names)).bands.wavelengths.tolist() == [400, 500]


@pytest.mark.parametrize(
    "tag",
    [
        lambda raster, band, nm: raster.update_tags(band, wavelength=nm),
        lambda raster, band, nm: raster.update_tags(band, ns="ENVI", wavelength=nm),
        lambda raster, band, nm: raster.update_tags(band, ns="IMAGERY", CENTRAL_WAVELENGTH_UM=nm / 1000),
        lambda raster, band, nm: raster.update_tags(ns="ENVI", wavelength="{400, 500}"),
        lambda raster, band, nm: raster.update_tags(**{f"Band_{band}": f"{nm} Nanometers"}),
        lambda raster, band, nm: raster.set_band_description(band, f"band {band} ({nm} nm)"),
    ],
)
def test_13_wavelengths_in_tiff_metadata(tmp_path, tag):
    with rasterio.open(write_tiff(tmp_path / "a.tif", TINY), "r+") as raster:
        tag(raster, 1, 400)
        tag(raster, 2, 500)
    assert open_scene(tmp_path / "a.tif").bands.wavelengths.tolist() == [400, 500]


def test_13_wavelengths_in_gdals_sidecar_of_an_envi_file(data):
    bands = (
        f'<PAMRasterBand><Metadata><MDI key="wavelength">{nm}</MDI></Metadata></PAMRasterBand>' for nm in (400, 500)
    )
    data.with_name("a.img.aux.xml").write_text(f"<PAMDataset>{''.join(bands)}</PAMDataset>")
    assert open_scene(write_envi(data)).bands.wavelengths.tolist() == [400, 500]


def test_13_wavelengths_in_a_stac_sidecar(tmp_path):
    bands = '[{"center_wavelength": 0.4}, {"center_wavelength": 0.5}]'
    (tmp_path / "a.stac.json").write_text(f'{{"properties": {{"eo:bands": {bands}}}}}')
    assert open_scene(write_tiff(tmp_path / "a.tif", TINY)).bands.wavelengths.tolist() == [400, 500]


def test_14_overlapping_detectors_keep_their_bands(data):
    assert holds(write_envi(data, wavelength="{993, 902}"))
    assert open_scene(data).bands.wavelengths.tolist() == [993, 902]


def test_15_empty_bands_go_before_pixels_do(data):
    cube = random_cube()
    cube[:, :, 2] = cube[0, 0] = -99
    scene = open_scene(write_envi(data, cube, data_ignore_value=-99))
    assert (scene.usable.tolist(), scene.read().valid.sum()) == ([0, 1, 3, 4], 47)


@pytest.mark.parametrize("gains", [None, "{0.0001, 0.0001}", "{1, 1}"])
@pytest.mark.parametrize("export", ["b.img", "b.tif"])
def test_16_mask_then_scale_once(data, gains, export):
    scene = open_scene(write_envi(data, reflectance_scale_factor=10000, data_gain_values=gains, data_ignore_value=1))
    save_cube(scene, data.with_name(export))
    for values, valid in (scene.read(), open_scene(data.with_name(export)).read()):
        assert values[2, 3] == pytest.approx([0.0023, 0.0024])
        assert np.argwhere(~valid).tolist() == [[0, 0]]


def test_17_rotation(data):
    info = "{UTM, 1, 1, 736600, 4078126, 2.7, 2.7, 12, North, WGS-84, units=Meters, rotation=-66}"
    grid = open_scene(write_envi(data, map_info=info)).grid
    assert grid.transform[:6] == pytest.approx([1.098189, -2.466573, 736600, -2.466573, -1.098189, 4078126], abs=1e-5)
    point = write_vectors(data.with_name("p.gpkg"), [on_map(shapely.Point(3.5, 1.5), grid)], grid.crs, name=["a"])
    labels = open_labels(point, grid)
    assert np.argwhere(labels.ids).tolist() == [[1, 3]]
    for name in ("map.tif", "map.img"):
        save_map(labels, data.with_name(name))
        with rasterio.open(data.with_name(name)) as raster:
            assert raster.transform.almost_equals(grid.transform)


@pytest.mark.parametrize("rotation", [0, 30])
def test_18_tie_points_count_from_the_corner(data, rotation):
    info = f"{{UTM, 1.5, 1.5, 500015, 4000015, 30, 30, 33, South, WGS-84, rotation={rotation}}}"
    grid = open_scene(write_envi(data, map_info=info)).grid
    assert grid.transform @ (0.5, 0.5) == pytest.approx((500015, 4000015), abs=1e-6)
    assert grid.crs == "EPSG:32733"


def test_19_emit_rows_keep_their_order(tmp_path):
    assert holds(write_emit(tmp_path / "e.nc", TINY.astype("f4")), variable="reflectance")


def test_20_emit_is_placed_by_its_lookup_table(tmp_path):
    cube = np.array([[[10], [20]], [[30], [40]]], "f4")
    path = write_emit(tmp_path / "e.nc", cube, [[0, 0, 0], [0, 2, 2], [0, 1, 1]], [[0, 0, 0], [0, 1, 2], [0, 1, 2]])
    scene = open_scene(path)
    assert scene.read().values[:, :, 0].tolist() == [[0, 0, 0], [0, 30, 40], [0, 10, 20]]
    assert scene.grid == Grid(3, 3, "EPSG:4326", Affine(1, 0, 1, 0, -1, 4))
    assert open_scene(path, variable="reflectance").grid == Grid(2, 2)


def test_21_neon_sites_have_any_name(tmp_path):
    assert holds(write_neon(tmp_path / "n.h5", TINY, [500, 600], site="ABCD"))


def test_22_matlab_73_axes_are_reversed(tmp_path):
    with h5py.File(tmp_path / "a.mat", "w", userblock_size=512) as file:
        file["data"] = TINY[:, None].T
        file["cube"] = TINY.T
        file["truth"] = TINY[:, :, 0].T
        for dataset in file.values():
            dataset.attrs["MATLAB_class"] = np.bytes_("int16")
    assert holds(tmp_path / "a.mat", variable="data")
    assert holds(tmp_path / "a.mat", variable="cube")
    assert np.array_equal(open_labels(tmp_path / "a.mat").ids, TINY[:, :, 0])


def test_23_variables_are_chosen_by_shape(tmp_path):
    cube, path = random_cube(), tmp_path / "a.mat"
    contents = {"p": cube, "q": cube[:, :, 0] % 3, "r": np.linspace(400, 800, 5), "s": "text", "t": np.arange(5)}
    scipy.io.savemat(path, contents)
    scene = open_scene(path)
    assert (holds(path, cube), scene.bands.wavelengths[1], labels_in(scene)) == (True, 500, ("q",))
    assert np.array_equal(open_labels(path, scene).ids, contents["q"])
    scipy.io.savemat(path, contents | {"other": cube + 1})
    with pytest.raises(ChoiceNeeded) as asked:
        open_scene(path)
    assert (asked.value.option, asked.value.choices) == ("variable", ("p", "other"))
    assert holds(path, cube + 1, variable="other")


def test_24_flat_matrices(tmp_path):
    cube, path = random_cube((50, 60, 5)), tmp_path / "a.mat"
    flat = cube.reshape(-1, 5, order="F").T
    scipy.io.savemat(path, {"Y": flat, "nRow": np.uint8(50), "nCol": np.uint8(60)})
    assert holds(path, cube)
    scipy.io.savemat(path, {"Y": flat.T})
    with pytest.raises(ChoiceNeeded) as asked:
        open_scene(path)
    assert holds(path, cube, variable=asked.value.choices[0])


def test_25_vectors_in_another_coordinate_system(tmp_path):
    x, y = rasterio.warp.transform(UTM.crs, "EPSG:3035", [500_045, 400_000], [5_799_925, 5_800_000])
    labels = open_labels(write_vectors(tmp_path / "a.gpkg", shapely.points(x, y), "EPSG:3035", name=["a", "a"]), UTM)
    assert np.argwhere(labels.ids).tolist() == [[2, 1]]
    assert "Features outside the scene: 1." in labels.notes
    with pytest.raises(SpddaError, match="None of the features"):
        open_labels(write_vectors(tmp_path / "b.gpkg", shapely.points(x, y), name=["a", "a"]), UTM)


def test_26_rasters_are_matched_by_coordinates(tmp_path):
    values = np.arange(1, 49, dtype="uint8").reshape(6, 8)
    shifted = Grid(6, 8, UTM.crs, UTM.transform @ Affine.translation(2, -1))
    labels = open_labels(write_tiff(tmp_path / "a.tif", values, shifted), UTM)
    assert np.array_equal(labels.ids, np.pad(values[1:, :6], ((0, 1), (2, 0))))


def test_27_polygons_between_pixel_centres_are_reported(tmp_path):
    shapes = [on_map(shapely.box(0, 0, 2, 2)), on_map(shapely.box(3.6, 3.6, 4.4, 4.4))]
    labels = open_labels(write_vectors(tmp_path / "a.shp", shapes, name=["big", "tiny"]), UTM)
    assert counts(labels) == {"big": 4, "tiny": 0}
    assert labels.notes == (
        "Features that lie between pixel centres, and got no pixel: 1.",
        "Classes that got no pixel: tiny.",
    )


def test_28_labels_stored_as_floats(tmp_path):
    labels = open_labels(write_tiff(tmp_path / "a.tif", np.array([[1, 2, np.nan, -3.4e38]], "f4")))
    assert labels.ids.tolist() == [[1, 2, 0, 0]]
    with pytest.raises(SpddaError, match=r"fractions, such as 1\.5"):
        open_labels(write_tiff(tmp_path / "b.tif", np.array([[1, 1.5]], "f4")))


@pytest.mark.parametrize("nodata", [255, None])
def test_29_unlabelled_values_are_no_class(tmp_path, nodata):
    path = write_tiff(tmp_path / "a.tif", np.array([[0, 1, 2, 255]], "uint8"), nodata=nodata)
    assert counts(open_labels(path)) == {"1": 1, "2": 1}
    assert counts(open_labels(path, unlabelled=[2, 255])) == {"0": 1, "1": 1}


def test_30_a_class_numbered_0_is_kept_apart_from_nodata(tmp_path):
    points = [on_map(shapely.Point(col + 0.5, 0.5)) for col in (0, 1)]
    labels = open_labels(write_vectors(tmp_path / "a.gpkg", points, code=[0, 1]), UTM)
    assert "Class 0 was given the id 2" in labels.notes[0]
    save_map(labels, tmp_path / "map.tif")
    with rasterio.open(tmp_path / "map.tif") as raster:
        assert (raster.read(1)[0, :3].tolist(), raster.nodata) == ([2, 1, 0], 0)


def test_31_commas_in_envi_names(data):
    classes = LabelClass(1, "grass, {dry}", "#00ff00"), LabelClass(2, "water", "#0000ff")
    notes = save_map(ClassMap(Grid(1, 2), np.array([[1, 2]], "uint8"), classes), data)
    assert counts(open_labels(data)) == {"grass; (dry)": 1, "water": 1}
    assert "grass; (dry)" in notes[0]
    write_envi(data, np.ones((1, 1, 1), "u1"), classes=3, class_names="{Unclassified, grass, dry, water}")
    with pytest.raises(SpddaError, match="4 names for 3 classes"):
        open_labels(data)


def test_32_roi_text_counts_from_one(tmp_path):
    described = "; ROI name: {}\n; ROI rgb value: {{255, 0, 0}}\n; ROI npts: 1\n"
    (tmp_path / "roi.txt").write_text(
        "; ENVI Output of ROIs (4.4)\n; Number of ROIs: 2\n; File Dimension: 8 x 6\n;\n"
        f"{described.format('a')};\n{described.format('b')};   ID    X    Y   B1\n   1  1  1  70\n\n   1  8  2  90\n"
    )
    labels = open_labels(tmp_path / "roi.txt", UTM)
    assert (np.argwhere(labels.ids).tolist(), labels.classes[1]) == ([[0, 0], [1, 7]], LabelClass(2, "b", "#ff0000"))
    with pytest.raises(SpddaError, match="8 columns and 6 rows"):
        open_labels(tmp_path / "roi.txt", Grid(8, 6))
