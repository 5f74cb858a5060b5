"""`textseg batch` in a new process, masks and table written."""

import os
from pathlib import Path

from doors.timing import BRAIN_TEXT, PAPER_SIDE, Inputs, report, run_command
from textseg_app.sample import SAMPLE_TEXT


def measure(inputs: Inputs) -> None:
    for side, count in ((PAPER_SIDE, 200), (PAPER_SIDE, 2000), (2000, 200)):
        film, archive = inputs.film(side), inputs.empty(f"{count} of {side}")
        for number in range(count):
            os.link(film, archive / f"{number}{film.suffix}")
        _time(f"{count:,} of {film.stem}", archive, SAMPLE_TEXT)
    for study in inputs.brains[:1]:
        manifest = inputs.folder / "brains.csv"
        manifest.write_text("image\n" + f'"{study.absolute()}"\n' * 10)
        _time(f"10 of {study.name}", manifest, BRAIN_TEXT)


def _time(given: str, source: Path, text: str) -> None:
    report("Batch", given, *run_command("batch", source, "-t", text, "-o", f"{source} out"))
