"""What a training records."""

from dataclasses import dataclass

import numpy as np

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

    def smoothed(self, name: str, width: int) -> tuple[Floats, Floats]:
        """The last step of each stretch of so many, and a loss's mean over it."""
        starts = np.arange(0, len(self.losses), width)
        ends = np.minimum(starts + width, len(self.losses))
        return ends.astype(float), np.add.reduceat(self[name], starts) / (ends - starts)

    @property
    def joined_at(self) -> int | None:
        """The step after which the held-out labels trained too. That shows once a check is overdue."""
        steps = self.validation[:, 0]
        return int(steps[-1]) if len(steps) and len(self.losses) > steps[-1] + steps[0] else None
