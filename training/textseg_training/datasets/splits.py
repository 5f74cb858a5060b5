"""Splits that keep each patient on one side."""

import zlib

from textseg_training.cases import Split

VALIDATION_PERCENT = 20


def split_of(patient: str) -> Split:
    """A choice that stays the same as other patients are added."""
    return "val" if zlib.crc32(patient.encode()) % 100 < VALIDATION_PERCENT else "train"
