"""The baseline: a forward pass of each `paper` preset, in float32 PyTorch on the CPU."""

from functools import partial

import torch

from doors.timing import Inputs, peak_mebibytes, report, seconds
from textseg_app.sample import SAMPLE_TEXT
from textseg_training.fit import build_network
from textseg_training.preset import load_preset

ENCODER = "text.encoder=google-bert/bert-base-cased"  # the size of CXR-BERT and of BioBERT


def measure(inputs: Inputs) -> None:
    _time("cxr", "224 px", [(1, 1, 224, 224)], 25, "pretrained=false")
    if inputs.brains:
        _time("brain", "Brain at 128³", [(1, 4, 128, 128, 128), (1, 4), (1, 3, 4)], 1)


@torch.inference_mode()
def _time(part: str, given: str, shapes: list[tuple], repeats: int, *changes: str) -> None:
    network = build_network(load_preset("paper", [ENCODER, *changes], part)).eval()
    tensors = [*map(torch.randn, shapes), *network.text.tokenize([SAMPLE_TEXT])]
    spent = seconds(partial(network, *tensors), repeats)
    report("Paper's network", given, spent, peak_mebibytes())
