"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
