"""Where TextBraTS joins the text to the deepest image features."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from textseg.networks.configs import FusionKind

PAPER_HIDDEN_WIDTH = 1024


class Fusion(nn.Module):
    """With `side`, the length of the cube of features, this is the paper's and replaces them.

    Without it, the result is added to the features, which may be any part of a head.
    """

    def __init__(self, kind: FusionKind, width: int, text_width: int, side: int | None) -> None:
        super().__init__()
        self.residual = side is None
        hidden = width if side is None else PAPER_HIDDEN_WIDTH
        heads = 4 if side is None else 1
        self.project_text = _two_layers(text_width, hidden, width)
        self.text_reads = _Attention(width, heads) if kind == "bidirectional" else None
        self.image_reads = None if kind == "dot_sum" else _Attention(width, heads)
        self.mix = nn.Conv3d(width, width, 1)
        self.norm = nn.LayerNorm(width if side is None else [side] * 3)
        self.place = _two_layers(3, width, width) if side is None else None

    def forward(self, features: Tensor, position: Tensor, text: Tensor, attended: Tensor) -> Tensor:
        text = self.project_text(text)
        tokens = features.flatten(2).transpose(1, 2)
        if self.place:
            tokens = self.norm(tokens) + self.place(_centres(position, features.shape[2:]))
        else:
            attended = torch.ones_like(attended)  # the paper masks no padding
        if self.text_reads:
            seen = self.text_reads(text, tokens)
            text = text + seen if self.residual else seen
        if self.image_reads:
            heard = self.image_reads(tokens, text, attended[:, None, None])
        else:
            gist = (text * attended[..., None]).sum(1) / attended.sum(1, keepdim=True)
            heard = tokens * gist[:, None]
        if self.residual or not self.image_reads:
            heard = heard + tokens
        heard = heard.transpose(1, 2).reshape(features.shape)
        if self.residual:
            return features + self.mix(heard.relu())
        return self.norm(self.mix(self.norm(heard)).relu())


class _Attention(nn.Module):
    """Without an output projection, as in the paper."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value = (nn.Linear(width, width) for _ in range(3))

    def forward(self, readers: Tensor, read: Tensor, allowed: Tensor | None = None) -> Tensor:
        query, key, value = (
            tokens.unflatten(2, (self.heads, -1)).transpose(1, 2)
            for tokens in (self.query(readers), self.key(read), self.value(read))
        )
        attended = functional.scaled_dot_product_attention(query, key, value, allowed)
        return attended.transpose(1, 2).flatten(2)


def _centres(position: Tensor, sides: Sequence[int]) -> Tensor:
    """Where each token lies, as `affine_grid` gives it. That cannot be exported for any size."""
    z, y, x = ((2 * torch.arange(n, device=position.device) + 1)[:, None] / n - 1 for n in sides)
    across, down, up, shift = position[:, None, None, None].unbind(-1)
    return (x * across + y[:, None] * down + z[:, None, None] * up + shift).flatten(1, 3)


def _two_layers(in_width: int, hidden: int, out_width: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(in_width, hidden), nn.ReLU(), nn.Linear(hidden, out_width))
