"""BraTS 2020 and 2023 in their owners' layouts, with TextBraTS's reports and split."""

import json
import re
from collections import Counter
from pathlib import Path

from textseg.errors import InputError
from textseg.files import read_report, read_text
from textseg.readers.kind import patient_of
from textseg.tables import MAX_TABLE_BYTES
from textseg_training.cases import Case, Split
from textseg_training.datasets.splits import split_of

_MASK = re.compile(r"[-_]segm?\.nii(\.gz)?$", re.I)  # one case of BraTS 2020 has "Segm"
_REPORT = re.compile(r"(.+)_flair_text\.txt$", re.I)


def read_brats(folder: Path) -> list[Case]:
    """A case for each folder that holds a mask; none if this is another data set."""
    files = sorted(path for path in folder.rglob("*") if not path.name.startswith("."))
    masks = [path for path in files if _MASK.search(path.name)]
    if len({mask.parent for mask in masks}) < len(masks):
        raise InputError(f"A folder in {folder.name} holds several masks. Give each case its own.")
    reports = {match[1].lower(): path for path in files if (match := _REPORT.match(path.name))}
    splits = _official_splits({path.name.lower(): path for path in files})
    cases = []
    for mask in masks:
        name = mask.parent.name.lower()
        patient = patient_of([], name)
        text = read_report(reports[name]).strip() if name in reports else ""
        cases.append(Case(mask.parent, patient, splits.get(name) or split_of(patient), mask, text))
    return cases


def _official_splits(files: dict[str, Path]) -> dict[str, Split]:
    splits: dict[str, Split] = {}
    if "train.json" in files:
        folds = _folds(files["train.json"])
        largest = Counter(folds.values()).most_common(1)[0][0]
        splits = {name: "train" if fold == largest else "val" for name, fold in folds.items()}
    if "test.json" in files:
        splits |= dict.fromkeys(_folds(files["test.json"]), "test")
    return splits


def _folds(path: Path) -> dict[str, int]:
    try:
        lists = json.loads(read_text(path, MAX_TABLE_BYTES)).values()
        folds = {
            entry["label"].split("/")[-2].lower(): entry["fold"]
            for entries in lists
            for entry in entries
        }
    except (ValueError, LookupError, TypeError, AttributeError):
        folds = {}
    if not folds:
        raise InputError(f"{path.name} is not one of TextBraTS's lists. Move it elsewhere.")
    return folds
