"""What training minimises, and what validation measures."""

import torch
from torch import Tensor
from torch.nn import functional

from textseg.networks.ariadne import Logits

LUNG_WEIGHT = 0.25
SURVEY_OPACITY_WEIGHT = 0.5
PRESENCE_WEIGHT = 0.15


def chest_loss(logits: Logits, targets: dict[str, Tensor], cross_entropy: float) -> Tensor:
    loss = mask_loss(logits.guided, targets["guided"], cross_entropy).sum()
    if logits.maps is not None and logits.presence is not None:
        weights = loss.new_tensor([LUNG_WEIGHT / 2, LUNG_WEIGHT / 2, SURVEY_OPACITY_WEIGHT])
        loss = loss + (weights * mask_loss(logits.maps, targets["maps"], cross_entropy)).sum()
        presence = targets["presence"]
        errors = functional.binary_cross_entropy_with_logits(
            logits.presence, presence.clamp(min=0), reduction="none"
        )
        loss = loss + PRESENCE_WEIGHT * (errors * (presence >= 0)).mean(0).sum()
    return loss


def mask_loss(logits: Tensor, target: Tensor, cross_entropy: float) -> Tensor:
    """Soft Dice plus cross-entropy for each channel. A negative target is unknown."""
    known = target[:, :, 0, 0] >= 0
    target = target.clamp(min=0)
    logits = at_size_of(logits, target)
    probability = logits.sigmoid()
    area = target.sum((2, 3))
    dice = 2 * (probability * target).sum((2, 3)) / (probability.sum((2, 3)) + area + 1e-5)
    errors = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
    # Dice has no gradient on an empty target, so cross-entropy alone teaches silence.
    each = (1 - dice) * (area > 0) + cross_entropy * errors.mean((2, 3))
    return (each * known).sum(0) / known.sum(0).clamp(min=1)


def hard_dice(found: Tensor, truth: Tensor) -> Tensor:
    """Dice of each image whose target is known and not empty."""
    overlap, area = (found & truth).sum((1, 2, 3)), truth.sum((1, 2, 3))
    return (2 * overlap / (found.sum((1, 2, 3)) + area))[area > 0]


def at_size_of(logits: Tensor, target: Tensor) -> Tensor:
    with torch.autocast(logits.device.type, enabled=False):
        return functional.interpolate(
            logits.float().contiguous(), target.shape[2:], mode="bilinear"
        )
