"""Each equation of the method against a slow, literal version."""

import math

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from spdda_engine.model import casm, sdm, sscom
from spdda_engine.model.contrastive import supervised_contrastive
from spdda_engine.model.dice import Dice
from spdda_engine.model.filling import fill_bands, principal_spectra
from spdda_engine.model.generator import Draw
from spdda_engine.model.lenet import LeNet
from spdda_engine.model.paper_generator import PaperGenerator
from spdda_engine.model.sensor_generator import SensorGenerator

BANDS = pytest.mark.parametrize("bands", [4, 5, 30, 31])


def patches(bands, count=2, side=13):
    torch.manual_seed(bands)
    return F.normalize(torch.rand(count, side, side, bands) + torch.rand(count, side, side, 1), dim=-1)


def literal_sigmas(patch):
    channels = [patch[..., band].flatten() for band in range(patch.shape[-1])]
    return [np.std([float(a @ b / (a.norm() * b.norm())) for b in channels], ddof=1) for a in channels]


def literal_kernel(sigma):
    taps = [
        math.exp(-((-5 + 0.5 * (j + 10)) ** 2) / (2 * sigma**2)) / (math.sqrt(2 * math.pi) * sigma)
        for j in range(-10, 11)
    ]
    taps = [math.exp(0 if tap > sigma else tap) for tap in taps]
    return [tap / sum(taps) for tap in taps]


def literal_ssim(a, b):
    bell = np.exp(-((np.arange(11) - 5) ** 2) / (2 * 1.5**2))
    window, values = np.outer(bell, bell) / bell.sum() ** 2, []
    for row in range(3):
        for col in range(3):
            x, y = (image[row : row + 11, col : col + 11].double().numpy() for image in (a, b))
            mx, my = (window * x).sum(), (window * y).sum()
            vx, vy, cov = ((window * term).sum() for term in ((x - mx) ** 2, (y - my) ** 2, (x - mx) * (y - my)))
            values.append((2 * mx * my + 1e-4) * (2 * cov + 9e-4) / ((mx**2 + my**2 + 1e-4) * (vx + vy + 9e-4)))
    return np.mean(values)


@BANDS
@torch.no_grad()
def test_the_score_is_the_mean_plus_the_maximum_of_the_attended_features(bands):
    features, scorer = patches(bands), sdm.BandScorer(bands)
    scorer.sharpness.fill_(3.0)
    for patch, scores in zip(features, scorer(features), strict=True):
        normed = (patch - patch.mean(-1, keepdim=True)) / (patch.var(-1, correction=0, keepdim=True) + 1e-5).sqrt()
        q, k, v = (
            F.conv2d(mix(normed).permute(2, 0, 1), spread.weight, spread.bias, padding=1, groups=bands).flatten(1)
            for mix, spread in (scorer.query, scorer.key, scorer.value)
        )
        attention = torch.tensor([[3 * a @ b / (a.norm() * b.norm()) for b in k] for a in q]).softmax(1)
        semantic = scorer.feed_forward((attention @ v).T)
        assert_close(scores, semantic.mean(0) + semantic.max(0).values, atol=1e-4, rtol=1e-4)


def test_kernels_follow_eq_2():
    sigmas = [1e-5, 0.01, 0.2, 0.45, 0.6, 0.7, 1.0]
    assert_close(casm.thresholded_kernels(torch.tensor(sigmas)), torch.tensor([literal_kernel(s) for s in sigmas]))


@BANDS
@torch.no_grad()
def test_the_paper_generator_masks_and_mixes_as_in_eq_3(bands):
    source, generator, keep = patches(bands), PaperGenerator(bands, casm=True), bands * 3 // 4
    draw = Draw(torch.tensor(keep), torch.empty(2, 0))
    features = generator.encode(source, draw) - 0.3 * torch.randn_like(source)  # unlike channels, for unlike kernels
    scores, sigmas = generator.score(features), casm.row_deviations(features)
    extended = generator.mix(source, features, scores, sigmas, draw)
    for n, patch in enumerate(features):
        deviations = literal_sigmas(patch)
        assert sigmas[n].tolist() == pytest.approx(deviations, abs=1e-5)
        kept = sorted(sorted(range(bands), key=lambda band: -scores[n, band])[:keep])
        expected = torch.zeros_like(patch)
        for i, band in enumerate(kept):
            for j, weight in enumerate(literal_kernel(deviations[band]), start=-10):
                if 0 <= i + j < keep:
                    expected[..., i] += weight * patch[..., kept[i + j]]
        assert_close(extended.patches[n], expected)
        assert_close(extended.source[n], F.pad(source[n][..., kept], (0, bands - keep)))


@BANDS
def test_k_is_drawn_from_half_the_bands_up_to_all_but_one(bands):
    generator, dice = PaperGenerator(bands, casm=True), Dice(0, torch.device("cpu"))
    assert {int(generator.draw(1, dice).keep) for _ in range(400)} == set(range(math.ceil(bands / 2), bands))


