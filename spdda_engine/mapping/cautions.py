"""What the user should know before trusting a model on a scene."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from spdda_engine.scene.picture import metres_per_pixel
from spdda_engine.scene.scene import Scene

if TYPE_CHECKING:
    from spdda_engine.adaptation.feed import Feed

FAR_APART = 3.0


def cautions(source_metres: float | None, feed: "Feed") -> tuple[str, ...]:
    scene, match = feed.scene, feed.match
    notes = list(pixel_size_caution(source_metres, scene))
    if match.by_position:
        notes.append(f"{scene.name} is matched to the model band for band, since one of them has no wavelengths.")
    if missing := int((~match.covered).sum()):
        notes.append(f"{scene.name} lacks {missing} of the model's {len(match.covered)} bands, which are estimated.")
    if feed.correction >= 0.01:
        notes.append(f"{scene.name} is calibrated to the training scene, by up to {feed.correction:.0%} in a band.")
    return tuple(notes)


def training_cautions(source: Scene, meant_for: Sequence[Scene]) -> list[str]:
    return [note for scene in meant_for for note in pixel_size_caution(metres_per_pixel(source.grid), scene)]


def pixel_size_caution(source_metres: float | None, scene: Scene) -> tuple[str, ...]:
    metres = metres_per_pixel(scene.grid)
    if not source_metres or not metres or 1 / FAR_APART < metres / source_metres < FAR_APART:
        return ()
    return (
        f"{scene.name} has pixels of {metres:.3g} m and the training scene of {source_metres:.3g} m, so they mix "
        "materials differently. Expect a weaker map, or resample the finer scene first.",
    )
