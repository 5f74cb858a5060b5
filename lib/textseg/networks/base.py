"""What the model folder and the training loop need of a network."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from textseg.networks.text import TextEncoder


class Network(nn.Module):
    encoder: nn.Module  # the layers that `encoder_learning_rate` applies to

    def __init__(self, config: Any, text: TextEncoder) -> None:
        super().__init__()
        self.config = config
        self.text = text

    def steps(self) -> dict[str, tuple[Tensor, ...]]:
        """The methods that inference calls, each with example arguments to export it by."""
        raise NotImplementedError

    def step(self, name: str, inputs: Sequence[Tensor]) -> list[Tensor]:
        """The outputs of one of the `steps`, less those that this network lacks."""
        outputs = getattr(self, name)(*inputs)
        return [outputs] if isinstance(outputs, Tensor) else [x for x in outputs if x is not None]

    def channels_last(self) -> None:
        """Store the kernels as convolutions on a CPU run fastest."""
        for weights in self.parameters():
            if weights.ndim > 3:
                weights.data = weights.data.movedim(1, -1).contiguous().movedim(-1, 1)
