"""`model.segment`, from the files and the text to the result."""

from functools import partial
from pathlib import Path

import textseg
from doors.timing import (
    BRAIN_TEXT,
    PAPER_SIDE,
    Inputs,
    in_new_process,
    peak_mebibytes,
    report,
    seconds,
)
from textseg_app.sample import SAMPLE_TEXT

TEN_TIMES_THE_PIXELS = 6325  # of 2,000 px


def measure(inputs: Inputs) -> None:
    for side in (PAPER_SIDE, 2000, TEN_TIMES_THE_PIXELS):
        in_new_process(_film, inputs.film(side), 1)
    for sentences in (20, 200):
        in_new_process(_film, inputs.film(PAPER_SIDE), sentences)
    for study in inputs.brains:
        in_new_process(_brain, study)


def _film(path: Path, copies: int) -> None:
    text = " ".join([SAMPLE_TEXT] * copies)
    spent = seconds(partial(textseg.load("cxr", "cpu").segment, path, text), 51)
    report("Python", f"{path.stem}, {len(text.split()):,} words", spent, peak_mebibytes())


def _brain(study: Path) -> None:
    model = textseg.load("brain", "cpu")
    spent = seconds(partial(model.segment_once, study, BRAIN_TEXT), 3)
    report("Python", study.name, spent, peak_mebibytes())
    again = seconds(partial(model.segment, study, "Left temporal glioma."), 5)
    report("Python", f"{study.name}, new text", again)
