"""The model folder: `config.json`, `model.safetensors` and `tokenizer.json`."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING

import safetensors.numpy
from tokenizers import Tokenizer

from textseg.errors import InputError
from textseg.files import staged
from textseg.model import FORMAT_VERSION, Model, ModelConfig
from textseg.parts import part_module
from textseg.runtime.engine import Device, Engine
from textseg.runtime.stored import StoredNetwork

if TYPE_CHECKING:
    from torch import Tensor

    from textseg.networks.base import Network

CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"


def write_folder(folder: Path, config: ModelConfig, network: Network) -> None:
    tensors = {name: _compact(tensor).numpy() for name, tensor in network.state_dict().items()}
    weights = safetensors.numpy.save(tensors)
    config = config.model_copy(update={"version": _version(weights)})
    contents = {
        WEIGHTS: weights,
        TOKENIZER: network.text.tokenizer.to_str().encode(),
        CONFIG: config.model_dump_json(indent=2).encode() + b"\n",
    }
    for name, content in contents.items():
        with staged(folder / name) as draft:
            draft.write_bytes(content)


def read_folder(folder: Path, device: Device = "auto") -> Model:
    """Load strictly: a missing, extra or altered tensor is an error."""
    for name in (CONFIG, WEIGHTS, TOKENIZER):
        if not (folder / name).is_file():
            raise InputError(f"{folder} is not a model folder: it has no {name}.")
    try:
        settings = json.loads((folder / CONFIG).read_bytes())
        if settings["format_version"] > FORMAT_VERSION:
            raise InputError(f"The model in {folder} needs a newer textseg. Upgrade textseg.")
        kind: type[Model] = part_module(settings.get("name", "cxr"), "model").MODEL
        config = kind.config_class.model_validate(settings)
        weights = (folder / WEIGHTS).read_bytes()
        if _version(weights) != config.version:
            raise ValueError(f"{WEIGHTS} is not the file that {CONFIG} describes")
        tokenizer = Tokenizer.from_buffer((folder / TOKENIZER).read_bytes())
        tensors = safetensors.numpy.load(weights)
        stored = StoredNetwork(
            kind.network_class, config.architecture, config.text_encoder, tokenizer, tensors
        )
        return kind(config, Engine(stored, device))
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"The model in {folder} is damaged ({cause}). Copy it again.") from error


def _compact(tensor: Tensor) -> Tensor:
    """As float16, unless that overflows, as a batch normalisation's variance can."""
    fits = tensor.is_floating_point() and tensor.half().isfinite().all()
    return (tensor.half() if fits else tensor).cpu().contiguous()


def _version(weights: bytes) -> str:
    return hashlib.sha256(weights).hexdigest()[:12]
