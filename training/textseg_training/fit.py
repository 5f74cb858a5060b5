"""Cases and a preset in, a model folder out."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import lightning
from tqdm import tqdm

from textseg.catalogue import find_model
from textseg.errors import InputError
from textseg.folder import CONFIG, read_folder, write_folder
from textseg.networks.base import Network
from textseg.networks.text import TextEncoder
from textseg.parts import part_module
from textseg_training.cases import Case
from textseg_training.course import Course
from textseg_training.loop import Machine, Run, claim_folder
from textseg_training.preset import Preset


def fit(
    cases: Sequence[Case],
    preset: Preset,
    out: Path,
    *,
    machine: Machine | None = None,
    on_epoch: Callable[[int], None] | None = None,
) -> Path:
    """Train into the run folder `out`, going on from its checkpoint, and return the model.

    `on_epoch` is told of each epoch as it starts, in place of the progress bars.
    """
    machine = machine or Machine.find()
    chosen = by_split(cases, "train", "val")
    course = course_for(preset)
    loaded = load_cases(course, chosen, quiet=bool(on_epoch or machine.rank))
    if preset.refit:
        loaded["train"] += loaded["val"]
    network = build_network(preset)
    claim_folder(out, preset, chosen["train"] + chosen["val"])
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
        config = course.inherited(config, read_folder(find_model(preset.start_from), "cpu").config)

    def save(best: Network, scores: dict[str, float]) -> None:
        write_folder(out / "model", config.model_copy(update={"scores": scores}), best)

    Run(course, loaded, out, save, on_epoch).train(network, machine)
    if not machine.rank and not (out / "model" / CONFIG).exists():
        raise InputError("Training diverged and wrote no model. Lower the learning rates.")
    return out / "model"


def by_split(cases: Sequence[Case], *splits: str) -> dict[str, list[Case]]:
    chosen = {split: [case for case in cases if case.split == split] for split in splits}
    if len(chosen["train"]) < 2 or not chosen["val"]:
        raise InputError(
            f"Training needs at least 2 training cases and 1 validation case, and has "
            f"{len(chosen['train'])} and {len(chosen['val'])}. Add cases, or a split column."
        )
    return chosen


def load_cases(
    course: Course, chosen: dict[str, list[Case]], *, quiet: bool = False
) -> dict[str, list[Any]]:
    return {
        split: [
            course.load(case)
            for case in tqdm(group, f"Reading {split}", leave=False, disable=quiet)
        ]
        for split, group in chosen.items()
    }


def course_for(preset: Preset) -> Course:
    return part_module(preset.part, "course", "textseg_training").COURSE(preset)


def build_network(preset: Preset) -> Network:
    lightning.seed_everything(preset.seed, verbose=False)
    if preset.start_from:
        model = read_folder(find_model(preset.start_from), "cpu")
        config = model.config
        if config.architecture != preset.network or config.word_for_word == preset.text.distil:
            raise InputError(f"{preset.start_from} is not this preset's network. Give its preset.")
        return _restarted(model.engine.stored.build(), preset)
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


def _restarted(network: Network, preset: Preset) -> Network:
    if preset.afresh:
        new = course_for(preset).new_network(network.text)
        for name in preset.afresh:
            try:
                network.get_submodule(name).load_state_dict(new.get_submodule(name).state_dict())
            except AttributeError as error:
                raise InputError(f"The network has no layer {name!r} to start afresh.") from error
    return network
