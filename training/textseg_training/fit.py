"""The training loop: cases and a preset in, a model folder out."""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path

import lightning
import torch
from lightning.pytorch.callbacks import Callback, EarlyStopping, LambdaCallback
from torch.utils.data import DataLoader
from tqdm import tqdm

from textseg.catalogue import find_model
from textseg.errors import InputError
from textseg.files import write_json
from textseg.folder import CONFIG, read_folder
from textseg.networks.base import Network
from textseg.networks.precision import has_fast_bfloat16
from textseg.networks.text import TextEncoder
from textseg.parts import part_module
from textseg_training.cases import Case
from textseg_training.course import Course
from textseg_training.learner import Learner
from textseg_training.preset import Preset
from textseg_training.records import Averaging, Curves, KeepBest, Progress, Resumable


def fit(
    cases: Sequence[Case],
    preset: Preset,
    out: Path,
    *,
    device: str = "auto",
    workers: int = 0,
    on_epoch: Callable[[int], None] | None = None,
) -> Path:
    """Train into the run folder `out`, going on from its checkpoint, and return the model.

    `on_epoch` is told of each epoch as it starts, in place of the progress bars.
    """
    chosen = {split: [c for c in cases if c.split == split] for split in ("train", "val")}
    if len(chosen["train"]) < 2 or not chosen["val"]:
        raise InputError(
            f"Training needs at least 2 training cases and 1 validation case, and has "
            f"{len(chosen['train'])} and {len(chosen['val'])}. Add cases, or a split column."
        )
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no CUDA device. Train on the CPU instead.")
    on_gpu = device != "cpu" and torch.cuda.is_available()
    course = course_for(preset)
    loaded = {
        split: [
            course.load(case)
            for case in tqdm(group, f"Reading {split}", leave=False, disable=bool(on_epoch))
        ]
        for split, group in chosen.items()
    }
    if preset.refit:
        loaded["train"] += loaded["val"]
    lightning.seed_everything(preset.seed, workers=True, verbose=False)
    network = build_network(preset)
    _claim_run(out, preset, chosen["train"] + chosen["val"])
    config = course.config(
        loaded["train"],
        architecture=network.config,
        text_encoder=network.text.config,
        training={
            "cases": len(loaded["train"]),
            "preset": preset.model_dump(mode="json", exclude={"network"}),
        },
    )

    if preset.start_from:
        config = course.inherited(config, read_folder(find_model(preset.start_from)).config)

    def loader(split: str) -> DataLoader:
        train = split == "train"
        samples = course.samples(loaded[split], network, train=train)
        size = preset.batch_size if train else course.validation_batch or preset.batch_size
        return DataLoader(
            samples,
            batch_size=min(size, len(samples)),  # type: ignore[arg-type]
            shuffle=train,
            drop_last=train,
            num_workers=workers,
            persistent_workers=workers > 0,
            pin_memory=on_gpu,
        )

    checkpoint = out / "last.ckpt"
    averaging = Averaging(decay=preset.averaging) if preset.averaging else None
    callbacks: list[Callback] = [
        LambdaCallback(on_train_epoch_start=lambda run, _: on_epoch(run.current_epoch + 1))
        if on_epoch
        else Progress(),
        KeepBest(out / "model", config, preset.keep, averaging),
        Curves(out),
        *([averaging] if averaging else []),
    ]
    if preset.patience:
        callbacks.append(EarlyStopping("val_loss", patience=preset.patience))
    callbacks.append(Resumable(checkpoint))  # last, so that it saves the others' new state
    trainer = lightning.Trainer(
        accelerator="cuda" if on_gpu else "cpu",
        devices=1,
        precision=_precision(on_gpu) if preset.precision == "auto" else preset.precision,  # type: ignore[arg-type]
        max_epochs=preset.epochs,
        gradient_clip_val=preset.clip_gradients,
        callbacks=callbacks,
        logger=False,
        enable_progress_bar=not on_epoch,
        enable_checkpointing=False,
        enable_model_summary=False,
        num_sanity_val_steps=0,
    )
    trainer.fit(
        Learner(network, course).train(),
        loader("train"),
        loader("val"),
        ckpt_path=checkpoint if checkpoint.exists() else None,
        weights_only=True,
    )
    if not (out / "model" / CONFIG).exists():
        raise InputError("Training diverged and wrote no model. Lower the learning rates.")
    return out / "model"


def course_for(preset: Preset) -> Course:
    return part_module(preset.part, "course", "textseg_training").COURSE(preset)


def build_network(preset: Preset) -> Network:
    if preset.start_from:
        model = read_folder(find_model(preset.start_from))
        config = model.config
        if config.architecture != preset.network or config.word_for_word == preset.text.distil:
            raise InputError(f"{preset.start_from} is not this preset's network. Give its preset.")
        return model.network
    course = course_for(preset)
    try:
        text = TextEncoder.pretrained(preset.text.encoder, preset.text.max_tokens)
        if preset.text.distil:
            text = text.distilled(course.territory.phrases)
        return course.new_network(text)
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"Cannot load the encoders, such as {preset.text.encoder}: "
            f"{str(error).splitlines()[0]} Check the names and the connection."
        ) from error


def _precision(on_gpu: bool) -> str:
    if on_gpu:
        return "bf16-mixed" if torch.cuda.is_bf16_supported() else "16-mixed"
    return "bf16-mixed" if has_fast_bfloat16() else "32-true"


def _claim_run(out: Path, preset: Preset, cases: Sequence[Case]) -> None:
    """A checkpoint may only be resumed with the settings and cases that made it."""
    listing = "\n".join(f"{case.split} {case.image.name} {case.text}" for case in cases)
    run = {
        "format_version": 1,
        "preset": preset.model_dump(mode="json"),
        "cases": hashlib.sha256(listing.encode()).hexdigest(),
    }
    record = out / "run.json"
    if record.is_file():
        # Settings that the record does not name had their defaults.
        defaults = {name: field.default for name, field in type(preset).model_fields.items()}
        earlier = json.loads(record.read_bytes())
        if earlier | {"preset": defaults | earlier["preset"]} == run:
            return
    if (out / "last.ckpt").exists() or (out / "model").exists():
        raise InputError(f"{out} holds a run with other settings or cases. Choose a new folder.")
    write_json(record, run)
