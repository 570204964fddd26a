"""How well the spectra of labelled classes can be told apart."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from spdda_engine.arrays import Floats
from spdda_engine.labels.classes import LabelClass

COMPONENTS = 10  # in all bands, any two small samples would seem far apart
CONFUSED, DISTINCT = 1.0, 1.8
FEWEST_PIXELS = 30
MOST_NAMED = 3


class Pair(NamedTuple):
    first: LabelClass
    second: LabelClass
    distance: float  # Jeffries-Matusita: 0 is alike, 2 is wholly apart

    @property
    def verdict(self) -> str:
        return "poor" if self.distance < CONFUSED else "fair" if self.distance < DISTINCT else "good"


def separability(classes: Sequence[LabelClass], samples: Mapping[int, Floats]) -> list[Pair]:
    """Every pair of classes that have samples, the most alike first."""
    present = [entry for entry in classes if entry.id in samples]
    if len(present) < 2:
        return []
    _, axes = np.linalg.eigh(np.cov(np.concatenate([samples[entry.id] for entry in present]).T))
    points = [samples[entry.id] @ axes[:, -COMPONENTS:] for entry in present]
    means, counts = np.array([one.mean(axis=0) for one in points]), np.array([len(one) for one in points])
    scatters = np.array([(one - mean).T @ (one - mean) for one, mean in zip(points, means, strict=True)])
    pooled = scatters.sum(axis=0) / counts.sum()
    pooled += (1e-6 * pooled.trace() + 1e-12) * np.eye(len(pooled))
    # A class of few pixels borrows the shape that all classes have in common.
    spreads = (scatters + COMPONENTS * pooled) / (counts + COMPONENTS)[:, None, None]
    first, second = np.triu_indices(len(present), 1)
    apart, joint = means[first] - means[second], (spreads[first] + spreads[second]) / 2
    volumes = np.linalg.slogdet(spreads).logabsdet
    bhattacharyya = (apart * np.linalg.solve(joint, apart[..., None])[..., 0]).sum(axis=1) / 8
    bhattacharyya += np.linalg.slogdet(joint).logabsdet / 2 - (volumes[first] + volumes[second]) / 4
    distances = 2 * (1 - np.exp(-bhattacharyya))
    return [Pair(present[first[at]], present[second[at]], float(distances[at])) for at in np.argsort(distances)]


def hints(classes: Sequence[LabelClass], samples: Mapping[int, Floats], pairs: Sequence[Pair]) -> list[str]:
    """Plain advice on the classes that are too small, and the pairs that are too alike."""
    small = [
        f"{one.title} ({len(samples[one.id])})" for one in classes if 0 < len(samples.get(one.id, ())) < FEWEST_PIXELS
    ]
    alike = [f"{pair.first.title} from {pair.second.title}" for pair in pairs if pair.distance < CONFUSED]
    advice = {
        f"Too few training pixels: {{}}. Label at least {FEWEST_PIXELS}, in several places.": small,
        "Hard to tell {}. Check their regions, or merge them.": alike,
    }
    return [text.format(_some(items)) for text, items in advice.items() if items]


def _some(items: Sequence[str]) -> str:
    return "; ".join(items[:MOST_NAMED]) + (f"; and {len(items) - MOST_NAMED} more" if len(items) > MOST_NAMED else "")
