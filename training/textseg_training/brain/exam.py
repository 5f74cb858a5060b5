"""How a brain model is scored: three nested regions, on the reference sequence's own grid."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, spatial

from textseg.brain.labels import NESTED, SEQUENCES, nested
from textseg.brain.planes import fullest_slice, hung
from textseg.brain.study import BrainStudy, read_brain_study
from textseg.brain.wording import reworded
from textseg.errors import InputError
from textseg.result import Result
from textseg.volume import Volume, bounding_box, upright_grid
from textseg_training.brain.truth import outlined_regions, true_labels
from textseg_training.cases import Case
from textseg_training.exam import Exam, Marks
from textseg_training.metrics import Counts, Estimate, case_scores, mean_of
from textseg_training.sheet import Panel


class BrainExam(Exam):
    def read(self, case: Case, sequences: Sequence[str]) -> BrainStudy:
        study = read_brain_study(case.images)
        if not set(sequences) <= study.sequences.keys():
            raise InputError(
                f"{case.image.name} has only {', '.join(study.sequences)}. "
                f"Give --sequences from {', '.join(SEQUENCES)} that every case has."
            )
        kept = {name: study.sequences[name] for name in sequences or study.sequences}
        return replace(study, sequences=kept)

    def clinical(self, text: str) -> str:
        return reworded(text, "location") or text

    def mark(self, case: Case, study: BrainStudy, result: Result | None) -> tuple[Marks, Panel]:
        image = study.sequences[study.reference]
        truth = true_labels(case, study, image.grid)
        found = result.mask if result else np.zeros_like(truth)
        either = (found | truth) > 0
        box = bounding_box(either, margin=1) if either.any() else (slice(0, 1),) * 3
        regions = zip(NESTED, nested(found[box]), nested(truth[box]), strict=True)
        pairs = {name: pair for name, *pair in compress(regions, outlined_regions(case))}
        dice = {name: case_scores(Counts.of(*pair))["dice"] for name, pair in pairs.items()}
        steps = image.grid.spacing[::-1]
        distances = {name: hausdorff95(one, other, steps) for name, (one, other) in pairs.items()}
        mean = float(np.mean(list(dice.values())))
        row = {"dice_mean": math.nan if case.whole_only else mean} | {
            f"{score}_{name}": values.get(name, math.nan)
            for score, values in (("dice", dice), ("hd95", distances))
            for name in NESTED
        }
        marks = Marks(mean, row, blank=not either.any())

        grid = upright_grid(image.thinned(2), 2)
        masks = [Volume(mask > 0, image.grid).on(grid) > 0.5 for mask in (found, truth)]
        index = fullest_slice(masks[0] | masks[1] if either.any() else image.on(grid), 0)
        shown = study.sequences.get("flair", image).on(grid)
        return marks, Panel(*(hung(volume, 0, index, 0) for volume in (shown, *masks)))

    def summarise(self, marks: Sequence[Marks], patients: Sequence[str]) -> dict[str, Estimate]:
        columns = {name: np.array([mark.row[name] for mark in marks]) for name in marks[0].row}
        return {
            name: mean_of(values, patients)
            for name, values in columns.items()
            if not np.isnan(values).all()
        }


EXAM = BrainExam


def hausdorff95(found: NDArray, truth: NDArray, spacing: Sequence[float]) -> float:
    """The larger 95th percentile of the millimetres from one surface to the other."""
    if not (found.any() and truth.any()):
        return math.nan
    one, other = (np.argwhere(m & ~ndimage.binary_erosion(m)) * spacing for m in (found, truth))
    return max(
        float(np.percentile(spatial.KDTree(a).query(b)[0], 95))
        for a, b in ((one, other), (other, one))
    )
