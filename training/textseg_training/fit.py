"""The training loop: cases and a preset in, a model folder out."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import lightning
import torch
from lightning.pytorch.callbacks import Callback, EarlyStopping
from torch.utils.data import DataLoader
from tqdm import tqdm

from textseg.catalogue import find_model
from textseg.chest.places import LABELS, PHRASES
from textseg.errors import InputError
from textseg.files import staged
from textseg.folder import CONFIG, ModelConfig, read_folder
from textseg.networks.ariadne import AriadneNet
from textseg.networks.text import TextEncoder
from textseg_training.cases import Case
from textseg_training.chest.films import Film, load_film
from textseg_training.chest.samples import FilmSamples
from textseg_training.learner import Learner
from textseg_training.preset import Preset
from textseg_training.records import Curves, KeepBest, Progress, Resumable


def fit(
    cases: Sequence[Case], preset: Preset, out: Path, *, device: str = "auto", workers: int = 0
) -> Path:
    """Train into the run folder `out`, going on from its checkpoint, and return the model."""
    chosen = {split: [c for c in cases if c.split == split] for split in ("train", "val")}
    if len(chosen["train"]) < 2 or not chosen["val"]:
        raise InputError(
            f"Training needs at least 2 training cases and 1 validation case, and has "
            f"{len(chosen['train'])} and {len(chosen['val'])}. Add cases, or a split column."
        )
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no CUDA device. Train on the CPU instead.")
    on_gpu = device != "cpu" and torch.cuda.is_available()
    size = preset.network.image_size
    films = {
        split: [load_film(case, size) for case in tqdm(group, f"Reading {split}", leave=False)]
        for split, group in chosen.items()
    }
    lightning.seed_everything(preset.seed, workers=True, verbose=False)
    network = build_network(preset)
    _claim_run(out, preset, chosen["train"] + chosen["val"])

    def loader(split: str) -> DataLoader:
        train = split == "train"
        return DataLoader(
            FilmSamples(films[split], network.text, preset, train=train),
            batch_size=min(preset.batch_size, len(films[split])),
            shuffle=train,
            drop_last=train,
            num_workers=workers,
            persistent_workers=workers > 0,
            pin_memory=on_gpu,
        )

    checkpoint = out / "last.ckpt"
    callbacks: list[Callback] = [
        Progress(),
        KeepBest(out / "model", _describe(network, preset, films["train"])),
        Curves(out),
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
        enable_checkpointing=False,
        enable_model_summary=False,
        num_sanity_val_steps=0,
    )
    trainer.fit(
        Learner(network, preset).train(),
        loader("train"),
        loader("val"),
        ckpt_path=checkpoint if checkpoint.exists() else None,
        weights_only=True,
    )
    if not (out / "model" / CONFIG).exists():
        raise InputError("Training diverged and wrote no model. Lower the learning rates.")
    return out / "model"


def build_network(preset: Preset) -> AriadneNet:
    if preset.start_from:
        config, network = read_folder(find_model(preset.start_from))
        distilled = config.text_encoder.transformer is None
        if config.architecture != preset.network or distilled != preset.text.distil:
            raise InputError(f"{preset.start_from} is not this preset's network. Give its preset.")
        return network
    try:
        text = TextEncoder.pretrained(preset.text.encoder, preset.text.max_tokens)
        if preset.text.distil:
            text = text.distilled(PHRASES)
        return AriadneNet(preset.network, text, pretrained=preset.pretrained)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"Cannot load the encoders {preset.network.image_encoder} and {preset.text.encoder}: "
            f"{str(error).splitlines()[0]} Check the names and the connection."
        ) from error


def _describe(network: AriadneNet, preset: Preset, films: Sequence[Film]) -> ModelConfig:
    surveys = network.survey is not None
    return ModelConfig(
        architecture=network.config,
        text_encoder=network.text.config,
        labels=LABELS,
        knows_lungs=surveys and any(film.lungs is not None for film in films),
        knows_normal=surveys and any(film.abnormal is False for film in films),
        training={"cases": len(films), "preset": preset.model_dump(exclude={"network"})},
    )


def _precision(on_gpu: bool) -> str:
    if on_gpu:
        return "bf16-mixed" if torch.cuda.is_bf16_supported() else "16-mixed"
    # Emulated bfloat16 is far slower than float32.
    return "bf16-mixed" if torch.cpu._is_avx512_bf16_supported() else "32-true"


def _claim_run(out: Path, preset: Preset, cases: Sequence[Case]) -> None:
    """A checkpoint may only be resumed with the settings and cases that made it."""
    listing = "\n".join(f"{case.split} {case.image.name} {case.text}" for case in cases)
    run = {
        "format_version": 1,
        "preset": preset.model_dump(mode="json"),
        "cases": hashlib.sha256(listing.encode()).hexdigest(),
    }
    record = out / "run.json"
    if record.is_file() and json.loads(record.read_bytes()) == run:
        return
    if (out / "last.ckpt").exists() or (out / "model").exists():
        raise InputError(f"{out} holds a run with other settings or cases. Choose a new folder.")
    with staged(record) as draft:
        draft.write_text(json.dumps(run, indent=2), encoding="utf-8")
