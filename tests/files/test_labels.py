import json
import os
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pytest
import rasterio
import rasterio.warp
import scipy.io
import shapely
from affine import Affine

from spdda_engine.errors import ChoiceNeeded, SpddaError
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.coverage import labels_with_data
from spdda_engine.labels.open import open_labels
from spdda_engine.labels.pairing import pair_classes
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.open import open_scene
from tests.files.samples import UTM, counts, on_map, random_cube, write_envi, write_tiff, write_vectors

VALUES = np.array([[0, 1, 2, 2]], "uint8")
BOXES = [on_map(shapely.box(0, 0, 2, 2)), on_map(shapely.box(4, 0, 7, 1))]
LEGEND = (LabelClass(1, "Bäume", "#00ff00"), LabelClass(2, "water", "#0000ff"))
QML = """<!DOCTYPE qgis PUBLIC 'http://mrcc.com/qgis.dtd' 'SYSTEM'><qgis><pipe><rasterrenderer><colorPalette>
<paletteEntry value="0" label="{}" color="#ffffff"/><paletteEntry value="1" label="Bäume" color="#00FF00"/>
<paletteEntry value="2" label="water" color="#0000ff"/></colorPalette></rasterrenderer></pipe></qgis>"""


def test_legend_from_a_qgis_style(tmp_path):
    (tmp_path / "a.qml").write_text(QML.format("Unclassified"), encoding="utf-8")
    labels = open_labels(write_tiff(tmp_path / "a.tif", VALUES))
    assert labels.classes == LEGEND
    assert tmp_path / "a.qml" in labels.files


@pytest.mark.parametrize("name", ["roof", "Other"])
def test_a_named_class_0_gets_a_free_id(tmp_path, name):
    (tmp_path / "a.qml").write_text(QML.format(name), encoding="utf-8")
    labels = open_labels(write_tiff(tmp_path / "a.tif", VALUES, nodata=255))
    assert (labels.ids.tolist(), labels.classes[2].name) == ([[3, 1, 2, 2]], name)


def test_legend_from_gdal_categories_and_palette(tmp_path):
    with rasterio.open(write_tiff(tmp_path / "a.tif", VALUES), "r+") as raster:
        raster.write_colormap(1, {1: (0, 255, 0), 2: (0, 0, 255)})
    names = "<CategoryNames><Category/><Category>Bäume</Category><Category>water</Category></CategoryNames>"
    (tmp_path / "a.tif.aux.xml").write_text(
        f'<PAMDataset><PAMRasterBand band="1">{names}</PAMRasterBand></PAMDataset>', "utf-8"
    )
    assert open_labels(tmp_path / "a.tif").classes == LEGEND


def test_legend_from_an_esri_table(tmp_path):
    columns = {"Value": [1, 2], "Class_name": ["Bäume", "water"], "Red": [0, 0], "Green": [255, 0], "Blue": [0, 255]}
    write_vectors(tmp_path / "a.tif.vat.shp", BOXES, **columns).unlink()
    assert open_labels(write_tiff(tmp_path / "a.tif", VALUES)).classes == LEGEND


def test_legend_from_an_envi_header(tmp_path):
    lists = {"class_names": "{Nicht klassifiziert, Bäume,\n water}", "class_lookup": "{0,0,0, 0,255,0, 0,0,255}"}
    assert open_labels(write_envi(tmp_path / "a.img", VALUES[:, :, None], classes=3, **lists)).classes == LEGEND


def test_ids_that_do_not_fit_are_renumbered(tmp_path):
    labels = open_labels(write_tiff(tmp_path / "a.tif", np.array([[-1, 1, 311_000, 300]], "int32")))
    assert (labels.ids.tolist(), counts(labels)) == ([[0, 1, 2, 300]], {"1": 1, "311000": 1, "300": 1})


@pytest.mark.parametrize("side", [40, 700], ids=["exact", "interpolated"])
def test_a_raster_in_another_coordinate_system(tmp_path, side):
    grid = Grid(side, side, UTM.crs, UTM.transform @ Affine.rotation(10))
    own = Grid(300, 300, "EPSG:4326", Affine(0.001, 0, 15.001, 0, -0.001, 52.4))
    values = random_cube((300, 300), "uint8")
    rows, cols = np.random.default_rng(0).integers(0, side, (2, 500))
    degrees = rasterio.warp.transform(grid.crs, own.crs, *(grid.transform @ (cols + 0.5, rows + 0.5)))
    x, y = np.floor(~own.transform @ tuple(np.array(degrees))).astype(int)
    expected = np.pad(values, 100)[y + 100, x + 100]
    assert np.array_equal(open_labels(write_tiff(tmp_path / "a.tif", values, own), grid).ids[rows, cols], expected)


