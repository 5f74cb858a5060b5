"""NIfTI and NRRD files: what their readers share, and whole volumes."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import nibabel
import numpy as np
import SimpleITK as sitk
from isal import igzip
from numpy.typing import NDArray

from textseg.errors import InputError
from textseg.grid import RAS_TO_LPS, Grid
from textseg.readers.geometry import read_header
from textseg.readers.limits import check_volume_size
from textseg.volume import Volume

_GZIP = b"\x1f\x8b"
_NRRD = b"NRRD"


class Outline(NamedTuple):
    size: tuple[int, ...]
    channels: int
    notes: dict[str, str]  # the header's free text, which may name the channels


def is_array(start: bytes) -> bool:
    return start.startswith((_NRRD, _GZIP)) or start[344:347] == b"n+1"


def array_header(path: Path) -> sitk.ImageFileReader:
    if not is_nrrd(path):
        return read_header(path, "NiftiImageIO")
    _refuse_detached_data(path)
    return read_header(path, "NrrdImageIO")


def is_nrrd(path: Path) -> bool:
    return _starts_with(path, _NRRD)


@contextmanager
def opened_nifti(path: Path) -> Iterator[nibabel.Nifti1Image]:
    """ITK would accept a truncated file, and takes the pixels of x.nii.gz from an x.nii nearby."""
    with igzip.open(path) if _starts_with(path, _GZIP) else path.open("rb") as file:
        yield nibabel.Nifti1Image.from_stream(file)  # type: ignore[arg-type]


def outline_array(path: Path) -> Outline:
    """From the header alone."""
    if is_nrrd(path):
        header = array_header(path)
        size = header.GetSize()
        notes = {key: header.GetMetaData(key) for key in header.GetMetaDataKeys()}
        return Outline(size[:3], header.GetNumberOfComponents() * math.prod(size[3:]), notes)
    with opened_nifti(path) as image:
        notes = {"descrip": image.header["descrip"].item().decode(errors="replace")}
        return Outline(image.shape[:3], math.prod(image.shape[3:]), notes)


def read_volumes(path: Path, *, flat: bool = False) -> list[Volume]:
    """One for each channel. With `flat`, a single slice will do, and it needs no orientation."""
    size, channels, _ = outline_array(path)
    check_volume_size(path.name, size, channels, flat=flat)
    sided = len(size) == 3 and min(size) > 1
    voxels, grid = _nrrd(path, sided=sided) if is_nrrd(path) else _nifti(path, sided=sided)
    if not grid.voxel_ml > 0:
        raise InputError(f"{path.name} states no usable voxel size. Export the image again.")
    if voxels.dtype.kind == "f" and not np.isfinite(voxels).all():
        voxels = np.nan_to_num(voxels, posinf=0, neginf=0)  # SPM marks the background so
    return [Volume(channel, grid) for channel in voxels.reshape(-1, *grid.size[::-1])]


def _nifti(path: Path, *, sided: bool) -> tuple[NDArray, Grid]:
    with opened_nifti(path) as image:
        if not sided:
            return np.asarray(image.dataobj).T, Grid.of(array_header(path)).solid()
        header = image.header
        forms = [form for form, code in (header.get_sform(True), header.get_qform(True)) if code]
        if len({nibabel.aff2axcodes(form) for form in forms}) != 1:
            raise _no_sides(path, "two orientations that disagree" if forms else "no orientation")
        unit = {"meter": 1000, "micron": 0.001}.get(header.get_xyzt_units()[0], 1)
        affine = np.diag([unit, unit, unit, 1]) @ RAS_TO_LPS @ forms[0]
        return np.asarray(image.dataobj).T, Grid.from_affine(affine, image.shape[:3])


def _nrrd(path: Path, *, sided: bool) -> tuple[NDArray, Grid]:
    header = array_header(path)
    if sided and not header.HasMetaDataKey("NRRD_space"):
        raise _no_sides(path, "no orientation")
    voxels = sitk.GetArrayFromImage(header.Execute())
    channels = np.moveaxis(voxels, -1, 0) if header.GetNumberOfComponents() > 1 else voxels
    return channels, Grid.of(header).solid()


def _no_sides(path: Path, fault: str) -> InputError:
    return InputError(
        f"{path.name} states {fault}, so left and right are unknown. Convert it from DICOM again."
    )


def _starts_with(path: Path, signature: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(signature)) == signature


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
