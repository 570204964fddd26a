import json
import os
from pathlib import Path

import pytest

from spdda_engine.cli.app import main

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def shared():
    """The folder of real scenes beside the repository, which may not be redistributed."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the real scenes in ../shared")
    return folder


class CommandLine:
    """Runs `spdda` in this process. Takes a string of words, then arguments that may hold spaces."""

    def __init__(self, monkeypatch, capsys):
        self.monkeypatch, self.capsys = monkeypatch, capsys

    def __call__(self, words, *more):
        """The exit code, standard output and standard error."""
        self.monkeypatch.setattr("sys.argv", ["spdda", *words.split(), *map(str, more)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *self.capsys.readouterr()

    def json(self, words, *more):
        code, output, errors = self(words, *more, "--json")
        assert code == 0, errors
        return json.loads(output)


@pytest.fixture
def spdda(monkeypatch, capsys):
    return CommandLine(monkeypatch, capsys)


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SPDDA_HOME", str(tmp_path / "home"))
