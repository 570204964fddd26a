"""A study's folder: its tables and plots, and the finished runs from which it resumes."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from pydantic import ValidationError

from spdda_engine.errors import SpddaError
from spdda_engine.files import atomic, check_output, make_folder, reading
from spdda_engine.studies.findings import Findings
from spdda_engine.studies.plan import STUDIES, Plan
from spdda_engine.studies.runs import Result, Run

FORMAT_VERSION = 1
RECORD, RUNS = "study.json", "runs"


@dataclass(frozen=True, slots=True)
class Folder:
    path: Path
    origin: str  # stands for the inputs and the release; a run is filed under that and its own settings

    @classmethod
    def claim(cls, path: Path, checksum: str, plan: Plan, *, overwrite: bool, inputs: Sequence[Path]) -> "Folder":
        """The tables of other inputs or settings are removed, and only with `overwrite`."""
        release = metadata.version("spdda")
        record = {
            "format": FORMAT_VERSION,
            "release": release,
            "inputs": checksum,
            "benchmark": plan.benchmark and plan.benchmark.name,
            "settings": plan.settings.model_dump(),
        }
        content, file = json.dumps(record, indent=1).encode(), path / RECORD
        make_folder(path)
        with reading(file):
            resumed = file.is_file() and file.read_bytes() == content
        if file.exists() and not resumed and not overwrite:
            raise SpddaError(
                f"{path} holds a study of other scenes, labels or settings, or by another release. "
                "Choose another folder, or replace its tables with --overwrite."
            )
        outputs = [path / f"{study}{suffix}" for study in STUDIES for suffix in (".csv", ".png")]
        for output in (file, *outputs):
            check_output(output, overwrite=overwrite or resumed, inputs=inputs)
        make_folder(path / RUNS)
        if not resumed:
            with atomic(file, stale=outputs) as draft:
                draft.write_bytes(content)
        return cls(path, f"{release} {checksum}")

    def recall(self, run: Run) -> Result | None:
        try:
            return Result.model_validate_json(self._file(run).read_bytes())
        except (OSError, ValidationError):  # a damaged run is simply made again
            return None

    def remember(self, result: Result) -> None:
        with atomic(self._file(result.run)) as draft:
            draft.write_text(result.model_dump_json(indent=1), "utf-8")

    def publish(self, findings: Findings) -> None:
        for suffix, content in ((".csv", findings.table().csv()), (".png", findings.plot())):
            with atomic(self.path / f"{findings.study}{suffix}") as draft:
                draft.write_bytes(content)

    def _file(self, run: Run) -> Path:
        key = hashlib.sha256(f"{self.origin} {run.model_dump_json()}".encode()).hexdigest()
        return self.path / RUNS / f"{key[:24]}.json"
