"""The training loop, on one device or on each of torchrun's processes."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning.pytorch.callbacks import Callback, EarlyStopping, LambdaCallback
from lightning.pytorch.plugins.environments import LightningEnvironment, TorchElasticEnvironment
from pydantic import ValidationError
from torch.utils.data import DataLoader

from textseg.cores import usable_cores
from textseg.errors import InputError
from textseg.files import write_json
from textseg.networks.base import Network
from textseg.networks.precision import fastest_dtype
from textseg.runtime.eager import is_out_of_memory
from textseg.runtime.engine import uses_cuda
from textseg_training.cases import Case
from textseg_training.course import Course
from textseg_training.learner import Learner
from textseg_training.preset import Preset
from textseg_training.records import Averaging, Curves, KeepBest, Progress, Resumable, Save
from textseg_training.sampling import Draws

CHECKPOINT = "last.ckpt"
MOST_WORKERS = 16
_PRECISIONS = {torch.float32: "32-true", torch.bfloat16: "bf16-mixed", torch.float16: "16-mixed"}


@dataclass(frozen=True)
class Machine:
    """This process's place among those that train."""

    device: str
    workers: int  # processes that prepare its samples
    rank: int = 0
    processes: int = 1
    neighbours: int = 1  # the processes on this node

    @classmethod
    def find(cls, device: str = "auto", workers: int | None = None) -> "Machine":
        rank, processes, neighbours = 0, 1, 1
        if TorchElasticEnvironment.detect():
            names = ("RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE")
            rank, processes, neighbours = (int(os.environ[name]) for name in names)
        if not uses_cuda(device):
            return cls("cpu", max(0, workers or 0), rank, processes, neighbours)
        if workers is None:  # every spare core, so that the GPU does not wait for data
            workers = min(MOST_WORKERS, usable_cores() // neighbours - 1)
        return cls("cuda", max(0, workers), rank, processes, neighbours)


@dataclass(frozen=True)
class Run:
    course: Course
    loaded: Mapping[str, Sequence[Any]]  # the cases of "train" and "val"
    out: Path
    save: Save  # is given each epoch that is the best so far
    on_epoch: Callable[[int], None] | None = None  # in place of the progress bar

    def train(self, network: Network, machine: Machine) -> Machine:
        """Goes on from the run's checkpoint, and on the CPU if a lone GPU runs out of memory.

        Returns the machine that it ended on.
        """
        if machine.device == "cpu" or machine.processes > 1:
            return self._train(network, machine)
        start = {name: tensor.clone() for name, tensor in network.state_dict().items()}
        try:
            return self._train(network, machine)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
        print("The GPU ran out of memory, so training goes on with the CPU.", file=sys.stderr)
        network.cpu().zero_grad()
        network.load_state_dict(start)
        torch.cuda.empty_cache()
        return self._train(network, replace(machine, device="cpu", workers=0))

    def _train(self, network: Network, machine: Machine) -> Machine:
        preset, checkpoint = self.course.preset, self.out / CHECKPOINT
        shared = machine.processes > 1
        automatic = _PRECISIONS[fastest_dtype(machine.device)]
        precision: Any = automatic if preset.precision == "auto" else preset.precision
        trainer = lightning.Trainer(
            accelerator=machine.device,
            devices=machine.neighbours,
            num_nodes=machine.processes // machine.neighbours,
            strategy="ddp" if shared else "auto",
            # Named, so that a lone process in a SLURM job does not wait for others.
            plugins=TorchElasticEnvironment() if shared else LightningEnvironment(),
            use_distributed_sampler=False,
            sync_batchnorm=shared and machine.device == "cuda",
            precision=precision,
            max_epochs=preset.epochs,
            gradient_clip_val=preset.clip_gradients,
            callbacks=self._callbacks(),
            logger=False,
            enable_progress_bar=not self.on_epoch,
            enable_checkpointing=False,
            enable_model_summary=False,
            num_sanity_val_steps=0,
        )
        trainer.fit(
            Learner(network, self.course).train(),
            self.training_batches(network, machine),
            self.batches("val", network, machine),
            ckpt_path=checkpoint if checkpoint.exists() else None,
            weights_only=True,
        )
        return machine

    def training_batches(self, network: Network, machine: Machine) -> DataLoader:
        """The processes divide each batch among them."""
        preset = self.course.preset
        samples: Any = self.course.samples(self.loaded["train"], network, train=True)
        per_epoch = preset.samples_per_epoch or len(samples)
        size = min(preset.batch_size, per_epoch)
        if size % machine.processes:
            raise InputError(
                f"{machine.processes} processes cannot share a batch of {size} equally. "
                "Set batch_size to a multiple of their number."
            )
        draws = Draws(len(samples), per_epoch, preset.seed, machine.rank, machine.processes)
        if (checkpoint := self.out / CHECKPOINT).exists():
            # Lightning starts the workers before it tells the sampler which epoch is resumed.
            draws.set_epoch(
                torch.load(checkpoint, "cpu", weights_only=True, mmap=True)["epoch"] + 1
            )
        return _loader(samples, size // machine.processes, machine, sampler=draws, drop_last=True)

    def batches(self, split: str, network: Network, machine: Machine) -> DataLoader:
        """Every process gets all of them, so that scores do not depend on their number."""
        samples = self.course.samples(self.loaded[split], network, train=False)
        size = self.course.validation_batch or self.course.preset.batch_size
        return _loader(samples, size, machine)

    def _callbacks(self) -> list[Callback]:
        preset, on_epoch = self.course.preset, self.on_epoch
        averaging = Averaging(decay=preset.averaging) if preset.averaging else None
        callbacks = [
            LambdaCallback(on_train_epoch_start=lambda run, _: on_epoch(run.current_epoch + 1))
            if on_epoch
            else Progress(),
            KeepBest(self.save, preset.keep, averaging),
            Curves(self.out),
            averaging,
            EarlyStopping("val_loss", patience=preset.patience) if preset.patience else None,
            Resumable(self.out / CHECKPOINT),  # last, so that it saves the others' new state
        ]
        return [callback for callback in callbacks if callback]


def _loader(samples: Any, size: int, machine: Machine, **more: Any) -> DataLoader:
    return DataLoader(
        samples,
        size,
        num_workers=machine.workers,
        persistent_workers=machine.workers > 0,
        pin_memory=machine.device == "cuda",
        **more,
    )


def claim_folder(out: Path, preset: Preset, cases: Sequence[Case]) -> None:
    """A checkpoint may only be resumed with the settings and cases that made it."""
    listing = "\n".join(f"{case.split} {case.image.name} {case.text}" for case in cases)
    run = {
        "format_version": 1,
        "preset": preset.model_dump(mode="json"),
        "cases": hashlib.sha256(listing.encode()).hexdigest(),
    }
    record = out / "run.json"
    if record.is_file():
        earlier = json.loads(record.read_bytes())
        with suppress(ValidationError):  # it is another body part's
            # Settings that the record does not name had their defaults.
            settings = type(preset).model_validate(earlier["preset"]).model_dump(mode="json")
            if earlier | {"preset": settings} == run:
                return
    if any((out / name).exists() for name in (CHECKPOINT, "model", "scores.json")):
        raise InputError(f"{out} holds a run with other settings or cases. Choose a new folder.")
    write_json(record, run)
