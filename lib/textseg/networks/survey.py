"""A second, text-free head: the evidence against which a report is checked."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from textseg.networks.blocks import conv_block


class Survey(nn.Module):
    """Finds each lung and any opacity, and judges whether each lung holds an opacity at all."""

    def __init__(self, channels: Sequence[int], width: int) -> None:
        super().__init__()
        self.laterals = nn.ModuleList(conv_block(count, width, 1) for count in channels[:3])
        # The last two channels are the row and the column: the lungs differ only by place.
        self.merges = nn.ModuleList(conv_block(width + 2, width) for _ in range(3))
        self.maps = nn.Sequential(nn.Conv2d(width, 3 * 4, 3, padding=1), nn.PixelShuffle(2))
        self.lung_votes = nn.Conv2d(width, 2, 1)
        self.film_vote = nn.Sequential(nn.LayerNorm(channels[0]), nn.Linear(channels[0], 1))

    def forward(self, pyramid: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        levels: list[Tensor] = []
        for lateral, merge, level in zip(self.laterals, self.merges, pyramid, strict=False):
            features = lateral(level)
            if levels:
                features = features + nn.functional.interpolate(levels[-1], scale_factor=2)
            levels.append(merge(_with_coordinates(features)))
        votes = self.lung_votes(levels[1]).flatten(2).float()
        lungs = votes.logsumexp(dim=2) - torch.tensor(votes.shape[2]).log()
        film = self.film_vote(pyramid[0].mean(dim=(2, 3)))
        return self.maps(levels[-1]), torch.cat([lungs, film.float()], dim=1)


def _with_coordinates(features: Tensor) -> Tensor:
    axis = torch.linspace(-2, 2, features.shape[-1], device=features.device)
    grid = torch.stack(torch.meshgrid(axis, axis, indexing="ij")).to(features.dtype)
    joined = torch.cat([features, grid.expand(len(features), -1, -1, -1)], dim=1)
    return joined.contiguous(memory_format=torch.channels_last)
