import html
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import rasterio
import scipy.io

from spdda_engine import classify, load_model, open_labels, open_scene, save_cube, save_map
from spdda_engine.mapping import batch
from spdda_engine.mapping.finding import find_scenes
from spdda_engine.scene.scene import Scene
from tests.synthetic import WAVELENGTHS, cube_of, field_ids, labels_of, scene_of, write_envi

ALL = "classify m.spdda scenes --out maps"
LAYERS = "--confidence sure.tif --unknown strange.img --probabilities odds.tif"


def names(paths):
    return [Path(path).name for path in paths]


def outcome(spdda, command):
    code, output, _ = spdda(f"{command} --json")
    return code, json.loads(output)


def contents(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir() if file.is_file()}


def test_a_folder_is_mapped_with_its_layers_beside_each_map(spdda):
    found = spdda.json(f"{ALL} {LAYERS}")
    assert (names(found["maps"]), found["pixels"]) == (["a_map.tif", "b_map.tif", "c_map.tif"], 3 * 48 * 48)
    for name in "abc":
        expected = classify(load_model("m.spdda"), open_scene(f"scenes/{name}.hdr"))
        np.testing.assert_array_equal(open_labels(f"maps/{name}_map.tif").ids, expected.ids)
        np.testing.assert_array_equal(open_scene(f"maps/{name}_sure.tif").read_stored()[..., 0], expected.confidence)
        np.testing.assert_array_equal(open_scene(f"maps/{name}_strange.hdr").read_stored()[..., 0], expected.unknown)
        with rasterio.open(f"maps/{name}_odds.tif") as odds:
            assert odds.descriptions == ("water", "grass, dry", "roofs")
            np.testing.assert_allclose(100 * odds.read().max(axis=0), expected.confidence, atol=1)
            np.testing.assert_allclose(odds.read().sum(axis=0), 1, atol=0.01)


def test_what_else_lies_in_the_folder_is_no_scene(spdda):
    scene = scene_of(field_ids())
    write_envi("scenes/labels.hdr", field_ids())
    save_map(labels_of(scene, field_ids()), "scenes/truth.tif")
    save_cube(Scene.from_array(cube_of(field_ids())[..., :3]), "scenes/quicklook.tif")
    scipy.io.savemat("scenes/d_gt.mat", {"map": field_ids()})
    scipy.io.savemat("scenes/d.mat", {"cube": cube_of(field_ids())})
    Path("scenes/c.img").rename("scenes/c")
    for name in ("notes.txt", "._a.hdr", "a.img.aux.xml", "a.sta"):
        Path("scenes", name).write_text("words")
    command = f"classify m.spdda scenes --out scenes --majority 3 {LAYERS}"
    first, second = spdda.json(command), spdda.json(command)
    assert names(first["maps"]) == names(second["already_made"]) == [f"{name}_map.tif" for name in "abcd"]
    assert names(second["passed_over"]) == ["d_gt.mat", "labels.img", "quicklook.tif", "truth.tif"]


def test_a_product_is_one_scene_in_the_folder_or_below_it():
    Path("in/L2A").mkdir(parents=True)
    parts = ("L2A/E-METADATA.XML", "L2A/E-SPECTRAL_IMAGE.TIF", "L2A/E-QL_PIXELMASK.TIF")
    for name in (*parts, "EO1H01_B001_L1T.TIF", "EO1H01_B002_L1T.TIF", "EO1H01_MTL_L1T.TXT"):
        Path("in", name).write_text("only the names count")
    assert names(find_scenes([Path("in")], 24)[0]) == ["EO1H01_MTL_L1T.TXT", "E-METADATA.XML"]
    assert names(find_scenes([Path("in/L2A")], 24)[0]) == ["E-METADATA.XML"]


def test_bad_scenes_are_listed_and_do_not_stop_the_others(spdda):
    os.truncate("scenes/a.img", 100)
    write_envi("c.hdr", cube_of(field_ids()), WAVELENGTHS)
    scipy.io.savemat("scenes/two.mat", {"x": cube_of(field_ids()), "y": cube_of(field_ids()), "gt": field_ids()})
    command = "classify m.spdda gone.tif scenes scenes/b.hdr c.hdr --out maps"
    code, found = outcome(spdda, command)
    assert (code, names(found["maps"])) == (1, ["b_map.tif", "c_map.tif"])
    failures = {Path(failure["scene"]).name: failure["error"] for failure in found["failures"]}
    assert list(failures) == ["gone.tif", "a.img", "two.mat", "c.hdr"]
    assert ("--variable" in failures["two.mat"], "would replace" in failures["c.hdr"]) == (True, True)
    assert "4 of 6 scenes could not be mapped" in spdda(command)[2]


