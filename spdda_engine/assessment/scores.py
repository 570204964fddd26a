"""The figures of a confusion matrix, whose rows are the reference."""

import numpy as np
from pydantic import BaseModel, ConfigDict

from spdda_engine.arrays import Array, Floats, Integers


class Scores(BaseModel):
    model_config = ConfigDict(frozen=True)

    oa: float  # overall accuracy
    aa: float  # the mean recall of the reference's classes
    f1: float  # weighted by support
    kappa: float

    @classmethod
    def of(cls, confusion: Array) -> "Scores":
        shares = confusion / confusion.sum()
        right, truth, mapped = shares.diagonal(), shares.sum(axis=1), shares.sum(axis=0)
        present, chance = truth > 0, truth @ mapped
        return cls(
            oa=right.sum(),
            aa=(right[present] / truth[present]).mean(),
            f1=(2 * right * truth)[present] @ (1 / (truth + mapped)[present]),
            kappa=(right.sum() - chance) / (1 - chance) if chance < 1 else 0.0,
        )

    def __str__(self) -> str:
        return f"OA {self.oa:.1%}, mean class accuracy {self.aa:.1%}, F1 {self.f1:.3f}, kappa {self.kappa:.3f}"


def confusion_matrix(truth: Integers, mapped: Integers, size: int, weights: Floats | None = None) -> Array:
    """Classes are numbered from 0 to `size` - 1."""
    return np.bincount(truth.astype(np.int64) * size + mapped, weights, size * size).reshape(size, size)
