"""Scores a model through the same call that users make."""

import csv
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from textseg.errors import InputError
from textseg.files import check_output, staged
from textseg.model import Model
from textseg.readers import read_study
from textseg.study import Study
from textseg_training.cases import Case
from textseg_training.chest.wording import clinical_sentence
from textseg_training.masks import read_mask
from textseg_training.metrics import Counts, case_scores, summarise
from textseg_training.sheet import PER_ROW, Panel, draw_sheet

WORDINGS: dict[str, Callable[[str], str]] = {
    "given": lambda text: text,
    "clinical": clinical_sentence,
    "none": lambda text: "",
}
SUMMARY, ROWS, SHEET = "summary.json", "cases.csv", "sheet.png"


@dataclass(frozen=True)
class Outcome:
    case: Case
    counts: Counts
    prompt: str
    warnings: list[str]
    refusal: str

    @property
    def dice(self) -> float:
        return case_scores(self.counts)["dice"]


def choose_cases(cases: Sequence[Case], split: str | None) -> list[Case]:
    """By default the test cases or, where the data marks none, all of them."""
    split = split or ("test" if any(case.split == "test" for case in cases) else "all")
    chosen = [case for case in cases if case.outlined and split in (case.split, "all")]
    if not chosen:
        raise InputError(f"The data has no case with a mask in the split {split!r}.")
    return chosen


def evaluate(
    model: Model, cases: Sequence[Case], out: Path, wording: str, inputs: Sequence[Path] = ()
) -> dict[str, Any]:
    """Write the summary, a row for each case and a sheet of overlays into the folder `out`."""
    for name in (SUMMARY, ROWS, SHEET):
        check_output(out / name, inputs)
    progress = tqdm(cases, "Evaluating", leave=False, mininterval=1)
    outcomes = [_run(model, case, wording)[0] for case in progress]
    scores = summarise([o.counts for o in outcomes], [o.case.patient for o in outcomes])

    summary = {
        "model_version": model.config.version,
        "text": wording,
        "cases": len(outcomes),
        "refused": sum(bool(outcome.refusal) for outcome in outcomes),
        "scores": {name: estimate._asdict() for name, estimate in scores.items()},
    }
    with staged(out / SUMMARY) as draft:
        draft.write_text(json.dumps(summary, indent=2), encoding="utf-8")
    with staged(out / ROWS) as draft:
        _write_rows(draft, outcomes)
    ranked = sorted(outcomes, key=lambda o: (o.dice, o.counts.hit))
    # A rightly empty mask is not worth a picture while there are others.
    ranked = [o for o in ranked if o.counts.hit or o.dice < 1] or ranked
    rows = {"Best": ranked[::-1][:PER_ROW], "Worst": ranked[:PER_ROW]}
    panels = {name: [_run(model, o.case, wording)[1] for o in row] for name, row in rows.items()}
    with staged(out / SHEET) as draft:
        draw_sheet(panels).savefig(draft)
    return summary


def _run(model: Model, case: Case, wording: str) -> tuple[Outcome, Panel]:
    study = read_study(case.image)
    truth = _truth(case, study)
    refusal = ""
    try:
        result = model.segment(study, WORDINGS[wording](case.text))
        found, prompt = result.upright_mask > 0, result.prompt
        warnings = [warning.code for warning in result.warnings]
    except InputError as error:  # the user gets no mask, and that is what is scored
        found, prompt, warnings, refusal = np.zeros_like(truth), "", [], str(error)
    outcome = Outcome(case, Counts.of(found, truth), prompt, warnings, refusal)
    title = f"{case.image.name[:26]}\nDice {outcome.dice:.3f}"
    return outcome, Panel(title, study.pixels, found, truth)


def _truth(case: Case, study: Study) -> NDArray[np.bool_]:
    return read_mask(case.mask, study) if case.mask else np.zeros(study.pixels.shape, bool)


def _write_rows(path: Path, outcomes: Sequence[Outcome]) -> None:
    rows = [
        {
            "image": _as_text(outcome.case.image.name),
            "patient": _as_text(outcome.case.patient),
            **{name: round(score, 5) for name, score in case_scores(outcome.counts).items()},
            **outcome.counts._asdict(),
            "prompt": _as_text(outcome.prompt),
            "warnings": " ".join(outcome.warnings),
            "refusal": _as_text(outcome.refusal),
        }
        for outcome in outcomes
    ]
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        table = csv.DictWriter(file, list(rows[0]))
        table.writeheader()
        table.writerows(rows)


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
