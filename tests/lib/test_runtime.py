"""OpenVINO gives PyTorch's answers, sends nothing, and takes over from a GPU that is full."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

import textseg
from support import BOTH_LUNGS, agreement
from textseg.chest.places import LUNGS
from textseg.networks.textbrats import TextBraTSNet
from textseg.runtime import stored as stored_module
from textseg.runtime.batching import Batcher
from textseg.runtime.compiled import CompiledRunner
from textseg.runtime.eager import EagerRunner
from textseg.runtime.engine import Engine
from textseg.runtime.export import export

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def smooth_noise(*shape):
    coarse = torch.randn(*shape[:2], *[6] * (len(shape) - 2), generator=torch.manual_seed(0))
    mode = "bilinear" if len(shape) == 4 else "trilinear"
    return torch.nn.functional.interpolate(coarse, shape[2:], mode=mode).numpy()


def in_float32(engine, *inputs):
    with torch.no_grad():
        outputs = engine.stored.build().step("forward", [torch.from_numpy(x) for x in inputs])
    return [output.numpy() for output in outputs]


def error(found, expected):
    return np.abs(found - expected).mean() / np.abs(expected).mean()


def brain_error(engine, sides):
    head = smooth_noise(1, 4, *sides), np.float32([[1, 1, 0, 1]])
    prompt = smooth_noise(1, 1, 3, 4)[0], *engine.tokenize("")
    assert isinstance(engine.cpu, CompiledRunner)
    (found,) = engine.cpu.run("decode", *prompt, *engine.cpu.hold("encode", *head))
    return error(found, in_float32(engine, *head, *prompt)[0])


def test_the_chest_graph_takes_each_models_own_weights(model):
    stored = model.engine.stored
    retrained = replace(
        stored, tensors=stored.tensors | {"head.weight": -stored.tensors["head.weight"]}
    )
    inputs = smooth_noise(1, 1, 224, 224), *model.engine.tokenize(LUNGS.phrases[2])
    guided = []
    for engine in (model.engine, Engine(retrained, "cpu")):
        assert isinstance(engine.cpu, CompiledRunner)
        outputs = engine.cpu.run("forward", *inputs)
        for found, expected in zip(outputs, in_float32(engine, *inputs), strict=True):
            assert error(found, expected) < 0.05
        guided.append(outputs[0])
    assert error(*guided) > 1


@pytest.mark.parametrize("sides", [(32, 48, 64), (80, 16, 48)])
def test_the_brain_graphs_take_any_size(brain_model, sides):
    assert brain_error(brain_model.engine, sides) < 0.02


def test_another_architecture_runs_in_pytorch_until_it_is_exported(
    brain_model, tmp_path, monkeypatch
):
    monkeypatch.setattr(stored_module, "GRAPHS", tmp_path)
    shipped = brain_model.engine.stored
    architecture = shipped.architecture.model_copy(update={"widths": (8, 16)})
    network = TextBraTSNet(architecture, shipped.build().text)
    tensors = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    stored = replace(shipped, architecture=architecture, tensors=tensors)
    assert isinstance(Engine(stored, "cpu").cpu, EagerRunner)
    export(stored, stored.graphs)
    assert brain_error(Engine(stored, "cpu"), (16, 24, 8)) < 0.02
    assert not any(b".py" in graph.read_bytes() for graph in stored.graphs.iterdir())


SEGMENT = """
import sys
sys.addaudithook(lambda name, _: name in ("socket.connect", "socket.getaddrinfo") and print(name))
import textseg
textseg.load("cxr", "cpu").segment(sys.argv[1], sys.argv[2]).save(sys.argv[3])
print(*(name for name in sys.modules if name == "torch" or "telemetry" in name))
"""


def test_an_older_cpu_gets_the_same_mask_without_pytorch_or_telemetry(
    film_png, reference, tmp_path
):
    command = [sys.executable, "-c", SEGMENT, film_png, BOTH_LUNGS, tmp_path / "mask.png"]
    older = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2", "HOME": str(tmp_path)}
    printed = subprocess.run(command, env=older, check=True, capture_output=True, text=True).stdout
    assert not printed.split()
    assert [path.name for path in tmp_path.iterdir()] == ["mask.png"]
    assert agreement(np.asarray(Image.open(tmp_path / "mask.png")), reference.mask) > 0.995


def full_gpu(model, step):
    """PyTorch on the CPU stands in for the GPU, and runs out of memory in one step."""
    runner = EagerRunner(model.engine.stored.build(), "cpu")
    calls = []

    def fail(*inputs):
        calls.append(step)
        raise torch.OutOfMemoryError("CUDA out of memory")

    setattr(runner.network, step, fail)
    model.engine.gpu = runner
    return calls


def test_a_film_finishes_on_the_cpu_when_the_gpu_is_full(film_png, reference):
    model = textseg.load("cxr", "cpu")
    calls = full_gpu(model, "forward")
    assert agreement(model.segment(film_png, BOTH_LUNGS).mask, reference.mask) > 0.995
    assert calls


def test_so_does_a_brain_that_was_encoded_there(glioma, glioma_result):
    model = textseg.load("brain", "cpu")
    calls = full_gpu(model, "decode")
    assert agreement(model.segment(glioma).mask, glioma_result.mask) > 0.99
    assert calls


def test_a_batch_in_pytorch_answers_each_prompt(model):
    runner = EagerRunner(model.engine.stored.build(), "cpu")
    image = smooth_noise(1, 1, 224, 224)
    calls = [
        (image, *model.engine.tokenize("")),
        (-image, *model.engine.tokenize(LUNGS.phrases[5])),
    ]
    for call, outputs in zip(calls, runner.run_batch(calls), strict=True):
        assert error(outputs[0], in_float32(model.engine, *call)[0]) < 0.05


def test_callers_that_wait_are_served_together_and_hear_of_a_failure():
    sizes, release = [], threading.Event()

    def serve(items):
        sizes.append(len(items))
        release.wait()
        return [1 / item for item in items]

    batcher = Batcher(serve, largest=4)
    with ThreadPoolExecutor(7) as pool:
        answers = [pool.submit(batcher, item) for item in range(1, 8)]
        while sum(sizes) + len(batcher._waiting) < 7 or not sizes:
            time.sleep(0.01)
        release.set()
    assert [answer.result() for answer in answers] == [1 / item for item in range(1, 8)]
    assert len(sizes) <= 3
    assert max(sizes) == 4
    with pytest.raises(ZeroDivisionError):
        batcher(0)


def test_an_unknown_device_is_refused():
    with pytest.raises(textseg.InputError, match="Give auto, cpu or cuda"):
        textseg.load("cxr", "gpu")


@needs_cuda
def test_the_gpu_agrees_with_the_cpu(film_png, glioma):
    for name, image in (("cxr", film_png), ("brain", glioma)):
        masks = [textseg.load(name, device).segment(image).mask for device in ("cpu", "cuda")]
        assert agreement(*masks) > 0.99
