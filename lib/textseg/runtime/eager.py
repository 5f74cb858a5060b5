"""Runs a network in PyTorch: on a GPU, or on a CPU if it has no exported graph."""

import re
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from textseg.networks.base import Network
from textseg.networks.precision import fastest_dtype
from textseg.runtime.batching import Batcher

LARGEST_BATCH = 64
# CUDA and its libraries report a lack of memory in words, where PyTorch has a class for it.
_NO_MEMORY = re.compile("out of memory|ALLOC(ATION)?_FAILED")


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or bool(_NO_MEMORY.search(str(error)))


def cuda_works() -> bool:
    """A card may be too old for this PyTorch, or taken. One that is only full counts as working."""
    try:
        return torch.cuda.is_available() and bool(torch.ones(1, device="cuda").add(1))
    except RuntimeError as error:
        return is_out_of_memory(error)


class EagerRunner:
    def __init__(self, network: Network, device: str) -> None:
        self.network = network
        self.device = device
        self._placed = False
        self._placing = threading.Lock()
        self._batcher = Batcher(self.run_batch, LARGEST_BATCH)

    def run(self, step: str, *inputs: Any) -> list[NDArray]:
        """Whole passes that threads ask for at the same time go through together."""
        if step == "forward":
            return self._batcher(inputs)
        with self._running():
            return _arrays(self._call(step, inputs))

    def hold(self, step: str, *inputs: Any) -> list[Tensor]:
        with self._running():
            return self._call(step, inputs)

    def run_batch(self, calls: Sequence[Sequence[NDArray]]) -> list[list[NDArray]]:
        inputs = [np.concatenate(column) for column in zip(*calls, strict=True)]
        with self._running():
            outputs = _arrays(self._call("forward", inputs))
        return [[output[index, None] for output in outputs] for index in range(len(calls))]

    def _call(self, step: str, inputs: Sequence[Any]) -> list[Tensor]:
        dtype = fastest_dtype(self.device)
        mixed = torch.autocast(self.device, dtype, enabled=dtype != torch.float32)
        with torch.inference_mode(), mixed:
            return self.network.step(step, [torch.as_tensor(x, device=self.device) for x in inputs])

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            with self._placing:  # not on loading: the GPU may be full then, and free later
                if not self._placed:
                    self.network.to(self.device)
                    self._placed = True
            yield
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            traceback.clear_frames(error.__traceback__)  # they hold the failed pass's tensors
            torch.cuda.empty_cache()
            raise MemoryError from None


def _arrays(tensors: Sequence[Tensor]) -> list[NDArray]:
    return [tensor.float().contiguous().cpu().numpy() for tensor in tensors]
