"""Data sets in, cases out."""

from collections.abc import Sequence
from pathlib import Path

from textseg.errors import InputError
from textseg_training.cases import Case, Split
from textseg_training.datasets.manifest import read_manifest
from textseg_training.datasets.qata import find_qata, read_qata
from textseg_training.datasets.quex import find_quex, lend_lungs, read_quex


def read_cases(sources: Sequence[Path]) -> list[Case]:
    """Each source is a manifest, a QaTa-COV19 folder or a COVID-QU-Ex folder."""
    qata: list[Case] = []
    others: list[Case] = []
    quex = None
    for source in sources:
        if source.is_file():
            others += _by_patient(source, read_manifest(source))
        elif not source.is_dir():
            raise InputError(f"{source} does not exist. Check the path.")
        elif sets := find_qata(source):
            qata += read_qata(source, sets)
        elif quex := find_quex(source):
            others += read_quex(quex)
        else:
            raise InputError(
                f"{source} holds neither QaTa-COV19-v2 nor COVID-QU-Ex. "
                "For other data give a CSV file with the columns image, mask and text."
            )
    return (lend_lungs(quex, qata) if quex else qata) + others


def _by_patient(source: Path, cases: list[Case]) -> list[Case]:
    splits: dict[str, Split] = {}
    for case in cases:
        if splits.setdefault(case.patient, case.split) != case.split:
            raise InputError(
                f"In {source.name}, the patient of {case.image.name} is in both "
                f"{splits[case.patient]} and {case.split}. Keep each patient in one split."
            )
    return cases
