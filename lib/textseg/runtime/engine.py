"""Chooses what runs a network, and falls back to the CPU."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, Protocol, TypeVar, get_args

from numpy.typing import NDArray

from textseg.errors import InputError
from textseg.networks.tokens import tokenize
from textseg.runtime.stored import StoredNetwork

Device = Literal["auto", "cpu", "cuda"]
T = TypeVar("T")


class Runner(Protocol):
    """Runs one of a network's `steps` on a batch of one. Threads may share it."""

    def run(self, step: str, *inputs: Any) -> list[NDArray]: ...

    def hold(self, step: str, *inputs: Any) -> list[Any]:
        """Outputs in the runner's own form, which only its other steps can take."""


class Engine:
    def __init__(self, stored: StoredNetwork, device: Device) -> None:
        self.stored = stored
        self.gpu = _eager(stored, "cuda") if uses_cuda(device) else None
        self.cpu = _compiled(stored) if stored.graphs.is_dir() else _eager(stored, "cpu")

    def tokenize(self, prompt: str) -> tuple[NDArray, NDArray]:
        return tokenize(self.stored.tokenizer, [prompt])

    def compute(self, work: Callable[[Runner], T]) -> T:
        """On the GPU if there is one with enough free memory, and otherwise on the CPU."""
        if self.gpu:
            with suppress(MemoryError):
                return work(self.gpu)
        return work(self.cpu)


def uses_cuda(device: str) -> bool:
    if device not in get_args(Device):
        raise InputError(f"There is no device {device!r}. Give auto, cpu or cuda.")
    # Asking PyTorch takes seconds, which a machine without NVIDIA's driver is spared.
    if device == "cpu" or (device == "auto" and not shutil.which("nvidia-smi")):
        return False
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no CUDA device. Use the CPU instead.")
    return torch.cuda.is_available()


def _eager(stored: StoredNetwork, device: str) -> Runner:
    from textseg.runtime.eager import EagerRunner

    return EagerRunner(stored.build(), device)


def _compiled(stored: StoredNetwork) -> Runner:
    from textseg.runtime.compiled import CompiledRunner

    return CompiledRunner(stored)