def test_only_the_scenes_part_of_a_huge_raster_is_read(tmp_path):
    fine = Affine(1, 0, 400_000, 0, -1, 5_900_000)
    options = {"tiled": True, "blockxsize": 1024, "blockysize": 1024, "sparse_ok": True, "compress": "lzw"}
    with rasterio.open(
        tmp_path / "a.tif", "w", "GTiff", 300_000, 300_000, 1, UTM.crs, fine, "uint8", **options
    ) as raster:
        raster.write(np.full((30, 60), 7, "uint8"), 1, window=((100_000, 100_030), (100_000, 100_060)))
    assert counts(open_labels(tmp_path / "a.tif", UTM)) == {"7": 2}


@pytest.mark.parametrize(
    ("values", "grid", "cause"),
    [
        (np.ones((8, 6), "uint8"), Grid(8, 6), "swapped"),
        (np.ones((6, 8), "uint8"), Grid(6, 8, UTM.crs, Affine.scale(30, -30)), "does not overlap"),
        (random_cube(), UTM, "5 bands"),
    ],
)
def test_unfit_rasters(tmp_path, values, grid, cause):
    with pytest.raises(SpddaError, match=cause):
        open_labels(write_tiff(tmp_path / "a.tif", values, grid), UTM)


def test_a_made_up_position_is_ignored(tmp_path):
    values = random_cube((6, 8), "uint8")
    assert np.array_equal(
        open_labels(write_tiff(tmp_path / "a.tif", values, Grid(6, 8, None, Affine.scale(1, -1))), UTM).ids, values
    )


def test_several_label_arrays(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"train_gt": VALUES.repeat(2, 0), "test_gt": 2 * VALUES.repeat(2, 0)})
    with pytest.raises(ChoiceNeeded) as asked:
        open_labels(tmp_path / "a.mat")
    assert open_labels(tmp_path / "a.mat", **{asked.value.option: asked.value.choices[1]}).ids.max() == 4


@pytest.mark.parametrize("name", ["a.shp", "a.gpkg", "a.geojson"])
def test_vector_formats(tmp_path, name):
    (tmp_path := tmp_path / "Müller's #1 (50%)!").mkdir()
    write_vectors(tmp_path.parent / name, BOXES, name=["Bäume", "水"], area=[0.5, 0.25], id=[1, 2])
    for part in tmp_path.parent.glob("a.*"):
        part.rename(tmp_path / part.name)
    before = sorted(tmp_path.iterdir())
    assert counts(open_labels(tmp_path / name, UTM)) == {"Bäume": 4, "水": 3}
    assert sorted(tmp_path.iterdir()) == before


def test_kml_from_google_earth(tmp_path):
    ring = "15,52.35029,0 15.0009,52.35029,0 15.0009,52.34975,0 15,52.34975,0 15,52.35029,0"
    (tmp_path / "a.kml").write_text(
        '<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Placemark><name>wood</name><Polygon><outerBoundaryIs>'
        f"<LinearRing><coordinates>{ring}</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark>"
        "</Document></kml>"
    )
    assert counts(open_labels(tmp_path / "a.kml", UTM)) == {"wood": 4}


def test_a_geopackage_that_qgis_has_edited(tmp_path):
    path = write_vectors(tmp_path / "a.gpkg", BOXES, name=["a", "b"])
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode=WAL")
    assert counts(open_labels(path, UTM)) == {"a": 4, "b": 3}
    assert list(tmp_path.iterdir()) == [path]


def test_a_zipped_shapefile(tmp_path):
    write_vectors(tmp_path / "a.shp", BOXES, name=["a", "b"])
    with zipfile.ZipFile(tmp_path / "labels.zip", "w") as archive:
        for part in tmp_path.glob("a.*"):
            archive.write(part, f"folder/{part.name}")
    assert counts(open_labels(tmp_path / "labels.zip", UTM)) == {"a": 4, "b": 3}


