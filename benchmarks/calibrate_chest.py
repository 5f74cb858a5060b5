"""Shows what each decision threshold trades, on the validation split alone.

python benchmarks/calibrate_chest.py DATA... --try film_abnormal=-1,0,1 --try lung_clear=-3,-2
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

import textseg
from textseg.chest.config import Thresholds
from textseg.chest.model import ChestModel
from textseg.chest.request import read_request
from textseg.chest.selection import select
from textseg.chest.sight import Sight, look
from textseg.readers import read_study
from textseg.readers.mask import read_mask
from textseg.report.request import Request
from textseg_training.cases import Case
from textseg_training.datasets import read_cases
from textseg_training.datasets.qata import swap_sides
from textseg_training.metrics import Counts, case_scores

FALSE_PROMPT = "Opacity in the right lower zone."


class Trial(NamedTuple):
    name: str
    sight: Sight
    request: Request
    truth: NDArray[np.bool_] | None


def trials_of(model: ChestModel, case: Case) -> Iterator[Trial]:
    study = read_study(case.image)
    source = case.image.parent.name
    if case.mask:
        texts = {"text": case.text, "no text": ""}
        if len(read_request(case.text).named_sides) == 1:
            texts |= {"true side": case.text, "swapped": swap_sides(case.text)}
    elif case.abnormal:
        texts = {f"abnormal {source}": "", f"abnormal {source}, prompted": "Pneumonia."}
    else:
        texts = {f"normal {source}": "", f"normal {source}, prompted": FALSE_PROMPT}
    for name, text in texts.items():
        request = read_request(text)
        scored = case.mask if name in ("text", "no text") else None
        sight = look(model.engine, model.config, study, model.prompts(request, text))
        yield Trial(name, sight, request, read_mask(scored, study) if scored else None)


def measure(trials: list[Trial], thresholds: Thresholds) -> dict[str, float]:
    values = defaultdict(list)
    for name, sight, request, truth in trials:
        scores, warnings = select(sight, request, thresholds)
        codes = [warning.code for warning in warnings]
        if truth is not None:
            counts = Counts.of(sight.paint(scores) > 0, truth)
            values[f"{name}: Dice"].append(case_scores(counts)["dice"])
            values[f"{name}: warned"].append(bool(codes))
        else:
            values[f"{name}: empty"].append(scores.max() <= 0)
        if name in ("true side", "swapped"):
            values[f"{name}: mismatch"].append("side_mismatch" in codes)
    return {name: float(np.mean(found)) for name, found in values.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("-m", "--model", default="cxr")
    parser.add_argument("--try", dest="tries", action="append", default=[], metavar="NAME=A,B")
    options = parser.parse_args()
    model = textseg.load(options.model)
    assert isinstance(model, ChestModel)
    cases = [case for case in read_cases(options.data) if case.split == "val"]
    trials = [trial for case in tqdm(cases, leave=False) for trial in trials_of(model, case)]

    current = model.config.thresholds
    baseline = measure(trials, current)
    print(current, *(f"  {name:<40}{value:.4f}" for name, value in baseline.items()), sep="\n")
    for name, _, listed in (choice.partition("=") for choice in options.tries):
        for value in listed.split(","):
            found = measure(trials, Thresholds.model_validate(current.model_dump() | {name: value}))
            changed = (f"{key} {new:.4f}" for key, new in found.items() if new != baseline[key])
            print(f"{name}={value}:", " | ".join(changed), flush=True)


if __name__ == "__main__":
    main()
