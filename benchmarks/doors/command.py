"""The command line, which starts Python and loads the model on every call."""

import os
import statistics
import sysconfig
from contextlib import suppress
from pathlib import Path

from doors.timing import BRAIN_TEXT, PAPER_SIDE, Inputs, report, run_command
from textseg_app.sample import SAMPLE_TEXT


def measure(inputs: Inputs) -> None:
    def segment(image: Path, text: str) -> list[object]:
        return ["segment", image, "-t", text, "-o", inputs.folder / "mask.nii.gz"]

    usual = inputs.film(2000)
    _drop_libraries_from_the_cache()
    report("Command, cold", usual.stem, *run_command(*segment(usual, SAMPLE_TEXT)))
    _warm("`--help`", ["--help"], 5)
    for film in (inputs.film(PAPER_SIDE), usual, inputs.film(4000)):
        _warm(film.stem, segment(film, SAMPLE_TEXT), 5)
    for study in inputs.brains:
        _warm(study.name, segment(study, BRAIN_TEXT), 2)


def _warm(given: str, arguments: list[object], repeats: int) -> None:
    times, peaks = zip(*(run_command(*arguments) for _ in range(repeats)), strict=True)
    report("Command", given, statistics.median_low(times), max(peaks))


def _drop_libraries_from_the_cache() -> None:
    for path in Path(sysconfig.get_path("purelib")).rglob("*"):
        with suppress(OSError), path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
