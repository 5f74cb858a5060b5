"""What a model returns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from textseg.export import check_mask_path, check_overlay_path, write_mask, write_overlay
from textseg.export.styles import Style
from textseg.files import PathLike, check_output, staged
from textseg.grid import Grid
from textseg.notice import Notice
from textseg.readers.series import Frame
from textseg.report.findings import Finding


class Size(NamedTuple):
    value: float
    unit: str

    def __str__(self) -> str:
        return f"{self.value:,} px" if self.unit == "px" else f"{self.value:.1f} {self.unit}"


@dataclass(frozen=True)
class Segment:
    label: int
    name: str
    size: Size

    def to_dict(self) -> dict[str, Any]:
        size, unit = self.size
        return {"label": self.label, "name": self.name, "size": size, "unit": unit}

    def __str__(self) -> str:
        return f"{self.name}: {self.size}"


class Source(NamedTuple):
    """What a mask's file must take over from the input."""

    paths: tuple[Path, ...]
    grid: Grid
    frames: tuple[Frame, ...] = ()  # of a DICOM input, one for each slice of the mask
    exif_orientation: int | None = None


@dataclass(frozen=True, eq=False)
class Result(ABC):
    """A label map with its measurements, the findings that asked for it, and warnings."""

    styles: ClassVar[dict[int, Style]]

    model: str
    model_version: str
    labels: dict[int, str]
    prompt: str
    findings: tuple[Finding, ...]
    segments: tuple[Segment, ...]
    warnings: tuple[Notice, ...]
    uncertainty: float  # from 0 to 1, by the network's own probabilities

    @property
    @abstractmethod
    def mask(self) -> NDArray[np.uint8]:
        """The labels, in the order in which the input stores its pixels."""

    @property
    @abstractmethod
    def source(self) -> Source: ...

    @property
    @abstractmethod
    def unit(self) -> str:
        """Of the segments' sizes."""

    @abstractmethod
    def picture(self) -> Image.Image:
        """The image as a radiologist hangs it, with its segments and its sides marked."""

    @abstractmethod
    def draft(self) -> str:
        """A report of what the mask shows."""

    @abstractmethod
    def side_of(self, label: int) -> str | None:
        """The patient's right, left or bilateral."""

    def remarks(self) -> list[str]:
        """Lines for a reader, beyond one for each segment."""
        return []

    def measurements(self) -> dict[str, float | str | None]:
        """One row of a table. None is what was not assessed."""
        sizes = {segment.label: segment.size.value for segment in self.segments}
        return {"unit": self.unit} | {name: sizes.get(n, 0) for n, name in self.labels.items()}

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "model_version": self.model_version,
            "prompt": self.prompt,
            "findings": [finding.to_dict() for finding in self.findings],
            "segments": [segment.to_dict() for segment in self.segments],
            "warnings": [warning._asdict() for warning in self.warnings],
        }

    def save(self, path: PathLike) -> None:
        """Write the mask as .nii, .nii.gz, .nrrd, .seg.nrrd, .png or, for DICOM input, .dcm."""
        check_mask_path(Path(path), self.source.paths)
        write_mask(self, Path(path))

    def save_dicom(self, folder: PathLike) -> None:
        """Write a Segmentation, a measurement report and a secondary capture into a folder."""
        from textseg.dicom.objects import make_objects  # slow, and only needed here
        from textseg.dicom.origin import write_dataset

        objects = {Path(folder, name): dataset for name, dataset in make_objects(self).items()}
        for path in objects:
            check_output(path, self.source.paths)
        for path, dataset in objects.items():
            with staged(path) as draft:
                write_dataset(dataset, draft)

    def save_overlay(self, path: PathLike) -> None:
        """Write a picture of the image with its segments, as .png or .jpg."""
        check_overlay_path(Path(path), self.source.paths)
        write_overlay(self, Path(path))
