"""Runs a network's exported graphs in OpenVINO, with the weights of the model at hand."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textseg.runtime.stored import StoredNetwork

HELD = "held"  # starts the names of the tensors that pass from one step to another


def _import_openvino() -> Any:
    """Without its model converter, which reports each import to Intel."""
    converter = "openvino.tools.ovc"
    sys.modules.setdefault(converter, None)  # type: ignore[arg-type]
    try:
        return import_module("openvino")
    finally:
        if sys.modules[converter] is None:
            del sys.modules[converter]


openvino = _import_openvino()
_core = openvino.Core()
_Operation = import_module("openvino.frontend.onnx").OpExtension
for _name in ("SpaceToDepth", "DepthToSpace"):  # as networks/backbones.py exports them
    _core.add_extension(_Operation(f"opset1.{_name}", f"{_name}3D", "openvino"))


class CompiledRunner:
    def __init__(self, stored: StoredNetwork) -> None:
        # In the background, while the caller reads its image.
        pool = ThreadPoolExecutor(1)
        self._steps = {
            path.stem: pool.submit(_compile, path, stored.tensors)
            for path in sorted(stored.graphs.glob("*.onnx"))
        }
        pool.shutdown(wait=False)
        self._idle: dict[str, SimpleQueue] = {step: SimpleQueue() for step in self._steps}

    def run(self, step: str, *inputs: Any) -> list[NDArray]:
        try:
            request = self._idle[step].get_nowait()
        except Empty:
            request = self._steps[step].result().create_infer_request()
        request.infer(list(inputs), share_inputs=True, share_outputs=True)
        outputs = [tensor.data.copy() for tensor in request.output_tensors]
        self._idle[step].put(request)  # filling its buffers again is quicker than mapping new ones
        return outputs

    def hold(self, step: str, *inputs: Any) -> list[Any]:
        request = self._steps[step].result().create_infer_request()
        request.infer(list(inputs), share_inputs=True, share_outputs=True)
        return request.output_tensors


def _compile(graph: Path, tensors: dict[str, NDArray]) -> Any:
    model = _core.read_model(graph)
    for parameter in model.get_parameters():
        weights = tensors.get(parameter.get_friendly_name())
        if weights is not None:
            constant = openvino.op.Constant(weights.astype(np.float32), shared_memory=True)
            parameter.output(0).replace(constant.output(0))
            model.remove_parameter(parameter)

    precision = _precision()
    edges = openvino.preprocess.PrePostProcessor(model)
    for ports, edge in ((model.inputs, edges.input), (model.outputs, edges.output)):
        for index, port in enumerate(ports):
            if any(name.startswith(HELD) for name in port.get_names()):
                edge(index).tensor().set_element_type(precision)
    settings = {"INFERENCE_PRECISION_HINT": precision, "ENABLE_CPU_PINNING": False}
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        settings["INFERENCE_NUM_THREADS"] = int(threads)
    return _core.compile_model(edges.build(), "CPU", settings)


def _precision() -> Any:
    """OpenVINO's own choice overlooks oneDNN's cap, and on ARM is float16, which may overflow."""
    cap = os.environ.get("ONEDNN_MAX_CPU_ISA") or os.environ.get("DNNL_MAX_CPU_ISA")
    native = _core.get_property("CPU", "INFERENCE_PRECISION_HINT") == openvino.Type.bf16
    return openvino.Type.bf16 if native and not cap else openvino.Type.f32
