"""The cases in a folder and all folders below it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from textseg import InputError
from textseg.brain.naming import is_named_as_mask, sequence_of_file
from textseg.readers.access import first_bytes
from textseg.readers.arrays import is_array
from textseg.readers.dicom import is_dicom
from textseg.readers.kind import is_sectional
from textseg.readers.picture import is_picture
from textseg.readers.series import read_dicom_header
from textseg_app.batch.cases import Case
from textseg_app.batch.journal import JOURNAL
from textseg_app.filing import report_of, split_suffix, study_of
from textseg_app.places import SITE

MAX_FILES = 5_000_000


@dataclass
class _Found:
    films: list[Path] = field(default_factory=list)
    volumes: dict[Path, list[Path]] = field(default_factory=lambda: defaultdict(list))  # by folder
    slices: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))  # by study
    unreadable: list[OSError] = field(default_factory=list)
    others: int = 0

    def add(self, path: Path) -> None:
        start = b""
        with suppress(InputError):  # a damaged image is a case, whose row says what is wrong
            start = first_bytes(path)
            if is_dicom(start):
                return self._add_dicom(path)
        suffix = split_suffix(path.name)[1]
        if is_picture(start) or (not is_array(start) and suffix and not sequence_of_file(path)):
            self.films.append(path)
        elif not suffix:
            self.others += 1
        elif sequence_of_file(path) or is_sectional(path):
            self.volumes[path.parent].append(path)
        else:
            self.films.append(path)
        return None

    def _add_dicom(self, path: Path) -> None:
        header = read_dicom_header(path)
        if header.get("Modality") in ("MR", "CT") and "Rows" in header:
            self.slices[str(header.get("StudyInstanceUID") or path.parent)].append(path)
        elif "Rows" in header and header.get("Modality") not in ("SEG", "RTDOSE"):
            self.films.append(path)
        else:
            self.others += 1


def find_cases(root: Path) -> tuple[list[Case], int]:
    """The cases, and how many files are no images."""
    found = _Found()
    for count, path in enumerate(_files(root, found.unreadable)):
        if count == MAX_FILES:
            raise InputError(f"{root} holds over {MAX_FILES:,} files. Give its folders one by one.")
        found.add(path)
    # A study is named after its folder, or after what its files' names have in common.
    studies = [study for pair in found.volumes.items() for study in _studies_in(*pair)]
    studies += [(Path(os.path.commonpath(p.parent for p in f)), f) for f in found.slices.values()]
    sharing = Counter(place for place, _ in studies)
    cases = [_case(root, path, [path]) for path in found.films]
    cases += [_case(root, place, files, alone=sharing[place] == 1) for place, files in studies]
    for error in found.unreadable:
        closed = _case(root, Path(error.filename), [])
        cases.append(replace(closed, fault=f"Cannot open this folder: {error.strerror}."))
    return sorted(cases, key=lambda case: case.name), found.others


def _files(root: Path, unreadable: list[OSError]) -> Iterator[Path]:
    seen = set()
    for folder, folders, files in os.walk(root, onerror=unreadable.append, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen or JOURNAL in files:  # a loop of links, or a batch's own results
            folders.clear()
            continue
        seen.add(real)
        served = ["labels"] if "datastore_v2.json" in files else []
        folders[:] = sorted(n for n in folders if n[0] != "." and n not in (SITE, *served))
        paths = (Path(folder, name) for name in sorted(files) if name[0] != ".")
        yield from (path for path in paths if path.is_file() or not path.exists())


def _studies_in(folder: Path, volumes: list[Path]) -> list[tuple[Path, list[Path]]]:
    images = [path for path in volumes if not is_named_as_mask(path)]
    if not any(map(sequence_of_file, images)):  # each may hold all of a study's channels
        return [(path, [path]) for path in images]
    groups = defaultdict(list)
    for path in images:
        groups[study_of(path, 0) or ""].append(path)
    if len(groups.keys() - {""}) <= 1:
        return [(folder, images)]
    loose = [(path, [path]) for path in groups.pop("", [])]
    return [(folder / study, files) for study, files in groups.items()] + loose


def _case(root: Path, place: Path, files: list[Path], *, alone: bool = True) -> Case:
    name = place.relative_to(root).as_posix() if place != root else root.name
    stem = split_suffix(name)[0] if [place] == files else name
    if not alone:  # studies that share a folder are told apart by their first files
        name = stem = files[0].relative_to(root).as_posix()
    case = Case(name, stem, files)
    try:
        beside = [place] if place.is_dir() else files
        return replace(case, report=report_of(Path(stem).name, beside) if alone and files else None)
    except InputError as error:
        return replace(case, fault=str(error))
