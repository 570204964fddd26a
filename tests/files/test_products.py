import zipfile

import h5py
import numpy as np
import pytest
from affine import Affine
from rasterio.crs import CRS

from spdda_engine.errors import SpddaError
from spdda_engine.labels.open import labels_in
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.open import open_scene
from tests.files.products import write_emit, write_neon
from tests.files.samples import UTM, random_cube, write_envi, write_tiff

CUBE = random_cube()
CENTRES = [450.0, 950.0, 920.0, 1400.0, 2200.0]
ENMAP = "ENMAP01-____L2A-DT0000001867_20220724T104526Z_008_V010302_20230628T165614Z-"


def check(scene, gain=1.0, grid=UTM):
    assert scene.grid == grid
    assert scene.bands.wavelengths.tolist() == CENTRES
    assert scene.read(bands=np.arange(5)).values == pytest.approx(CUBE * gain)
    assert labels_in(scene) == ()


def write_enmap(folder, ending=".TIF", metadata="METADATA.XML"):
    bands = "".join(
        f'<bandID number="{number}"><wavelengthCenterOfBand>{centre}</wavelengthCenterOfBand>'
        "<FWHMOfBand>7</FWHMOfBand><GainOfBand>0.0001</GainOfBand><OffsetOfBand>0</OffsetOfBand></bandID>"
        for number, centre in enumerate(CENTRES, 1)
    )
    xml = f"<level_X><specific><bandCharacterisation>{bands}</bandCharacterisation></specific></level_X>"
    (folder / (ENMAP + metadata)).write_text(xml)
    image = folder / f"{ENMAP}SPECTRAL_IMAGE{ending}"
    return write_tiff(image, CUBE, driver="ENVI" if ending == ".BSQ" else "GTiff"), folder / (ENMAP + metadata)


@pytest.mark.parametrize(
    ("ending", "metadata"), [(".TIF", "METADATA.XML"), ("_COG.tif", "METADATA.xml"), (".BSQ", "METADATA.XML")]
)
def test_enmap_by_either_file_or_its_folder(tmp_path, ending, metadata):
    files = write_enmap(tmp_path, ending, metadata)
    for scene in map(open_scene, (*files, tmp_path)):
        check(scene, 1e-4)
        assert (scene.nodata, scene.bands.fwhm[0]) == (-32768, 7)
        assert set(files) <= set(scene.files)


