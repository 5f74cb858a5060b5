"""Sizes that are refused before any pixel is decoded."""

from pathlib import Path

from textseg.errors import InputError

MAX_FILE_BYTES = 512 << 20
MAX_PIXELS = 80_000_000  # the largest detectors have about 20 million
MIN_SIDE = 64


def too_large(path: Path) -> InputError:
    return InputError(
        f"{path.name} is too large: the limit is {MAX_PIXELS // 10**6} million pixels. "
        "Export a smaller image."
    )


def check_size(path: Path, rows: int, columns: int, frames: int = 1) -> None:
    if frames > 1:
        raise InputError(
            f"{path.name} holds {frames} slices or frames. Give a single chest radiograph."
        )
    if rows * columns > MAX_PIXELS:
        raise too_large(path)
    if min(rows, columns) < MIN_SIDE:
        raise InputError(
            f"{path.name} is too small at {columns} x {rows} pixels. "
            f"Give an image of at least {MIN_SIDE} pixels a side."
        )
