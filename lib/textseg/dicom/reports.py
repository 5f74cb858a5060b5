"""A study's radiology report, from a text SR or an encapsulated PDF."""

import contextlib
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pydicom
from pydicom import Dataset, uid

from textseg.dicom.origin import is_ours
from textseg.errors import InputError
from textseg.readers.access import decoding
from textseg.report.reader import MAX_CHARACTERS

MAX_PAGES = 50
REPORT_MODALITIES = ("SR", "DOC", "OT")
_TEXT_SR = (uid.BasicTextSRStorage, uid.EnhancedSRStorage, uid.ComprehensiveSRStorage)
_NO_REPORTS = {"126000", "113701"}  # the titles of another program's measurements, and of doses
_PAPERWORK = re.compile(
    r"consent|referr|requis|request|\border\b|questionn|\bdose\b|\bform\b", re.I
)


def is_report(header: Dataset) -> bool:
    titles = {item.get("CodeValue") for item in header.get("ConceptNameCodeSequence") or ()}
    readable = header.get("SOPClassUID") in (*_TEXT_SR, uid.EncapsulatedPDFStorage)
    named = f"{header.get('DocumentTitle')} {header.get('SeriesDescription')}"
    return readable and not (is_ours(header) or titles & _NO_REPORTS or _PAPERWORK.search(named))


def newest_report(headers: Iterable[tuple[Path, Dataset]]) -> str | None:
    """Its text, which is empty if none can be read, or None if the study has no report.

    A verified report outranks a draft, a later one an earlier, and any text a scan.
    """

    def rank(found: tuple[Path, Dataset]) -> tuple:
        path, header = found
        written = (str(header.get(key) or "") for key in ("ContentDate", "ContentTime"))
        return header.get("VerificationFlag") != "UNVERIFIED", *written, path.stat().st_mtime_ns

    reports = sorted((found for found in headers if is_report(found[1])), key=rank, reverse=True)
    for path, _ in reports:
        with contextlib.suppress(InputError):
            if (text := read_dicom_report(path)).strip():
                return text
    return "" if reports else None


def read_dicom_report(path: Path) -> str:
    """The PDF of a scanned page holds no text."""
    with decoding("The study's report"):
        dataset = pydicom.dcmread(path, force=True)
        if dataset.SOPClassUID != uid.EncapsulatedPDFStorage:
            return "\n".join(_lines(dataset))
        from pypdf import PdfReader  # slow, and only needed here

        text = ""
        for page in PdfReader(io.BytesIO(dataset.EncapsulatedDocument)).pages[:MAX_PAGES]:
            text += f"{page.extract_text()}\n"
            if len(text) > MAX_CHARACTERS:  # the reader will refuse it
                break
        return text


def _lines(item: Dataset) -> Iterator[str]:
    """The names of sections and items become headings, so that a history asserts nothing."""
    for child in item.get("ContentSequence") or ():
        if child.get("RelationshipType") in ("HAS OBS CONTEXT", "HAS CONCEPT MOD"):
            continue
        names = [code.get("CodeMeaning") for code in child.get("ConceptNameCodeSequence") or ()]
        if child.get("ValueType") in ("CONTAINER", "TEXT") and names:
            yield f"\n{names[0]}:"
        if child.get("ValueType") == "TEXT":
            yield str(child.get("TextValue") or "")
        yield from _lines(child)
