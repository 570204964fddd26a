"""A scene's random sample, with the classes that the user has given its points."""

from dataclasses import dataclass, replace

import numpy as np

from spdda_engine.assessment.sample import Sample


@dataclass(frozen=True, eq=False)
class Points:
    rows: tuple[int, ...]
    cols: tuple[int, ...]
    labels: tuple[int, ...]  # each point's true class, or 0 so far
    seal: str  # as in `Sample`
    origin: str  # the map that they were drawn from, in words

    @classmethod
    def of(cls, sample: Sample, origin: str) -> "Points":
        return cls(
            tuple(sample.rows.tolist()), tuple(sample.cols.tolist()), (0,) * len(sample.rows), sample.seal, origin
        )

    @property
    def sample(self) -> Sample:
        return Sample(np.array(self.rows), np.array(self.cols), self.seal)

    @property
    def labelled(self) -> int:
        return len(self.labels) - self.labels.count(0)

    @property
    def next_up(self) -> int:
        """The first point without a label, or else the last."""
        return self.labels.index(0) if 0 in self.labels else len(self.labels) - 1

    def with_label(self, point: int, class_id: int) -> "Points":
        return replace(self, labels=(*self.labels[:point], class_id, *self.labels[point + 1 :]))

    def without_class(self, class_id: int, heir: int | None) -> "Points":
        return replace(self, labels=tuple((heir or 0) if one == class_id else one for one in self.labels))
