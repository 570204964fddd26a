"""Which methods each study sets side by side."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from spdda_engine.errors import SpddaError
from spdda_engine.settings import RecipeName, Settings

if TYPE_CHECKING:
    from spdda_engine.studies.paper import Benchmark
    from spdda_engine.studies.peers import PeerName

StudyName = Literal["comparison", "modules", "schedules", "realism"]
STUDIES: dict[StudyName, str] = {
    "comparison": "Comparison",
    "modules": "Module ablation",
    "schedules": "λ schedules",
    "realism": "Realism against diversity",
}
SWITCHES = {"casm": "CASM", "spatial_fidelity": "L_SF", "spectral_continuity": "L_SC"}
MODULES = ((0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, 0, 1), (0, 1, 1), (1, 1, 1))  # the paper's order
SCHEDULES: dict[str, dict[str, object]] = {
    **{f"Fixed {value}": {"schedule": "fixed", "fixed_lambda": value} for value in (0.1, 0.5, 1.0, 1.5, 2.0)},
    "Halfway (Var_E)": {"schedule": "halfway"},
    "Threshold (Var_S)": {"schedule": "threshold"},
    "Adaptive (Eq. 7)": {},
}
SEEDS, MOST_SEEDS = 3, 100


class Variant(NamedTuple):
    title: str
    method: "Settings | PeerName"
    published: tuple[float, ...] = ()  # the paper's OA, and in the comparison its F1 and kappa


@dataclass(frozen=True, slots=True)
class Plan:
    studies: tuple[StudyName, ...] = tuple(STUDIES)
    settings: Settings = field(default_factory=Settings)  # the recipe that is taken apart, the budget, the first seed
    seeds: int = SEEDS
    benchmark: "Benchmark | None" = None

    def __post_init__(self) -> None:
        if not 1 <= self.seeds <= MOST_SEEDS:
            raise SpddaError(f"A study takes 1 to {MOST_SEEDS} seeds, not {self.seeds}.")
        if self.settings.recipe == "plain" and set(self.studies) - {"comparison"}:
            raise SpddaError("The plain recipe has no generator to take apart. Choose default or paper.")

    def variants(self, study: StudyName) -> list[Variant]:
        if study == "comparison":
            return self._comparison()
        changes = SCHEDULES if study == "schedules" else _module_changes()
        published: tuple[float, ...] = ()
        if self.benchmark and self.settings.recipe == "paper" and study != "realism":
            published = getattr(self.benchmark, study)
        whole = self._whole(self.settings.recipe)
        return [
            Variant(title, whole.model_copy(update=change), published[place : place + 1])
            for place, (title, change) in enumerate(changes.items())
        ]

    def _comparison(self) -> list[Variant]:
        """At its own length the paper recipe takes hours, so it joins only when chosen or given a length."""
        from spdda_engine.studies.peers import PEERS

        variants = [Variant(title, name) for name, title in PEERS.items()]
        variants += [Variant(f"Recipe {name}", self._whole(name)) for name in ("plain", "default")]
        if self.settings.recipe == "paper" or self.settings.steps or self.settings.epochs:
            variants.append(
                Variant("Recipe paper", self._whole("paper"), self.benchmark.scores if self.benchmark else ())
            )
        return variants

    def _whole(self, recipe: RecipeName) -> Settings:
        """With every switch that a study varies at its default."""
        values = self.settings.model_dump(exclude={*SWITCHES, "schedule", "fixed_lambda"}) | {"recipe": recipe}
        if self.benchmark and recipe == "paper" and not (self.settings.steps or self.settings.epochs):
            values["epochs"] = self.benchmark.epochs
        return Settings.model_validate(values)


def _module_changes() -> dict[str, dict[str, object]]:
    changes: list[dict[str, object]] = [dict(zip(SWITCHES, map(bool, row), strict=True)) for row in MODULES]
    return {" + ".join(SWITCHES[name] for name, on in change.items() if on) or "None": change for change in changes}
