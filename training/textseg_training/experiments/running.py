"""Trains and scores each row of a paper's table. What is finished is not run again."""

import json
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray

from textseg.errors import InputError
from textseg.files import staged, write_json
from textseg.networks.base import Network
from textseg_training.cases import Case
from textseg_training.experiments.baselines import Baseline
from textseg_training.experiments.plan import Plan, Row, read_plan
from textseg_training.experiments.results import write_results
from textseg_training.fit import build_network, by_split, course_for, load_cases
from textseg_training.loop import CHECKPOINT, Machine, Run, claim_folder
from textseg_training.metrics import Counts
from textseg_training.preset import Preset, load_preset

SCORES, BEST = "scores.json", "best.safetensors"


@dataclass
class Experiment:
    part: str
    size: str
    changes: Sequence[str]  # the user's, which apply to every row
    cases: Sequence[Case]
    out: Path
    machine: Machine

    def run(self, seeds: int) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        """The table, and how text compares with none."""
        if self.machine.processes > 1:
            raise InputError("An experiment runs in one process. Start it without torchrun.")
        runs = {
            row.name: [
                self.counts(row, seed)
                for seed in range(seeds if row.name in self.plan.contrast else 1)
            ]
            for row in self.plan.rows
            if not row.quoted
        }
        facts = {
            "size": self.size,
            "cases": {split: len(cases) for split, cases in self.chosen.items()},
            "settings_of_each_row": self.preset().model_dump(mode="json"),
        }
        patients = [case.patient for case in self.chosen["test"]]
        return write_results(self.plan, runs, patients, facts, self.out)

    @cached_property
    def plan(self) -> Plan:
        return read_plan(self.part)

    @cached_property
    def chosen(self) -> dict[str, list[Case]]:
        complete = [case for case in self.cases if case.mask and not case.whole_only]
        chosen = by_split(complete, "train", "val", "test")
        if not chosen["test"]:
            raise InputError("The data has no test case with a mask. Add a split column.")
        return chosen

    @cached_property
    def loaded(self) -> dict[str, list[Any]]:
        return load_cases(course_for(self.preset()), self.chosen)

    def preset(self, *settings: str) -> Preset:
        sized = self.plan.sizes[self.size].settings
        return load_preset("paper", [*sized, *self.changes, *settings], self.part)

    def counts(self, row: Row, seed: int) -> NDArray:
        """The test cases' `Counts` for each map, as (cases, maps, 4)."""
        folder = self.out / "runs" / f"{re.sub(r'[^a-z0-9+]+', '-', row.name.lower())}-{seed}"
        preset = self.preset(*row.settings, f"seed={seed}")
        claim_folder(folder, preset, [case for group in self.chosen.values() for case in group])
        if not (folder / SCORES).exists():
            print(f"{row.name}, seed {seed}", file=sys.stderr)
            counts = self._run(row, preset, folder)
            write_json(folder / SCORES, {"format_version": 1, "counts": counts})
        for name in (CHECKPOINT, BEST):  # gigabytes, at the paper's size
            (folder / name).unlink(missing_ok=True)
        return np.array(json.loads((folder / SCORES).read_bytes())["counts"])

    def _run(self, row: Row, preset: Preset, folder: Path) -> list[list[Counts]]:
        def save(best: Network, scores: dict[str, float]) -> None:
            tensors = {  # copies, because DynUNet holds some layers under two names
                name: tensor.clone(memory_format=torch.contiguous_format)
                for name, tensor in best.state_dict().items()
            }
            with staged(folder / BEST) as draft:
                safetensors.torch.save_file(tensors, draft)

        run = Run(course_for(preset), self._data(row), folder, save)
        network = build_network(preset)
        if row.baseline:
            example = torch.as_tensor(
                run.course.samples(run.loaded["val"], network, train=False)[0]["image"]
            )
            size = self.plan.sizes[self.size]
            network = Baseline(row.baseline, size, network, example, len(self.plan.maps))
        machine = run.train(network, self.machine)
        if not (folder / BEST).exists():
            raise InputError(f"{row.name} diverged. Lower the learning rates, in a new folder.")
        network.load_state_dict(safetensors.torch.load_file(folder / BEST))
        return _test(run, network, machine)

    def _data(self, row: Row) -> dict[str, list[Any]]:
        """A smaller share of the patients lies within a larger one."""
        patients = sorted({case.patient for case in self.chosen["train"]})
        shuffled = np.random.default_rng(0).permutation(patients)
        kept = set(shuffled[: max(2, round(row.share * len(patients)))])
        pairs = zip(self.chosen["train"], self.loaded["train"], strict=True)
        data = self.loaded | {"train": [item for case, item in pairs if case.patient in kept]}
        if row.text is None:
            return data
        return {
            split: [replace(item, text=_part(row.text, item.text)) for item in items]
            for split, items in data.items()
        }


def _part(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return found[0].strip() if found else ""


@torch.inference_mode()
def _test(run: Run, network: Network, machine: Machine) -> list[list[Counts]]:
    """The network's own output on its own grid, as the papers score it."""
    network.to(machine.device).eval()
    counts = []
    for batch in run.batches("test", network, machine):
        batch = {name: tensor.to(machine.device) for name, tensor in batch.items()}
        found, truth = run.course.masks(run.course.step(network, batch).logits, batch)
        for pair in zip(found.cpu().numpy(), truth.cpu().numpy(), strict=True):
            counts.append([Counts.of(*masks) for masks in zip(*pair, strict=True)])
    return counts
