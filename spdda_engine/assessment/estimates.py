"""Area-adjusted accuracy and areas from a stratified sample.

The equations are those of Olofsson and others (2014), "Good practices for estimating area and assessing accuracy of
land change", Remote Sensing of Environment 148.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spdda_engine.arrays import Array, Floats
from spdda_engine.assessment.accuracy import Assessment, ratio
from spdda_engine.assessment.areas import Areas
from spdda_engine.assessment.sample import FEWEST, Sample
from spdda_engine.assessment.tally import name_of
from spdda_engine.errors import SpddaError
from spdda_engine.labels.classes import LabelClass

DEVIATIONS = 1.96  # for 95%


class Interval(NamedTuple):
    value: Floats
    margin: Floats  # half the width of the 95% interval


@dataclass(frozen=True, eq=False)
class Estimates:
    classes: tuple[LabelClass, ...]
    points: int
    overall: Interval  # one figure; the others have one for each class
    users: Interval
    producers: Interval
    shares: Interval  # of the mapped ground
    hectares: Interval | None


def estimate(assessment: Assessment, sample: Sample, areas: Areas) -> Estimates:
    """The assessment is of the sample's labels, and the areas are the map's."""
    if reason := why_no_intervals(assessment, sample, areas):
        raise SpddaError(reason)
    counts, absent = assessment.confusion.T, (0, len(assessment.only_in_reference))  # rows are now the strata
    points, weights = counts.sum(axis=1, keepdims=True), np.pad(areas.shares, absent)[:, None]
    within = counts / points.clip(1)
    sampled = points < np.pad(areas.pixels, absent)[:, None]  # a class that is labelled throughout has no error
    variance = within * (1 - within) / (points - 1).clip(1) * sampled
    cells, cell_variance = weights * within, weights**2 * variance
    shares, share_variance, own = cells.sum(axis=0), cell_variance.sum(axis=0), cell_variance.diagonal()
    producers = ratio(cells.diagonal(), shares)
    producer_variance = ratio((1 - producers) ** 2 * own + producers**2 * (share_variance - own), shares**2)
    total = None if areas.hectares is None else areas.hectares.sum()
    return Estimates(
        assessment.classes,
        int(points.sum()),
        overall=_interval(cells.trace(), own.sum()),
        users=_interval(assessment.users, variance.diagonal()),
        producers=_interval(producers, producer_variance),
        shares=_interval(shares, share_variance),
        hectares=None if total is None else _interval(total * shares, total**2 * share_variance),
    )


def why_no_intervals(assessment: Assessment, sample: Sample | None, areas: Areas) -> str | None:
    """None if the labels are a probability sample of this very map."""
    lead, name = "No intervals are given:", name_of(assessment.class_map)
    if sample is None:
        return (
            f"{lead} the labels are not a random sample of {name}, so the figures speak for the labelled pixels only."
        )
    if not sample.is_of(assessment.class_map):
        return f"{lead} the sample was drawn from another map, or before {name} was changed. Draw a new one."
    labels = assessment.reference.ids
    if not sample.is_whole or np.count_nonzero(labels) > np.count_nonzero(labels[sample.rows, sample.cols]):
        return f"{lead} points were added, moved or removed after the sample was drawn. Go back to the points as drawn."
    labelled = labels[sample.rows, sample.cols] > 0
    if not labelled[: labelled.sum()].all():
        return f"{lead} point {labelled.argmin() + 1} was skipped. Label the points in order, the hard ones too."
    points = assessment.confusion.sum(axis=0)[: len(areas.classes)]
    if (short := points < np.minimum(areas.pixels, FEWEST)).any():
        title = areas.classes[short.argmax()].title
        return f"{lead} the class {title} has fewer than {FEWEST} labelled points so far. Label more of the sample."
    return None


def _interval(value: Array, variance: Array) -> Interval:
    return Interval(value, np.where(np.isnan(value), np.nan, DEVIATIONS * np.sqrt(variance)))
