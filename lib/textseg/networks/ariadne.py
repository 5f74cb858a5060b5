"""Ariadne's Thread (Zhong et al. 2023, arXiv 2307.03942): a ConvNeXt with a text-guided decoder."""

from typing import NamedTuple

import timm
import torch
from torch import Tensor, nn

from textseg.networks.base import Network
from textseg.networks.blocks import TextGuide, conv_block
from textseg.networks.configs import AriadneConfig
from textseg.networks.survey import Survey
from textseg.networks.text import TextEncoder


class Logits(NamedTuple):
    """What one pass gives. The last two never see the text, and need a survey head."""

    guided: Tensor  # (batch, 1, rows, columns): opacity that the prompt asks for
    maps: Tensor | None  # (batch, 3, rows, columns): right lung, left lung, any opacity
    presence: Tensor | None  # (batch, 3): opacity in the right lung, the left, either


class DecoderStage(nn.Module):
    """Listen to the text, double the resolution, and merge the encoder's features."""

    def __init__(
        self, guide: TextGuide | None, width: int, skip_width: int, out_width: int, convs: int
    ) -> None:
        super().__init__()
        self.guide = guide
        self.enlarge = nn.ConvTranspose2d(width, out_width, 2, stride=2, bias=False)
        self.merge = nn.Sequential(
            conv_block(out_width + skip_width, out_width),
            *(conv_block(out_width, out_width) for _ in range(convs - 1)),
        )

    def forward(self, features: Tensor, skip: Tensor, text: Tensor, attended: Tensor) -> Tensor:
        if self.guide is not None:
            features = self.guide(features, text, attended)
        return self.merge(torch.cat([self.enlarge(features), skip], dim=1))


class AriadneNet(Network):
    """Segments a standardised (batch, 1, size, size) film under a tokenized prompt."""

    def __init__(
        self, config: AriadneConfig, text: TextEncoder, *, pretrained: bool = False
    ) -> None:
        super().__init__(config, text)
        self.encoder = timm.create_model(
            config.image_encoder,
            pretrained=pretrained,
            features_only=True,
            in_chans=config.image_channels,
        )
        channels = self.encoder.feature_info.channels()[::-1]  # type: ignore[operator, union-attr]
        widths = config.widths
        self.narrow = (
            nn.Identity() if channels[0] == widths[0] else conv_block(channels[0], widths[0], 1)
        )
        self.stages = nn.ModuleList(
            DecoderStage(
                self._guide(stage),
                widths[stage],
                channels[stage + 1],
                widths[stage + 1],
                config.convolutions,
            )
            for stage in range(3)
        )
        self.head = _head(config.head, widths[3])
        self.survey = Survey(channels, config.survey_width) if config.survey_width else None

    def _guide(self, stage: int) -> TextGuide | None:
        config = self.config
        if stage >= config.guided_stages:
            return None
        return TextGuide(
            config.widths[stage],
            image_tokens=(config.image_size // 32 * 2**stage) ** 2,
            text_width=self.text.config.width,
            token_map=config.text_tokens and (self.text.prompt_length, config.text_tokens[stage]),
            self_attention=stage < config.self_attention_stages,
            learned_positions=config.positions == "learned",
        )

    def forward(self, image: Tensor, ids: Tensor, attended: Tensor) -> Logits:
        image = image.expand(-1, self.config.image_channels, -1, -1)
        pyramid = self.encoder(image.contiguous(memory_format=torch.channels_last))[::-1]
        text = self.text(ids, attended) if self.config.guided_stages else None
        features = self.narrow(pyramid[0])
        for stage, skip in zip(self.stages, pyramid[1:], strict=True):
            features = stage(features, skip, text, attended)
        maps, presence = self.survey(pyramid) if self.survey else (None, None)
        return Logits(self.head(features), maps, presence)

    def steps(self) -> dict[str, tuple[Tensor, ...]]:
        size = self.config.image_size
        return {"forward": (torch.zeros(1, 1, size, size), *self.text.tokenize([""]))}


def _head(kind: str, width: int) -> nn.Module:
    if kind == "plain":
        return nn.Conv2d(width, 1, 3, padding=1)
    from monai.networks.blocks import SubpixelUpsample  # slow, and only needed here

    return nn.Sequential(SubpixelUpsample(2, width, width // 4, 4), nn.Conv2d(width // 4, 1, 1))
