"""The model folder: `config.json`, `model.safetensors` and `tokenizer.json`."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

import safetensors.torch
import torch
from pydantic import BaseModel, ConfigDict
from tokenizers import Tokenizer

from textseg.chest.thresholds import Thresholds
from textseg.errors import InputError
from textseg.files import staged
from textseg.networks.ariadne import AriadneConfig, AriadneNet
from textseg.networks.text import TextConfig, TextEncoder

FORMAT_VERSION = 1
CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"


class ModelConfig(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: int = FORMAT_VERSION
    name: Literal["cxr"] = "cxr"
    version: str = ""  # the start of the weights' SHA-256
    architecture: AriadneConfig
    text_encoder: TextConfig
    preprocessing: Literal["trim, square, stretch, standardise"] = (
        "trim, square, stretch, standardise"
    )
    labels: dict[int, str]
    # What the training data could teach; an untaught output is never consulted.
    knows_lungs: bool
    knows_normal: bool
    mirror: bool = False  # also look at the mirrored film and average: slower, a little better
    thresholds: Thresholds = Thresholds()
    training: dict[str, Any] = {}
    licence: str = "The terms of its training data"
    scores: dict[str, float] = {}


def write_folder(folder: Path, config: ModelConfig, network: AriadneNet) -> None:
    tensors = {
        name: (tensor.half() if tensor.is_floating_point() else tensor).cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    weights = safetensors.torch.save(tensors)
    config = config.model_copy(update={"version": _version(weights)})
    contents = {
        WEIGHTS: weights,
        TOKENIZER: network.text.tokenizer.to_str().encode(),
        CONFIG: config.model_dump_json(indent=2).encode() + b"\n",
    }
    for name, content in contents.items():
        with staged(folder / name) as draft:
            draft.write_bytes(content)


def read_folder(folder: Path) -> tuple[ModelConfig, AriadneNet]:
    """Load strictly: a missing, extra or altered tensor is an error."""
    for name in (CONFIG, WEIGHTS, TOKENIZER):
        if not (folder / name).is_file():
            raise InputError(f"{folder} is not a model folder: it has no {name}.")
    try:
        settings = json.loads((folder / CONFIG).read_bytes())
        if settings["format_version"] > FORMAT_VERSION:
            raise InputError(f"The model in {folder} needs a newer textseg. Upgrade textseg.")
        config = ModelConfig.model_validate(settings)
        weights = (folder / WEIGHTS).read_bytes()
        if _version(weights) != config.version:
            raise ValueError(f"{WEIGHTS} is not the file that {CONFIG} describes")
        tokenizer = Tokenizer.from_buffer((folder / TOKENIZER).read_bytes())
        network = AriadneNet(config.architecture, TextEncoder(config.text_encoder, tokenizer))
        network.load_state_dict(safetensors.torch.load(weights), strict=True)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"The model in {folder} is damaged ({cause}). Copy it again.") from error
    return config, network.to(memory_format=torch.channels_last).eval()  # type: ignore[call-overload]


def _version(weights: bytes) -> str:
    return hashlib.sha256(weights).hexdigest()[:12]
