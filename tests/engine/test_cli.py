import json
import signal
import subprocess
import sys

import numpy as np
import pytest
import rasterio

from spdda_engine import load_model, open_scene
from spdda_engine.training import loop
from tests.synthetic import WAVELENGTHS, cube_of, field_ids, interiors, write_envi

TARGET_IDS, TARGET_BANDS = field_ids(seed=9), np.linspace(450, 1250, 15)
PLACE = "{UTM, 1, 1, 400000, 5800000, 30, 30, 33, North, WGS-84}"
TRAIN = "train source.hdr --labels labels.hdr --out model.spdda --steps 40"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_envi("source.hdr", cube_of(field_ids()), WAVELENGTHS)
    write_envi("labels.hdr", interiors(field_ids()))
    cube = (1e4 * cube_of(TARGET_IDS, TARGET_BANDS)).astype(np.int16)
    cube[0, 0] = -9999
    write_envi("target.hdr", cube, TARGET_BANDS, map_info=PLACE, data_ignore_value=-9999)
    write_envi("reference.hdr", TARGET_IDS, map_info=PLACE)


def test_the_whole_job(spdda):
    trained = spdda.json(f"{TRAIN} --for target.hdr --no-casm")
    assert trained["steps"] == 40
    assert trained["patches_per_s"] > 0 < trained["seconds"]
    assert trained["validation"].keys() == {"oa", "aa", "f1", "kappa"}
    card = load_model("model.spdda").card
    assert (
        " ".join(card.command)
        == "train source.img --labels labels.img --for target.img --steps 40 --no-casm --out model.spdda"
    )

    assert spdda.json("classify model.spdda target.hdr --out map.tif --confidence sure.tif")["pixels"] == 48 * 48
    with rasterio.open("map.tif") as written, rasterio.open("sure.tif") as confidence:
        assert (written.crs.to_epsg(), written.transform.c, written.nodata) == (32633, 400000, 0)
        assert written.colormap(1)[1][:3] == tuple(bytes.fromhex(card.classes[0].colour[1:]))
        assert np.array_equal(confidence.read(1) > 0, written.read(1) > 0)
        assert confidence.transform == written.transform

    assessed = spdda.json("assess map.tif --labels reference.hdr")
    assert assessed["oa"] > 0.98
    assert assessed["classes"] == ["1", "2", "3"]
    assert np.sum(assessed["confusion"]) == 48 * 48 - 1

    augmented = spdda.json("augment model.spdda source.hdr --out extended.img --seed 3")
    assert len(open_scene("extended.hdr").bands.wavelengths) == augmented["bands"]
    assert augmented["psnr_db"] > 10
    assert 0 < augmented["sam_std"] < augmented["sam_mean"] < 0.2

    spdda.json("refine model.spdda target.hdr --labels reference.hdr --out refined.spdda")
    assert load_model("refined.spdda").card.refined_on == ("target.img",)


def test_info(spdda):
    facts = spdda.json("info target.hdr --pixel 0 0 --labels reference.hdr")
    assert (facts["rows"], facts["cols"], facts["bands"], facts["dtype"]) == (48, 48, 15, "int16")
    assert (facts["crs"], facts["transform"], facts["nodata"]) == ("EPSG:32633", [30, 0, 4e5, 0, -30, 58e5], -9999)
    assert facts["wavelengths_nm"] == pytest.approx(TARGET_BANDS)
    assert facts["values"] == [-9999] * 15
    assert facts["label_counts"] == {str(n): (TARGET_IDS.ravel()[1:] == n).sum() for n in (1, 2, 3)}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("info nowhere.tif", "nowhere.tif does not exist"),
        ("info source.hdr --pixel 48 0", "rows 0 to 47"),
        (f"{TRAIN} --steps 0", "Steps cannot be 0"),
        (f"{TRAIN} --epochs 2", "only one of them"),
        (f"{TRAIN} --out no/folder.spdda", "does not exist"),
        (f"{TRAIN} --out target.hdr", "already exists"),
        (f"{TRAIN} --out source.hdr --overwrite", "is an input"),
        ("classify source.img target.hdr --out map.tif", "not an SPDDA model"),
    ],
)
def test_bad_input_gets_a_message_before_any_work(spdda, command, message, monkeypatch):
    monkeypatch.delattr(loop.Loop, "run")
    code, output, errors = spdda(command)
    assert (code, output) == (1, "")
    assert message in errors


def test_ctrl_c_saves_the_best_model_so_far(spdda, monkeypatch):
    check = loop.Loop._check
    monkeypatch.setattr(loop.Loop, "_check", lambda self: (check(self), signal.raise_signal(signal.SIGINT)))
    code, output, _ = spdda(f"{TRAIN} --json")
    assert code == 130
    assert load_model("model.spdda").card.outcome.steps == json.loads(output)["steps"] < 40


@pytest.mark.parametrize("arguments", [["--help"], ["train", "--help"], ["info", "target.hdr"]])
def test_help_and_info_do_not_load_torch(arguments):
    program = "import sys; sys.modules['torch'] = None; from spdda_engine.cli.app import main; main()"
    assert subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True).returncode == 0


def test_potsdam_to_berlin(spdda, shared):
    potsdam, berlin = (shared / "formats/real" / name for name in ("enmapbox_potsdam", "enmapbox_berlin"))
    labels = potsdam / "enmap_landcover_unstyled.tif"
    spdda.json("train --steps 500 --out model.spdda", potsdam / "derived_potsdam_mosaic.tif", "--labels", labels)
    spdda.json("classify model.spdda --out map.tif", berlin / "EnMAP_BerlinUrbanGradient.bsq")
    assert spdda.json("assess map.tif --labels", berlin / "landcover_polygon_30m.tif")["kappa"] > 0.1
