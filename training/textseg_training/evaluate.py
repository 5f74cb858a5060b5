"""Scores a model through the same call that users make."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from textseg.errors import InputError
from textseg.files import check_output, staged, write_json
from textseg.model import Model
from textseg.parts import part_module
from textseg.tables import write_table
from textseg_training.cases import Case
from textseg_training.exam import Exam, Marks
from textseg_training.sheet import PER_ROW, Panel, draw_sheet

SUMMARY, ROWS, SHEET = "summary.json", "cases.csv", "sheet.png"


@dataclass(frozen=True)
class Outcome:
    case: Case
    marks: Marks
    prompt: str
    warnings: list[str]
    refusal: str


def exam_for(model: Model) -> Exam:
    return part_module(model.config.name, "exam", "textseg_training").EXAM()


def choose_cases(cases: Sequence[Case], split: str | None) -> list[Case]:
    """By default the test cases or, where the data marks none, all of them."""
    split = split or ("test" if any(case.split == "test" for case in cases) else "all")
    chosen = [case for case in cases if case.outlined and split in (case.split, "all")]
    if not chosen:
        raise InputError(f"The data has no case with a mask in the split {split!r}.")
    return chosen


def examine(
    model: Model, case: Case, wording: str = "given", sequences: Sequence[str] = ()
) -> tuple[Outcome, Panel]:
    """`wording` is "given", "clinical" or "none"."""
    exam = exam_for(model)
    study = exam.read(case, sequences)
    result, refusal = None, ""
    try:
        text = exam.clinical(case.text) if wording == "clinical" else case.text
        result = model.segment(study, "" if wording == "none" else text)
    except InputError as error:  # the user gets no mask, and that is what is scored
        refusal = str(error)
    marks, panel = exam.mark(case, study, result)
    warnings = [warning.code for warning in result.warnings] if result else []
    return Outcome(case, marks, result.prompt if result else "", warnings, refusal), panel


def evaluate(
    model: Model,
    cases: Sequence[Case],
    out: Path,
    wording: str,
    inputs: Sequence[Path] = (),
    sequences: Sequence[str] = (),
) -> dict[str, Any]:
    """Write the summary, a row for each case and a sheet of overlays into the folder `out`."""
    for name in (SUMMARY, ROWS, SHEET):
        check_output(out / name, inputs)
    outcomes = []
    best: list[tuple[Outcome, Panel]] = []
    worst: list[tuple[Outcome, Panel]] = []
    for case in tqdm(cases, "Evaluating", leave=False, mininterval=1):
        shown = examine(model, case, wording, sequences)
        outcomes.append(shown[0])
        # A rightly empty mask is not worth a picture while there are others.
        best = sorted([*best, shown], key=lambda s: (s[0].marks.blank, -s[0].marks.dice))[:PER_ROW]
        worst = sorted([*worst, shown], key=lambda s: (s[0].marks.blank, s[0].marks.dice))[:PER_ROW]
    marks, patients = [o.marks for o in outcomes], [o.case.patient for o in outcomes]

    summary = {
        "model_version": model.config.version,
        "text": wording,
        **({"sequences": list(sequences)} if sequences else {}),
        "cases": len(outcomes),
        "refused": sum(bool(outcome.refusal) for outcome in outcomes),
        "scores": {k: v._asdict() for k, v in exam_for(model).summarise(marks, patients).items()},
    }
    write_json(out / SUMMARY, summary)
    write_table(out / ROWS, [_row(outcome) for outcome in outcomes])
    panels = {
        name: [(f"{o.case.image.name[:26]}\nDice {o.marks.dice:.3f}", panel) for o, panel in row]
        for name, row in (("Best", best), ("Worst", worst))
    }
    with staged(out / SHEET) as draft:
        draw_sheet(panels).savefig(draft)
    return summary


def _row(outcome: Outcome) -> dict[str, object]:
    return {
        "image": outcome.case.image.name,
        "patient": outcome.case.patient,
        **{k: "" if math.isnan(v) else round(v, 5) for k, v in outcome.marks.row.items()},
        "prompt": outcome.prompt,
        "warnings": " ".join(outcome.warnings),
        "refusal": outcome.refusal,
    }
