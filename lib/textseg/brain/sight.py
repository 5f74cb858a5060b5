"""Runs the network on a head."""

import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from textseg.brain.config import BrainConfig
from textseg.brain.framing import MIRROR, Frame, presence, standardise, voxels_to_atlas
from textseg.brain.head import Head
from textseg.runtime.engine import Engine, Runner


class _Encoded(NamedTuple):
    head: weakref.ref[Head]
    runner: Runner
    pyramids: list[list[Any]]  # one for each view


class Sight:
    """Keeps the latest head encoded, which is half the work of answering a new text."""

    def __init__(self, engine: Engine, config: BrainConfig) -> None:
        self.engine = engine
        self.config = config
        self._latest: _Encoded | None = None

    def look(self, head: Head, prompts: Sequence[str]) -> NDArray[np.float32]:
        """Logits of whole tumour, core and enhancing tumour on the head's grid.

        A second prompt is the first with its sides exchanged, for a look at the mirrored head.
        """
        frame = Frame.around(head.brain.shape, self.config.architecture)
        position = frame.position(voxels_to_atlas(head))[None]
        positions = position, (MIRROR[:3, :3] @ position @ MIRROR).astype(np.float32)

        def decode(runner: Runner) -> list[NDArray]:
            pyramids = self._encoded(runner, head, frame, len(prompts))
            return [
                runner.run("decode", place, *self.engine.tokenize(prompt), *pyramid)[0][0]
                for pyramid, place, prompt in zip(pyramids, positions, prompts, strict=False)
            ]

        logits, *mirrored = self.engine.compute(decode)
        if mirrored:
            logits += _flipped(mirrored[0])
            logits *= 0.5
        return frame.restore(logits)

    def _encoded(self, runner: Runner, head: Head, frame: Frame, views: int) -> list[list[Any]]:
        latest = self._latest  # read once: another thread may replace it
        if latest and latest.head() is head and latest.runner is runner:
            return latest.pyramids
        self._latest = latest = None
        image = frame.enclose(standardise(head, self.config.preprocessing))[None]
        pyramids = [
            runner.hold("encode", _flipped(image) if view else image, presence(head)[None])
            for view in range(views)
        ]
        self._latest = _Encoded(weakref.ref(head), runner, pyramids)
        return pyramids


def _flipped(volumes: NDArray) -> NDArray:
    """Left for right. NumPy takes several times as long."""
    return cv2.flip(volumes.reshape(-1, volumes.shape[-1]), 1).reshape(volumes.shape)
