"""What the names of users' files say: their format, their study and their report."""

import os
import re
from functools import lru_cache
from pathlib import Path

from textseg import InputError
from textseg.brain.candidates import ARRAY_SUFFIXES
from textseg.brain.naming import sequence_named, sequence_of_file
from textseg.readers.kind import is_sectional

SUFFIXES = (".nii.gz", ".nii", ".nrrd", ".dcm", ".dicom", ".png", ".jpg", ".jpeg", ".tif", ".tiff")


def split_suffix(name: str) -> tuple[str, str]:
    suffix = next((s for s in SUFFIXES if name.lower().endswith(s)), "")
    return name[: len(name) - len(suffix)], name[len(name) - len(suffix) :]


@lru_cache(maxsize=100_000)
def study_of(path: Path, size: int) -> str | None:
    """What x_t1.nii.gz, x_flair.nii.gz and x_seg.nii.gz have in common."""
    stem, suffix = split_suffix(path.name)
    if suffix.lower() not in ARRAY_SUFFIXES or sequence_of_file(path) is None:
        return None
    for mark in re.finditer(r"[-_. ]", stem):
        rest = stem[mark.end() :]
        if sequence_named(re.split(r"[-_. ]", rest)[0]) or re.match("(ce|acq|run)-", rest):
            return stem[: mark.start()] if is_sectional(path) else None
    return None


def report_of(case_id: str, paths: list[Path]) -> Path | None:
    """x.txt beside x.png or the folder x or, in a case's own folder, its one text file."""
    beside = report_beside(case_id, paths[0])
    return beside or (report_among(texts_in(paths[0])) if paths[0].is_dir() else None)


def report_beside(case_id: str, path: Path) -> Path | None:
    stems = (case_id, path.name, f"{case_id}_report", f"{case_id}_flair_text")
    beside = (path.with_name(stem + suffix) for stem in stems for suffix in (".txt", ".TXT"))
    return next((report for report in beside if os.path.isfile(report)), None)


def texts_in(folder: Path) -> list[Path]:
    texts = folder.glob("[!.]*.[tT][xX][tT]")
    return sorted(path for path in texts if not re.match("read_?me|licen[cs]e", path.name, re.I))


def report_among(texts: list[Path]) -> Path | None:
    found = [path for path in texts if re.search("report|text", path.stem, re.I)] or texts
    if len(found) > 1:
        names = ", ".join(path.name for path in found)
        raise InputError(f"Any of {names} could be the case's report. Call it report.txt.")
    return found[0] if found else None
