"""TextBraTS (Shi et al. 2025, arXiv 2506.16784): a 3D encoder-decoder that hears a report."""

import torch
from torch import Tensor, nn

from textseg.networks.backbones import SEQUENCES, ConvBackbone, SwinBackbone
from textseg.networks.base import Network
from textseg.networks.configs import TextBraTSConfig
from textseg.networks.fusion import Fusion
from textseg.networks.text import TextEncoder


class TextBraTSNet(Network):
    """Gives logits of whole tumour, core and enhancing tumour for (batch, 4, z, y, x) volumes."""

    def __init__(self, config: TextBraTSConfig, text: TextEncoder) -> None:
        super().__init__(config, text)
        self.backbone = (
            SwinBackbone(config.feature_size)
            if config.backbone == "swin"
            else ConvBackbone(config.widths)
        )
        side = None if config.residual else (config.input_size or 0) // config.stride
        widths = self.backbone.width, text.config.width
        self.fusion = None if config.fusion == "none" else Fusion(config.fusion, *widths, side)

    @property
    def encoder(self) -> nn.Module:  # type: ignore[override]
        return self.backbone.encoder

    def forward(
        self, image: Tensor, present: Tensor, position: Tensor, ids: Tensor, attended: Tensor
    ) -> Tensor:
        """`present` flags the sequences; `position` maps the volume's -1..1 box into the atlas."""
        return self.decode(position, ids, attended, *self.encode(image, present))

    def encode(self, image: Tensor, present: Tensor) -> list[Tensor]:
        """All that does not depend on the text."""
        return self.backbone.encode(image.contiguous(memory_format=torch.channels_last_3d), present)

    def decode(self, position: Tensor, ids: Tensor, attended: Tensor, *pyramid: Tensor) -> Tensor:
        *skips, deepest = pyramid
        if self.fusion:
            deepest = self.fusion(deepest, position, self.text(ids, attended), attended)
        return self.backbone.decode([*skips, deepest])

    def steps(self) -> dict[str, tuple[Tensor, ...]]:
        sides = [self.config.input_size or count * self.config.stride for count in (3, 5, 7)]
        head = torch.zeros(1, SEQUENCES, *sides), torch.ones(1, SEQUENCES)
        prompt = torch.eye(3, 4)[None], *self.text.tokenize([""])
        return {"encode": head, "decode": (*prompt, *self.encode(*head))}
