"""From a film of any size to the network's square, and back."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

# A margin varies by less than this share of the film's range; the slack is for JPEG noise.
FLAT = 0.02


class Frame(NamedTuple):
    """The part of a film that the network sees."""

    rows: slice
    columns: slice

    def shrink(self, pixels: NDArray, size: int) -> NDArray:
        """That part of an image or a mask, as a square."""
        part = np.ascontiguousarray(pixels[self], dtype=np.float32)
        enlarging = min(part.shape) < size
        method = cv2.INTER_LINEAR if enlarging else cv2.INTER_AREA
        return cv2.resize(part, (size, size), interpolation=method)


def content_frame(pixels: NDArray) -> Frame:
    """The film without the blank margins around it."""
    row_low, row_high = pixels.min(axis=1).astype(float), pixels.max(axis=1).astype(float)
    tolerance = FLAT * (row_high.max() - row_low.min())
    rows = _varying(row_high - row_low, tolerance)
    columns = _varying(_spread(pixels[rows], axis=0), tolerance)
    if columns != slice(0, pixels.shape[1]):  # they may have hidden blank rows of another shade
        rows = _varying(_spread(pixels[:, columns], axis=1), tolerance)
    return Frame(rows, columns)


def bulk_frame(pixels: NDArray) -> Frame:
    """The film without margins that have some writing in them."""
    background = float(np.median(pixels[[0, -1]]))
    tolerance = FLAT * (float(pixels.max()) - float(pixels.min()))
    filled = (pixels > background + tolerance) | (pixels < background - tolerance)
    rows, columns = (filled.mean(axis=axis) for axis in (1, 0))
    return Frame(_varying(rows, rows.max() / 2), _varying(columns, columns.max() / 4))


def _spread(pixels: NDArray, axis: int) -> NDArray:
    return pixels.max(axis=axis).astype(float) - pixels.min(axis=axis)


def _varying(spread: NDArray, tolerance: float) -> slice:
    lines = np.flatnonzero(spread > tolerance)
    return slice(int(lines[0]), int(lines[-1]) + 1) if len(lines) else slice(0, len(spread))


def stretch(square: NDArray) -> NDArray[np.float32]:
    """Brightness from 0 to 1, so that a burnt-in marker does not set the scale."""
    ranked = np.sort(square[::2, ::2], axis=None)  # several times faster than np.percentile
    low, high = np.interp(
        np.array([0.005, 0.995]) * (len(ranked) - 1), np.arange(len(ranked)), ranked
    )
    return np.clip((square - low) / max(high - low, 1e-12), 0, 1).astype(np.float32)


def standardise(square: NDArray[np.float32]) -> NDArray[np.float32]:
    return (square - square.mean()) / np.float32(square.std() + 1e-6)
