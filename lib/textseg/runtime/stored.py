"""A network as a model folder holds it."""

from __future__ import annotations

import hashlib
import pkgutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from numpy.typing import NDArray
from pydantic import BaseModel
from tokenizers import Tokenizer

from textseg.networks.configs import TextConfig

if TYPE_CHECKING:
    from textseg.networks.base import Network

GRAPHS = Path(__file__).with_name("graphs")


@dataclass(frozen=True)
class StoredNetwork:
    class_name: str
    architecture: BaseModel
    text: TextConfig
    tokenizer: Tokenizer
    tensors: dict[str, NDArray]

    @property
    def graphs(self) -> Path:
        """The folder for its exported steps, which serve any weights of these names and shapes."""
        form = (
            self.class_name,
            self.architecture.model_dump_json(exclude_defaults=True),
            self.text.transformer,
            len(self.tokenizer.encode("")),
            sorted((name, tensor.shape) for name, tensor in self.tensors.items()),
        )
        name = self.class_name.partition(":")[2]
        return GRAPHS / f"{name}-{hashlib.sha256(repr(form).encode()).hexdigest()[:12]}"

    def build(self) -> Network:
        """A new copy in PyTorch. A missing or extra tensor is an error."""
        import torch  # slow, and not needed to run an exported network

        from textseg.networks.text import TextEncoder

        text = TextEncoder(self.text, self.tokenizer)
        network: Network = pkgutil.resolve_name(self.class_name)(self.architecture, text)
        network.load_state_dict({k: torch.from_numpy(v) for k, v in self.tensors.items()})
        network.channels_last()
        return network.eval()