@pytest.mark.parametrize("part", [".shp", ".dbf", ".shx"])
def test_a_cut_off_or_missing_shapefile_part(tmp_path, part):
    path = write_vectors(tmp_path / "a.shp", BOXES, name=["a", "b"])
    os.truncate(path.with_suffix(part), path.with_suffix(part).stat().st_size - 8)
    with pytest.raises(SpddaError, match="cut off"):
        open_labels(path, UTM)
    path.with_suffix(part).unlink()
    with pytest.raises(SpddaError, match=rf"a\{part}"):
        open_labels(path, UTM)


def test_the_class_field_is_asked_for(tmp_path):
    path = write_vectors(tmp_path / "a.gpkg", BOXES, level_1=["x", "x"], level_2=["b", "a"], level_2_id=[7, 9])
    for wrong in (None, "level_3"):
        with pytest.raises(ChoiceNeeded) as asked:
            open_labels(path, UTM, class_field=wrong)
        assert (asked.value.option, asked.value.choices) == ("class_field", ("level_1", "level_2", "level_2_id"))
    assert [(entry.id, entry.name) for entry in open_labels(path, UTM, class_field="LEVEL_2").classes] == [
        (7, "b"),
        (9, "a"),
    ]


def test_the_layer_is_asked_for(tmp_path):
    for layer in ("train", "test"):
        write_vectors(tmp_path / "a.gpkg", BOXES, layer=layer, name=[layer] * 2)
    with pytest.raises(ChoiceNeeded, match="several layers") as asked:
        open_labels(tmp_path / "a.gpkg", UTM)
    assert asked.value.choices == ("train:name", "test:name")
    assert counts(open_labels(tmp_path / "a.gpkg", UTM, class_field="train:name")) == {"train": 7}
    assert counts(open_labels(tmp_path / "a.gpkg", UTM, variable="test")) == {"test": 7}


def test_untidy_features(tmp_path):
    shapes = {
        "Bow tie": shapely.Polygon([(0, 0), (4, 2), (4, 0), (0, 2)]),
        "twice": shapely.MultiPolygon([shapely.box(0, 4, 2, 6), shapely.box(1, 4, 3, 6)]),
        " bow  TIE": shapely.GeometryCollection([shapely.MultiPoint([(7.5, 0.5, 9), (2.5, 5.5, 9), (20, 0, 9)])]),
        "": shapely.box(0, 0, 8, 6),
    }
    path = write_vectors(
        tmp_path / "a.gpkg", [on_map(shapely.force_2d(shape)) for shape in shapes.values()], name=list(shapes)
    )
    labels = open_labels(path, UTM)
    assert counts(labels) == {"Bow tie": 6, "twice": 5}
    assert [note.rpartition(": ")[2] for note in labels.notes] == ["1."] * 3  # no class, outside, overlap


def test_geojson_in_metres_without_a_coordinate_system(tmp_path):
    feature = {"type": "Feature", "properties": {"class": 3}, "geometry": BOXES[0].__geo_interface__}
    (tmp_path / "a.json").write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}), "utf-16")
    labels = open_labels(tmp_path / "a.json", UTM)
    assert counts(labels) == {"3": 4}
    assert "scene's coordinate system" in labels.notes[0]


def test_geojson_loses_no_feature_in_silence(tmp_path):
    path = write_vectors(tmp_path / "a.geojson", BOXES, name=["a", "b"])
    path.write_text(path.read_text().replace('"Feature"', '"FEATURE"', 1))
    with pytest.raises(SpddaError, match="Feature 1"):
        open_labels(path, UTM)


def test_map_coordinates_need_a_georeferenced_scene(tmp_path):
    with pytest.raises(SpddaError, match="georeferenced"):
        open_labels(write_vectors(tmp_path / "a.gpkg", [shapely.Point(3, 4)], "EPSG:4326", name=["a"]), Grid(6, 8))


