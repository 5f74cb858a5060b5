"""What a header says of orientation and scale."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike

from textseg.errors import InputError
from textseg.study import Layout

COARSEST_MM = 10


def read_header(path: Path, image_io: str) -> sitk.ImageFileReader:
    reader = sitk.ImageFileReader()
    reader.SetImageIO(image_io)
    reader.SetFileName(str(path))
    reader.ReadImageInformation()
    return reader


def lateral_view(path: Path) -> InputError:
    return InputError(f"{path.name} is a lateral view by its header. Give the PA or AP view.")


def layout_from_axes(path: Path, across: ArrayLike, down: ArrayLike) -> Layout:
    """From the LPS directions in which the stored columns and rows advance."""
    axes = np.array([across, down], dtype=float)
    transpose = abs(axes[1, 0]) > abs(axes[0, 0])
    sideways, vertical = axes[::-1] if transpose else axes
    if abs(sideways[0]) < 0.5:
        raise lateral_view(path)
    # ITK lays a flat picture in the axial plane, where down the page is posterior.
    downwards = -vertical[2] if abs(vertical[2]) > abs(vertical[1]) else vertical[1]
    return Layout(bool(transpose), bool(downwards < 0), bool(sideways[0] < 0))


def pixel_area(spacing: Sequence[float]) -> float | None:
    """Square millimetres, or None for a placeholder (0 or 1) or a value in the wrong unit."""
    plausible = len(spacing) == 2 and all(0 < step <= COARSEST_MM for step in spacing)
    if not plausible or np.allclose(spacing, 1):
        return None
    return float(spacing[0] * spacing[1])
