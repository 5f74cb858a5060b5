"""The networks on a CUDA GPU, if there is one, with their transfers to it and back."""

from functools import partial
from typing import Any

import numpy as np

import textseg
from doors.timing import BRAIN_TEXT, Inputs, report, seconds
from textseg.runtime.engine import uses_cuda

FILMS = 64
HEAD = (1, 4, 144, 176, 144)


def measure(inputs: Inputs) -> None:
    if not uses_cuda("auto"):
        return
    from textseg.runtime.eager import EagerRunner

    chest, brain = (textseg.load(name, "cuda").engine for name in ("cxr", "brain"))
    films, heads = (EagerRunner(engine.stored.build(), "cuda") for engine in (chest, brain))
    call = np.zeros((1, 1, 224, 224), np.float32), *chest.tokenize("")
    report("GPU, network", f"{FILMS} films", seconds(partial(films.run_batch, [call] * FILMS)))

    def view(image: Any) -> None:
        pyramid = heads.hold("encode", image, np.ones((1, 4), np.float32))
        heads.run("decode", np.eye(3, 4, dtype=np.float32)[None], *brain.tokenize(""), *pyramid)

    report("GPU, network", "One view of a brain", seconds(partial(view, np.zeros(HEAD, "f4"))))
    model = textseg.load("brain", "cuda")
    for study in inputs.brains:
        report(
            "GPU, Python", study.name, seconds(partial(model.segment_once, study, BRAIN_TEXT), 3)
        )
