"""The cases in a folder and all folders below it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from mimetypes import guess_type
from pathlib import Path

from pydicom.uid import UID

from textseg import InputError
from textseg.brain.candidates import ARRAY_SUFFIXES
from textseg.brain.naming import is_named_as_mask, only_describes, sequence_of_file
from textseg.readers.access import first_bytes
from textseg.readers.dicom import is_dicom
from textseg.readers.kind import SECTIONAL, is_sectional
from textseg.readers.picture import is_picture
from textseg.readers.series import read_dicom_header
from textseg_app.batch.cases import Case
from textseg_app.batch.journal import JOURNAL, MASKS, OVERLAYS
from textseg_app.filing import report_among, report_beside, split_suffix, study_of, texts_in
from textseg_app.places import LABELS, SITE

MAX_FILES = 5_000_000
_MADE = {JOURNAL: [MASKS, OVERLAYS], "datastore_v2.json": [LABELS]}  # by a batch, by a server


@dataclass
class _Found:
    films: list[Path] = field(default_factory=list)
    volumes: dict[Path, list[Path]] = field(default_factory=lambda: defaultdict(list))  # by folder
    slices: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))  # by study
    faults: dict[Path, str] = field(default_factory=dict)
    others: int = 0

    def add(self, path: Path) -> None:
        try:
            self._sort(path)
        except InputError as error:
            self.faults[path] = str(error)

    def _sort(self, path: Path) -> None:
        start, suffix = first_bytes(path), split_suffix(path.name)[1].lower()
        if is_dicom(start):
            header = read_dicom_header(path)
            modality, kind = header.get("Modality"), UID(header.get("SOPClassUID") or "").name
            if modality in ("SEG", "RTDOSE") or not ("Rows" in header or "Image" in kind):
                self.others += 1
            elif modality in SECTIONAL:
                self.slices[str(header.get("StudyInstanceUID") or path.parent)].append(path)
            else:
                self.films.append(path)
        elif suffix in ARRAY_SUFFIXES and (sequence_of_file(path) or is_sectional(path)):
            self.volumes[path.parent].append(path)
        elif suffix or is_picture(start) or str(guess_type(path.name)[0]).startswith("image"):
            self.films.append(path)  # if it cannot be read, its row will say so
        elif path.suffix.lower() not in (".txt", ".json"):  # reports and sidecars
            self.others += 1


def find_cases(root: Path, *, reports: bool = True) -> tuple[list[Case], int]:
    """The cases, and how many files are no images."""
    found = _Found()
    for count, path in enumerate(_files(root, found.faults)):
        if count == MAX_FILES:
            raise InputError(f"{root} holds over {MAX_FILES:,} files. Give its folders one by one.")
        found.add(path)
    # A case's place is its file, its folder, or what its files' names have in common.
    places = [(path, [path]) for path in found.films]
    places += [study for pair in found.volumes.items() for study in _studies_in(*pair)]
    places += [(Path(os.path.commonpath([p.parent for p in f])), f) for f in found.slices.values()]
    sharing = Counter(place for place, _ in places)
    # Studies that share a folder go by their first files.
    places = [(files[0] if sharing[place] > 1 else place, files) for place, files in places]
    cases = [_case(root, *pair) for pair in places]
    if reports:
        cases = list(_with_reports(cases, [place for place, _ in places]))
    cases += [replace(_case(root, p, [p]), fault=fault) for p, fault in found.faults.items()]
    return sorted(cases, key=lambda case: case.name), found.others


def _files(root: Path, faults: dict[Path, str]) -> Iterator[Path]:
    def closed(error: OSError) -> None:
        faults[Path(error.filename)] = f"Cannot open this folder: {error.strerror}."

    seen = set()
    for folder, folders, files in os.walk(root, onerror=closed, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen:  # by way of a link
            folders.clear()
            continue
        seen.add(real)
        made = [SITE, *(name for sign, names in _MADE.items() if sign in files for name in names)]
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in made)
        paths = (Path(folder, name) for name in sorted(files) if name[0] != ".")
        yield from (path for path in paths if path.is_file() or not path.exists())


def _studies_in(folder: Path, volumes: list[Path]) -> list[tuple[Path, list[Path]]]:
    images = [path for path in volumes if not is_named_as_mask(path)]
    if not any(map(sequence_of_file, images)):  # each may hold all of a study's channels
        return [(path, [path]) for path in images]
    groups = defaultdict(list)
    for path in images:
        study = study_of(path, 0) or ""
        groups["" if only_describes(study) else study].append(path)
    if len(groups.keys() - {""}) <= 1:
        return [(folder, images)]
    loose = [(path, [path]) for path in groups.pop("", [])]
    return [(folder / study, files) for study, files in groups.items()] + loose


def _case(root: Path, place: Path, files: list[Path]) -> Case:
    name = place.relative_to(root).as_posix() if place != root else root.name
    return Case(name, split_suffix(name)[0] if [place] == files else name, files)


def _with_reports(cases: list[Case], places: list[Path]) -> Iterator[Case]:
    """By its name or, failing that, the text in a case's own folder that no other case claims."""
    pairs = list(zip(cases, places, strict=True))
    named = [report_beside(Path(case.stem).name, place) for case, place in pairs]
    claimed, neighbours = set(named), Counter(place.parent for place in places)
    for (case, place), report in zip(pairs, named, strict=True):
        if report:
            texts = [report]
        elif os.path.isdir(place):
            texts = [text for text in texts_in(place) if text not in claimed]
        elif neighbours[place.parent] == 1:
            texts = [text for text in texts_in(place.parent) if text.stem.lower() == "report"]
        else:
            texts = []
        try:
            yield replace(case, report=report_among(texts))
        except InputError as error:
            yield replace(case, fault=str(error))
