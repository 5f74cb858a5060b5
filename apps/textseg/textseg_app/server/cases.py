"""Which files and folders of the studies make one case."""

import hashlib
from pathlib import Path

from textseg import InputError
from textseg.brain.candidates import find_candidates
from textseg.brain.naming import sequence_of_file
from textseg.brain.study import REFERENCES, read_brain_study
from textseg.export.masks import write_volume
from textseg.files import staged
from textseg.readers.kind import holds_sections
from textseg_app.filing import split_suffix, study_of
from textseg_app.places import LABELS, SITE

VIEWS = ".views"
_studies: set[Path] = set()  # others are looked at again: they may still be filling


def find_cases(studies: Path) -> dict[str, list[Path]]:
    """Each id's files, or its folder."""
    cases: dict[str, list[Path]] = {}
    shared: dict[str, list[Path]] = {}
    for path in sorted(studies.iterdir(), key=_precedence):
        stem, suffix = split_suffix(path.name)
        if path.name.startswith(".") or path.name in (LABELS, SITE):
            continue
        if path.is_dir():
            if _is_study(path):
                cases[path.name] = [path]
        elif study := study_of(path, path.stat().st_size):
            shared.setdefault(study, []).append(path)
        elif suffix:
            cases[path.name if stem in cases else stem] = [path]
    for study, paths in shared.items():
        if any(sequence_of_file(path) != "other" for path in paths):
            cases[paths[0].name if study in cases else study] = paths
    return cases


def _precedence(path: Path) -> tuple:
    """Of a.png and a.jpg, the later name is the case a, and the other goes by its whole name."""
    stem, suffix = split_suffix(path.name)
    return stem, [-ord(letter) for letter in suffix]


def _is_study(folder: Path) -> bool:
    if folder not in _studies and holds_sections(folder):
        _studies.add(folder)
    return folder in _studies


def view_of(paths: list[Path], studies: Path) -> Path:
    """The one file that a viewer is given for a case: the sequence that its masks lie on."""
    if len(paths) == 1 and paths[0].is_file():
        return paths[0]
    candidates, files = find_candidates(paths)
    ranked = [c for name in REFERENCES for c in candidates if c.sequence == name]
    if not ranked:
        raise InputError(f"{paths[0].name} holds no T1, T1ce, T2 or FLAIR that can be recognised.")
    if ranked[0].series is None:
        return ranked[0].path
    state = [(str(path), path.stat().st_mtime_ns) for path in files]
    view = studies / VIEWS / f"{hashlib.sha256(str(state).encode()).hexdigest()[:24]}.nrrd"
    if not view.exists():
        study = read_brain_study(paths)
        reference = study.sequences[study.reference]
        with staged(view) as draft:
            write_volume(reference.grid.image(reference.voxels), draft)
    return view
