"""Scoring a classifier on held-out patches."""

import numpy as np
import torch
from torch import Tensor

from spdda_engine.assessment.scores import Scores, confusion_matrix
from spdda_engine.model.classifier import Classifier
from spdda_engine.training.samples import Samples

LEAST_TRUST = 0.7  # a few held-out regions can be unlucky


@torch.no_grad()
def validate(classifier: Classifier, samples: Samples, chosen: Tensor, batch_size: int) -> tuple[Scores, float]:
    """The scores, and the share of the classifier's confidence that they bear out."""
    batches = (samples.patches(batch) for batch in chosen.split(batch_size))
    votes = torch.cat([classifier.probabilities(patches).flatten(1) for patches in batches]).cpu().numpy()
    truth, weights = (column[chosen].cpu().numpy() for column in (samples.classes, samples.weights))
    scores = Scores.of(confusion_matrix(truth, votes.argmax(axis=1), votes.shape[1], weights))
    chance, confidence = 1 / votes.shape[1], np.average(votes.max(axis=1), weights=weights)
    return scores, float(np.clip((scores.oa - chance) / max(confidence - chance, 1e-6), LEAST_TRUST, 1))
