"""Chooses what runs a network, and falls back to the CPU."""

import shutil
import sys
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
    # Importing PyTorch takes seconds, which a machine without NVIDIA's driver is spared.
    worth_asking = device == "cuda" or "torch" in sys.modules or shutil.which("nvidia-smi")
    if device == "cpu" or not worth_asking:
        return False
    from textseg.runtime.eager import cuda_works

    works = cuda_works()
    if device == "cuda" and not works:
        raise InputError("PyTorch finds no CUDA device that it can use. Use the CPU instead.")
    return works


def _eager(stored: StoredNetwork, device: str) -> Runner:
    from textseg.runtime.eager import EagerRunner

    return EagerRunner(stored.build(), device)


def _compiled(stored: StoredNetwork) -> Runner:
    from textseg.runtime.compiled import CompiledRunner

    return CompiledRunner(stored)
