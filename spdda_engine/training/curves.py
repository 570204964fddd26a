"""What a training records."""

from dataclasses import dataclass

from spdda_engine.arrays import Floats

# The columns of `Curves.losses`, with their titles. Those of the generator are NaN in a recipe without one.
LOSSES = {
    "lambda": "λ",
    "spatial_fidelity": "L_SF",
    "spectral_continuity": "L_SC",
    "source": "Source cross-entropy",
    "extended": "Extended cross-entropy",
    "intermediate": "Intermediate cross-entropy",
    "contrastive": "Contrastive",
}


@dataclass(frozen=True, eq=False)
class Curves:
    losses: Floats  # a row for each step, from step 1
    validation: Floats  # a row for each check: the step, the overall accuracy and the mean class accuracy

    def __getitem__(self, name: str) -> Floats:
        return self.losses[:, list(LOSSES).index(name)]
