"""All that can be said of a map, for the command line, the window and the report alike."""

from dataclasses import dataclass

from spdda_engine.assessment.accuracy import Assessment
from spdda_engine.assessment.areas import Areas, class_areas
from spdda_engine.assessment.comparison import Comparison, compare
from spdda_engine.assessment.estimates import Estimates, estimate, why_no_intervals
from spdda_engine.assessment.sample import Sample
from spdda_engine.progress import UNWATCHED, Job


@dataclass(frozen=True, eq=False)
class Review:
    assessment: Assessment
    areas: Areas
    estimates: Estimates | None  # only from a probability sample of this map
    comparison: Comparison | None
    notes: tuple[str, ...]


def review(
    assessment: Assessment, *, sample: Sample | None = None, other: Assessment | None = None, job: Job = UNWATCHED
) -> Review:
    """`sample` is the one whose labels were the reference. `other` is a second map against the same labels."""
    areas = class_areas(assessment.class_map, job)
    reason = why_no_intervals(assessment, sample, areas)
    estimates = estimate(assessment, sample, areas) if sample and not reason else None
    notes = [*assessment.class_map.notes, *assessment.reference.notes, *assessment.notes]
    if other:
        notes += [f"Second map: {note}" for note in (*other.class_map.notes, *other.notes) if note not in notes]
    notes.append(
        reason or "The sample favours small classes, so quote the area-adjusted figures, not the plain counts."
    )
    return Review(assessment, areas, estimates, compare(assessment, other, job) if other else None, tuple(notes))
