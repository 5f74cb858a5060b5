"""Keeps training clear of a faulty kernel."""

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


class ThinMapsInFloat32(TorchFunctionMode):
    """In bfloat16 on a CPU, PyTorch 2.14 gives garbage as the weight gradient of a convolution over
    a map two slices deep. Small patches reach that depth, and so does Swin UNETR at 64 voxels.
    """

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is torch.conv3d and args[0].is_cpu and args[0].shape[-3] == 2:
            with torch.autocast("cpu", enabled=False):
                return function(args[0].float(), *args[1:], **kwargs or {})
        return function(*args, **kwargs or {})
