"""The default recipe's generator: it shows each patch as another sensor might have seen it."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from spdda_engine.model import casm, sdm
from spdda_engine.model.dice import Dice
from spdda_engine.model.filling import fill_bands, principal_spectra
from spdda_engine.model.generator import Draw, Extended, Generator
from spdda_engine.model.layers import per_patch
from spdda_engine.model.smooth_curves import CURVES, smooth_curves

WIDTH, SHARING = 32, 8
GAIN, HAZE, SHIFT_NM = 0.01, 0.005, 2.0
RADIUS, WIDEST = 3, 0.7  # of the kernels, in band spacings
MASK_SCALE_NM, MASK_CHANCE = 300.0, 3.0
MOST_MASKED, MASK_SKEW = 0.25, 4
ERRORS = 2 * CURVES + 1


class SensorGenerator(Generator):
    """The encoder can only choose errors that sensors make. Bands stay in their places, and masked ones are filled
    in just as a target's missing bands will be."""

    halo = 0
    styles = ERRORS + CURVES + 1
    curves: Tensor
    ranges: Tensor
    slope: Tensor
    distances: Tensor
    basis: Tensor
    typical: Tensor

    def __init__(self, wavelengths: Tensor, library: Tensor, casm: bool) -> None:
        bands = len(wavelengths)
        super().__init__(bands, casm)
        self.contrast = bands**0.5  # at unit length the values are so small that SSIM finds all patches alike
        self.encoder = sdm.encoder(bands, WIDTH, blocks=1, kernel=1, outputs=ERRORS)
        self.width_from_sigma = nn.Parameter(torch.tensor([0.5, -0.5]))
        neighbours = F.pad(wavelengths, (RADIUS, RADIUS), value=-1e6).unfold(0, 2 * RADIUS + 1, 1)
        self.register_buffer("distances", (neighbours - wavelengths[:, None]) / wavelengths.diff().median())
        self.register_buffer("slope", torch.gradient(torch.eye(bands), spacing=[wavelengths], dim=1)[0])
        self.register_buffer("curves", smooth_curves(wavelengths))
        self.register_buffer("ranges", smooth_curves(wavelengths, MASK_SCALE_NM))
        self.register_buffer("basis", principal_spectra(library))
        self.register_buffer("typical", F.normalize(library).mean(dim=0))

    def forward(self, source: Tensor, draw: Draw) -> Extended:
        """A few patches share each mask and set of kernels, which cost far more than the pixels do."""
        sharing = math.gcd(len(source), SHARING)
        stacks = source.view(-1, sharing * source.shape[1], *source.shape[2:])
        features, shared = self.encode(source, draw).view_as(stacks), Draw(draw.keep, draw.style[::sharing])
        extended = self.mix(stacks, features, self.score(features), casm.row_deviations(features), shared)
        return extended._replace(patches=extended.patches.view_as(source), source=source)

    def draw_keep(self, dice: Dice) -> Tensor:
        """Mostly nearly all: a classifier that is often denied its bands stops using the fine ones."""
        return self.bands - 1 - (MOST_MASKED * (self.bands - 1) * dice.uniform() ** MASK_SKEW).long()

    def encode(self, source: Tensor, draw: Draw) -> Tensor:
        # The encoder moves each random error by at most one deviation.
        chosen = self.encoder((source - self.typical) * (4 * self.bands**0.5)).tanh()
        gain, haze, shift = (draw.style[:, None, None, :ERRORS] + chosen).split([CURVES, CURVES, 1], dim=-1)
        shifted = torch.addcmul(source, source @ self.slope, SHIFT_NM * shift)
        return torch.addcmul(haze @ (HAZE * self.curves * self.typical), shifted, 1 + gain @ (GAIN * self.curves))

    def mix(self, source: Tensor, features: Tensor, scores: Tensor, sigmas: Tensor, draw: Draw) -> Extended:
        # Smooth chance in the scores drops whole ranges, as sensors do.
        scores = F.layer_norm(scores, [self.bands]) + MASK_CHANCE * draw.style[:, ERRORS:-1] @ self.ranges
        kept = sdm.best_channels(scores, draw.keep)
        kernels = self._kernels(sigmas, draw.style[:, -1:])
        in_place = torch.arange(self.bands, device=kept.device).expand_as(kept)
        mixed = per_patch(features, casm.mixing_matrix(kernels, in_place, self.bands))
        filled = fill_bands(mixed.flatten(1, 2), sdm.straight_through(kept, scores), self.basis)
        return Extended(filled.view_as(source), source, torch.full_like(draw.keep, self.bands), scores, kept, kernels)

    def kept_bands(self, extended: Extended) -> Tensor:
        return extended.patches[0][..., extended.kept[0]]

    def _kernels(self, sigmas: Tensor, chance: Tensor) -> Tensor:
        if not self.casm:
            return casm.gaussian_kernels(torch.full_like(sigmas, WIDEST / 2), self.distances)
        slope, bias = self.width_from_sigma
        openness = (slope * F.layer_norm(sigmas.log(), [self.bands]) + bias + chance).sigmoid()
        return casm.gaussian_kernels(0.1 + WIDEST * openness, self.distances)
