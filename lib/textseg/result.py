"""What a model returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textseg.export import check_mask_path, check_overlay_path, write_mask, write_overlay
from textseg.files import PathLike
from textseg.notice import Notice
from textseg.report.findings import Finding
from textseg.study import Pose, Study


class Size(NamedTuple):
    value: float
    unit: str

    @classmethod
    def of(cls, pixels: int, study: Study) -> "Size":
        if study.pixel_mm2 is None:
            return cls(pixels, "px")
        return cls(round(pixels * study.pixel_mm2 / 100, 2), "cm2")

    def __str__(self) -> str:
        return f"{self.value:,} px" if self.unit == "px" else f"{self.value:.1f} {self.unit}"


class Segment(NamedTuple):
    label: int
    name: str
    size: Size
    regions: list[str]
    share_of_lung: float | None

    def to_dict(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "name": self.name,
            "size": self.size.value,
            "unit": self.size.unit,
            "regions": self.regions,
            "share_of_lung": self.share_of_lung and round(self.share_of_lung, 3),
        }

    def __str__(self) -> str:
        share = f", {self.share_of_lung:.0%} of the lung" if self.share_of_lung else ""
        return f"{self.name}: {self.size}{share} ({', '.join(self.regions)})"


@dataclass(frozen=True, eq=False)
class Result:
    """A label map with its measurements, the findings that asked for it, and warnings."""

    model: str
    model_version: str
    labels: dict[int, str]
    prompt: str
    findings: tuple[Finding, ...]
    segments: tuple[Segment, ...]
    warnings: tuple[Notice, ...]
    study: Study = field(repr=False)
    upright_mask: NDArray[np.uint8] = field(repr=False)  # lies on `study.pixels`
    pose: Pose = field(repr=False)

    @property
    def mask(self) -> NDArray[np.uint8]:
        """Labels as (rows, columns), in the order in which the input stores its pixels."""
        return np.ascontiguousarray(self.study.layout.stored(self.upright_mask))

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
        check_mask_path(Path(path), [self.study.path])
        write_mask(self, Path(path))

    def save_overlay(self, path: PathLike) -> None:
        """Write a picture of the image with its segments, as .png or .jpg."""
        check_overlay_path(Path(path), [self.study.path])
        write_overlay(self, Path(path))
