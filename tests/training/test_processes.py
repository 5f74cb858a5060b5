"""Training on several processes, and after a GPU has run out of memory."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import textseg
from servers import free_port
from support import rows, train_command
from textseg_app.cli import main
from textseg_training.datasets import read_cases
from textseg_training.fit import fit
from textseg_training.loop import Machine, Run
from textseg_training.preset import load_preset
from textseg_training.sampling import Draws

# Batch normalisation is fixed, because on a CPU each process would normalise its own half.
SETTINGS = ["start_from=cxr", "epochs=2", "batch_size=6", "fixed_norms=1", "precision=32-true"]


def weights(model):
    tensors = textseg.load(model, "cpu").engine.stored.tensors
    return np.concatenate([tensors[name].ravel().astype(float) for name in sorted(tensors)])


def test_two_processes_learn_what_one_does(manifest, tmp_path):
    settings = [*SETTINGS, "keep=last", "averaging=0.5"]
    one, two = (
        [*train_command(manifest, tmp_path / name, settings), "--device", "cpu"] for name in "12"
    )
    assert main(one) == 0
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    local = ["--master-addr", "127.0.0.1", "--master-port", str(free_port())]
    done = subprocess.run([*torchrun, *local, "-m", "textseg_app", *two], stdout=subprocess.PIPE)
    assert (done.returncode, done.stdout.count(b"Model:")) == (0, 1)

    alone, shared = (weights(tmp_path / name / "model") - weights("cxr") for name in "12")
    assert np.linalg.norm(alone - shared) < 0.05 * np.linalg.norm(alone)
    for first, second in zip(*(rows(tmp_path / name / "curves.csv") for name in "12"), strict=True):
        for loss in ("train_loss", "val_loss"):
            assert float(first[loss]) == pytest.approx(float(second[loss]), rel=0.01)


@given(st.integers(1, 20), st.integers(1, 10), st.integers(1, 4), st.integers(0, 3))
def test_processes_share_out_the_draws_of_one(samples, steps, processes, epoch):
    def draws(rank, count, epoch):
        sampler = Draws(samples, steps * processes, 0, rank, count)
        sampler.set_epoch(epoch)
        return list(sampler)

    shares = [draws(rank, processes, epoch) for rank in range(processes)]
    assert np.array(shares).T.ravel().tolist() == draws(0, 1, epoch)
    assert not set(draws(0, 1, epoch)) & set(draws(0, 1, epoch + 1))


def test_training_goes_on_with_the_cpu_when_the_gpu_is_full(
    manifest, tmp_path, monkeypatch, capsys
):
    train = Run._train

    def without_room(run, network, machine):
        if machine.device == "cpu":
            return train(run, network, machine)
        network.head.weight.data.fill_(torch.nan)  # as far as it got
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(Run, "_train", without_room)
    preset = load_preset("compact", [*SETTINGS, "epochs=1"])
    model = fit(read_cases([manifest]), preset, tmp_path, machine=Machine("cuda", 0))
    assert np.isfinite(weights(model)).all()
    assert "ran out of memory" in capsys.readouterr().err
