"""Layers that the networks share."""

import torch
from torch import Tensor, nn


def conv_block(in_width: int, out_width: int, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(in_width, out_width, kernel, padding=kernel // 2, bias=False),
        nn.BatchNorm2d(out_width),
        nn.LeakyReLU(),
    )


def sine_positions(tokens: int, width: int) -> Tensor:
    """Interleaved sines and cosines of each token's index, (tokens, width)."""
    angles = torch.outer(torch.arange(tokens), 10_000 ** -(torch.arange(0, width, 2) / width))
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)


class TextGuide(nn.Module):
    """Image tokens attend to each other, then to the text."""

    image_positions: Tensor
    text_positions: Tensor

    def __init__(
        self,
        width: int,
        *,
        image_tokens: int,
        text_width: int,
        token_map: tuple[int, int] | None,
        self_attention: bool,
        learned_positions: bool,
    ) -> None:
        super().__init__()
        self.mix_tokens = nn.Conv1d(token_map[0], token_map[1], 1) if token_map else None
        self.project_text = nn.Sequential(nn.GELU(), nn.Linear(text_width, width), nn.LeakyReLU())
        self.look_around = _Attention(width, heads=1) if self_attention else None
        self.listen = _Attention(width, heads=4)
        self.gain = nn.Parameter(torch.tensor(1.421))
        if learned_positions:
            self.image_positions = nn.Parameter(_ramps(image_tokens, width))
        else:
            positions = sine_positions(image_tokens, width)
            self.register_buffer("image_positions", positions, persistent=False)
        positions = sine_positions(token_map[1], width) if token_map else torch.zeros(())
        self.register_buffer("text_positions", positions, persistent=False)

    def forward(self, features: Tensor, text: Tensor, attended: Tensor) -> Tensor:
        text = self.project_text(self.mix_tokens(text) if self.mix_tokens else text)
        tokens = features.flatten(2).transpose(1, 2)
        if self.look_around:
            values = self.look_around.before(tokens)
            placed = values + self.image_positions
            tokens = tokens + self.look_around(placed, placed, values)
        queries = self.listen.before(tokens) + self.image_positions
        padding = None if self.mix_tokens else ~attended
        heard = self.listen(queries, text + self.text_positions, text, padding)
        return (tokens + self.gain * heard).transpose(1, 2).reshape(features.shape)


class _Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.before = nn.LayerNorm(width)
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)
        self.after = nn.LayerNorm(width)

    def forward(
        self, queries: Tensor, keys: Tensor, values: Tensor, padding: Tensor | None = None
    ) -> Tensor:
        attended, _ = self.attention(queries, keys, values, padding, need_weights=False)
        return self.after(attended)


def _ramps(tokens: int, width: int) -> Tensor:
    """Slow waves across a square grid, so that side and height are legible from the first step."""
    axis = torch.linspace(-1, 1, round(tokens**0.5))
    phases = torch.cartesian_prod(axis, axis) @ (1.5 * torch.randn(2, width))
    return torch.sin(phases + 2 * torch.pi * torch.rand(width))
