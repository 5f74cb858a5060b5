"""3D encoder-decoders. Each encodes four sequences to a pyramid, and decodes three maps from it."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from einops import rearrange
from torch import Tensor, nn

SEQUENCES, MAPS = 4, 3
MERGED = ("000", "100", "010", "001", "101", "010", "001", "111")  # two of them twice
BACKGROUND_LOGIT = -4.0  # where the maps start: most of a head is not tumour


class SwinBackbone(nn.Module):
    """MONAI's SwinUNETR, opened at its deepest Swin output."""

    def __init__(self, feature_size: int) -> None:
        from monai.networks.nets import SwinUNETR  # slow, and only needed here

        super().__init__()
        self.width = 16 * feature_size
        self.net = SwinUNETR(SEQUENCES, MAPS, feature_size=feature_size, downsample=_Merging)  # type: ignore[arg-type]

    @property
    def encoder(self) -> nn.Module:
        return self.net.swinViT

    def encode(self, image: Tensor, present: Tensor) -> list[Tensor]:
        """The deepest output is left without its normalisation, which follows the fusion."""
        swin = self.net.swinViT
        stages = [swin.patch_embed(image)]
        for layers in (swin.layers1, swin.layers2, swin.layers3, swin.layers4):
            stages.append(layers[0](stages[-1].contiguous()))  # type: ignore[operator]
        return [image, *(swin.proj_out(stage, True) for stage in stages[:-1]), stages[-1]]

    def decode(self, pyramid: Sequence[Tensor]) -> Tensor:
        net = self.net
        image, *stages = pyramid
        deepest = net.swinViT.proj_out(stages[4], True)
        features = net.decoder5(net.encoder10(deepest), stages[3])
        features = net.decoder4(features, net.encoder4(stages[2]))
        features = net.decoder3(features, net.encoder3(stages[1]))
        features = net.decoder2(features, net.encoder2(stages[0]))
        return net.out(net.decoder1(features, net.encoder1(image)))


class _Merging(nn.Module):
    """Patch merging as in MONAI up to 1.4, which the paper and published Swin weights expect."""

    def __init__(self, dim: int, norm_layer: type[nn.LayerNorm], spatial_dims: int) -> None:
        super().__init__()
        self.norm = norm_layer(len(MERGED) * dim)
        self.reduction = nn.Linear(len(MERGED) * dim, 2 * dim, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        blocks = [features[:, i::2, j::2, k::2] for i, j, k in (map(int, at) for at in MERGED)]
        return self.reduction(self.norm(torch.cat(blocks, dim=-1)))


class ConvBackbone(nn.Module):
    """A U-Net that folds each 2 x 2 x 2 block of voxels into channels, so it starts at 2 mm."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.width = widths[-1]
        finest = widths[0]
        self.stem = nn.Sequential(*_convolution(8 * SEQUENCES, finest)[:2])
        # A missing sequence is all zeros, which the stem could not tell from average tissue.
        self.adapt = nn.Linear(SEQUENCES, 2 * finest, bias=False)
        nn.init.zeros_(self.adapt.weight)
        self.encoder = nn.ModuleList([_convolution(finest, finest)])
        self.up, self.merge = nn.ModuleList(), nn.ModuleList()
        for fine, coarse in pairwise(widths):
            self.encoder.append(nn.Sequential(_convolution(fine, coarse, 2), _Residual(coarse)))
            self.up.append(nn.Conv3d(coarse, 8 * fine, 1))
            self.merge.append(_convolution(fine, fine))
        # The voxels themselves settle the borders within each block.
        self.detail = nn.Conv3d(8 * SEQUENCES, finest, 1)
        self.head = nn.Conv3d(finest, 8 * MAPS, 1)
        self.context = nn.Conv3d(finest, finest, 1)
        nn.init.constant_(self.head.bias, BACKGROUND_LOGIT)  # type: ignore[arg-type]

    def encode(self, image: Tensor, present: Tensor) -> list[Tensor]:
        folded = _fold(image)
        gain, shift = self.adapt(1 - present)[..., None, None, None].chunk(2, dim=1)
        features = (self.stem(folded) * (1 + gain) + shift).relu_()
        pyramid = [folded]
        for stage in self.encoder:
            features = stage(features)
            pyramid.append(features)
        return pyramid

    def decode(self, pyramid: Sequence[Tensor]) -> Tensor:
        folded, *skips, features = pyramid
        for up, merge, skip in reversed(list(zip(self.up, self.merge, skips, strict=True))):
            features = merge(_unfold(up(features)) + skip)
        features = features + (self.context(features) + self.detail(folded)).relu_()
        return _unfold(self.head(features))


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(_convolution(width, width), *_convolution(width, width)[:2])

    def forward(self, features: Tensor) -> Tensor:
        return (features + self.body(features)).relu_()


def _convolution(in_width: int, out_width: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv3d(in_width, out_width, 3, stride, padding=1, bias=False),
        nn.BatchNorm3d(out_width, momentum=0.02),  # batches of patches are small
        nn.ReLU(inplace=True),
    )


def _fold(volume: Tensor) -> Tensor:
    return _regroup(volume, "b (z i) (y j) (x k) c -> b z y x (i j k c)", "SpaceToDepth")


def _unfold(volume: Tensor) -> Tensor:
    return _regroup(volume, "b z y x (i j k c) -> b (z i) (y j) (x k) c", "DepthToSpace")


def _regroup(volume: Tensor, pattern: str, operation: str) -> Tensor:
    """With the channels last, so that the result stays in that layout."""
    regrouped = rearrange(volume.movedim(1, -1), pattern, i=2, j=2, k=2).movedim(-1, 1)
    if not torch.onnx.is_in_onnx_export():
        return regrouped
    # OpenVINO's own operation does the same without leaving that layout. ONNX's is only 2D.
    return torch.onnx.ops.symbolic(
        f"openvino::{operation}3D",
        [volume],
        {"mode": "blocks_first", "block_size": 2},
        dtype=volume.dtype,
        shape=regrouped.shape,
        version=1,
    )
