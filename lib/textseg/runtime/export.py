"""Exports a model's network for OpenVINO: python -m textseg.runtime.export MODEL...

The weights are inputs of the graphs, so one export serves every model of that architecture.
"""

import sys
from functools import partial
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from torch.export import Dim

import textseg
from textseg.networks.base import Network
from textseg.runtime.compiled import HELD
from textseg.runtime.stored import StoredNetwork


class _Step(nn.Module):
    def __init__(self, network: Network, name: str) -> None:
        super().__init__()
        self.network, self.name = network, name

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        return self.network.step(self.name, inputs)


class _Weightless(nn.Module):
    def __init__(self, step: _Step, names: list[str]) -> None:
        super().__init__()
        self.names = [f"network.{name}" for name in names]
        self.call = partial(torch.func.functional_call, step)  # not a submodule, so not stored

    def forward(self, inputs: list[Tensor], weights: list[Tensor]) -> list[Tensor]:
        return self.call(dict(zip(self.names, weights, strict=True)), tuple(inputs))


@torch.no_grad()
def export(stored: StoredNetwork, folder: Path) -> None:
    """Each step but the last hands its outputs on, as the last inputs of the next."""
    network = stored.build()
    weights = {k: v.contiguous() for k, v in network.state_dict().items() if v.is_floating_point()}
    steps = network.steps()
    folder.mkdir(parents=True, exist_ok=True)
    handed = 0
    for number, (name, inputs) in enumerate(steps.items(), start=1):
        takes = ["input"] * (len(inputs) - handed) + [HELD] * handed
        handed = len(network.step(name, inputs))
        gives = [HELD if number < len(steps) else "output"] * handed
        sides = [dict.fromkeys((2, 3, 4), Dim.AUTO) if x.ndim == 5 else None for x in inputs]
        program = torch.onnx.export(
            _Weightless(_Step(network, name), list(weights)).eval(),
            ([x.contiguous() for x in inputs], list(weights.values())),
            input_names=[*_numbered(takes), *weights],
            output_names=_numbered(gives),
            dynamic_shapes=(sides, [None] * len(weights)),  # a volume may have any size
            dynamo=True,
            verbose=False,
        )
        assert program is not None
        onnx.save(_without_traces(program.model_proto), folder / f"{name}.onnx")


def _numbered(names: list[str]) -> list[str]:
    return [f"{name}{index}" for index, name in enumerate(names)]


def _without_traces(model: onnx.ModelProto) -> onnx.ModelProto:
    """The exporter notes the source file of every operation."""
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")
    graph.ClearField("value_info")
    return model


if __name__ == "__main__":
    for given in sys.argv[1:]:
        network = textseg.load(given, "cpu").engine.stored
        export(network, network.graphs)
        print(network.graphs)
