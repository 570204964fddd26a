"""The extended domain of a whole scene: one K, one mask and one set of kernels, so that it has no seams."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from spdda_engine.adaptation.feed import Feed
from spdda_engine.arrays import Array, Floats, Mask
from spdda_engine.bundle import Model
from spdda_engine.devices import CPU
from spdda_engine.errors import SpddaError
from spdda_engine.model import casm
from spdda_engine.model.classifier import HALO
from spdda_engine.model.dice import Dice
from spdda_engine.model.generator import Draw, Generator
from spdda_engine.model.layers import crop
from spdda_engine.recipes import RECIPES
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.tiles import computed_scene, grown, windows

PATCHES, PROBED_SIDE = 64, 64


@dataclass(frozen=True, eq=False)
class Augmentation:
    """The arrays are over the model's bands. The scenes are computed as they are read, in the source's units."""

    extended: Scene  # on the kept bands
    source: Scene  # on all of the model's bands
    kept: Mask
    scores: Floats
    kernels: Floats  # bands × taps, centred on the band
    similarity: Floats  # bands × bands

    @property
    def kept_source(self) -> Scene:
        """The source on the same bands as the extended scene."""
        kept = np.flatnonzero(self.kept)
        return replace(self.extended, reader=lambda rows, cols, bands: self.source.reader(rows, cols, kept[bands]))


@torch.no_grad()
def augment(model: Model, scene: Scene, *, seed: int = 0, keep: int | None = None) -> Augmentation:
    """The seed draws the augmentation. `keep` is K, random by default."""
    generator, bands = model.generator, model.card.bands
    if generator is None:
        raise SpddaError("This model has the plain recipe, and so no generator. Train one with the default recipe.")
    if keep is not None and not 2 <= keep <= generator.bands:
        raise SpddaError(f"The mask can keep 2 to {generator.bands} bands of this model, not {keep}.")
    feed = Feed.of(scene, bands, model.library)
    draw = generator.draw(1, Dice(seed, CPU))
    draw = draw._replace(keep=torch.tensor(keep)) if keep else draw
    patches = _sample_patches(feed, RECIPES[model.card.settings.recipe].side)
    features = generator.encode(patches, draw)
    scores, sigmas = (
        found.mean(0, keepdim=True) for found in (generator.score(features), casm.row_deviations(features))
    )
    probe = generator.mix(patches[:1], features[:1], scores, sigmas, draw)
    kept = probe.kept[0].numpy()

    def computed(compute: partial[Array], chosen: Mask) -> Scene:
        table = (
            np.array(column)[chosen] if bands.has_wavelengths else None for column in (bands.centres, bands.widths)
        )
        return computed_scene(scene, Bands(np.ones(chosen.sum(), bool), *table), compute, model.files)

    return Augmentation(
        extended=computed(partial(_extend, feed, generator, draw, scores, sigmas), kept),
        source=computed(partial(_resample, feed), np.ones_like(kept)),
        kept=kept,
        scores=probe.scores[0].numpy(),
        kernels=probe.kernels[0].numpy(),
        similarity=casm.similarities(features).mean(dim=0).numpy(),
    )


def _sample_patches(feed: Feed, side: int) -> Tensor:
    """Patches with data, from a few places in the scene."""
    random = np.random.default_rng(0)
    places = windows(feed.scene.grid, PROBED_SIDE, PROBED_SIDE)
    found: list[Tensor] = []
    for place in random.permutation(len(places)):
        spectra = feed.read(*(grown(span, HALO) for span in places[place])).spectra
        centres = torch.nonzero(spectra[HALO:-HALO, HALO:-HALO].any(dim=-1)).numpy() + HALO - side // 2
        found += [spectra[top : top + side, left : left + side] for top, left in random.permutation(centres)[:16]]
        if len(found) >= PATCHES:
            break
    return torch.stack(found)


def _resample(feed: Feed, rows: slice, cols: slice) -> Array:
    spectra, lengths = feed.read(grown(rows, 0), grown(cols, 0))
    return (spectra * lengths.where(lengths > 0, torch.nan))[:: rows.step, :: cols.step].numpy()


@torch.no_grad()
def _extend(
    feed: Feed, generator: Generator, draw: Draw, scores: Tensor, sigmas: Tensor, rows: slice, cols: slice
) -> Array:
    def wanted(images: Tensor) -> Tensor:
        return crop(images, generator.halo)[:, :: rows.step, :: cols.step]

    spectra, lengths = (part[None] for part in feed.read(grown(rows, generator.halo), grown(cols, generator.halo)))
    extended = generator.mix(wanted(spectra), wanted(generator.encode(spectra, draw)), scores, sigmas, draw)
    return (generator.kept_bands(extended) * wanted(lengths.where(lengths > 0, torch.nan))[0]).numpy()
