"""The manual's examples run, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest

from spdda_engine import open_labels, open_scene, save_cube, save_map
from spdda_engine.project.storage import save_project
from spdda_engine.training.loop import Loop
from tests.project.fields import labelled_project, write_labels, write_scene

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def block(language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs/commands.md").read_text("utf-8"), re.DOTALL)[1]


def test_the_commands_and_the_python_example(spdda, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    outputs = {}
    for line in block("sh").splitlines():
        code, outputs[line.split()[1]], errors = spdda(line.removeprefix("spdda "))
        assert code == 0, errors
    exec(block("python"), {})
    for output in (outputs["assess"], capsys.readouterr().out):
        assert float(re.search(r"([\d.]+)%", output)[1]) > 40  # OA comes first; an SVM gets 36


@pytest.fixture
def examples(spdda, tmp_path, monkeypatch):
    """The working folder has small files under the names that the other pages use, and trainings are short."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Loop, "_length", lambda loop: 20)
    save_project(labelled_project(tmp_path), tmp_path / "fields.spdda-project")
    for folder in ("flights", "maps"):
        (tmp_path / folder).mkdir()
    for name in ("scene", "north", "flights/east"):
        write_scene(tmp_path / f"{name}.hdr")
    for name in ("other", "south"):
        save_cube(open_scene("target.hdr"), f"{name}.tif")
    labels = open_labels(write_labels(tmp_path / "labels.hdr"))
    for name in ("fields.gpkg", "reference.gpkg", "source.gpkg", "target.gpkg", "map.tif", "other_map.tif"):
        save_map(labels, name)
    spdda.json("train source.hdr --labels fields.gpkg --out model.spdda")


@pytest.mark.parametrize("name", ["README", "assessment", "many-scenes", "studies", "training-and-mapping"])
def test_the_examples_of_the_other_pages(spdda, examples, name):
    text = next(page for page in PAGES if page.stem == name).read_text("utf-8")
    commands = re.findall(r"(?:^|\| `)spdda ([^`\n]*)", text, re.MULTILINE)
    # Clusters and the paper's benchmarks have tests of their own.
    commands = [command for command in commands if not re.search("--scheduler|study paper", command)]
    assert commands
    for command in commands:
        again = "--overwrite" if "--out" in command else ""
        code, _, errors = spdda(f"{command} {again} {'--seeds 1' if 'study' in command else ''}")
        assert code == 0, (command, errors)
    for program in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        for earlier in ("maps", "study"):
            shutil.rmtree(earlier, ignore_errors=True)
        Path("report.html").unlink(missing_ok=True)
        exec(program, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
