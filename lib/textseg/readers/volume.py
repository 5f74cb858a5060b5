"""NIfTI and NRRD files that hold a single slice."""

import gzip
import math
from pathlib import Path

import nibabel
import numpy as np
import SimpleITK as sitk
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from textseg.errors import InputError
from textseg.readers.geometry import layout_from_axes, pixel_area, read_header
from textseg.readers.limits import check_size
from textseg.study import Grid, Study

_GZIP = b"\x1f\x8b"
_NRRD = b"NRRD"


def is_volume(start: bytes) -> bool:
    return start.startswith((_NRRD, _GZIP)) or start[344:347] == b"n+1"


def read_volume(path: Path) -> Study:
    with path.open("rb") as file:
        start = file.read(4)
    nrrd = start == _NRRD
    if nrrd:
        _refuse_detached_data(path)
    header = read_header(path, "NrrdImageIO" if nrrd else "NiftiImageIO")
    size, dimension = header.GetSize(), header.GetDimension()
    across, down = sorted(np.argsort(size, kind="stable")[-2:].tolist())
    colours = header.GetNumberOfComponents()
    frames = math.prod(size) // (size[across] * size[down]) * (colours if colours > 4 else 1)
    check_size(path, size[down], size[across], frames)
    if nrrd:
        stored = sitk.GetArrayFromImage(header.Execute()).reshape(size[down], size[across], colours)
    else:
        stored = _nifti_pixels(path, compressed=start.startswith(_GZIP))
    # A second or a fourth component is opacity.
    grey = stored[..., :3].mean(axis=2, dtype=np.float32) if colours > 2 else stored[..., 0]
    axes = np.pad(np.reshape(header.GetDirection(), (dimension, dimension)), 1)[1:4, 1:]
    layout = layout_from_axes(path, axes[:, across], axes[:, down])
    area = pixel_area([header.GetSpacing()[across], header.GetSpacing()[down]])
    return Study(path, layout.upright(grey), layout, Grid.of(header), area, from_array=True)


def _refuse_detached_data(path: Path) -> None:
    """Such a header could make a server read any file on its machine."""
    with path.open("rb") as file:
        for line in file:
            if not line.strip(b"\r\n"):
                return
            if b"datafile:" in line.lower().replace(b" ", b""):
                raise InputError(
                    f"{path.name} keeps its pixels in another file. Save it as a single .nrrd."
                )


def _nifti_pixels(path: Path, *, compressed: bool) -> NDArray:
    """ITK would accept a truncated file, and takes the pixels of x.nii.gz from an x.nii nearby."""
    with gzip.open(path) if compressed else path.open("rb") as file:
        voxels = np.asarray(nibabel.Nifti1Image.from_stream(file).dataobj)  # type: ignore[arg-type]
    if voxels.dtype.names:
        voxels = structured_to_unstructured(voxels)
    columns, rows = [length for length in voxels.shape if length > 4]
    return voxels.reshape(columns, rows, -1).swapaxes(0, 1).astype(np.float32)
