"""What brain training minimises, and what its validation measures."""

import torch
from torch import Tensor

SMOOTHING = 200  # voxels; lets Dice count a false mark on an empty target, but not a speck
VOXELS = (2, 3, 4)


def brain_loss(logits: Tensor, truth: Tensor, known: Tensor, cross_entropy: float) -> Tensor:
    """Soft Dice of each sample and of the whole batch, plus cross-entropy, on the known maps."""
    logits = logits.contiguous().float()
    probability = logits.sigmoid()
    overlap = 2 * (probability * truth).sum(VOXELS) * known
    total = (probability.sum(VOXELS) + truth.sum(VOXELS)) * known
    each = 1 - (overlap + SMOOTHING) / (total + SMOOTHING)
    pooled = 1 - (overlap.sum(0) + SMOOTHING) / (total.sum(0) + SMOOTHING)
    loss = (each.mean() + pooled.mean()) / 2
    if cross_entropy:
        # Written out, because PyTorch's own takes a tenth of a step on a CPU.
        errors = logits * (1 - truth) - (probability + 1e-30).log()
        loss = loss + cross_entropy * (errors.mean(VOXELS) * known).mean()
    return loss


def mean_dice(found: Tensor, true: Tensor, known: Tensor) -> Tensor:
    """For each head, over its known regions. Two empty masks agree perfectly."""
    total = found.sum(VOXELS) + true.sum(VOXELS)
    dice = torch.where(total > 0, 2 * (found & true).sum(VOXELS) / total, 1)
    return (dice * known).sum(1) / known.sum(1)
