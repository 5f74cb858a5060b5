"""The chest model's result."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from textseg.chest.describe import describe
from textseg.chest.measure import area
from textseg.chest.sight import Sight
from textseg.export.overlay import lettered, thumbnail, tint
from textseg.export.styles import BLUE, ORANGE, Style
from textseg.readers.series import Frame
from textseg.report.places import SIDES
from textseg.result import Result, Source
from textseg.study import Study

LONG_SIDE = 900
_OPACITY = ("112033", "DCM", "Abnormal opacity")


def source_of(study: Study) -> Source:
    frames = () if study.header is None else (Frame(study.path, study.header, 0),)
    return Source((study.path,), study.grid, frames, study.exif_orientation)


@dataclass(frozen=True, eq=False)
class ChestResult(Result):
    styles: ClassVar = {
        1: Style(ORANGE, _OPACITY, ("3341006", "SCT", "Right lung")),
        2: Style(BLUE, _OPACITY, ("44029006", "SCT", "Left lung")),
    }

    sight: Sight = field(repr=False)
    upright_mask: NDArray[np.uint8] = field(repr=False)  # lies on `study.pixels`

    @property
    def study(self) -> Study:
        return self.sight.study

    @property
    def mask(self) -> NDArray[np.uint8]:
        return np.ascontiguousarray(self.study.layout.stored(self.upright_mask))

    @property
    def source(self) -> Source:
        return source_of(self.study)

    @property
    def unit(self) -> str:
        return area(0, self.study).unit

    def measurements(self) -> dict[str, float | str | None]:
        found = {segment.name: segment.to_dict() for segment in self.segments}
        row = super().measurements()
        for name in self.labels.values():
            segment = found.get(name, {"share_of_lung": 0, "regions": []})
            row[f"{name}, share of lung"] = segment["share_of_lung"]
            row[f"{name}, zones"] = " ".join(segment["regions"])
        return row

    def side_of(self, label: int) -> str:
        return SIDES[label - 1]

    def draft(self) -> str:
        return describe(self.upright_mask > 0, self.sight)

    def picture(self) -> Image.Image:
        picture = thumbnail(self.sight.pose.turn(self.study.pixels), LONG_SIDE)
        if self.sight.pose.inverted:
            picture = ~picture
        tint(picture, self.sight.pose.turn(self.upright_mask), self.styles)
        return lettered(picture, "RL")
