"""What each network learns from."""

import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from spdda_engine import Settings
from spdda_engine.model import sscom
from spdda_engine.model.contrastive import supervised_contrastive
from spdda_engine.model.dice import Dice
from spdda_engine.recipes import RECIPES
from spdda_engine.training import step
from spdda_engine.training.adam import Adam

BANDS, CPU, LABELS = 9, torch.device("cpu"), torch.arange(8) % 3


@pytest.fixture(autouse=True)
def full_precision(monkeypatch):
    monkeypatch.setattr(step, "fast_type", lambda device: torch.float32)


def learner_and_batch(**choices):
    torch.manual_seed(0)
    settings, library = Settings(**choices), F.normalize(torch.rand(50, BANDS))
    recipe = RECIPES[settings.recipe]
    networks = recipe.networks(settings, torch.linspace(450, 900, BANDS), library, library, 3)
    batch = F.normalize(torch.rand(8, recipe.side, recipe.side, BANDS), dim=-1)
    return step.Learner(*networks, recipe, settings, Dice(0, CPU)), batch


def unreached(learner):
    return {name for name, p in learner.networks.named_parameters() if p.grad is None or not p.grad.any()}


def test_in_the_paper_recipe_all_but_the_band_scores_learn():
    learner, batch = learner_and_batch(recipe="paper")
    learner.backpropagate(batch, LABELS, 0)
    assert unreached(learner) == {name for name, _ in learner.networks.named_parameters() if "scorer" in name}


def test_in_the_default_recipe_the_band_scores_and_kernels_learn_too():
    learner, batch = learner_and_batch()
    learner.backpropagate(batch, LABELS, 0)
    assert unreached(learner) == set()


@pytest.mark.parametrize(("fidelity_on", "continuity_on"), [(True, True), (True, False), (False, True)])
def test_one_pass_gives_each_network_the_gradient_of_its_own_objective(fidelity_on, continuity_on):
    learner, source = learner_and_batch(
        recipe="paper", generator_ce_weight=0.3, spatial_fidelity=fidelity_on, spectral_continuity=continuity_on
    )
    learner.backpropagate(source, LABELS, 0)
    classifier, generator, dice = learner.classifier, learner.generator, Dice(0, CPU)
    draw, share = generator.draw(8, dice), dice.uniform(8, 1, 1, 1)

    extended = generator(source, draw)
    fidelity = sscom.spatial_fidelity(source.mean(-1), extended.patches[..., : draw.keep].mean(-1))
    continuity = sscom.spectral_continuity(extended.patches[..., : draw.keep], draw.keep)
    eq_4 = fidelity_on * fidelity + continuity_on * sscom.adaptive_weight(fidelity, continuity) * continuity
    eq_8 = eq_4 + 0.3 * F.cross_entropy(classifier(extended.patches, draw.keep)[0], LABELS)

    made = extended.patches.detach()
    between = share * made + (1 - share) * extended.source
    outputs = [classifier(source, BANDS), classifier(made, draw.keep), classifier(between, draw.keep)]
    classifying = sum(F.cross_entropy(scores, LABELS) for scores, _ in outputs)
    classifying += supervised_contrastive(torch.cat([projection for _, projection in outputs]), LABELS.repeat(3))

    for objective, network in ((eq_8, generator.encoder), (classifying, classifier)):
        parameters = list(network.parameters())
        assert_close(
            [p.grad for p in parameters], list(torch.autograd.grad(objective, parameters)), atol=1e-4, rtol=1e-3
        )


@pytest.mark.parametrize(
    ("choices", "progress", "expected"),
    [
        ({"schedule": "fixed", "fixed_lambda": 1.5}, 0, 1.5),
        ({"schedule": "halfway"}, 0.49, 0.1),
        ({"schedule": "halfway"}, 0.5, 2.0),
    ],
)
def test_lambda_schedules(choices, progress, expected):
    learner, batch = learner_and_batch(**choices)
    assert float(learner.backpropagate(batch, LABELS, progress)["lambda"]) == pytest.approx(expected)


def test_the_threshold_schedule_switches_for_good_once_fidelity_is_reached(monkeypatch):
    learner, batch = learner_and_batch(schedule="threshold")
    fidelities = iter(torch.tensor([0.5, 0.081, 0.079, 0.5]))
    monkeypatch.setattr(sscom, "spatial_fidelity", lambda *images: next(fidelities))
    assert [float(learner.backpropagate(batch, LABELS, 0)["lambda"]) for _ in range(4)] == pytest.approx(
        [0.1, 0.1, 2, 2]
    )


def test_adam_matches_torch():
    ours, theirs = (torch.arange(5.0).requires_grad_() for _ in range(2))
    optimiser, reference = Adam([ours], weight_decay=0.1), torch.optim.AdamW([theirs], 0.01, weight_decay=0.1)
    for _ in range(3):
        reference.zero_grad()
        (ours.sin().sum() + theirs.sin().sum()).backward()
        optimiser.step(0.01)
        reference.step()
    assert_close(ours, theirs)