@pytest.mark.parametrize("mapped", [False, True])
def test_roi_xml(tmp_path, mapped):
    def listed(*points):
        placed = [UTM.transform @ point if mapped else point for point in points]
        return f"<Coordinates>\n{' '.join(f'{x} {y}' for x, y in placed)}\n</Coordinates>"

    system = rasterio.CRS.from_string(UTM.crs).to_wkt(version="WKT1_ESRI") if mapped else "none"
    (tmp_path / "a.xml").write_text(
        f"""<?xml version="1.0" encoding="UTF-8"?><RegionsOfInterest version="1.1">
        <Region name="ring &amp; dot" color="0,128,0"><GeometryDef><CoordSysStr>{system}</CoordSysStr><Polygon>
        <Exterior><LinearRing>{listed((0, 0), (3, 0), (3, 3), (0, 3), (0, 0))}</LinearRing></Exterior>
        <Interior><LinearRing>{listed((1, 1), (2, 1), (2, 2), (1, 2), (1, 1))}</LinearRing></Interior>
        </Polygon><Point>{listed((5.5, 0.5))}</Point></GeometryDef></Region>
        <Region name="pixel" color="1,2,3"><PixelDef><Coordinates>7 2</Coordinates></PixelDef></Region>
        <Region name="empty" color="1,2,3"/></RegionsOfInterest>"""
    )
    labels = open_labels(tmp_path / "a.xml", UTM)
    assert counts(labels) == {"ring & dot": 9, "pixel": 1, "empty": 0}
    assert (labels.ids[1, 1], labels.ids[0, 5], labels.ids[2, 7], labels.classes[0].colour) == (0, 1, 2, "#008000")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "table",
    [
        "x,y,class\n500045.5,5799925,Grünland\n500225,5799985.5,See\n",
        "Field survey, June\r\n\r\nID;Easting (m);Northing (m);CLASS;;\r\n"
        "1;500045,5;5799925;Grünland\r\n;;;\r\n2;500.225,0;5.799.985,5;See",
        'sep=,\nY,X,Label\n"5,799,925","500,045",Grünland\n5799985,500225," See "\nTotal,,2\n',
        "name\tLatitude\tLongitude\nGrünland\t52,34962\t15,00066\nSee\t52,35016\t15,0033\n",
        "x y class\n15.00066   52.34962 Grünland\n15.0033 52.35016 See\n",
        "row,col,class\n2,1,Grünland\n0,7,See\n",
    ],
)
def test_tables_of_points(tmp_path, table, encoding):
    (tmp_path / "a.csv").write_bytes(table.encode(encoding))
    labels = open_labels(tmp_path / "a.csv", UTM)
    assert (counts(labels), labels.ids[2, 1], labels.ids[0, 7]) == ({"Grünland": 1, "See": 1}, 1, 2)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("500045,5799925,a\n", "names two coordinates"),
        ("x,y,class\n500045,5799925,a\n500045,5,5799925,5,a\n", "Line 3"),
        ("x,y,class\n500045,n/a,a\n", "Line 2.*n/a"),
        ("x,y,class\n1,2,a\n", "col and row"),
        ("x,y,class,site\n500045,5799925,,north\n", "is empty"),
        ("x,y\n500045,5799925\n", "no field"),
    ],
)
def test_unclear_tables(tmp_path, table, cause):
    (tmp_path / "a.csv").write_text(table)
    with pytest.raises(SpddaError, match=cause):
        open_labels(tmp_path / "a.csv", UTM)


def test_labels_without_data_are_left_out(tmp_path):
    cube = random_cube()
    cube[0] = -1
    scene = open_scene(write_tiff(tmp_path / "a.tif", cube, nodata=-1))
    labels = labels_with_data(scene, open_labels(write_vectors(tmp_path / "a.shp", BOXES, name=["a", "b"]), scene))
    assert (counts(labels), labels.notes[-1][-3:]) == ({"a": 2, "b": 0}, " 5.")


@pytest.mark.parametrize(
    ("reference", "mapped", "pairs"),
    [
        (["Low  Vegetation", "water", "soil"], ["WATER", "low_vegetation", "roof"], {1: 2, 2: 1}),
        ([None, None, None], ["a", "b"], {1: 1, 2: 2}),
        (["b", None, None], ["a", "b", None], {1: 2, 3: 3}),
        (["grass, dry"], ["water", "grass; dry"], {1: 2}),
    ],
)
def test_pairing(reference, mapped, pairs):
    tables = ([LabelClass(id_, name, "#000000") for id_, name in enumerate(names, 1)] for names in (reference, mapped))
    assert pair_classes(*tables) == pairs
