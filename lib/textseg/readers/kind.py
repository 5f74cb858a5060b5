"""Which model an input is for, by its headers."""

import itertools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from textseg.errors import InputError
from textseg.readers.access import decoding, first_bytes
from textseg.readers.arrays import is_array, outline_array
from textseg.readers.dicom import is_dicom
from textseg.readers.series import read_dicom_header

_VISIT = re.compile(r"(?<=-\d{5})-\d{3}$|_ses-.*")  # as BraTS 2023 and BIDS number them
SECTIONAL = ("MR", "CT")
FILES_TRIED = 50
THICKEST_PICTURE = 4  # some writers store a picture's colours as slices


def part_of(images: Sequence[Path] | Mapping[str, Path]) -> str:
    """A volume goes to the brain model, which says so if it is no MRI of a head."""
    if isinstance(images, Mapping) or any(path.is_dir() for path in images):
        return "brain"
    return "brain" if any(is_sectional(path) for path in images[:FILES_TRIED]) else "cxr"


def is_sectional(path: Path) -> bool:
    """Whether a file is a volume, or a slice of an MRI or a CT. One that cannot be read is not."""
    try:
        start = first_bytes(path)
        if is_dicom(start):
            return read_dicom_header(path).get("Modality") in SECTIONAL
        with decoding(path.name):
            size = outline_array(path).size if is_array(start) else ()
    except InputError:
        return False
    return len(size) == 3 and min(size) > THICKEST_PICTURE


def holds_sections(folder: Path) -> bool:
    files = (path for path in folder.rglob("*") if path.is_file())
    return any(map(is_sectional, itertools.islice(files, FILES_TRIED)))


def patient_of(images: Sequence[Path], name: str) -> str:
    """By the DICOM header or, failing that, by a case's name without its visit."""
    files = (file for path in images for file in (path, *path.rglob("*")) if file.is_file())
    for path in itertools.islice(files, FILES_TRIED):
        if is_dicom(first_bytes(path)) and (patient := read_dicom_header(path).get("PatientID")):
            return str(patient)
    return _VISIT.sub("", name.lower())
