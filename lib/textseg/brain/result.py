"""The brain model's result."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from textseg.brain.atlas import cells_at
from textseg.brain.describe import describe
from textseg.brain.head import Head
from textseg.brain.labels import EDEMA, ENHANCING, NECROSIS, NESTED, SEQUENCES
from textseg.brain.lesions import Spread
from textseg.brain.planes import three_planes
from textseg.brain.study import BrainStudy
from textseg.export.styles import BLUE, ORANGE, PINK, Style
from textseg.result import Result, Source

_BRAIN = ("12738006", "SCT", "Brain")


def source_of(study: BrainStudy) -> Source:
    return Source(study.paths, study.sequences[study.reference].grid, study.frames)


@dataclass(frozen=True, eq=False)
class BrainResult(Result):
    styles: ClassVar = {
        NECROSIS: Style(PINK, ("6574001", "SCT", "Necrosis"), _BRAIN),
        EDEMA: Style(BLUE, ("79654002", "SCT", "Edema"), _BRAIN),
        ENHANCING: Style(ORANGE, ("C113842", "NCIt", "Enhancing Lesion"), _BRAIN),
    }

    lesions: tuple[Spread, ...]
    study: BrainStudy = field(repr=False)
    head: Head = field(repr=False)
    head_mask: NDArray[np.uint8] = field(repr=False)  # lies on `head.grid`
    stored_mask: NDArray[np.uint8] = field(repr=False)  # lies on the reference sequence

    @property
    def mask(self) -> NDArray[np.uint8]:
        return self.stored_mask

    @property
    def source(self) -> Source:
        return source_of(self.study)

    @property
    def volumes(self) -> dict[str, float | None]:
        """Millilitres of whole tumour, core and enhancing tumour; None where not assessed."""
        volumes: dict[str, float | None] = {
            name: round(sum(s.size.value for s in self.segments if s.label in labels), 2)
            for name, labels in NESTED.items()
        }
        return volumes if "t1ce" in self.study.sequences else volumes | {"enhancing": None}

    @property
    def unit(self) -> str:
        return "mL"

    def measurements(self) -> dict[str, float | str | None]:
        volumes = self.volumes
        return super().measurements() | {
            self.labels[ENHANCING]: volumes["enhancing"],
            "whole tumour": volumes["whole_tumor"],
            "tumour core": volumes["core"],
            "lesions": "; ".join(map(str, self.lesions)),
        }

    def side_of(self, label: int) -> str | None:
        points = self.head.placement.points(self.head.grid, self.head_mask == label)
        return Spread.of(cells_at(points), self.head.grid).side if points.size else None

    def draft(self) -> str:
        return describe(self.head_mask, self.head)

    def picture(self) -> Image.Image:
        return three_planes(self.head, self.head_mask, self.styles)

    def remarks(self) -> list[str]:
        volumes = self.volumes
        lines = [f"Whole tumour: {volumes['whole_tumor']:.1f} mL; core: {volumes['core']:.1f} mL"]
        lines += [f"Lesion: {lesion}, {lesion.millilitres:.1f} mL" for lesion in self.lesions]
        grid = f"The mask lies on the {SEQUENCES[self.study.reference]}"
        return [*lines, grid] if self.segments else [grid]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "volumes_ml": self.volumes,
            "lesions": [lesion.to_dict() for lesion in self.lesions],
            "sequences": self.study.origins,
            "reference": self.study.reference,
            "skull_removed": self.head.stripped,
            "registered_mm": {name: round(mm, 1) for name, mm in self.head.motion.items()},
        }