@pytest.mark.parametrize("more", ["", "--overwrite"])
def test_a_stopped_batch_goes_on(spdda, monkeypatch, more):
    def interrupted(model, scene, **options):
        if scene.name == "b.img":
            signal.raise_signal(signal.SIGINT)
        return classify(model, scene, **options)

    with monkeypatch.context() as patch:
        patch.setattr(batch, "classify", interrupted)
        assert spdda(f"{ALL} {more}")[0] == 130
    written = Path("maps/a_map.tif").stat().st_mtime_ns
    found = spdda.json(f"{ALL} {more}")
    assert (names(found["already_made"]), found["pixels"]) == (["a_map.tif"], 2 * 48 * 48)
    assert Path("maps/a_map.tif").stat().st_mtime_ns == written


def test_a_kill_before_any_renaming_is_survived(spdda, monkeypatch):
    """Each copy of the folder is what a kill at that moment would have left."""
    command, moments, rename = "classify m.spdda scenes/a.hdr --majority 3 --unknown u.img --out", [], Path.replace

    def copying(draft, target):
        if target.parent.name == "maps":
            moments.append(shutil.copytree("maps", f"killed{len(moments)}"))
        return rename(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copying)
        spdda.json(command, "maps")
    assert len(moments) >= 8
    for folder in moments:
        assert spdda.json(command, folder)["already_made"] == []
        assert contents(folder) == contents("maps")


def test_a_killed_process_is_resumed(spdda):
    program = (
        "import os; from spdda_engine.mapping import batch; from spdda_engine.cli.app import main; "
        "save = batch.save_map; "
        "batch.save_map = lambda made, path, job: os._exit(9) if path.name == 'b_map.tif' else save(made, path); main()"
    )
    assert subprocess.run([sys.executable, "-c", program, *f"{ALL} {LAYERS}".split()]).returncode == 9
    found = spdda.json(f"{ALL} {LAYERS}")
    assert (names(found["already_made"]), len(found["maps"])) == (["a_map.tif"], 3)


def change_a_pixel():
    with Path("scenes/a.img").open("r+b") as file:
        file.write(b"\1")


def export_another_map():
    save_map(labels_of(scene_of(field_ids()), field_ids(seed=5)), "maps/a_map.tif", overwrite=True)


@pytest.mark.parametrize(
    ("change", "more"),
    [
        (lambda: shutil.copy("other.spdda", "m.spdda"), ""),
        (change_a_pixel, ""),
        (export_another_map, ""),
        (lambda: Path("maps/a_map.tif.spdda.json").write_text("{"), ""),
        (lambda: None, "--majority 3"),
    ],
)
def test_another_map_is_neither_taken_for_finished_nor_replaced_unasked(spdda, change, more):
    command = "classify m.spdda scenes/a.hdr --out maps"
    spdda.json(command)
    change()
    before = contents("maps")
    code, found = outcome(spdda, f"{command} {more}")
    assert (code, found["maps"], contents("maps")) == (1, [], before)
    assert "--overwrite" in found["failures"][0]["error"]
    assert spdda.json(f"{command} {more} --overwrite")["pixels"] == 48 * 48


def test_a_missing_layer_is_made_and_a_named_map_is_made_anew_on_request(spdda):
    command = "classify m.spdda scenes/a.hdr --out map.gpkg"
    runs = ("", "", "--unknown u.tif", "--unknown u.tif", "--overwrite")
    assert [spdda.json(f"{command} {more}")["pixels"] > 0 for more in runs] == [True, False, True, False, True]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("scenes --out map.tif", "Give --out a folder"),
        (". --out maps", "There is no scene in"),
        ("scenes --out maps --unknown layers/u.tif", "without a folder"),
        ("scenes --out maps --unknown u.png", "does not tell which format"),
        ("scenes/a.hdr --out map.tif --unknown map.img", "a name of their own"),
        ("scenes/a.hdr --out map.tif --unknown scenes/a.img --overwrite", "is an input"),
    ],
)
def test_bad_options_get_a_message_before_any_work(spdda, words, message):
    code, output, errors = spdda(f"classify m.spdda {words}")
    assert (code, output, list(Path().glob("map*"))) == (1, "", [])
    assert message in errors


def test_the_report_says_how_the_map_was_made(spdda):
    def report(model):
        spdda.json(f"assess map.tif --labels truth.hdr --report report.html --overwrite --model ../{model}")
        return html.unescape(Path("report.html").read_text("utf-8"))

    os.chdir("scenes")
    write_envi("truth.hdr", field_ids())
    spdda.json("classify ../m.spdda a.hdr --out map.tif --majority 3")
    page = report("m.spdda")
    assert "of a.img is unlike anything" in page
    assert "another model" not in page
    command = re.findall("<pre>(.*)</pre>", page)[1]
    assert shlex.split(command) == ["spdda", "classify", "m.spdda", "a.hdr", "--out", "map.tif", "--majority", "3"]
    assert "another model" in report("other.spdda")
    save_map(labels_of(scene_of(field_ids()), field_ids()), "map.tif", overwrite=True)
    page = report("m.spdda")
    assert ("unlike anything" in page, "spdda classify" in page, "is not known" in page) == (False, False, True)
