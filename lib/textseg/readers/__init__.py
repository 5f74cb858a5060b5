"""Image files in, studies out. The format follows from the content, not the name."""

import warnings
from pathlib import Path

import numpy as np

from textseg.errors import InputError
from textseg.files import PathLike
from textseg.readers.dicom import is_dicom, read_dicom
from textseg.readers.limits import MAX_FILE_BYTES
from textseg.readers.picture import is_picture, read_picture
from textseg.readers.volume import is_volume, read_volume
from textseg.study import Study

FORMATS = "DICOM, PNG, JPEG, TIFF, NIfTI or NRRD"
_READERS = ((is_dicom, read_dicom), (is_picture, read_picture), (is_volume, read_volume))


def read_study(source: PathLike) -> Study:
    """Read one radiograph, or raise `InputError`."""
    path = Path(source)
    start = _first_bytes(path)
    read = next((read for matches, read in _READERS if matches(start)), None)
    if read is None:
        raise InputError(f"{path.name} is not an image that textseg reads. Give a {FORMATS} file.")
    try:
        # Decoders' warnings quote header values, which may identify the patient.
        with warnings.catch_warnings(action="ignore"):
            study = read(path)
    except InputError:
        raise
    except Exception as error:  # each decoder has its own exceptions for a broken file
        raise InputError(
            f"{path.name} is truncated or damaged. Export or copy the image again."
        ) from error
    if study.pixels.dtype.kind == "f" and not np.isfinite(study.pixels).all():
        raise InputError(f"{path.name} has pixels that are not numbers. Export the image again.")
    return study


def _first_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the file of one chest radiograph.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(
                f"{path.name} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB. "
                "Export a smaller image."
            )
        with path.open("rb") as file:
            return file.read(512)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