def test_enmap_zipped(tmp_path):
    with zipfile.ZipFile(tmp_path / "order.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in write_enmap(tmp_path):
            archive.write(file, f"product/{file.name}")
    check(open_scene(tmp_path / "order.zip"), 1e-4)


def test_desis(tmp_path):
    image = write_tiff(tmp_path / "DESIS-HSI-L2A-DT01-SPECTRAL_IMAGE.tif", CUBE)
    lists = {"wavelength": f"{{{str(CENTRES)[1:-1]}}}", "data_gain_values": "{1e-4, 1e-4, 1e-4, 1e-4, 1e-4}"}
    write_envi(tmp_path / "scratch", CUBE, header=image.with_suffix(".hdr"), data_ignore_value=-32768, **lists)
    (tmp_path / "DESIS-HSI-L2A-DT01-METADATA.xml").write_text("<hsi_doc/>")
    for file in tmp_path.glob("DESIS*"):
        check(open_scene(file), 1e-4)
        assert open_scene(file).nodata == -32768


@pytest.mark.parametrize("inset", [15, 0], ids=["corners are centres", "corners are edges"])
def test_prisma(tmp_path, inset):
    stored = np.pad(CUBE.astype("uint16"), ((0, 0), (0, 0), (0, 1))).transpose(0, 2, 1)
    with h5py.File(tmp_path / "PRS_L2D_STD_0001.he5", "w") as file:
        fields = file.create_group("HDFEOS/SWATHS/PRS_L2D_HCO/Data Fields")
        fields["VNIR_Cube"], fields["SWIR_Cube"] = stored[:, [5, 1, 0]], stored[:, [4, 3, 2, 5]]
        fields["VNIR_PIXEL_L2_ERR_MATRIX"] = np.zeros((6, 3, 8), "uint8")
        file.attrs.update(
            List_Cw_Vnir=[0, 950, 450], List_Cw_Swir=[2200, 1400, 920, 0], Epsg_Code=32633,
            List_Fwhm_Vnir=[0, 9, 8], List_Fwhm_Swir=[12, 11, 10, 0],
            L2ScaleVnirMin=0, L2ScaleVnirMax=1, L2ScaleSwirMin=0, L2ScaleSwirMax=2,
            Product_ULcorner_easting=500_000 + inset, Product_ULcorner_northing=5_800_000 - inset,
            Product_LRcorner_easting=500_240 - inset, Product_LRcorner_northing=5_799_820 + inset,
        )  # fmt: skip
    scene = open_scene(tmp_path / "PRS_L2D_STD_0001.he5")
    check(scene, np.array([1, 1, 2, 2, 2]) / 65535)
    assert scene.bands.fwhm.tolist() == [8, 9, 10, 11, 12]
    assert np.array_equal(scene.read_stored(bands=np.array([4, 2])), CUBE[:, :, [4, 2]])


@pytest.mark.parametrize("flagged", [True, False])
def test_emit_bad_bands(tmp_path, flagged):
    cube = CUBE.astype("f4")
    cube[:, :, 3] = 1 if flagged else -0.01
    flags = {"good_wavelengths": np.array([1, 1, 1, 0, 1], "u1")} if flagged else {}
    scene = open_scene(write_emit(tmp_path / "e.nc", cube, wavelengths=CENTRES, fwhm=[8.5] * 5, **flags))
    assert (scene.usable.tolist(), scene.bands.wavelengths.tolist(), scene.bands.fwhm[0]) == (
        [0, 1, 2, 4],
        CENTRES,
        8.5,
    )


def test_emit_windows_follow_the_lookup_table(tmp_path):
    cube = random_cube((30, 20, 5), "f4")
    lines, samples = (np.random.default_rng(size).integers(0, size + 1, (25, 35)) for size in (30, 20))
    expected = np.where((lines * samples > 0)[..., None], cube[lines - 1, samples - 1], -9999)
    scene = open_scene(write_emit(tmp_path / "e.nc", cube, lines, samples))
    assert np.array_equal(
        scene.read_stored(slice(3, 22, 2), slice(5, None, 3), np.array([4, 1])), expected[3:22:2, 5::3, [4, 1]]
    )


def test_neon(tmp_path):
    scene = open_scene(write_neon(tmp_path / "n.h5", CUBE, CENTRES))
    check(scene, 1e-4)
    assert (scene.usable.tolist(), scene.nodata) == ([0, 1, 2, 4], -9999)


def test_tanager(tmp_path):
    with h5py.File(tmp_path / "t.h5", "w") as file:
        grid = file.create_group("HDFEOS/GRIDS/HYP")
        grid.attrs["epsg_code"] = 32633
        cube = grid.create_dataset(
            "Data Fields/surface_reflectance", data=CUBE.transpose(2, 0, 1).astype("f4"), chunks=(2, 4, 4)
        )
        cube.attrs.update(wavelengths=CENTRES, fwhm=[5.5] * 5, good_wavelengths=[1, 1, 1, 0, 1], _FillValue=-9999.0)
        grid["Data Fields/surface_reflectance_uncertainty"] = cube[...]
        grid["Data Fields/nodata_pixels"] = np.zeros((6, 8), "u1")
        corners = "UpperLeftPointMtrs=(500000.0,5800000.0)\n\t\tLowerRightMtrs=(500240.0,5799820.0)"
        file["HDFEOS INFORMATION/StructMetadata.0"] = np.bytes_(corners)
    scene = open_scene(tmp_path / "t.h5")
    check(scene)
    assert (scene.usable.tolist(), scene.bands.fwhm[0]) == ([0, 1, 2, 4], 5.5)


@pytest.mark.parametrize("swath", [False, True])
def test_aviris_netcdf(tmp_path, swath):
    with h5py.File(tmp_path / "AV3_RFL_ORT.nc", "w") as file:
        file["reflectance/reflectance"] = (CUBE.T if swath else CUBE.transpose(2, 0, 1)).astype("f4")
        file["reflectance/wavelength"] = CENTRES
        file["transverse_mercator"] = 0
        file["transverse_mercator"].attrs.update(
            spatial_ref=CRS.from_epsg(32633).to_wkt(), GeoTransform="500000 30 0 5800000 0 -30"
        )
        if swath:
            file["geolocation_lookup_table/sample"], file["geolocation_lookup_table/line"] = np.indices((6, 8)) + 1
    check(open_scene(tmp_path / "AV3_RFL_ORT.nc"))


@pytest.mark.parametrize("order", [(2, 0, 1), (1, 0, 2)])
def test_netcdf_is_placed_by_its_coordinates(tmp_path, order):
    with h5py.File(tmp_path / "a.nc", "w") as file:
        file["cube"], file["crs"] = CUBE.transpose(order), 0
        file["cube"].attrs["scale_factor"] = 0.5
        file["crs"].attrs.update(crs_wkt=CRS.from_epsg(32633).to_wkt(), GeoTransform="500000 30 0 5800000 0 -30")
        axes = ("y", 5_799_835 + 30 * np.arange(6)), ("x", 500_015 + 30 * np.arange(8)), ("wavelength", CENTRES)
        for dimension, (name, values) in zip(file["cube"].dims, (axes[axis] for axis in order), strict=True):
            file[name] = values
            file[name].make_scale()
            dimension.attach_scale(file[name])
    northwards = Grid(6, 8, UTM.crs, Affine(30, 0, 500_000, 0, 30, 5_799_820))
    check(open_scene(tmp_path / "a.nc"), 0.5, northwards)


def test_hyperion(tmp_path):
    name = "EO1H1830342004245110PY_{}"
    for number, band in zip((1, 8, 57, 77, 224), CUBE.transpose(2, 0, 1), strict=True):
        write_tiff(tmp_path / name.format(f"B{number:03}_L1T.TIF"), band)
    (tmp_path / name.format("MTL_L1T.TXT")).write_text("SCALING_FACTOR_VNIR = 40\nSCALING_FACTOR_SWIR = 100\n")
    for opened in ("MTL_L1T.TXT", "B057_L1T.TIF"):
        scene = open_scene(tmp_path / name.format(opened))
        assert (scene.grid, len(scene.bands)) == (UTM, 242)
        assert scene.bands.wavelengths[scene.usable] == pytest.approx([427.55, 925.85, 912.53, 2395.53], abs=0.5)
        assert scene.read().values == pytest.approx(CUBE[:, :, 1:] / [40, 40, 100, 100])


def test_metadata_without_its_image(tmp_path):
    image, metadata = write_enmap(tmp_path)
    image.unlink()
    with pytest.raises(SpddaError, match="SPECTRAL_IMAGE, which is missing"):
        open_scene(metadata)
