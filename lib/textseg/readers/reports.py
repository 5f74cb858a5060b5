"""A report's file, in any of its forms."""

from pathlib import Path

from textseg.dicom.reports import is_report, read_dicom_report
from textseg.errors import InputError
from textseg.files import read_report
from textseg.readers.access import first_bytes
from textseg.readers.series import read_dicom_header


def read_any_report(path: Path) -> str:
    """Plain text, a DICOM Structured Report or a DICOM PDF."""
    if first_bytes(path)[128:132] != b"DICM":
        return read_report(path)
    if not is_report(read_dicom_header(path)):
        raise InputError(f"{path.name} is no radiology report. Give a text SR or a PDF.")
    return read_dicom_report(path)