def test_spatial_fidelity_follows_eq_5():
    a, b = patches(8)[..., 0], patches(8)[..., 1] + 0.05
    slopes = np.abs([np.diff(a, axis=axis).ravel() - np.diff(b, axis=axis).ravel() for axis in (1, 2)])
    ssim = np.mean([literal_ssim(x, y) for x, y in zip(a, b, strict=True)])
    assert float(sscom.spatial_fidelity(a, b)) == pytest.approx(
        float(((a - b) ** 2).mean()) + 1 - ssim + slopes.mean(), rel=1e-4
    )


@pytest.mark.parametrize(("bands", "keep"), [(4, 2), (5, 3), (9, 9), (30, 17), (31, 24)])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 1e-2)])
def test_spectral_continuity_follows_eq_6(bands, keep, dtype, tolerance):
    extended = (patches(bands) * (torch.arange(bands) < keep)).to(dtype)
    pairs = [(patch[..., n].float(), patch[..., n + 1].float()) for patch in extended for n in range(0, keep - 1, 2)]
    expected = np.mean([float(((even - odd) ** 2).mean()) + 1 - literal_ssim(even, odd) for even, odd in pairs])
    assert float(sscom.spectral_continuity(extended, torch.tensor(keep))) == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize(("fidelity", "continuity"), [(0.5, 0.2), (0.02, 0.4), (0.05, 0.3)])
def test_lambda_follows_eq_7_and_passes_no_gradient(fidelity, continuity):
    weight = sscom.adaptive_weight(*torch.tensor([fidelity, continuity], requires_grad=True))
    assert float(weight) == pytest.approx(1 + math.tanh((continuity - 15 * fidelity / 2) * 15 * fidelity), abs=1e-6)
    assert not weight.requires_grad


def test_the_contrastive_loss_is_the_mean_log_share_of_each_samples_partners():
    torch.manual_seed(0)
    z, labels = F.normalize(torch.randn(7, 5)), [0, 1, 0, 1, 1, 0, 2]
    terms = []
    for i in range(6):  # the last has no partner
        others = {j: math.exp(z[i] @ z[j] / 0.07) for j in range(7) if j != i}
        terms.append(np.mean([-math.log(others[j] / sum(others.values())) for j in others if labels[j] == labels[i]]))
    assert float(supervised_contrastive(z, torch.tensor(labels))) == pytest.approx(np.mean(terms), rel=1e-5)


@pytest.mark.parametrize(("bands", "present"), [(4, 4), (9, 5)])
@torch.no_grad()
def test_lenet_averages_each_present_bands_responses(bands, present):
    net, images = LeNet(bands, 3), patches(bands) * (torch.arange(bands) < present)
    responses = [
        F.conv2d(images[:, None, ..., n], net.first.weight[:, n : n + 1], net.first.bias) for n in range(present)
    ]
    hidden = F.max_pool2d(torch.stack(responses).mean(0).relu(), 3, 2)
    hidden = F.max_pool2d(net.second(hidden).relu(), 2, 1).permute(0, 2, 3, 1).flatten(1)
    for layer in net.dense[::2]:
        hidden = F.linear(hidden, layer.weight, layer.bias).relu()
    scores, projection = net(images, torch.tensor(present))
    assert_close(scores, net.classes(hidden))
    assert_close(projection, F.normalize(net.projection(hidden)))


def test_the_straight_through_gate_is_the_hard_mask_with_a_gradient():
    scores = torch.tensor([[0.3, -1.0, 2.0, 0.1]], requires_grad=True)
    gate = sdm.straight_through(sdm.best_channels(scores, torch.tensor(2)), scores)
    assert gate.tolist() == [[1, 0, 1, 0]]
    gate[0, 1].backward()
    assert scores.grad[0, 1] > 0


def test_filling_keeps_present_bands_and_recovers_the_rest():
    torch.manual_seed(0)
    spectra = F.normalize(torch.rand(300, 3) @ torch.rand(3, 20))
    present = (torch.arange(20) < 9).float()
    filled = fill_bands((spectra * present)[None], present[None], principal_spectra(spectra))[0]
    assert_close(filled[:, :9], spectra[:, :9])
    assert (filled - spectra).abs().max() < 0.01


@torch.no_grad()
def test_the_default_generator_keeps_bands_in_place_and_the_ends_as_bright():
    wavelengths = torch.linspace(450, 2400, 40)
    library = F.normalize(1 + 0.2 * torch.rand(200, 1) * torch.sin(wavelengths / 300))
    generator, source = SensorGenerator(wavelengths, library, casm=True), library[:144].view(16, 3, 3, 40)
    extended = generator(source, generator.draw(16, Dice(0, torch.device("cpu"))))
    assert not extended.kept.all()
    assert 0 < (extended.patches / source - 1).abs().mean(dim=(0, 1, 2)).max() < 0.08
