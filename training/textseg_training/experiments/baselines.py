"""MONAI's networks, made to train where a text-guided one does."""

from collections.abc import Callable
from typing import Any

from monai.networks import nets
from torch import Tensor, nn

from textseg.networks.ariadne import Logits
from textseg.networks.backbones import BACKGROUND_LOGIT
from textseg.networks.base import Network
from textseg_training.experiments.plan import Size

LEVELS = 5


class Baseline(Network):
    """It keeps the text encoder only for its tokenizer, which the samples ask for."""

    def __init__(self, name: str, size: Size, guided: Network, example: Tensor, maps: int) -> None:
        super().__init__(guided.config, guided.text)
        self.encoder = nn.Identity()
        self.fusion = self.survey = None
        self.net = _networks(example.ndim - 1, len(example), maps, size)[name]()
        if getattr(guided.config, "backbone", None) == "conv":  # start as that backbone does
            last = [layer for layer in self.net.modules() if isinstance(layer, nn.Conv3d)][-1]
            nn.init.constant_(last.bias, BACKGROUND_LOGIT)  # type: ignore[arg-type]

    def forward(self, image: Tensor, *unheard: Tensor) -> Tensor | Logits:
        output = self.net(image)
        logits = output[0] if isinstance(output, list) else output
        return logits if image.ndim == 5 else Logits(logits, None, None)


def _networks(
    axes: int, channels: int, maps: int, size: Size
) -> dict[str, Callable[[], nn.Module]]:
    ends: Any = {"spatial_dims": axes, "in_channels": channels, "out_channels": maps}
    width = size.baseline_width
    widths = [width * 2**level for level in range(LEVELS)]
    basic = (width, *widths[:-1], width)
    halvings = [2] * (LEVELS - 1)
    return {
        "unet": lambda: nets.BasicUNet(**ends, features=basic),
        "unet++": lambda: nets.BasicUNetPlusPlus(**ends, features=basic),
        "attention_unet": lambda: nets.AttentionUnet(**ends, channels=widths, strides=halvings),
        "segresnet": lambda: nets.SegResNet(**ends, init_filters=width),
        "dynunet": lambda: nets.DynUNet(
            **ends,
            kernel_size=[3] * LEVELS,
            strides=[1, *halvings],
            upsample_kernel_size=halvings,
            filters=widths,
        ),
        "swin_unetr": lambda: nets.SwinUNETR(
            **ends, feature_size=size.swin_width, window_size=size.swin_window
        ),
    }
