"""Shows what each of the brain model's thresholds trades, on the validation split alone.

python benchmarks/calibrate_brain.py DATA... --try lesion_ml=0.5 --try 'voxel=[-1, -1, 0]'
"""

import argparse
from pathlib import Path

import numpy as np
import yaml

import textseg
from textseg.brain.config import Thresholds
from textseg.brain.head import prepare
from textseg.brain.labels import nested
from textseg.brain.model import BrainModel
from textseg.brain.request import read_request
from textseg.brain.selection import select
from textseg.brain.study import read_brain_study
from textseg_training.brain.truth import outlined_regions, true_labels
from textseg_training.datasets import read_cases
from textseg_training.metrics import Counts, case_scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("-m", "--model", default="brain")
    parser.add_argument("--try", dest="tries", action="append", default=[], metavar="NAME=VALUE")
    options = parser.parse_args()
    model = textseg.load(options.model)
    assert isinstance(model, BrainModel)
    current = model.config.thresholds.model_dump()
    choices = {"as it is": current} | {
        choice: current | yaml.safe_load(choice.replace("=", ": ")) for choice in options.tries
    }
    request, scores = read_request(""), []
    for case in read_cases(options.data):
        if case.split == "val" and case.mask:
            study = read_brain_study(case.images)
            head = prepare(study)
            truth = nested(true_labels(case, study, head.grid))
            logits = model.sight.look(head, model.prompts(request, ""))
            for choice in choices.values():
                found = nested(select(logits, head, request, Thresholds(**choice))[0])
                dice = [case_scores(Counts.of(*p))["dice"] for p in zip(found, truth, strict=True)]
                scores.append(np.where(outlined_regions(case), dice, np.nan))
    means = np.nanmean(np.reshape(scores, (-1, len(choices), 3)), axis=0)
    for name, row in zip(choices, means, strict=True):
        print(f"{name:<32} mean {np.nanmean(row):.4f}; whole, core, enhancing: {row.round(3)}")


if __name__ == "__main__":
    main()
