"""Where an array's elements lie in the patient."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])  # NIfTI's axes to DICOM's, and back


@dataclass(frozen=True)
class Grid:
    """In ITK's terms, and so 3D Slicer's: LPS millimetres, and the fastest axis first."""

    size: tuple[int, ...]
    spacing: tuple[float, ...]
    origin: tuple[float, ...]
    direction: tuple[float, ...]

    @classmethod
    def of(cls, image: sitk.Image | sitk.ImageFileReader) -> "Grid":
        return cls(image.GetSize(), image.GetSpacing(), image.GetOrigin(), image.GetDirection())

    @classmethod
    def from_affine(cls, affine: NDArray, size: tuple[int, ...] | NDArray) -> "Grid":
        spacing = np.linalg.norm(affine[:3, :3], axis=0)
        parts = (np.asarray(size), spacing, affine[:3, 3], (affine[:3, :3] / spacing).ravel())
        return cls(*(tuple(part.tolist()) for part in parts))

    @property
    def affine(self) -> NDArray:
        """The 4 x 4 matrix from (column, row, slice) to the patient."""
        axes = min(len(self.size), 3)
        scaled = np.reshape(self.direction, (len(self.size), -1)) * self.spacing
        affine = np.eye(4)
        affine[:axes, :axes], affine[:axes, 3] = scaled[:axes, :axes], self.origin[:axes]
        return affine

    @property
    def voxel_ml(self) -> float:
        return abs(float(np.linalg.det(self.affine))) / 1000

    def solid(self) -> "Grid":
        """With three axes, whatever it had."""
        return Grid.from_affine(self.affine, (*self.size, 1)[:3])

    def within(self, box: tuple[slice, ...]) -> "Grid":
        """The grid of `array[box]`."""
        affine = self.affine
        affine[:, 3] = affine @ [*(part.start for part in box[::-1]), 1]
        steps = [part.step or 1 for part in box[::-1]]
        size = [len(range(part.start, part.stop, part.step or 1)) for part in box[::-1]]
        return Grid.from_affine(affine @ np.diag([*steps, 1]), tuple(size))

    def image(self, stored: NDArray) -> sitk.Image:
        """An array in the file's own order, placed on this grid."""
        image = sitk.GetImageFromArray(stored.reshape(self.size[::-1]))
        image.SetSpacing(self.spacing)
        image.SetOrigin(self.origin)
        image.SetDirection(self.direction)
        return image
