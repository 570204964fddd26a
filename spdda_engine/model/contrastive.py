"""The supervised contrastive loss, which draws a class's source, extended and intermediate samples together."""

from torch import Tensor

TEMPERATURE = 0.07


def supervised_contrastive(projections: Tensor, labels: Tensor) -> Tensor:
    """Projections have unit length. A sample that is alone in its class adds nothing."""
    similarity = (projections / TEMPERATURE) @ projections.T
    partners = (labels[:, None] == labels).float().fill_diagonal_(0)
    counts = partners.sum(dim=1)
    attraction = (similarity * partners).sum(dim=1) / counts.clamp_min(1)
    others = similarity.diagonal_scatter(similarity.new_full((len(labels),), -1 / TEMPERATURE - 30))
    return ((others.logsumexp(dim=1) - attraction) * (counts > 0)).sum() / (counts > 0).sum().clamp_min(1)
