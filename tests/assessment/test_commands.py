import csv
import html
import re
import shlex
from pathlib import Path

import numpy as np
import pyogrio.raw
import pytest

from spdda_engine import Settings, open_labels, open_scene, save_map, train
from tests.assessment.maps import UTM, map_of, speckled
from tests.synthetic import WAVELENGTHS, cube_of, field_ids, interiors, write_envi

NAMES = {1: '=1+1, "wet"', 2: "<script>alert(1)</script>", 3: "森林 $x$"}
TRUTH = field_ids()
MAPPED = speckled(TRUTH, 0.3, 3)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_map(map_of(MAPPED, NAMES, UTM), "map.tif")
    save_map(map_of(TRUTH, NAMES, UTM), "truth.tif")


@pytest.fixture
def model(files):
    scene = open_scene(write_envi("scene.hdr", cube_of(TRUTH), WAVELENGTHS))
    save_map(map_of(interiors(TRUTH), NAMES), "labels.tif")
    train(scene, open_labels("labels.tif", scene), Settings(steps=4, batch_size=16, seed=7)).save("m.spdda")


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_assess_writes_figures_tables_and_the_error_map(spdda):
    found = spdda.json("assess map.tif --labels truth.tif --against truth.tif --csv tables --errors errors.tif")
    assert found["oa"] == pytest.approx(np.mean(MAPPED == TRUTH))
    assert (found["classes"], found["against"]["oa"], found["estimates"]) == ([*NAMES.values()], 1, None)
    assert found["areas"]["hectares"] == pytest.approx(0.09 * np.bincount(MAPPED.ravel())[1:])
    assert spdda.json("areas map.tif") == found["areas"]
    np.testing.assert_array_equal(open_labels("errors.tif").ids, 1 + (MAPPED != TRUTH))
    header, *rows = rows_of("tables/confusion.csv")
    assert header[1:] == [row[0] for row in rows] == [f"'{NAMES[1]}", NAMES[2], NAMES[3]]
    assert [list(map(int, row[1:])) for row in rows] == found["confusion"]
    assert Path("tables/confusion.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert "--overwrite" in spdda("assess map.tif --labels truth.tif --csv tables")[2]
    code, shown, _ = spdda("assess map.tif --labels truth.tif --csv tables --overwrite")
    assert (code, NAMES[2] in shown, Path("tables/comparison.csv").exists()) == (0, True, False)


def test_outputs_never_replace_inputs(spdda):
    assert "is an input" in spdda("assess map.tif --labels truth.tif --errors truth.tif --overwrite")[2]
    assert ".html" in spdda("assess map.tif --labels truth.tif --report map.pdf")[2]


def test_the_pairing_can_be_corrected(spdda):
    save_map(map_of(TRUTH, {1: "a", 2: "b", 3: "c"}, UTM), "other.tif")
    code, _, errors = spdda("assess truth.tif --labels other.tif")
    assert (code, "--pair" in errors) == (1, True)
    found = spdda.json("assess truth.tif --labels other.tif --pair b=2 --pair", f"a={NAMES[1]}")
    assert (found["producers"], found["only_in_reference"]) == ([1, 1, None, 0], ["c"])


@pytest.mark.parametrize("place", [UTM, (None, None)])
def test_a_sample_is_labelled_in_a_spreadsheet_and_read_back(spdda, place):
    save_map(map_of(MAPPED, NAMES, place), "map.tif", overwrite=True)
    assert spdda.json("sample map.tif --points 90 --out points.csv") == {"points": 90}
    assert "class" in spdda("assess map.tif --labels points.csv")[2]
    header, *rows = rows_of("points.csv")
    for row in rows:
        row[1] = NAMES[TRUTH[int(row[2]), int(row[3])]]

    def assessed(rows):
        """As saved where the decimal mark is a comma."""
        with Path("points.csv").open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=";").writerows([header, *([c.replace(".", ",") for c in row] for row in rows)])
        return spdda.json("assess map.tif --labels points.csv --report report.html --overwrite")

    found = assessed(sorted(rows, key=lambda row: row[1]))
    assert found["oa"] == pytest.approx(np.mean([NAMES[MAPPED[int(row[2]), int(row[3])]] == row[1] for row in rows]))
    assert (
        abs(found["estimates"]["overall"]["value"] - np.mean(MAPPED == TRUTH)) < found["estimates"]["overall"]["margin"]
    )
    assert "Area-adjusted" in Path("report.html").read_text("utf-8")
    assert spdda.json("assess truth.tif --labels points.csv")["estimates"] is None
    assert assessed(rows[:-1])["estimates"] is None


def test_a_sample_is_labelled_in_a_gis_and_read_back(spdda):
    spdda.json("sample map.tif --points 60 --out points.gpkg")
    about, _, shapes, columns = pyogrio.raw.read("points.gpkg")
    columns[1] = np.array([NAMES[value] for value in TRUTH[columns[2], columns[3]]], object)
    pyogrio.raw.write("done.gpkg", shapes, columns, about["fields"], geometry_type="Point", crs=about["crs"])
    hectares = spdda.json("assess map.tif --labels done.gpkg")["estimates"]["hectares"]
    assert sum(hectares["value"]) == pytest.approx(0.09 * TRUTH.size)


def test_the_report_is_whole_and_its_commands_repeat_the_work(spdda, model, tmp_path):
    first = spdda.json("assess map.tif --labels truth.tif --model m.spdda --report", tmp_path / "report.html")
    page = Path("report.html").read_text("utf-8")
    assert "<script" not in page
    assert all(name in html.unescape(page) for name in NAMES.values())
    assert str(tmp_path) not in page
    assert re.findall(r'(?:src|href)="([^,]*)', page) == ["data:image/png;base64"] * 4
    assert all(part in page for part in (f"{first['oa']:.1%}", "Seed: 7", "PSNR", "Bands used", "Batch size", "torch"))
    training, assessing = (shlex.split(html.unescape(line))[1:] for line in re.findall("<pre>(.*)</pre>", page))
    assert spdda.json("", *training, "--overwrite")["steps"] == 4
    assert spdda.json("", *assessing, "--overwrite") == first


def test_classify_cleans_up_and_keeps_the_raw_map(spdda, model):
    spdda.json("classify m.spdda scene.hdr --out plain.tif --confidence sure.tif")
    confidence = open_scene("sure.tif").read_stored()[..., 0]
    least = int(np.median(confidence)) + 1
    spdda.json(f"classify m.spdda scene.hdr --out out.img --min-confidence {least}")
    raw, cleaned = open_labels("out_raw.img"), open_labels("out.img")
    np.testing.assert_array_equal(raw.ids, open_labels("plain.tif").ids)
    np.testing.assert_array_equal(cleaned.ids, np.where(confidence < least, 4, raw.ids))
    assert spdda.json("assess out.img --labels truth.tif")["unclassified"] == np.sum(confidence < least)
    assert "georeferenced" in spdda("classify m.spdda scene.hdr --out never.tif --min-hectares 1")[2]
    assert not list(Path().glob("*never*"))
