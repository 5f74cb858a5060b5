"""The lungs on the network's square, and the sides and zones that they define."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from textseg.chest.places import ZONES
from textseg.report.places import SIDES, Place

Mask = NDArray[np.bool_]
SMALLEST_LUNG = 0.004  # of the square


@dataclass(frozen=True)
class Lungs:
    """Arrays have the right lung first. `outlined` is False where a lung is only a guess."""

    masks: Mask  # (2, size, size)
    outlined: tuple[bool, bool]
    territories: Mask  # the pixels nearer to each lung than to the other

    @classmethod
    def from_logits(cls, logits: NDArray, opacity: Mask) -> "Lungs | None":
        found = [largest_island(side > 0) for side in logits]
        right, left = (bool(mask.any()) for mask in found)
        if not (right or left):
            return None
        # A collapsed or resected lung is taken to mirror the other.
        masks = [found[0] if right else found[1][:, ::-1], found[1] if left else found[0][:, ::-1]]
        to_right, to_left = (
            cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3) for mask in masks
        )
        territories = np.stack([to_right <= to_left, to_right > to_left])
        # Outlines of the lungs stop at a dense opacity, which is lung all the same.
        joined = np.stack(masks) | (opacity & territories)
        return cls(np.stack([largest_island(mask) for mask in joined]), (right, left), territories)

    @classmethod
    @cache
    def halves(cls, size: int) -> "Lungs":
        """For a model that was not taught the lungs."""
        right = np.broadcast_to(np.arange(size) < size / 2, (size, size))
        halves = np.stack([right, ~right])
        return cls(halves, (False, False), halves)

    @cached_property
    def _levels(self) -> NDArray:
        """Each row's height in each lung, in zones: 0 at the apex and 3 at the base."""
        rows = np.arange(self.masks.shape[1]) + 0.5
        extents = [np.flatnonzero(mask.any(axis=1))[[0, -1]] for mask in self.masks]
        levels = [(rows - top) / (bottom + 1 - top) * len(ZONES) for top, bottom in extents]
        return np.clip(levels, 0, len(ZONES) - 1e-6)

    def region(self, places: Iterable[Place], slack: float = 0.0) -> Mask:
        """The (2, size, size) area of some zones, each grown by `slack` of a zone's height."""
        rows = np.zeros(self._levels.shape, bool)
        for side, zone in places:
            index = SIDES.index(str(side))
            rows[index] |= abs(self._levels[index] - ZONES.index(str(zone)) - 0.5) <= 0.5 + slack
        region = self.territories.copy()
        region[~rows] = False
        return region

    def zones_of(self, index: int, mask: Mask) -> list[str]:
        """The zones that hold at least a tenth of a mask in one lung."""
        areas = np.bincount(self._levels[index].astype(int), mask.sum(axis=1), len(ZONES))
        return [zone for zone, area in zip(ZONES, areas, strict=True) if area >= areas.sum() / 10]

    def share(self, index: int, mask: Mask) -> float | None:
        """How much of one lung's projected area a mask takes."""
        return (
            np.count_nonzero(mask) / np.count_nonzero(mask | self.masks[index])
            if self.outlined[index]
            else None
        )


def islands(mask: Mask, smallest: float = 0) -> list[Mask]:
    """Connected parts of at least `smallest` of the square, the largest first."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    if count <= 2:  # the usual case, which needs no sorting
        return [mask] if count == 2 and np.count_nonzero(mask) >= smallest * mask.size else []
    areas = np.bincount(labels[mask])[1:]
    return [labels == i + 1 for i in np.argsort(-areas) if areas[i] >= smallest * mask.size]


def largest_island(mask: Mask) -> Mask:
    return next(iter(islands(mask, SMALLEST_LUNG)), np.zeros_like(mask))
